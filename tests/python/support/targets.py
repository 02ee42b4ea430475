"""Simulations of what a segment is shrunk toward: its baseline, its neighbours and its history."""

import numpy as np
import pandas as pd

from support.project import public_data, raw
from support.samples import HILLSTROM
from support.simulations import EFFECTS, SUMMARIES, noisy, scored

LIFECYCLE_RATES, LIFECYCLE_SHARES = [0.01, 0.03, 0.08, 0.2], [0.45, 0.25, 0.2, 0.1]


def _draw_rate(random, units, rate):
    return {"conversions": random.binomial(units, np.clip(rate, 0, 1))}


def _draw_revenue(random, units, mean):
    """One unit in 20 buys, and amounts are exponential. Their squares are drawn with the right mean and spread."""
    orders, amount = np.maximum(random.binomial(units, 0.05), 1), 20 * mean
    total = amount * random.gamma(orders)
    squares = total**2 / orders * (1 + random.gamma(orders / 4) / (orders / 4))
    return {"mean": total / units, "variance": (squares - total**2 / units) / (units - 1)}


def two_arms(random, metric, baseline, effect, units, draw=_draw_rate):
    """Return rows for a `summaries` input. The arrays have the shape (pools, segments), or broadcast to it."""
    pool, segment = np.indices(baseline.shape).reshape(2, -1).astype(str)
    effect, units = (np.broadcast_to(values, baseline.shape).ravel() for values in (effect, units))
    units = np.maximum(np.round(units), 2).astype(int)
    keys = {"experiment_id": pool, "metric": metric, "dimension": "d", "segment": segment}
    known = {"units": units, "truth": effect, "baseline": baseline.ravel()}
    return pd.concat(
        pd.DataFrame(keys | known | {"arm": arm} | draw(random, units, baseline.ravel() + gain))
        for arm, gain in (("control", 0), ("variant", effect))
    )


def _baseline_figures(project, designs, **settings):
    arms = pd.concat(designs)
    truth = arms[arms.arm == "control"]
    built = project.load(simulated=arms).build(SUMMARIES, **settings)
    rows = scored(built.table("segments"), truth).merge(truth[["experiment_id", "metric", "segment", "baseline"]])
    weighted = rows[["error", "raw_error", "shrunk_effect", "raw_effect"]].mul(rows.control_units, axis=0)
    sums = weighted.groupby(rows.metric).sum()
    highest = rows.loc[rows.groupby(["metric", "experiment_id"]).baseline.idxmax()]
    return pd.DataFrame(
        {
            "error": sums.error / sums.raw_error,
            "sum_over_topline": sums.shrunk_effect / sums.raw_effect,
            "coverage": rows.groupby("metric").coverage.mean(),
            "highest_coverage": highest.groupby("metric").coverage.mean(),
        }
    )


def baselines(project, random, pools=1500, **settings):
    """Eight segments whose baselines are lognormal(0, 0.7), or the four of a lifecycle."""
    spread, shares = random.lognormal(0, 0.7, (pools, 8)), random.dirichlet([3] * 8, pools)
    rate, revenue, churn = np.minimum(0.04 * spread, 0.8), 3 * spread, np.minimum(0.1 * spread, 0.8)
    lifecycle = np.tile(LIFECYCLE_RATES, (pools, 1))
    designs = [
        two_arms(random, "conversion", rate, 0.08 * rate, 1e5 * shares),
        two_arms(random, "conversion, 1 million", rate, 0.08 * rate, 1e6 * shares),
        two_arms(random, "revenue, 1 million", revenue, 0.08 * revenue, 1e6 * shares, _draw_revenue),
        two_arms(random, "lifecycle", lifecycle, 0.08 * lifecycle, 1e5 * np.array(LIFECYCLE_SHARES)),
        two_arms(random, "lifts vary", rate, random.normal(0.08, 0.06, rate.shape) * rate, 1e5 * shares),
        two_arms(random, "constant points", rate, 0.004, 1e5 * shares),
        two_arms(random, "retention", 1 - churn, 0.08 * churn, 3e5 * shares),
    ]
    return _baseline_figures(project, designs, **settings)


