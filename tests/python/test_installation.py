"""Getting the package and the library as a user does, and the demo."""

import json
import re
import shutil
import sys

import duckdb
import pytest
from support.project import PROGRAMS, ROOT, run, run_dbt_here
from support.samples import ARTICLE, add_article

MEND = "pip install ./dbt_packages/ab_shrinkage"


def succeeds(*command, cwd, **environment):
    result = run(*command, cwd=cwd, **environment)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository") / "ab_shrinkage"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "target", "logs", "*.duckdb", "__pycache__"))
    return folder


@pytest.fixture(scope="module")
def from_wheel(checkout, tmp_path_factory):
    """The environment in which the library comes from a built wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    succeeds(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, cwd=checkout)
    succeeds(sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", *folder.glob("*.whl"), cwd=folder)
    return {"PYTHONPATH": str(folder / "site")}


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_the_package_from_git_and_the_library_from_a_wheel(project, checkout, from_wheel):
    for command in ("init -b main", "add .", "-c user.name=test -c user.email=test@example.com commit -m test"):
        succeeds("git", *command.split(), cwd=checkout)
    (project.path / "dbt_packages" / "ab_shrinkage").unlink()
    project.write(
        "packages.yml", {"packages": [{"git": checkout.as_uri(), "revision": "main", "warn-unpinned": False}]}
    )
    add_article(project).configure(ARTICLE).dbt("deps").dbt("--warn-error", "build", **from_wheel)
    assert project.row("pools", experiment_id="B").q == pytest.approx(37.2859, abs=5e-5)


def test_init_makes_a_working_project_and_overwrites_nothing(tmp_path, from_wheel):
    succeeds(PROGRAMS / "ab-shrinkage", "init", "new project", cwd=tmp_path, **from_wheel)
    folder = tmp_path / "new project"
    succeeds(PROGRAMS / "dbt", "deps", cwd=folder, **from_wheel)
    succeeds(PROGRAMS / "dbt", "--warn-error", "build", cwd=folder, **from_wheel)
    succeeds(PROGRAMS / "ab-shrinkage", "report", cwd=folder, **from_wheel)
    assert "social mobile web" in (folder / "report.html").read_text()

    (folder / "profiles.yml").write_text("mine")
    again = run(PROGRAMS / "ab-shrinkage", "init", "new project", cwd=tmp_path, **from_wheel)
    assert (again.returncode, (folder / "profiles.yml").read_text()) == (1, "mine")
    assert "exists already" in again.stderr


@pytest.mark.parametrize(
    ("start_up", "cause"),
    [
        ("import sys; sys.modules['ab_shrinkage'] = None", "is not installed"),
        ("import ab_shrinkage; ab_shrinkage.__version__ = '9.9'", "its library is 9.9"),
    ],
)
def test_a_missing_or_different_library_gives_the_command_that_mends_it(project, start_up, cause):
    project.write("start/sitecustomize.py", start_up)
    add_article(project).configure(ARTICLE).dbt("build", passes=False, PYTHONPATH=str(project.path / "start"))
    assert cause in project.output
    assert MEND in project.output


def test_a_default_build_does_not_import_pandas(project):
    project.write("start/sitecustomize.py", "import atexit, sys; atexit.register(lambda: print(sorted(sys.modules)))")
    add_article(project).configure(ARTICLE).dbt("build", PYTHONPATH=str(project.path / "start"))
    assert "'ab_shrinkage.warehouse'" in project.output
    assert "'pandas'" not in project.output


@pytest.mark.parametrize(
    ("change", "failing"),
    [
        ("select 1", []),
        ("update shrinkage__segments set shrunk_effect = null where segment = 'email'", ["article_segments_match"]),
        (
            "delete from shrinkage__segments where segment in ('email', 'TV')",
            ["article_segments_match", "demo_recovers_its_truth"],
        ),
        ("delete from shrinkage__pools where experiment_id = 'B'", ["article_totals_match"]),
        ("update shrinkage__experiments set is_trusted = true", ["demo_reads_its_programme_right"]),
        ("insert into shrinkage__impact select * from shrinkage__impact", ["shrinkage__keys_are_unique"]),
        (
            "update shrinkage__segments set shrinkage_factor = 2, shrunk_effect = 999 where segment = 'paid'",
            ["shrinkage__effects_lie_between_raw_and_target", "shrinkage__factors_are_fractions"],
        ),
    ],
)
def test_the_demos_data_tests_catch_what_they_should(demo, change, failing):
    shutil.copy(demo / "built", demo / "demo.duckdb")
    with duckdb.connect(demo / "demo.duckdb") as connection:
        connection.execute(change)
    lines = run_dbt_here("test", "--select", "test_type:data", cwd=demo).stdout.splitlines()
    assert sum(" PASS " in line or " FAIL " in line for line in lines) == 9
    assert sorted(line.split()[6] for line in lines if " FAIL " in line) == failing


def test_the_walk_through_the_demo_shows_its_real_numbers(demo):
    shutil.copy(demo / "built", demo / "demo.duckdb")
    steps = re.findall(r"```sql\n(.*?)```\n\n(.*?)\n\n", (ROOT / "docs" / "auditing.md").read_text(), re.S)
    assert len(steps) == 6
    for query, table in steps:
        header, _, *printed = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        output = run_dbt_here("show", "--quiet", "--output", "json", "--inline", query, cwd=demo).stdout
        for cells, row in zip(printed, json.loads(output)["show"], strict=True):
            assert list(row) == header
            for cell, value in zip(cells, row.values(), strict=True):
                decimals = len(cell.partition(".")[2])
                shown = f"{value:.{decimals}f}" if type(value) in (int, float) else "" if value is None else str(value)
                assert shown.lower() == cell.lower(), query


def test_a_metric_type_is_added_as_the_docs_say(project, checkout):
    [entry] = re.findall(r"`('largest': .*)`", (ROOT / "docs" / "architecture.md").read_text())
    package = project.path / "dbt_packages" / "ab_shrinkage"
    package.unlink()
    types = shutil.copytree(checkout, package) / "macros" / "spec" / "metric_types.sql"
    types.write_text(types.read_text().replace("'mean':", f"{entry},\n'mean':"))
    project.write(
        "models/log.sql", "select 1 as id, 'control' as arm, date '2026-01-01' as day, unnest([5, 9]) as amount"
    )
    metrics = {"order": {"type": "largest", "table": "log", "at": "day", "column": "amount"}}
    project.build(
        {"log": {"kind": "exposures", "table": "log", "unit": "id", "arm": "arm", "at": "day", "metrics": metrics}}
    )
    assert project.row("experiments").control_mean == 9


@pytest.fixture(scope="module")
def demo(checkout):
    output = succeeds(PROGRAMS / "dbt", "--warn-error", "build", cwd=checkout)
    written = sum(file.read_text().count("\n    model: ") for file in ROOT.glob("models/**/*.yml"))
    assert f" {written} unit tests," in output
    shutil.copy(checkout / "demo.duckdb", checkout / "built")
    return checkout
