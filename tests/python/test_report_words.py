"""What the report says, and must not say."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import awkward
from support.samples import ASOS, asos

from ab_shrinkage.report import units


def words(markup):
    text = re.sub(r"<(style|script|svg)\b.*?</\1>|<[^>]+>", " ", markup, flags=re.S)
    return " ".join(html.unescape(text).replace("\N{MINUS SIGN}", "-").split())


def written(project, *options):
    assert project.report(*options).exit_code == 0
    return (project.path / "report.html").read_text()


def sections(page):
    """Return each experiment's markup by its name."""
    main = page.partition("<main>")[2].partition('<section id="programme"')[0]
    parts = main.split('<section class="experiment"')
    return {html.unescape(title[1]): part for part in parts if (title := re.search(r"<h2><a [^>]+>(.*?)</a>", part))}


@pytest.fixture(scope="module")
def built(new_project):
    return awkward.build(new_project())


@pytest.fixture(scope="module")
def page(built):
    return written(built)


@pytest.fixture(scope="module")
def said(page):
    return {name: words(markup) for name, markup in sections(page).items()}


def test_the_decision_and_the_harm_come_first(said):
    order = ["Ship to everyone but social mobile web", "is harmed", "Primary metric", "The segments really differ"]
    places = [said["B"].index(part) for part in order]
    assert places == sorted(places)


def test_scenario_a_is_luck_and_its_two_overall_effects_are_explained(said):
    assert "The lead of iOS app (+2.25 points) is luck" in said["A"]
    assert "Expect about +0.87 points everywhere. That counts precise segments more" in said["A"]


def test_assumed_winners_are_not_called_shipped(page):
    assert "Shipped arms" not in page
    assert "The plan does not say what shipped" in page


def test_a_report_on_one_experiment_has_no_totals(built):
    assert not re.search("programme|Backtest|total", words(written(built, "--experiment", "lucky")))


@pytest.mark.parametrize(
    ("name", "trust"),
    [
        ("no variance", "Read with care"),
        ("impossible", "Fails a check"),
        ("lucky", "Not checked"),
        ("crowded", "Not checked"),
    ],
)
def test_what_could_not_be_checked_or_analysed_is_not_trusted(said, name, trust):
    assert trust in said[name]
    assert not re.search("Trusted|No clear effect", said[name])


def test_an_asos_test_without_variances_is_not_trusted(project):
    text = words(written(project.load(asos=asos()[1]).build(ASOS), "--experiment", "3b4300"))
    assert "could not be tested: 2, 3, 4" in text
    assert not re.search("Trusted|No clear effect", text)


def test_an_untrusted_dimension_is_not_said_to_differ(built, said):
    assert built.row("pools", experiment_id="lopsided").q_p_value < 1e-6
    assert "These segments cannot be compared" in said["lopsided"]
    assert not re.search("really differ|leads|leader", said["lopsided"])


def test_the_worst_harm_is_named_first_and_the_leaders_are_drawn(built, page, said):
    assert "Harmed: place 24, place 23, place 22, place 21, place 20 and 20 more." in said["many harms"]
    drawn = words(re.search("<figure.*?</figure>", sections(page)["many harms"], re.S)[0])
    rows = built.table("segments", experiment_id="many harms")
    for label in {*rows.segment[(rows.raw_rank == 1) | (rows.shrunk_rank == 1)], "place 24", "place 29"}:
        assert label in drawn


def test_small_numbers_are_not_written_as_zero(said):
    assert "0.00150% → 0.00210%" in said["rare"]
    assert "+0.00060 points" in said["rare"]
    assert "+3e-12" in said["tiny"]
    assert "+0.000400" in said["tiny, no error"]


@given(st.floats(-1e30, 1e30).filter(lambda value: abs(value) > 1e-30), st.floats(1e-3, 1e6))
def test_an_effect_keeps_its_sign_and_roughly_its_size(effect, noise):
    row = {
        "scale": "absolute",
        "is_rate": False,
        "control_mean": None,
        "raw_effect": effect,
        "raw_se": abs(effect) * noise,
    }
    assert 0.6 < float(words(units.Unit.of([row]).bare(effect)).replace(",", "")) / effect < 1.5


@given(st.floats(1e-9, 0.5), st.floats(1e-4, 0.9))
def test_two_rates_are_told_apart(rate, lift):
    control, variant = (float(text.rstrip("%")) for text in units.levels(rate, rate * (1 + lift), is_rate=True))
    assert 0 < control < variant


def test_a_crossed_cell_is_named_in_full_and_leads(said):
    assert "The leader as measured is is_new = 1 / is_paid = 1" in said["cells"]
    assert not re.search(r"[Tt]ied|[01] / [01]", said["cells"])


def test_better_beside_a_range_that_includes_zero_is_explained(built, said):
    row = built.row("experiments", experiment_id="lucky")
    assert (row.verdict, row.shrunk_low < 0) == ("better", True)
    assert "it may be luck, so the shrunk range reaches zero" in said["lucky"]
    assert "The raw effect is this test's alone" in said["lucky"]


def test_a_running_test_shows_its_sequential_interval(built, said):
    row = built.row("experiments", experiment_id="running")
    assert row.p_value < 0.05
    assert f"{100 * row.sequential_low:+.2f} to {100 * row.sequential_high:+.2f}" in said["running"]
    assert "provisional" in said["running"]
    assert "Better" not in said["running"]


def test_names_shares_and_directions_are_shown(said):
    assert "New page has 48.00%, against 50.00% intended; Old page has 52.00%" in said["mismatch"]
    assert "New page against Old page" in said["mismatch"]
    assert "where place is x: control has 60.00%, against 50.00% in the whole test" in said["lopsided"]
    assert "lower is better" in said["rare"]
    assert all(label in said["long"] for label in awkward.LONG)


def test_there_is_no_jargon_and_no_dead_link(built, page):
    assert not re.search(r"\b(df|pp|rank|None|nan)\b", words(page))
    for markup in (page, written(built, "--experiment", "B")):
        ids = re.findall(r' id="([^"]+)"', markup)
        assert len(ids) == len(set(ids))
        assert set(re.findall(r'href="#([^"]*)"', markup)) <= set(ids)
