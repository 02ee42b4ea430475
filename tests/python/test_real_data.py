"""Public data through `dbt build`, against metafor, SciPy and pandas."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from support import samples, stratified
from support.project import public_data, raw


@pytest.mark.parametrize(("method", "name"), [("moments", "DL"), ("reml", "REML"), ("paule_mandel", "PM")])
def test_metafor(project, method, name):
    given = public_data("metafor_inputs.csv")
    effects = pd.DataFrame({"experiment_id": given.dataset, "metric": "m", "dimension": "d", "segment": given.study})
    project.load(effects=effects.assign(effect=given.yi, standard_error=given.vi**0.5))
    project.build({"sets": {"kind": "effects", "table": raw("effects")}}, method=method)
    ours = project.table("pools").set_index("experiment_id")
    theirs = public_data("metafor_pools.csv").query("method == @name").set_index("dataset").loc[ours.index]
    assert len(ours) == 48
    centre = "fe" if method == "moments" else "re"
    assert_allclose(
        ours.assign(low=ours.tau_low**2, high=ours.tau_high**2, i2=100 * ours.i2)[
            ["q", "q_df", "q_p_value", "tau2", "i2", "low", "high", "pooled_effect", "pooled_se"]
        ],
        theirs[
            ["q", "q_df", "q_p_value", "tau2", "i2", "tau2_ci_low", "tau2_ci_high", f"{centre}_mean", f"{centre}_se"]
        ],
        rtol=1e-6,
    )
    if method != "moments":
        blups = (
            public_data("metafor_blups.csv", dtype={"study": str})
            .query("method == @name")
            .sort_values(["dataset", "study"])
        )
        assert_allclose(
            project.table("segments")[["shrunk_effect", "posterior_se"]], blups[["blup", "blup_se"]], rtol=1e-6
        )


def test_hillstrom(project):
    customers = public_data("hillstrom.csv.gz")
    segments = project.load(hillstrom=customers).build(samples.HILLSTROM, toward="mean").table("segments")
    pools = segments.groupby(["metric", "arm", "dimension"])
    assert len(pools) == 3 * 2 * 6
    for (metric, arm, dimension), ours in pools:
        by_arm = customers.groupby(["arm", customers[dimension].astype(str)])[metric]
        mean, error = by_arm.mean(), by_arm.var(ddof=1 if metric == "spend" else 0) / by_arm.size()
        effect, variance = mean[arm] - mean["No E-Mail"], error[arm] + error["No E-Mail"]
        assert_allclose(ours[["raw_effect", "raw_se"]].T, [effect, variance**0.5], rtol=1e-9)
        if metric == "visit":
            assert_allclose(ours.model_se, ours.raw_se, rtol=1e-14)
        weight = ours.model_se.to_numpy() ** -2
        pooled = np.average(effect, weights=weight)
        q = (weight * (effect - pooled) ** 2).sum()
        tau2 = max(0, (q - len(effect) + 1) / (weight.sum() - (weight**2).sum() / weight.sum()))
        assert_allclose(ours.shrunk_effect, pooled + tau2 / (tau2 + 1 / weight) * (effect - pooled), rtol=1e-9)
        assert_allclose(ours.q, q, rtol=1e-9)


def test_asos(project):
    published, summaries = samples.asos()
    ours = project.load(asos=summaries).build(samples.ASOS).table("experiments")
    theirs = published.sort_values(["experiment_id", "metric_id", "variant_id"])
    welch = stats.ttest_ind_from_stats(
        *(
            theirs[f"{name}_{side}"].to_numpy() ** power
            for side in "tc"
            for name, power in (("mean", 1), ("variance", 0.5), ("count", 1))
        ),
        equal_var=False,
    )
    assert_allclose(ours.raw_effect, theirs.mean_t - theirs.mean_c, rtol=1e-7)
    assert_allclose(ours.p_value, welch.pvalue, rtol=1e-5)
    assert (ours.status == "no_variance").sum() == 15
    assert ours.shrunk_effect.notna().equals(ours.status == "ok")
    impact = project.table("impact")
    assert len(impact) == 4
    assert ((impact.shrunk_low < impact.shrunk_total) & (impact.shrunk_total < impact.raw_total)).all()


def test_households_raise_the_variance_of_turnout(project):
    spec = {
        "kind": "units",
        "table": raw("voters"),
        "arm": "arm",
        "metrics": {"voted": {"type": "conversion", "column": "voted_2006"}},
    }
    project.load(voters=public_data("social_pressure.csv.gz")).build(
        {"voters": spec, "households": spec | {"cluster": "household_id"}}
    )
    se = project.table("experiments").groupby("experiment_id").raw_se.mean()
    assert (se.households / se.voters) ** 2 == pytest.approx(1.56, abs=0.03)


def test_star_by_school_is_a_regression_with_school_effects(project):
    pupils = public_data("star_kindergarten.csv")
    metrics = {name: {"type": "mean", "column": name, "missing": "drop"} for name in ("reading_score", "math_score")}
    star = {"kind": "units", "table": raw("pupils"), "unit": "student_id", "arm": "arm", "control": "regular"}
    dimensions = ["school_type", "gender", "lunch", "ethnicity", "school_id"]
    project.load(pupils=pupils).build(
        {"star": star | {"strata": "school_id", "dimensions": dimensions, "metrics": metrics}}
    )
    pupils = pupils.assign(arm=pupils.arm.replace("regular", "control"), stratum=pupils.school_id)
    toplines = project.table("experiments")
    assert len(toplines) == 4
    for row in toplines.itertuples():
        effect, se = stratified.regression(pupils.assign(value=pupils[row.metric]), row.arm)
        assert row.raw_effect == pytest.approx(effect, rel=1e-9)
        # The regression's residuals also hold the differences between the schools' effects.
        assert 0.9 * se < row.raw_se < se
    assert toplines.is_trusted.all()
    assert project.table("segments").is_trusted.all()


def test_the_mismatch_check_finds_upworthys_doubtful_tests(project):
    packages = public_data("upworthy_exploratory.csv.gz", dtype={"test_id": str})
    names = {"test_id": "experiment_id", "package": "arm", "impressions": "units", "clicks": "conversions"}
    project.load(packages=packages.rename(columns=names).assign(metric="click"))
    rows = project.build({"upworthy": {"kind": "summaries", "table": raw("packages"), "control": 1}}).table(
        "experiments"
    )
    flagged = (
        (~rows.groupby("experiment_id").is_trusted.all())
        .groupby(packages.groupby("test_id").randomisation_doubtful.max())
        .mean()
    )
    assert flagged[1] == pytest.approx(0.70, abs=0.02)
    assert flagged[0] < 0.01


def test_q_on_segments_of_a_few_legislators_with_random_arms(project):
    legislators = public_data("broockman_legislators.csv")[["responded", "blackpercent"]]
    random = np.random.default_rng(0)
    tests = pd.concat(legislators.assign(test=test, arm=random.integers(0, 2, len(legislators))) for test in range(40))
    spec = {"kind": "units", "table": raw("tests"), "experiment": "test", "arm": "arm", "control": 0}
    spec |= {"dimensions": ["blackpercent"], "metrics": {"reply": {"type": "conversion", "column": "responded"}}}
    pools = project.load(tests=tests).build({"legislators": spec}).table("pools")
    assert pools.segments.min() > 100
    assert (pools.q_p_value < 0.05).mean() <= 0.1
    assert len(project.table("checks", check_name="mostly_unusable")) == 40