def backtest(project, random, pools=3000):
    """The backtest counts every segment alike, so the true error here does too."""
    rates = np.tile(LIFECYCLE_RATES, (pools, 1))
    arms = two_arms(random, "lifecycle", rates, 0.08 * rates, 1e5 * np.array(LIFECYCLE_SHARES))
    project.load(simulated=arms)
    figures = {}
    for toward in ("auto", "mean"):
        project.build(SUMMARIES, toward=toward, backtest=True)
        rows = scored(project.table("segments"), arms[arms.arm == "control"])
        estimated = project.row("backtest", method="moments").error_vs_raw
        figures[toward] = {"true": rows.error.mean() / rows.raw_error.mean(), "estimated": estimated}
    return pd.DataFrame(figures).T


def hard_cases(project, random, pools=1000):
    """Where shrinking does worst, and a test of no effect. Each test has its own dimension, and so no history."""

    def design(name, rates, lifts, units):
        rows = two_arms(random, name, np.tile(rates, (pools, 1)), np.multiply(rates, lifts), units)
        return rows.assign(dimension=rows.experiment_id)

    def long_tail(segments, units):
        shares = np.arange(1, segments + 1) ** -1.3
        return units * shares / shares.sum()

    lifecycle = np.array(LIFECYCLE_SHARES)
    designs = [
        design("two segments", [0.05, 0.05], [-0.15, 0.03], long_tail(2, 3e4)),
        design("the smallest breaks", [0.05] * 30, [0.03] * 29 + [-0.3], long_tail(30, 2e7)),
        design("only the loyal gain", LIFECYCLE_RATES, [0, 0, 0, 0.08], 1e5 * lifecycle),
        design("lifts fall with loyalty", LIFECYCLE_RATES, [0.2, 0.1, 0.04, 0], 1e6 * lifecycle),
        design("no effect", LIFECYCLE_RATES, 0, 1e5 * lifecycle),
    ]
    settings = {"moments": {}, "one mean": {"toward": "mean"}, "portfolio": {"method": "portfolio"}}
    figures = {name: _baseline_figures(project, designs, **chosen) for name, chosen in settings.items()}
    return pd.concat(figures).drop(columns="sum_over_topline")


def _against_one_mean(project, truth, method):
    """Return the error with targets over the error without, and the coverage with them."""
    project.load(simulated=truth)
    auto, mean = (
        scored(project.build(EFFECTS, method=method, toward=toward).table("segments"), truth)
        .assign(design=lambda rows: rows.metric.str.partition("/")[0])
        .groupby("design")[["error", "coverage"]]
        .mean()
        for toward in ("auto", "mean")
    )
    return pd.DataFrame({"error_over_without": auto.error / mean.error, "coverage": auto.coverage})


def order(project, random, method="moments", pools=2000):
    place = np.linspace(-1, 1, 10)
    slope, bend = random.normal(0, 1.5, (pools, 1)), random.normal(0, 0.75, (pools, 1))
    deviations = {
        "trend": slope * place + bend * place**2 + random.normal(0, 0.2, (pools, 10)),
        "step": random.normal(0, 3, (pools, 1)) * (place > 0.3),
        "none": np.zeros((pools, 10)),
        "unrelated": random.normal(0, 1, (pools, 10)),
    }
    truth = pd.concat(
        noisy(random, name, values + random.normal(0, 2, (pools, 1))) for name, values in deviations.items()
    )
    return _against_one_mean(project, truth.assign(position=truth.segment.astype(int)), method)


def history(project, random, tests=60, programmes=25):
    """Each metric is a programme of its own, whose eight segments keep their tendencies."""

    def programme():
        topline = random.normal(0, 2, (tests, 1))
        return {
            "multiplier": topline * random.normal(1, 0.5, 8),
            "offset": topline + random.normal(0, 1, 8),
            "none": topline + np.zeros(8),
            "new in each test": topline + random.normal(0, 1, (tests, 8)),
        }

    truth = pd.concat(
        noisy(random, f"{name}/{repeat}", values)
        for repeat in range(programmes)
        for name, values in programme().items()
    )
    return _against_one_mean(project, truth, "portfolio")


