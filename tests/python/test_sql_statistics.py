"""The statistics that are in SQL, against SciPy."""

import datetime as dt
import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from support import stratified
from support.project import raw


@pytest.mark.parametrize("confidence", [0.8, 0.999])
def test_p_values_and_intervals(project, confidence):
    grid = pd.DataFrame(
        itertools.product([3, 4, 6, 16, 500, 3e9], -np.geomspace(1e-3, 1e5, 70)), columns=["units", "t"]
    )
    grid = grid.assign(experiment_id=[f"{at:03}" for at in grid.index], metric="t", variance=grid.units / 2)
    normal = pd.DataFrame(
        {"experiment_id": [f"{at:03}" for at in range(400)], "metric": "z", "effect": np.linspace(0, 40, 400)}
    )
    arms = pd.concat([grid.assign(arm="control", mean=0.0), grid.assign(arm="variant", mean=grid.t)])
    project.load(arms=arms, effects=normal.assign(standard_error=1))
    project.build(
        {"t": {"kind": "summaries", "table": raw("arms")}, "z": {"kind": "effects", "table": raw("effects")}},
        confidence=confidence,
    )

    ours, df = project.table("raw_effects", metric="t"), 2 * grid.units - 2
    assert_allclose(ours.p_value, 2 * stats.t.cdf(grid.t, df), rtol=0.01, atol=1e-290)
    assert_allclose(ours.raw_high - ours.raw_effect, stats.t.ppf((1 + confidence) / 2, df), rtol=0.01)
    ours = project.table("raw_effects", metric="z")
    assert_allclose(ours.p_value, 2 * stats.norm.sf(normal.effect), rtol=2e-8, atol=1e-290)
    assert_allclose(ours.raw_high - ours.raw_effect, stats.norm.ppf((1 + confidence) / 2), rtol=1e-11)


def test_impact_follows_the_plan(project):
    lifts = np.linspace(-0.1, 0.3, 12)
    tests = pd.DataFrame({"experiment_id": list("abcdefghijkl"), "metric": "m", "units": 10_000})
    arms = pd.concat(
        [
            tests.assign(arm="control", conversions=1000),
            tests.assign(arm="variant", conversions=np.round(1000 * (1 + lifts))),
        ]
    )
    arms.iloc[-1, arms.columns.get_loc("units")] = 12_000
    plan = arms[["experiment_id", "arm"]].assign(
        is_shipped=(arms.arm == "variant") & arms.experiment_id.isin(list("akl"))
    )
    project.load(arms=arms, plan=plan).build({"tests": {"kind": "summaries", "table": raw("arms")}}, plan=raw("plan"))
    impact, shipped = project.row("impact"), project.table("experiments").query("experiment_id in ['a', 'k']")
    assert (impact.shipped, impact.left_out, impact.scale) == (2, 1, "relative")
    assert impact.raw_total == pytest.approx(0.9 * 1.264 - 1)
    assert impact.shrunk_total == pytest.approx((1 + shipped.shrunk_effect / 0.1).prod() - 1)


def test_the_mismatch_p_value_for_any_number_of_arms(engine, new_project):
    random = np.random.default_rng(0)
    counts = {
        f"{arms:04} {skew}": random.multinomial(4000 * arms, random.dirichlet(np.full(arms, 4000 / skew)))
        for arms in (2, 3, 4, 5, 8, 31, 400)
        for skew in (1e-6, 0.2, 1, 5, 40, 400)
    } | {"even": np.array([500, 500, 500])}
    arms = pd.concat(
        pd.DataFrame({"experiment_id": name, "metric": "m", "arm": range(len(units)), "units": units, "conversions": 9})
        for name, units in counts.items()
    )
    project = (
        new_project(engine).load(arms=arms).build({"tests": {"kind": "summaries", "table": raw("arms"), "control": 0}})
    )
    ours = project.table("experiments", arm="1").set_index("experiment_id").loc[list(counts)]
    expected = np.array([stats.chisquare(units).pvalue for units in counts.values()])
    assert_allclose(ours.srm_p_value, expected, rtol=2e-8, atol=1e-290)
    assert list(ours.is_trusted) == list(expected >= 0.001)


EFFECTS_ON_PAPER = {
    None: None,
    "zero": 0.0,
    "tiny": -1e-30,
    "small": 0.06 - 0.05,
    "as small": 0.03 - 0.02,
    "huge": 1e30,
}
POOL = st.lists(st.tuples(st.sampled_from(list(EFFECTS_ON_PAPER)), st.sampled_from([0.004, 0.005, 1.0])), min_size=1)


