"""Simulated truths, each put through `dbt build`. Tests assert on the figures, and benchmarks print them."""

import itertools

import numpy as np
import pandas as pd

from support.project import public_data, raw

EFFECTS = {"simulated": {"kind": "effects", "table": raw("simulated")}}
SUMMARIES = {"simulated": {"kind": "summaries", "table": raw("simulated")}}
KEYS = ["experiment_id", "metric", "segment"]


def noisy(random, metric, truth, se_spread=0.5):
    """Return rows for an `effects` input, from true effects of shape (pools, segments)."""
    pool, segment = np.indices(truth.shape).reshape(2, -1).astype(str)
    se = random.lognormal(0, se_spread, truth.size)
    columns = {"experiment_id": pool, "metric": metric, "dimension": "d", "segment": segment, "truth": truth.ravel()}
    return pd.DataFrame(columns | {"effect": random.normal(truth.ravel(), se), "standard_error": se})


def scored(results, truth, keys=KEYS):
    rows = results.merge(truth[[*keys, "truth"]], validate="1:1")
    assert len(rows) == len(truth)
    assert rows.shrunk_effect.notna().all()
    return rows.assign(
        error=(rows.shrunk_effect - rows.truth) ** 2,
        raw_error=(rows.raw_effect - rows.truth) ** 2,
        coverage=rows.truth.between(rows.shrunk_low, rows.shrunk_high),
        width=rows.shrunk_high - rows.shrunk_low,
        raw_width=rows.raw_high - rows.raw_low,
    )


def by_method(project, truth, methods, inputs=EFFECTS):
    scores = {method: scored(project.build(inputs, method=method).table("segments"), truth) for method in methods}
    return {method: rows.groupby("metric")[["error", "coverage"]].mean() for method, rows in scores.items()}


