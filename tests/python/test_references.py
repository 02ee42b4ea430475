"""Generated data through `dbt build`, against PyMARE and SciPy. These need no outside file."""

import numpy as np
import pandas as pd
import pymare
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from support.project import raw
from support.samples import HILLSTROM, generated_customers


@pytest.fixture(scope="module")
def effects():
    random = np.random.default_rng(5)
    pools = []
    for number in range(24):
        se = random.lognormal(0, 0.6, random.integers(3, 30))
        effect = random.normal(1, np.hypot(number % 4, se))
        pools.append(pd.DataFrame({"experiment_id": f"{number:02}", "effect": effect, "standard_error": se}))
    rows = pd.concat(pools, ignore_index=True)
    return rows.assign(metric="m", dimension="d", segment=[f"{number:03}" for number in rows.index])


def pymare_fit(pool, method):
    return pymare.meta_regression(pool.effect.to_numpy(), pool.standard_error.to_numpy() ** 2, method=method)


def paule_mandel(pool):
    """PyMARE lacks it. It is the tau^2 at which PyMARE's generalised Q equals its degrees of freedom."""
    effect, variance = pool.effect.to_numpy()[:, None], pool.standard_error.to_numpy()[:, None] ** 2

    def excess(tau2):
        return pymare.stats.q_gen(effect, variance, np.ones_like(effect), tau2).item() - (len(pool) - 1)

    return optimize.brentq(excess, 0, 1e4, xtol=1e-14) if excess(0) > 0 else 0


@pytest.mark.parametrize(
    ("method", "reference_tau2"),
    [
        ("moments", lambda pool: pymare_fit(pool, "DL").tau2.item()),
        ("reml", lambda pool: pymare_fit(pool, "REML").tau2.item()),
        ("paule_mandel", paule_mandel),
    ],
)
def test_pools_and_shrunk_effects(project, effects, method, reference_tau2):
    project.load(effects=effects.sample(frac=1, random_state=0))
    project.build({"given": {"kind": "effects", "table": raw("effects")}}, method=method)
    segments = project.table("segments")
    for fit, (name, pool) in zip(project.table("pools").itertuples(), effects.groupby("experiment_id"), strict=True):
        tau2, variance = reference_tau2(pool), pool.standard_error.to_numpy() ** 2
        centre = pymare.estimators.WeightedLeastSquares(tau2=0 if method == "moments" else tau2)
        mean = centre.fit_dataset(pymare.Dataset(pool.effect.to_numpy(), variance)).summary().get_fe_stats()
        heterogeneity = pymare_fit(pool, "FE").get_heterogeneity_stats()
        assert_allclose([fit.q, fit.q_p_value], np.ravel([heterogeneity["Q"], heterogeneity["p(Q)"]]), rtol=1e-9)
        # PyMARE searches for the top of a flat likelihood, which gives tau^2 to about seven digits.
        assert fit.tau2 == pytest.approx(tau2, rel=1e-6, abs=1e-6)
        assert_allclose([fit.pooled_effect, fit.pooled_se], [mean["est"].item(), mean["se"].item()], atol=1e-6)
        shrunk = mean["est"].item() + tau2 / (tau2 + variance) * (pool.effect - mean["est"].item())
        assert_allclose(segments.shrunk_effect[segments.experiment_id == name], shrunk, atol=1e-6)


def test_raw_effects_of_units(project):
    customers = generated_customers()
    spec = HILLSTROM["hillstrom"] | {"table": raw("customers"), "dimensions": ["recency", "channel"]}
    rows = project.load(customers=customers).build({"test": spec}).table("segments")
    assert len(rows) == 3 * 2 * (12 + 3)
    for row in rows[rows.metric != "conversion"].itertuples():
        members = customers[customers[row.dimension].astype(str) == row.segment]
        control, variant = (members[row.metric][members.arm == arm] * 1.0 for arm in ("No E-Mail", row.arm))
        assert row.raw_effect == pytest.approx(variant.mean() - control.mean(), rel=1e-9)
        if row.metric == "visit":
            table = [[arm.sum(), len(arm) - arm.sum()] for arm in (control, variant)]
            assert row.p_value == pytest.approx(stats.chi2_contingency(table, correction=False).pvalue, rel=2e-8)
        else:
            welch = stats.ttest_ind(variant, control, equal_var=False)
            assert_allclose(
                [row.p_value, row.raw_low, row.raw_high], [welch.pvalue, *welch.confidence_interval()], rtol=1e-5
            )


def test_margins_given_with_summaries_shrink_cells_as_a_cross_of_units_does(project):
    customers = generated_customers().query("arm != 'Fancy'")
    cells = customers.groupby(["channel", "recency", "arm"]).visit.agg(units="size", conversions="sum").reset_index()
    cells = cells.rename(columns={"channel": "margin_1", "recency": "margin_2"}).assign(
        metric="visit", dimension="cell"
    )
    cells = cells.assign(segment=cells.margin_1 + " / " + cells.margin_2.astype(str), experiment_id="with_margins")
    plain = cells.assign(experiment_id="without", margin_1=None, margin_2=None).astype({"margin_2": "Int64"})
    units = HILLSTROM["hillstrom"] | {
        "table": raw("customers"),
        "dimensions": [{"name": "cell", "cross": ["channel", "recency"]}],
    }
    project.load(customers=customers, cells=pd.concat([cells, plain]))
    project.build({"units": units, "cells": {"kind": "summaries", "table": raw("cells"), "control": "No E-Mail"}})
    crossed, marked, unmarked = (
        project.table("segments", metric="visit", experiment_id=name) for name in ("units", "with_margins", "without")
    )
    columns = ["target_effect", "shrunk_effect", "shrunk_low", "shrunk_high"]
    assert_allclose(marked[columns], crossed[columns], rtol=1e-8)
    assert marked.target_effect.nunique() > unmarked.target_effect.nunique() == 1
