"""Baselines, order and history, on inputs without noise, so that the right target is known."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support.project import raw

import ab_shrinkage

STAGES = pd.DataFrame(
    {"segment": list("abcd"), "rate": [0.01, 0.03, 0.08, 0.2], "units": [90_000, 50_000, 40_000, 20_000]}
)
MULTIPLIERS = {"Android": 1.0, "iOS": 1.4, "web": 0.6}
TOPLINES = {"t1": 4, "t2": -3, "t3": 8, "t4": 1, "t5": 6}
INPUTS = {
    "counts": {"kind": "summaries", "table": raw("counts"), "metrics": {"lift": {"scale": "relative"}}},
    "effects": {"kind": "effects", "table": raw("effects")},
    "orders": {
        "kind": "units",
        "table": raw("orders"),
        "arm": "arm",
        "dimensions": ["kind"],
        "metrics": {"basket": {"type": "ratio", "column": "spend", "per": "orders"}},
    },
}


def arms(experiment, metric, dimension, segment, units, control, variant, variance=None):
    keys = {"experiment_id": experiment, "metric": metric, "dimension": dimension, "segment": segment, "units": units}
    return pd.concat(
        pd.DataFrame(keys | {"arm": arm, "mean": mean, "variance": variance or mean * (1 - mean)})
        for arm, mean in (("control", control), ("variant", variant))
    )


def platforms(experiment, metric, effects):
    return arms(experiment, metric, "platform", list(MULTIPLIERS), 10_000, 50.0, 50 + np.array(effects), 100)


def counts():
    def stages(experiment, metric, control, variant, variance=None):
        return arms(experiment, metric, "stage", STAGES.segment, STAGES.units, control, variant, variance)

    rate, multiplier = STAGES.rate, np.array(list(MULTIPLIERS.values()))
    dipping = arms("dips", "net", "stage", ["(missing)"], 20, np.array([-0.01]), np.array([0.02]), 0.05)
    broken = platforms("broken", "spend", [0, -30, 30])
    return pd.concat(
        [
            stages("percent", "buys", rate, 1.2 * rate),
            stages("points", "visits", rate, rate + 0.02),
            stages("points_as_lifts", "lift", rate, rate + 0.01),
            stages("dips", "net", rate, 1.2 * rate, variance=0.05),
            dipping,
            stages("signed", "profit", rate - 0.02, 1.2 * rate - 0.02, variance=0.05),
            *(platforms(name, "spend", topline * multiplier) for name, topline in TOPLINES.items()),
            *(platforms(name, "time", topline + np.array([0, 1.5, -1.5])) for name, topline in TOPLINES.items()),
            platforms("running", "spend", [5, -5, 15]),
            platforms("small", "spend", [5, 5, 5]).assign(units=30),
            broken.assign(units=np.where(broken.arm == "control", 10_000, 5_000)),
        ]
    )


def effects():
    """The labels sort in another order than the positions."""
    position = np.array([3, 1, 5, 2, 4, np.nan])
    columns = {"experiment_id": "trend", "metric": "score", "dimension": "age", "segment": list("abcdef")}
    return pd.DataFrame(
        columns | {"position": position, "effect": np.nan_to_num(position, nan=3), "standard_error": 0.2}
    )


def orders():
    """Firms are a tenth of the users and place half of the orders. Every basket gains 10%."""
    kind = np.where(np.arange(4000) % 10, "person", "firm")
    count, size = np.where(kind == "firm", 9, 1), np.where(kind == "firm", 100, 20) + np.arange(4000) // 10 % 2 * 10
    return pd.concat(
        pd.DataFrame({"arm": arm, "kind": kind, "orders": count, "spend": count * size * gain})
        for arm, gain in (("control", 1), ("variant", 1.1))
    )


def build(project, **settings):
    plan = pd.DataFrame({"experiment_id": ["running", "small"], "started_at": "2026-01-01"})
    plan = plan.merge(pd.Series(["control", "variant"], name="arm"), how="cross")
    project.load(counts=counts(), effects=effects(), orders=orders(), plan=plan)
    return project.build(INPUTS, plan=raw("plan"), **settings)


@pytest.fixture(scope="module")
def built(new_project, engine):
    return build(new_project(engine), method="portfolio")


def test_targets_follow_a_percentage_and_stay_flat_for_a_constant_gain(built):
    percent, points = (built.table("segments", experiment_id=name) for name in ("percent", "points"))
    assert_allclose(percent.target_effect, percent.raw_effect, rtol=0.08)
    assert_allclose(points.target_effect, 0.02, rtol=0.01)


def test_a_constant_gain_is_a_larger_lift_where_the_baseline_is_low(built):
    rows = built.table("segments", experiment_id="points_as_lifts")
    assert_allclose(rows.target_effect, rows.raw_effect, rtol=0.1)
    # Lifts are weighted by baselines, which are themselves shrunk a little.
    assert built.row("pools", experiment_id="points_as_lifts").pooled_effect == pytest.approx(0.01 / 0.048, rel=1e-3)


def test_a_thin_arm_that_dips_below_zero_does_not_make_a_metric_signed(built):
    loyal = built.row("segments", experiment_id="dips", segment="d")
    assert loyal.target_effect == pytest.approx(loyal.raw_effect, rel=0.05)


def test_a_signed_metric_has_no_baseline(built):
    assert built.table("segments", experiment_id="signed").target_effect.nunique() == 1


@pytest.mark.parametrize("experiment", ["percent", "points", "orders"])
def test_the_pooled_effect_is_on_the_footing_of_the_topline(built, experiment):
    pool, topline = (built.row(table, experiment_id=experiment) for table in ("pools", "experiments"))
    assert pool.pooled_effect == pytest.approx(topline.raw_effect, rel=1e-9)


def test_positions_order_the_segments_as_they_do_in_a_notebook(built):
    given, rows = effects(), built.table("segments", experiment_id="trend")
    assert_allclose(rows.target_effect, given.effect, atol=0.1)
    notebook, _ = ab_shrinkage.shrink(given.effect, given.standard_error, position=given.position, method="portfolio")
    assert_allclose(rows[["shrunk_effect", "shrunk_low"]], notebook[["shrunk_effect", "shrunk_low"]], rtol=1e-8)


def test_only_trusted_and_finished_tests_teach_a_tendency(built):
    assert built.table("tendencies").summary.tolist() == [
        "Android: 1.0 times the topline, from 5 tests",
        "iOS: 1.4 times the topline, from 5 tests",
        "web: 0.6 times the topline, from 5 tests",
        "Android: 1.0 times the topline, from 5 tests",
        "iOS: 1.0 times the topline, plus 1.5, from 5 tests",
        "web: 1.0 times the topline, less 1.5, from 5 tests",
    ]
    assert_allclose(built.table("tendencies", metric="spend").multiplier, list(MULTIPLIERS.values()), atol=0.005)


def test_a_small_test_leans_on_history_and_one_that_goes_against_it_does_not(built):
    small, contrary = (
        built.table("segments", experiment_id=name).set_index("segment") for name in ("small", "running")
    )
    assert small.shrunk_effect.iOS > small.shrunk_effect.Android + 0.5 > small.shrunk_effect.web + 1
    assert_allclose(contrary.shrunk_effect, contrary.raw_effect, atol=0.05)


def test_toward_mean_is_the_textbook_recipe(built, new_project):
    textbook = build(new_project(built.engine), toward="mean")
    rows = textbook.table("segments", experiment_id="percent")
    plain, pools = ab_shrinkage.shrink(rows.raw_effect, rows.raw_se)
    assert_allclose(rows[["target_effect", "shrunk_effect"]], plain[["target_effect", "shrunk_effect"]])
    assert (textbook.table("segments").groupby(["experiment_id", "metric"]).target_effect.nunique() == 1).all()
    assert_allclose(textbook.table("pools").q, built.table("pools").q, atol=1e-12)
    assert built.row("pools", experiment_id="percent").q == pytest.approx(pools.q.item())
    assert textbook.table("tendencies").empty