def coverage(project, random):
    grid = itertools.product((2, 3, 8, 20, 40), (0, 0.5, 1, 2, 5))
    truth = pd.concat(
        noisy(random, f"k={k:02} tau={tau}", random.normal(3, tau, (1000 + 8000 // k, k))) for k, tau in grid
    )
    rows = scored(project.load(simulated=truth).build(EFFECTS).table("segments"), truth)
    means = rows.groupby("metric")[["coverage", "width", "raw_width"]].mean()
    return means[["coverage"]].assign(width_over_raw=means.width / means.raw_width)


def _rate(random, units, rate):
    return {"conversions": random.binomial(units, rate)}


def _normal(random, units, mean):
    df = np.maximum(units - 1, 1)
    return {"mean": random.normal(mean, units**-0.5), "variance": random.chisquare(df) / df}


def _amounts(random, units, rate):
    owner = np.repeat(np.arange(units.size), random.binomial(units, rate))
    amount = random.lognormal(-0.5, 1, owner.size)
    mean, squares = (np.bincount(owner, power, units.size) / units for power in (amount, amount**2))
    return {"mean": mean, "variance": np.maximum(squares - mean**2, 0) * units / np.maximum(units - 1, 1)}


# How to draw an arm, the two arms' true means, and the units in a test.
THIN = {
    "rare conversion": (_rate, 0.02, 0.024, 50_000),
    "near-certain conversion": (_rate, 0.98, 0.984, 50_000),
    "sparse revenue": (_amounts, 0.02, 0.024, 50_000),
    "signed metric": (_normal, -0.05, 0.05, 5_000),
    "small samples of a mean": (_normal, 10, 10.1, 5_000),
    "rare conversion, relative": (_rate, 0.02, 0.024, 50_000),
}


def thin_segments(project, random, size, pools=1000):
    """Segments whose sizes fall off as rank^-1.5 share one effect."""
    share = np.arange(1, size + 1) ** -1.5
    pool, segment = np.indices((pools, size)).reshape(2, -1).astype(str)
    arms, truths, scales = [], {}, {}
    for (kind, (draw, control, variant, total)), split in itertools.product(THIN.items(), (0.5, 0.9)):
        metric = f"{kind}, {split:.0%} in control"
        scales[metric] = {"scale": "relative" if "relative" in kind else "absolute"}
        truths[metric] = variant / control - 1 if "relative" in kind else variant - control
        for arm, mean, part in (("control", control, split), ("variant", variant, 1 - split)):
            units = np.tile(np.maximum(np.round(total * part * share / share.sum()), 1).astype(int), pools)
            keys = {"experiment_id": pool, "metric": metric, "dimension": "d", "segment": segment, "arm": arm}
            arms.append(pd.DataFrame(keys | {"units": units} | draw(random, units, mean)))
    project.load(simulated=pd.concat(arms)).build({"simulated": SUMMARIES["simulated"] | {"metrics": scales}})
    fits = project.table("pools")
    fits = fits.assign(pooled_over_truth=fits.pooled_effect / fits.metric.map(truths), q_rejects=fits.q_p_value < 0.05)
    return fits.groupby("metric")[["pooled_over_truth", "q_rejects"]].mean()


def portfolio(project, random):
    def sometimes(chance, shape):
        return random.random(shape) < chance

    deviations = {
        "none": np.zeros((3000, 8)),
        "normal": random.normal(0, 1, (3000, 8)),
        "in 30% of pools": random.normal(0, 1.5, (3000, 8)) * sometimes(0.3, (3000, 1)),
        "5% break": random.normal(0, 6, (1000, 32)) * sometimes(0.05, (1000, 32)),
    }
    truth = pd.concat(
        noisy(random, name, values + random.normal(0, 2, (len(values), 1))) for name, values in deviations.items()
    )
    return _gain(by_method(project.load(simulated=truth), truth, ("reml", "portfolio")))


def _gain(scores):
    return pd.DataFrame(
        {
            "reml_error_over_ours": scores["reml"].error / scores["portfolio"].error,
            "coverage": scores["portfolio"].coverage,
        }
    )


def short_history(project, random):
    truth = pd.concat(
        noisy(random, f"{pools:02}/{repeat}", random.normal(0, 1, (pools, 8)))
        for pools in (1, 5, 20)
        for repeat in range(40 + 300 // pools)
    )
    scores = by_method(project.load(simulated=truth), truth, ("moments", "portfolio"))
    moments, ours = (rows.groupby(rows.index.str[:2].astype(int).rename("pools")).mean() for rows in scores.values())
    return pd.DataFrame({"error_over_moments": ours.error / moments.error, "coverage": ours.coverage})


def crossed(project, random, tests=30, per_arm=20):
    """4 x 10 x 5 cells, from unit rows. The reference shrinks the same cells toward one mean."""
    test, *levels = np.indices((tests, 4, 10, 5)).reshape(4, -1)
    effect = sum(random.normal(0, 1, (tests, 10))[test, level] for level in levels) + random.normal(0, 0.25, test.size)
    sd = 3 * random.lognormal(0, 0.5, test.size) * (per_arm / 2) ** 0.5
    cells = (
        pd.DataFrame(dict(zip("abc", levels, strict=True)))
        .astype(str)
        .assign(experiment_id=test.astype(str), truth=effect, sd=sd)
    )
    units = cells.loc[cells.index.repeat(2 * per_arm)].assign(arm=["control", "variant"] * per_arm * test.size)
    units["y"] = random.normal(units.truth * (units.arm == "variant"), units.sd)
    truth = cells.assign(metric="4 x 10 x 5 cells", segment=cells.a + " / " + cells.b + " / " + cells.c)
    project.load(units=units)
    scores = {}
    for method, toward in (("reml", "mean"), ("portfolio", "margins")):
        spec = {"kind": "units", "table": raw("units"), "experiment": "experiment_id", "arm": "arm"}
        spec["dimensions"] = [{"name": "cell", "cross": ["a", "b", "c"], "toward": toward}]
        spec["metrics"] = {"4 x 10 x 5 cells": {"type": "mean", "column": "y"}}
        scores |= by_method(project, truth, [method], {"cells": spec})
    return _gain(scores)


def programme(project, random, repeats=20):
    """Each metric is 500 experiments. The reference is REML, with them as the segments of one pool."""
    effects = random.normal(0, 0.3, (repeats, 500)) + random.normal(0, 6, (repeats, 500)) * (
        random.random((repeats, 500)) < 0.05
    )
    pooled = pd.concat(noisy(random, str(repeat), values[None]) for repeat, values in enumerate(effects))
    tests = pooled.assign(experiment_id=pooled.segment, dimension=None)
    project.load(simulated=pd.concat([pooled, tests])).build(EFFECTS, method="reml")
    ours, reml = (scored(project.table("experiments"), tests, KEYS[:2]), scored(project.table("segments"), pooled))
    true_total = ours[(ours.p_value < 0.05) & (ours.raw_effect > 0)].groupby("metric").truth.sum()
    impact = project.table("impact").set_index("metric")
    return pd.Series(
        {
            "reml_error_over_ours": reml.error.mean() / ours.error.mean(),
            "coverage": ours.coverage.mean(),
            "raw_total_over_truth": impact.raw_total.sum() / true_total.sum(),
            "shrunk_total_over_truth": impact.shrunk_total.sum() / true_total.sum(),
            "total_coverage": true_total.between(impact.shrunk_low, impact.shrunk_high).mean(),
        }
    )


def backtest(project, random):
    deviations = {
        "normal": random.normal(0, 1, (2000, 8)),
        "5% break": random.normal(0, 6, (500, 32)) * (random.random((500, 32)) < 0.05),
    }
    truth = pd.concat(noisy(random, name, values) for name, values in deviations.items())
    scores = pd.concat(
        by_method(project.load(simulated=truth), truth, ("moments", "reml", "portfolio")), names=["method"]
    )
    raw_error = ((truth.effect - truth.truth) ** 2).groupby(truth.metric).mean()
    estimated = project.build(EFFECTS, backtest=True).table("backtest").set_index(["method", "metric"]).error_vs_raw
    return pd.DataFrame({"true": scores.error.div(raw_error, level="metric"), "estimated": estimated.loc[scores.index]})


def upworthy(project, random):
    """Fit on half of the impressions, and score within tests on the other half, less that half's noise."""
    packages = public_data("upworthy_exploratory.csv.gz", dtype={"test_id": str}).query("randomisation_doubtful == 0")
    seen = packages.impressions // 2
    clicks = random.hypergeometric(packages.clicks, packages.impressions - packages.clicks, seen)
    unseen = packages.impressions - seen

    def arcsine(clicks, impressions):
        return np.arcsin(np.sqrt((clicks + 0.375) / (impressions + 0.75)))

    rows = pd.DataFrame(
        {
            "experiment_id": packages.test_id,
            "metric": "click",
            "dimension": "package",
            "segment": packages.package.astype(str),
        }
    )
    rows = rows.assign(
        effect=arcsine(clicks, seen),
        standard_error=0.5 / np.sqrt(seen + 0.5),
        truth=arcsine(packages.clicks - clicks, unseen),
    )
    noise = (0.25 / (unseen + 0.5) * (1 - 1 / rows.groupby("experiment_id").effect.transform("size"))).mean()
    project.load(simulated=rows)
    errors = {}
    for method in ("reml", "portfolio"):
        fitted = scored(project.build(EFFECTS, method=method).table("segments"), rows)
        miss = fitted.shrunk_effect - fitted.truth
        errors[method] = ((miss - miss.groupby(fitted.experiment_id).transform("mean")) ** 2).mean() - noise
    return pd.Series({"reml_error_over_ours": errors["reml"] / errors["portfolio"]})


def daily_looks(project, random, tests=2000, days=60):
    test, day = np.indices((tests, days)).reshape(2, -1)
    looks = pd.concat(
        pd.DataFrame({"experiment_id": test * days + day, "metric": "m", "arm": arm, "units": 1000 * (day + 1)}).assign(
            conversions=random.binomial(1000, 0.05, (tests, days)).cumsum(axis=1).ravel()
        )
        for arm in ("control", "variant")
    )
    rows = project.load(simulated=looks).build(SUMMARIES).table("experiments")
    assert rows.sequential_low.notna().all()
    excludes = pd.DataFrame(
        {kind: (rows[f"{kind}_low"] > 0) | (rows[f"{kind}_high"] < 0) for kind in ("raw", "sequential")}
    )
    return excludes.groupby(rows.experiment_id.astype(int) // days).any().mean().rename("ever_excludes_zero")


def a_a_tests(project, random, tests=6000, clusters=300):
    """Return how often each metric type rejects, and how often the mismatch check raises an alarm."""
    households = tests * clusters
    household = np.repeat(np.arange(households), random.integers(1, 4, households))
    appetite = random.gamma(4, 0.25, households)[household]
    orders, before = random.poisson(appetite), random.poisson(2 * appetite)
    # Members mostly share a region, and regions have a long tail.
    region = np.where(
        random.random(household.size) < 0.8, random.zipf(1.5, households)[household], random.zipf(1.5, household.size)
    )
    units = pd.DataFrame({"test": household // clusters, "household": household, "region": np.minimum(region, 25)})
    units = units.assign(
        bought=orders > 0, orders=orders, revenue=orders * random.gamma(9, 1, orders.size), before=before
    )
    units = units.assign(
        by_unit=random.integers(0, 2, orders.size), by_cluster=random.integers(0, 2, households)[household]
    )
    types = {
        "conversion": {"type": "conversion", "column": "bought"},
        "mean": {"type": "mean", "column": "revenue"},
        "ratio": {"type": "ratio", "column": "revenue", "per": "orders"},
        "CUPED": {"type": "mean", "column": "revenue", "covariate": "before"},
        "capped": {"type": "mean", "column": "revenue", "cap": 0.95},
    }
    project.load(units=units)
    figures = {}
    for design, keys in {
        "units": {"arm": "by_unit"},
        "clusters": {"arm": "by_cluster", "cluster": "household"},
    }.items():
        spec = {"kind": "units", "table": raw("units"), "experiment": "test", "control": 0} | keys
        rows = project.build({"aa": spec | {"metrics": types}}).table("experiments")
        figures[design] = (rows.p_value < 0.05).groupby(rows.metric).mean()
        project.build({"aa": spec | {"metrics": {"conversion": types["conversion"]}, "dimensions": ["region"]}})
        figures[design]["mismatch alarm"] = project.table("checks").check_name.str.contains("mismatch").sum() / tests
    return pd.DataFrame(figures)