@settings(max_examples=2)
@given(pools=st.lists(POOL, min_size=40, max_size=40), better=st.sampled_from(["lower", "higher"]))
def test_ranks_and_corrections_match_scipy(new_project, pools, better):
    given = pd.DataFrame(
        (f"{pool:02}", f"{segment:03}", EFFECTS_ON_PAPER[name], se)
        for pool, segments in enumerate([*pools, [("small", 1.0), ("as small", 1.0), ("zero", 1.0)]])
        for segment, (name, se) in enumerate(segments)
    ).set_axis(["experiment_id", "segment", "effect", "standard_error"], axis=1)
    spec = {"kind": "effects", "table": raw("given"), "metrics": {"m": {"better": better}}}
    rows = new_project().load(given=given.assign(metric="m", dimension="d")).build({"given": spec}).table("segments")
    assert rows.loc[given.effect.isna(), ["raw_rank", "shrunk_rank", "p_fdr", "p_bonferroni"]].isna().all(axis=None)
    for _, pool in rows.dropna(subset="raw_effect").groupby("experiment_id"):
        on_paper = pool.raw_effect.map(lambda effect: float(f"{effect:.6g}"))
        assert_allclose(pool.raw_rank, stats.rankdata(on_paper if better == "lower" else -on_paper, "min"))
        assert_allclose(pool.p_fdr, stats.false_discovery_control(pool.p_value))
        assert_allclose(pool.p_bonferroni, np.minimum(len(pool) * pool.p_value, 1))


UNIT = st.tuples(st.sampled_from("xyz"), st.sampled_from(["control", "a", "b"]), st.integers(-1000, 1000))


@settings(max_examples=2)
@given(tests=st.lists(st.lists(UNIT, min_size=4, max_size=30), min_size=30, max_size=30))
def test_any_strata_give_a_regression_with_an_effect_for_each(new_project, tests):
    paired = [("x", "control", 1), ("x", "a", 2), ("x", "b", 4), ("y", "a", 8)]
    units = pd.DataFrame(
        [(str(number), *unit) for number, test in enumerate(tests) for unit in test + paired],
        columns=["test", "stratum", "arm", "value"],
    )
    spec = {"kind": "units", "table": raw("units"), "experiment": "test", "arm": "arm", "strata": "stratum"}
    spec["metrics"] = {"m": {"type": "mean", "column": "value"}}
    rows = new_project().load(units=units).build({"units": spec}, python=False).table("experiments")
    assert len(rows) == 60
    assert rows.is_trusted.all()
    with np.errstate(divide="ignore", invalid="ignore"):
        expected = [
            stratified.regression(units[units.test == row.experiment_id], row.arm)[0] for row in rows.itertuples()
        ]
    assert_allclose(rows.raw_effect, expected, atol=1e-8)


DATE_FORMATS = ["{0:%Y/%m/%d}", "{0.year}/{0.month}/{0.day}", " {0:%Y.%m.%d}\u00a0"]
TIME_FORMATS = ["{0:%Y/%m/%d} {0.hour}:{0:%M:%S}", "{0:%Y-%m-%dT%H:%M:%S}Z", "{1:%Y-%m-%d %H:%M:%S} +05:30"]
TYPED = st.tuples(
    st.datetimes(dt.datetime(1990, 1, 1), dt.datetime(2090, 1, 1)), st.sampled_from(DATE_FORMATS + TIME_FORMATS)
)


@settings(max_examples=2)
@given(typed=st.lists(TYPED, min_size=60, max_size=60))
def test_a_plans_date_is_read_however_it_is_typed(new_project, typed):
    plan = pd.DataFrame({"experiment_id": [f"{number:02}" for number in range(len(typed))], "arm": "variant"})
    plan["started_at"] = [shape.format(time, time + dt.timedelta(hours=5.5)) for time, shape in typed]
    project = new_project().load(plan=plan, effects=plan.assign(metric="m", effect=1, standard_error=1))
    project.build({"given": {"kind": "effects", "table": raw("effects")}}, plan=raw("plan"), python=False)
    expected = [pd.Timestamp(time).floor("D" if shape in DATE_FORMATS else "s") for time, shape in typed]
    assert list(project.table("experiments").started_at) == expected
