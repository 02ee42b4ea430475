"""The statistics that SQL approximates, against SciPy."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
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
