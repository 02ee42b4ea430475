"""Fill the templates."""

import re
from pathlib import Path

import jinja2

from ab_shrinkage.report import experiments, units, words
from ab_shrinkage.report.source import Tables


def render(tables: Tables) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__.rpartition(".")[0]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    [build] = tables["build"]
    templates.globals.update(units=units, words=words, confidence=build["confidence"])
    listed = experiments.arrange(tables)
    names = {experiment.name for experiment in listed}
    page = templates.get_template("report.html").render(
        listed=listed,
        method=build["method"],
        build_id=build["build_id"],
        other_findings=[row for row in tables["checks"] if row["experiment_id"] not in names],
        lower_is_better={row["metric"] for row in tables["experiments"] if row["better"] == "lower"},
        impact=sorted(tables["impact"], key=lambda row: row["metric"]) if len(listed) > 1 else [],
        backtest=sorted(tables["backtest"], key=lambda row: (row["metric"], row["error"])),
    )
    # The templates' indentation and blank lines would make a large report much larger.
    return re.sub(r"\n[ \n]+", "\n", page).lstrip()


def is_report(path: Path) -> bool:
    """Tell a report of any version by its start and its footer. Only a web page is read to its end."""
    with path.open("rb") as file:
        is_page = file.read(64).lstrip().startswith(b"<!doctype html>")
    return is_page and b"<footer>Made by ab_shrinkage" in path.read_bytes()
