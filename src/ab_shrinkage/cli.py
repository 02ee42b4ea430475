"""The `ab-shrinkage` command."""

import importlib.util
from pathlib import Path

import click

from ab_shrinkage import __version__, scaffold


@click.group()
@click.version_option(__version__)
def main() -> None:
    """Empirical Bayes shrinkage for segmented A/B tests, in dbt."""


@main.command()
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
def init(directory: Path) -> None:
    """Start a small working dbt project in DIRECTORY. Nothing is overwritten."""
    try:
        scaffold.create(directory)
    except OSError as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Created a project. Next: cd {directory} && dbt deps && dbt build && ab-shrinkage report")


@main.command()
@click.option("--experiment", help="Report on this experiment alone.")
@click.option("--output", default="report.html", show_default=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--project-dir", help="As in dbt.")
@click.option("--profiles-dir", help="As in dbt.")
@click.option("--profile", help="As in dbt.")
@click.option("--target", help="As in dbt.")
@click.option("--vars", help="As in dbt.")
def report(experiment: str | None, output: Path, **dbt_options: str | None) -> None:
    """Write the built tables as one HTML file."""
    if not all(importlib.util.find_spec(name) for name in ("jinja2", "dbt_common")):
        raise click.ClickException("The report needs dbt. Run it where dbt and its adapter are installed.")
    # These are slow to import, and `init` does without them.
    from ab_shrinkage.report import page, source

    try:
        if not output.parent.is_dir():
            raise click.ClickException(f"The folder {output.parent} does not exist. Create it, or change --output.")
        if output.is_file() and output.stat().st_size and not page.is_report(output):
            raise click.ClickException(f"{output} is not a report, and was left as it is. Give --output another name.")
        tables = source.read_tables(experiment, dbt_options)
        for finding in tables["checks"]:
            if finding["check_name"] == "no_inputs":
                click.echo(finding["message"], err=True)
        output.write_text(page.render(tables), encoding="utf-8")
    except OSError as error:
        raise click.ClickException(f"Could not write {output}: {error.strerror}.") from error
    click.echo(f"Wrote {output}")
