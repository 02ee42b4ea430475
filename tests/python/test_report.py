"""`ab-shrinkage report`: its errors, and the file that it writes."""

import duckdb
import numpy as np
import pytest
from support.project import PROGRAMS, run
from support.samples import ARTICLE, add_article, many_experiments
from support.simulations import SUMMARIES

POOL_KEYS = ["experiment_id", "metric", "arm", "dimension"]


def report(project, *options):
    return run(PROGRAMS / "ab-shrinkage", "report", *options, cwd=project.path)


def fails_in_one_line(result, cause):
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1), result
    assert cause in result.stderr


@pytest.fixture(scope="module")
def built(new_project):
    return add_article(new_project()).build(ARTICLE)


def test_tables_that_are_not_built(project):
    fails_in_one_line(report(project), "Run `dbt build` first")


def test_an_unknown_experiment(built):
    fails_in_one_line(report(built, "--experiment", "it's {{ C }}"), "no experiment 'it's {{ C }}'")


def test_a_bad_profile(built):
    fails_in_one_line(report(built, "--target", "prod"), "does not have a target named 'prod'")
    fails_in_one_line(report(built, "--profiles-dir", "nowhere"), "nowhere")


def test_a_locked_database(built):
    with duckdb.connect(built.path / "db.duckdb"):
        fails_in_one_line(report(built), "Another program has the database file open")


def test_from_another_folder_on_every_engine(engine, new_project, tmp_path):
    project = add_article(new_project(engine)).build(ARTICLE)
    folders = ["--project-dir", project.path, "--profiles-dir", project.path]
    result = run(PROGRAMS / "ab-shrinkage", "report", "--experiment", "B", "--output", "b.html", *folders, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "Ship to everyone but social mobile web" in (tmp_path / "b.html").read_text()
    assert "Q = 37.3" in (tmp_path / "b.html").read_text()


@pytest.mark.parametrize("name", ["db.duckdb", "dbt_project.yml", "page.html", "link.html"])
def test_a_file_that_is_not_a_report_is_left_alone(built, name):
    built.write("page.html", "<!doctype html><p>Our own page</p>")
    (built.path / "link.html").unlink(missing_ok=True)
    (built.path / "link.html").symlink_to("db.duckdb")
    before = (built.path / name).read_bytes()
    result = built.report("--output", name)
    assert (result.exit_code, (built.path / name).read_bytes()) == (1, before)
    assert "is not a report" in result.stderr


def test_a_report_of_any_version_is_replaced(built):
    built.write("old.html", "\n<!doctype html>\n<footer>Made by ab_shrinkage with the moments method.</footer>")
    for experiment in "AB":
        result = built.report("--output", "old.html", "--experiment", experiment)
        assert result.exit_code == 0, result.stderr
        assert f"Experiment {experiment}" in (built.path / "old.html").read_text()


def test_500_experiments_fit_in_8_mb_and_say_what_is_left_out(project):
    rows = many_experiments(np.random.default_rng(0), metrics=4, dimensions=4, spread=0.2)
    project.load(simulated=rows).build({"simulated": SUMMARIES["simulated"] | {"metrics": {"metric 0": {}}}})
    assert project.report().exit_code == 0
    page = (project.path / "report.html").read_bytes()
    assert len(page) < 8e6
    assert b"--experiment &#39;checkout test 99&#39;" in page
    harmed = project.table("segments", is_harmed=True).merge(project.table("pools", difference="real"), on=POOL_KEYS)
    assert page.count(b'<ul class="harms">') >= harmed.experiment_id.nunique() > 400
