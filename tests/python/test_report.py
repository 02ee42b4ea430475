"""`ab-shrinkage report`: its errors, and its page in a browser."""

import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest
from support.project import PROGRAMS, raw, run
from support.samples import ARTICLE, add_article
from support.simulations import noisy

HTML = "<img src=x onerror=alert(1)>$x^2$"


def report(project, *options):
    return run(PROGRAMS / "ab-shrinkage", "report", *options, cwd=project.path)


def fails_in_one_line(result, cause):
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1), result
    assert cause in result.stderr


@pytest.fixture(scope="module")
def built(new_project):
    random = np.random.default_rng(0)
    marked_up = noisy(random, HTML, np.zeros((1, 3))).assign(
        experiment_id=HTML, dimension=HTML, segment=[HTML, "</svg>", "007"]
    )
    crowded = noisy(random, "m", np.zeros((1, 1000))).assign(experiment_id="crowded")
    many = noisy(random, "m", random.normal(0, 2, (500, 1))).assign(dimension=None)
    project = add_article(new_project()).load(effects=pd.concat([marked_up, crowded, many]))
    return project.build(ARTICLE | {"effects": {"kind": "effects", "table": raw("effects")}}, backtest=True)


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
    assert "Q = 37.3 on 7 df" in (tmp_path / "b.html").read_text()


@pytest.fixture
def open_report(built):
    from playwright.sync_api import sync_playwright

    problems = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 360, "height": 800}
        )
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda problem: problems.append(problem))
        page.on("request", lambda request: request.url.endswith("/report.html") or problems.append(request.url))

        def opened(*options):
            assert report(built, *options).returncode == 0
            page.goto((built.path / "report.html").as_uri())
            return page

        yield opened
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not problems


def figures(page, selector):
    return [
        float(text.replace("\N{MINUS SIGN}", "-").split()[0]) for text in page.locator(selector).all_text_contents()
    ]


@pytest.mark.browser
def test_the_page_shows_the_tables_figures(built, open_report):
    page, rows = (open_report("--experiment", "B"), built.table("segments", experiment_id="B").sort_values("raw_rank"))
    assert page.locator("[data-column=segment]").all_text_contents() == list(rows.segment)
    for column in ("raw_effect", "shrunk_effect"):
        assert figures(page, f".segments [data-column={column}]") == pytest.approx(list(100 * rows[column]), abs=0.0051)
    assert figures(page, ".toplines [data-column=raw_effect]") == [0.71]
    text = page.inner_text("body")
    order = [
        text.index(part)
        for part in ("Trusted", "Topline", "really differ", "(harmed, outlier)", "▼ Harmed", "programme", "Backtest")
    ]
    assert order == sorted(order)

    # The diamonds stand where the shrunk effects say.
    diamonds = page.eval_on_selector_all(
        "use[style*='fill: #1456b8'], use[style*='fill: #b3261e']", "all => all.map(use => use.x.baseVal.value)"
    )
    assert np.corrcoef(diamonds[:8], rows.shrunk_effect)[0, 1] == pytest.approx(1)


@pytest.mark.browser
def test_labels_full_of_html_stay_text(open_report):
    page = open_report("--experiment", HTML)
    assert page.locator("img, script").count() == 0
    assert page.inner_text("h1") == f"Experiment {HTML}"
    assert {HTML, "</svg>"} <= set(page.locator("svg text").all_text_contents())


@pytest.mark.browser
def test_many_experiments_and_segments(built, open_report):
    page = open_report()
    assert page.locator("details.experiment").count() == 504
    page.click("summary:has-text('crowded')")
    assert page.locator("details[open] .segments tbody tr:visible").count() == 20
    assert page.locator("details[open] details tbody tr").count() == 1000
    assert figures(page, "[data-column=shrunk_total]") == pytest.approx(
        [built.row("impact", metric="m").shrunk_total], rel=1e-3
    )
