"""The report on screen and in print."""

import io

import numpy as np
import pytest
from support import awkward, browsers

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def built(new_project):
    project = awkward.build(new_project())
    assert project.report().exit_code == 0
    return project


@pytest.fixture(scope="module")
def browser():
    with browsers.chromium() as browser:
        yield browser


@pytest.fixture(params=[360, 1100])
def page(request, built, browser):
    problems, page = [], browser.new_page(viewport={"width": request.param, "height": 800})
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda problem: problems.append(problem))
    page.on("request", lambda request: request.url.endswith("/report.html") or problems.append(request.url))
    page.goto((built.path / "report.html").as_uri())
    yield page
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= request.param
    assert not problems
    page.close()


def figures(cells):
    return [float(text.replace("\N{MINUS SIGN}", "-").split()[0].rstrip("%")) for text in cells.all_text_contents()]


def boxes(locator):
    found = locator.evaluate_all("all => all.map(one => one.getBoundingClientRect().toJSON())")
    return {side: np.array([box[side] for box in found]) for side in ("left", "top", "bottom")}


def test_the_page_shows_the_tables_figures_on_their_rows(built, page):
    section, rows = page.locator("#experiment-B"), built.table("segments", experiment_id="B").sort_values("raw_rank")
    assert section.locator("[data-column=segment]").all_text_contents() == list(rows.segment)
    for column in ("raw_effect", "shrunk_effect"):
        shown = figures(section.locator(f".segments [data-column={column}]"))
        assert shown == pytest.approx(list(100 * rows[column]), abs=0.0051)
    assert figures(section.locator(".toplines [data-column=raw_effect]")) == [0.71]
    marks, lines = boxes(section.locator("g circle")), boxes(section.locator(".drawn tbody tr"))
    assert np.corrcoef(marks["left"], rows.shrunk_effect)[0, 1] > 0.9999
    assert ((lines["top"] < marks["top"]) & (marks["bottom"] < lines["bottom"])).all()
    total = built.row("impact", metric="m").shrunk_total
    assert pytest.approx(total, rel=1e-3) in figures(page.locator("[data-column=shrunk_total]"))


def test_one_wild_lift_does_not_flatten_the_plot(built, page):
    assert built.table("segments", experiment_id="wild").raw_effect.max() > 30
    plot = page.locator("#experiment-wild")
    spread = np.ptp(boxes(plot.locator("svg > circle"))["left"])
    assert spread > 0.25 * plot.locator("td.plot").first.bounding_box()["width"]
    assert "►" in plot.locator("td.plot").first.text_content()


def test_labels_full_of_html_stay_text(page):
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert {awkward.HTML, "</svg>"} <= set(page.locator("[data-column=segment]").all_text_contents())


def test_the_index_searches_filters_and_links(built, page):
    def listed():
        return page.locator(".index tbody th:visible").all_text_contents()

    assert len(listed()) == len(built.table("decisions"))
    page.fill("[name=text]", "SOCIAL mobile")
    assert listed() == ["B"]
    page.fill("[name=text]", "place 17")
    assert "many harms" in listed()
    page.fill("[name=text]", "")
    for name, value, expected in (
        ("state", "running", ["running"]),
        ("trust", "untrusted", ["mismatch"]),
        ("decision", "ship_except", list(built.table("decisions", decision="ship_except").experiment_id)),
    ):
        page.select_option(f"[name={name}]", value)
        assert listed() == page.locator("main h2 a:visible").all_text_contents() == expected
        page.select_option(f"[name={name}]", "")
    page.click(".index a:text-is('many harms')")
    assert page.locator(":target h2").inner_text() == "many harms"
    page.click(":target a.links")
    assert page.evaluate("scrollY") < 50


def test_a_long_table_is_folded(page):
    section = page.locator("#experiment-crowded")
    assert section.locator("tbody tr:visible").count() == 20
    section.locator("summary:has-text('All 1,000 segments')").click()
    assert section.locator("tbody tr:visible").count() == 1020


def test_the_theme_is_dark_on_screen_only(page):
    def colours():
        return page.evaluate("[getComputedStyle(document.body).backgroundColor, getComputedStyle(document.body).color]")

    light = colours()
    page.emulate_media(color_scheme="dark")
    assert colours() == ["rgb(20, 24, 30)", "rgb(228, 232, 238)"]
    page.emulate_media(media="print")
    assert colours() == light


@pytest.mark.parametrize("program", ["chromium", "firefox"])
def test_printing_opens_the_folds_and_names_each_plot(built, browser, program):
    import pypdf

    assert built.report("--experiment", "many harms", "--output", "harms.html").exit_code == 0
    if program == "firefox":
        printed = browsers.print_in_firefox(built.path / "harms.html")
    else:
        page = browser.new_page(java_script_enabled=False)
        page.goto((built.path / "harms.html").as_uri())
        printed = page.pdf()
    text = "".join("".join(sheet.extract_text() for sheet in pypdf.PdfReader(io.BytesIO(printed)).pages).split())
    assert "manyharms:ordersbyplace,variantagainstcontrol" in text
    assert all(f"place{number:02}" in text for number in range(30))