def broken_habit(project, random, tests=40, programmes=30):
    """Three tests in four cost one small segment 15%. Score that segment in the others, which do nothing."""
    rate, is_live = np.full((tests, 4), 0.05), np.arange(tests)[:, None] % 4 > 0
    arms = pd.concat(
        two_arms(
            random,
            str(repeat),
            rate,
            rate * is_live * (random.normal(0, 0.04, (tests, 1)) + np.array([0, 0, 0, -0.15])),
            2e5 * np.array([0.35, 0.3, 0.3, 0.05]),
        )
        for repeat in range(programmes)
    )
    built = project.load(simulated=arms).build(SUMMARIES, method="portfolio")
    rows = scored(built.table("segments"), arms[arms.arm == "control"]).query("segment == '3' and truth == 0")
    return pd.Series({"coverage": rows.coverage.mean(), "error": rows.error.mean() / rows.raw_error.mean()})


def _beside_other_half(rows, keys):
    rows = rows.assign(half=rows.experiment_id.astype(int)).dropna(subset=["raw_effect", "raw_se"])
    pairs = rows.merge(rows.assign(half=rows.half ^ 1), on=["half", *keys], suffixes=("", "_other"))
    # It averages zero. It is large where the split happened to pull the halves apart.
    return pairs.assign(luck=(pairs.raw_effect - pairs.raw_effect_other) ** 2 - pairs.raw_se**2 - pairs.raw_se_other**2)


def _held_out(project, random, units, spec, splits, **settings):
    """Shrink each half of the units, and score it against the other half, less that half's noise."""
    drawn = units[spec.get("cluster", "customer_id")].factorize()[0]
    halves = pd.concat(
        units.assign(half=2 * split + random.integers(0, 2, drawn.max() + 1)[drawn]) for split in range(splits)
    )
    project.load(halves=halves).build({"halves": spec | {"table": raw("halves"), "experiment": "half"}}, **settings)
    toplines = _beside_other_half(project.table("experiments"), ["metric", "arm"])
    pairs = _beside_other_half(project.table("segments"), ["metric", "arm", "dimension", "segment"])
    pairs = pairs.merge(
        toplines[["half", "metric", "arm", "luck"]], on=["half", "metric", "arm"], suffixes=("", "_all")
    )
    # These shares of the luck are what a pool shrunk to its mean would suffer. Less them, 20 splits are enough.
    noise = pairs.raw_se_other**2 + pairs.luck / 4 + 3 * pairs.luck_all / 4
    errors = pd.DataFrame(
        {"shrunk": (pairs.shrunk_effect - pairs.raw_effect_other) ** 2 - noise, "raw": pairs.raw_se**2}
    )
    weighted = errors.dropna().mul(pairs.control_units + pairs.variant_units, axis=0)
    return weighted.groupby([pairs.metric, pairs.dimension]).sum()


def held_out(project, random, splits=20, **settings):
    """Return the error over that of the raw effects, by dimension and for all of them, in two real tests."""
    email = HILLSTROM["hillstrom"] | {
        "dimensions": [
            {"name": "recency", "ordered": True},
            {"name": "history", "edges": [100, 200, 350, 500, 750, 1000]},
            *["mens", "womens", "zip_code", "newbie", "channel"],
        ]
    }
    mail = {
        "kind": "units",
        "arm": "arm",
        "control": "Control",
        "cluster": "household_id",
        "dimensions": [
            {"name": "year_of_birth", "ordered": True},
            {"name": "decade", "column": "year_of_birth", "edges": [1930, 1940, 1950, 1960, 1970, 1980]},
            {"name": "household_size", "ordered": True},
            *["sex", "voted_2004"],
        ],
        "metrics": {"voted": {"type": "conversion", "column": "voted_2006"}},
    }
    errors = pd.concat(
        _held_out(project, random, public_data(name), spec, splits, **settings)
        for name, spec in {"hillstrom.csv.gz": email, "social_pressure.csv.gz": mail}.items()
    )
    by_metric = errors.groupby("metric").sum()
    figures = (errors.shrunk / errors.raw).unstack("metric")
    figures.loc["all"] = by_metric.shrunk / by_metric.raw
    figures.loc["all but the year"] = (
        errors.drop("year_of_birth", level="dimension").groupby("metric").sum().eval("shrunk / raw")
    )
    return figures
