"""The words that people act on, and the lifts and caps behind them, all in one build."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from support.project import raw

# Each experiment's segments: units in each arm, then the conversions of the control and of the variant.
CONVERSIONS = {
    "carried": {**{f"large {number}": (20_000, 1000, 1200) for number in range(7)}, "small": (2000, 100, 100)},
    "one lift": {
        "new": (400_000, 4000, 4800),
        "regular": (400_000, 20_000, 24_000),
        "loyal": (400_000, 80_000, 96_000),
    },
    "lagging": {**{f"large {number}": (100_000, 5000, 6000) for number in range(7)}, "flat": (100_000, 5000, 5000)},
    # The harm is 2.7 standard errors, and the loss of the whole test 2.06.
    **{
        name: {"hurt": (20_000, 1000, 885), "fine": (20_000, 1000, 990)}
        for name in ("finished", "running", "one of many")
    },
    "planned": {"all": (2_500_000, 125_000, 126_630)},
    "unplanned": {"all": (2_500_000, 125_000, 126_630)},
    "scattered": {
        "large": (5000, 500, 520),
        "other": (5000, 500, 490),
        **{str(size): (size, 0, 0) for size in (1, 2, 3)},
    },
}
PLAN = [
    ("running", "2026-01-01", None),
    ("planned", "2026-01-01", "5,000,000"),
    ("unplanned", "2026-01-01", None),
    ("unreadable", None, "5M"),
    ("ambiguous", None, "50.000"),
    ("decimal", None, "1,5"),
]


def summaries():
    rates = pd.DataFrame(
        [
            (experiment, metric, "d", segment, arm, units, conversions)
            for experiment, segments in CONVERSIONS.items()
            for metric in {"one of many": [f"m{number}" for number in range(20)], "lagging": ["m", "errors"]}.get(
                experiment, "m"
            )
            for segment, (units, *both) in segments.items()
            for arm, conversions in zip(("control", "variant"), both, strict=True)
        ],
        columns=["experiment_id", "metric", "dimension", "segment", "arm", "units", "conversions"],
    )
    means = pd.DataFrame(
        [
            ("skewed", "spend", "d", "all", "control", 9000, 1.0, 100.0),
            ("skewed", "spend", "d", "all", "variant", 1000, 0.5, 20.0),
            *(
                (experiment, metric, None, None, arm, 100, mean, 4.0)
                for experiment, control_mean in {"near zero": 0.39, "clear of zero": 0.41}.items()
                for metric in ("margin", "margin lift")
                for arm, mean in (("control", control_mean), ("variant", 1.5))
            ),
        ],
        columns=["experiment_id", "metric", "dimension", "segment", "arm", "units", "mean", "variance"],
    )
    odd = pd.DataFrame(
        [
            ("lone unit", "m", "d", "all", "control", 29, 28),
            ("lone unit", "m", "d", "all", "variant", 1, 0),
            *(("wiped out", "margin lift", "d", segment, "control", 10_000, 500) for segment in "ab"),
            *(("wiped out", "margin lift", "d", segment, "variant", 10_000, 0) for segment in "ab"),
        ],
        columns=rates.columns,
    )
    return pd.concat([rates, means, odd], ignore_index=True)


@pytest.fixture(scope="module")
def units():
    random, size = np.random.default_rng(0), 600
    is_variant, is_trade = np.arange(size) % 2 == 1, np.arange(size) < 10
    orders, before = np.where(is_trade, 60, random.poisson(1, size)), random.gamma(4, 5, size)
    return pd.DataFrame(
        {
            "arm": np.where(is_variant, "variant", "control"),
            "customer": np.where(is_trade, "trade", "retail"),
            "orders": orders,
            "spend": 25.0 * orders,
            "before": before,
            "after": before + random.normal(6 * is_variant, 0.8),
            # Two buyers in each arm, who happen to agree.
            "rare_orders": 1 * (np.arange(size) < 4),
            "rare_spend": np.append([10, 20, 11, 21], np.zeros(size - 4)),
        }
    )


@pytest.fixture(scope="module")
def built(engine, new_project, units):
    plan = pd.DataFrame(
        [(name, arm, *rest, None) for name, *rest in PLAN for arm in ("control", "variant")]
        + [("skewed", "control", None, None, "90"), ("skewed", "variant", None, None, "10")]
        + [("lone unit", "control", None, None, "95"), ("lone unit", "variant", None, None, "5")],
        columns=["experiment_id", "arm", "started_at", "planned_units", "share"],
    )
    inputs = {
        "counts": {
            "kind": "summaries",
            "table": raw("summaries"),
            "metrics": {"errors": {"better": "lower"}, "margin lift": {"scale": "relative"}},
        },
        "shop": {
            "kind": "units",
            "table": raw("units"),
            "arm": "arm",
            "dimensions": ["customer"],
            "metrics": {
                "basket": {"type": "ratio", "column": "spend", "per": "orders", "cap": 0.9},
                "lift": {"type": "mean", "column": "after", "covariate": "before", "scale": "relative"},
                "rare": {"type": "ratio", "column": "rare_spend", "per": "rare_orders"},
            },
        },
    }
    project = new_project(engine).load(summaries=summaries(), units=units, plan=plan)
    return project.build(inputs, plan=raw("plan"), severity={"invalid_plan": "warn"})


@pytest.fixture(scope="module")
def rows(built):
    tables = {name: built.table(name) for name in ("experiments", "pools", "segments", "checks")}
    return lambda name, experiment: tables[name][tables[name].experiment_id == experiment]


def test_a_small_segment_does_not_inherit_a_win(rows):
    segments = rows("segments", "carried").set_index("segment")
    assert segments.shrunk_low["small"] > 0
    assert segments.verdict.pop("small") == "follows_overall"
    assert set(segments.verdict.drop("small")) == {"better"}


def test_one_lift_is_a_difference_of_baselines(rows):
    [pool] = rows("pools", "one lift").itertuples()
    assert (pool.q_p_value < 1e-9, pool.difference) == (True, "baseline")
    assert set(rows("pools", "lagging").difference) == {"real"}


def test_lagging_and_harm_follow_the_way_that_is_better(rows):
    found = rows("checks", "lagging").groupby(["check_name", "metric"]).segment.agg(list).to_dict()
    assert found == {
        ("lagging_segment", "m"): ["flat"],
        ("worse_segment", "errors"): [f"large {at}" for at in range(7)],
    }
    assert list(rows("experiments", "lagging").verdict) == ["worse", "better"]


@pytest.mark.parametrize(("experiment", "is_harmed"), [("finished", True), ("running", False), ("one of many", False)])
def test_harm_allows_for_other_pools_and_for_daily_looks(rows, experiment, is_harmed):
    assert set(rows("segments", experiment).query("segment == 'hurt'").is_harmed) == {is_harmed}
    assert ("worse_segment" in set(rows("checks", experiment).check_name)) == is_harmed


def test_a_running_topline_goes_by_an_interval_that_the_plan_tunes(rows):
    toplines = pd.concat(rows("experiments", name) for name in ("finished", "running", "planned", "unplanned"))
    assert list(toplines.verdict) == ["worse", "unclear", "better", "unclear"]
    assert_allclose(
        ((toplines.sequential_high - toplines.raw_effect) / toplines.raw_se).tail(2), [3.04, 3.69], atol=0.01
    )


@pytest.mark.parametrize("experiment", ["unreadable", "ambiguous", "decimal"])
def test_planned_units_that_cannot_be_read_are_named(rows, experiment):
    assert rows("checks", experiment).query("check_name == 'invalid_plan'").message.str.contains("planned_units").any()


def test_a_steady_small_arm_is_judged_by_the_variance_of_both(rows):
    arms = (0.5, 20**0.5, 1000, 1, 10, 9000)
    [topline], [segment] = (rows(name, "skewed").itertuples() for name in ("experiments", "segments"))
    assert topline.p_value == pytest.approx(stats.ttest_ind_from_stats(*arms, equal_var=False).pvalue, rel=1e-3)
    assert segment.p_bonferroni == pytest.approx(stats.ttest_ind_from_stats(*arms).pvalue, rel=1e-2)
    assert (topline.p_value < 0.01, topline.verdict, segment.verdict, segment.is_harmed) == (
        True,
        "unclear",
        "unclear",
        False,
    )


def test_one_unit_shows_no_harm_and_a_wipe_out_with_no_lift_does(rows):
    [lone] = rows("segments", "lone unit").itertuples()
    assert (lone.is_trusted, lone.p_value < 0.001, lone.p_bonferroni, lone.is_harmed) == (True, True, 1, False)
    assert list(rows("segments", "wiped out").verdict) == ["worse", "worse"]


def test_the_report_goes_by_the_verdicts(built):
    if built.engine.name != "duckdb":
        pytest.skip("the page is the same on every engine")
    assert built.report().exit_code == 0
    page = (built.path / "report.html").read_text()
    assert [
        f'data-decision="{decision}" data-state="{state}"' in page
        for decision, state in (("do_not_ship", "finished"), ("keep_running", "running"))
    ] == [True, True]
    for words in ("No clear effect yet", "Follows the overall result", "differ only as their baselines do"):
        assert words in page


def test_a_ratio_rests_only_on_units_with_a_denominator(rows):
    [segment] = rows("segments", "shop").query("metric == 'rare' and segment == 'trade'").itertuples()
    assert segment.p_value < 1e-6
    assert segment.p_bonferroni > stats.ttest_ind([10, 11], [20, 21]).pvalue / 2


def test_no_lift_from_a_control_within_two_standard_errors_of_zero(rows):
    near, clear = (rows("experiments", name).set_index("metric") for name in ("near zero", "clear of zero"))
    assert near.relative_lift.isna().all()
    assert near.raw_effect["margin"] == pytest.approx(1.11)
    assert near.loc["margin lift", ["raw_effect", "raw_se", "raw_low", "sequential_low"]].isna().all()
    assert (near.status["margin lift"], near.verdict["margin lift"]) == ("control_near_zero", "better")
    assert_allclose(clear.relative_lift, 1.5 / 0.41 - 1)


def test_a_cap_leaves_a_constant_ratio_constant_and_names_the_segment_that_it_flattens(rows):
    both = pd.concat(rows(name, "shop").query("metric == 'basket'") for name in ("experiments", "segments"))
    assert_allclose(both[["control_mean", "variant_mean"]], 25)
    assert both.p_value.isna().all()
    [finding] = rows("checks", "shop").query("check_name == 'mostly_capped'").itertuples()
    assert (finding.segment, finding.affected_rows, finding.severity) == ("trade", 10, "warn")


def test_a_lift_with_a_covariate_has_the_bootstraps_standard_error(rows, units):
    random = np.random.default_rng(1)
    drawn = np.stack(
        [arm[["before", "after"]].to_numpy()[random.integers(0, 300, (4000, 300))] for _, arm in units.groupby("arm")]
    )
    before, after = np.moveaxis(drawn, -1, 0)
    before = before - before.mean(axis=(0, 2), keepdims=True)
    slope = (before * after).sum(axis=(0, 2)) / (before**2).sum(axis=(0, 2))
    control, variant = after.mean(axis=2) - slope * before.mean(axis=2)
    [lift] = rows("experiments", "shop").query("metric == 'lift'").itertuples()
    assert lift.raw_se == pytest.approx(np.log(variant / control).std(), rel=0.05)


def test_a_dimension_that_is_mostly_unusable_says_what_to_do(built):
    [finding] = built.table("checks", check_name="mostly_unusable").itertuples()
    assert (finding.experiment_id, finding.affected_rows, finding.severity) == ("scattered", 3, "warn")
    assert "`edges`" in finding.message
    assert "`top`" in finding.message
