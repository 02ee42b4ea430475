"""How often the words that people act on are wrong, and how often they find what is there."""

import numpy as np
import pandas as pd
from scipy import stats

from support.project import raw
from support.simulations import EFFECTS, KEYS, SUMMARIES, noisy, scored

METHODS = ("moments", "reml", "paule_mandel", "portfolio")
# The segments' shares in each of five dimensions. With four metrics they make 20 pools.
DIMENSIONS = [[0.6, 0.4], [0.5, 0.3, 0.2], [0.4, 0.3, 0.2, 0.1], [0.3, 0.25, 0.2, 0.15, 0.1], [0.125] * 8]


def _conversions(random, metric, units, control_rate, variant_rate):
    """Return `summaries` rows. The arguments broadcast to (tests, segments)."""
    units, control_rate, variant_rate = np.broadcast_arrays(units, control_rate, variant_rate)
    test, segment = np.indices(units.shape).reshape(2, -1).astype(str)
    keys = {"experiment_id": test, "metric": metric, "dimension": "d", "segment": segment, "units": units.ravel()}
    return pd.concat(
        pd.DataFrame(keys | {"arm": arm, "conversions": random.binomial(units, rate).ravel()})
        for arm, rate in (("control", control_rate), ("variant", variant_rate))
    )


def _running(experiments):
    return pd.DataFrame({"experiment_id": pd.unique(experiments), "arm": "variant", "started_at": "2026-01-01"})


def inherited_wins(project, random, tests=2000):
    """Seven segments of 14% gain, to a topline z of 8. The last 2% gain nothing, or lose as much."""
    units = np.tile([14_000] * 7 + [2_000], (tests, 1))
    gain = 8 * (2 * 0.054 * 0.946 / 100_000) ** 0.5 / 0.98
    arms = pd.concat(
        _conversions(random, name, units, 0.05, 0.05 + gain * np.array([1] * 7 + [last]))
        for name, last in {"null": 0, "harmed": -1}.items()
    )
    # Each test has its own dimension, or `portfolio` would learn which segment is the odd one.
    project.load(simulated=arms.assign(dimension=arms.experiment_id))
    figures = {}
    for method in METHODS:
        rows = project.build(SUMMARIES, method=method).table("segments")
        kind = rows.metric.where(rows.segment == "7", "helped beside " + rows.metric)
        figures[method] = (rows.verdict == "better").groupby(kind).mean()
    return pd.DataFrame(figures)


def _twenty_pools(random, tests, looks, harm=0):
    """The pools are independent, which is the worst case. `harm` is of one segment of 10%, in SEs at the last look."""
    segments = pd.DataFrame(
        [
            (str(metric), str(dimension), str(segment), share)
            for metric in range(4)
            for dimension, shares in enumerate(DIMENSIONS)
            for segment, share in enumerate(shares)
        ],
        columns=["metric", "dimension", "segment", "share"],
    )
    segments["is_target"] = (segments.metric == "0") & (segments.dimension == "2") & (segments.share == 0.1)
    days = np.arange(1, looks + 1)[:, None]
    se = (looks / days / segments.share.to_numpy()) ** 0.5
    noise = random.normal(size=(tests, looks, len(segments))).cumsum(axis=1) / days**0.5
    effect = noise * se - harm * se[-1] * segments.is_target.to_numpy()
    look, segment = np.indices((tests * looks, len(segments))).reshape(2, -1)
    return segments.iloc[segment].assign(
        experiment_id=look.astype(str), effect=effect.ravel(), standard_error=np.tile(se.ravel(), tests)
    )


def _build_effects(project, rows, is_running):
    project.load(simulated=rows, plan=_running(rows.experiment_id))
    return project.build(EFFECTS, plan=raw("plan") if is_running else None)


def false_alarms(project, random, tests=3000, looks=1, builds=1):
    """Return how many A/A tests ever get each word. A test that is looked at more than once is running."""
    alarms = []
    for _ in range(builds):
        _build_effects(project, _twenty_pools(random, tests, looks), is_running=looks > 1)
        real, harmed = (
            np.isin(np.arange(tests), project.table(name, **where).experiment_id.astype(int) // looks)
            for name, where in (("pools", {"difference": "real"}), ("segments", {"is_harmed": True}))
        )
        alarms.append(pd.DataFrame({"real": real, "harmed": harmed, "either": real | harmed}))
    return pd.concat(alarms).mean()


def harm_found(project, random, tests=3000):
    rows = _twenty_pools(random, tests, looks=1, harm=5)
    keys = [*KEYS, "dimension"]
    return pd.Series(
        {
            state: _build_effects(project, rows, state == "running")
            .table("segments")
            .merge(rows[rows.is_target][keys])
            .is_harmed.mean()
            for state in ("finished", "running")
        }
    )


def baseline_or_real(project, random, tests=2000):
    """Eight segments with lognormal(0, 0.7) baselines, and two million units in each arm."""
    baseline = 0.04 * random.lognormal(0, 0.7, (tests, 8)).clip(max=8)
    lifts = {"one lift": 0.08, "lifts of N(15%, 15%^2)": random.normal(0.15, 0.15, baseline.shape)}
    project.load(
        simulated=pd.concat(
            _conversions(random, name, 250_000, baseline, baseline * (1 + lift)) for name, lift in lifts.items()
        )
    )
    pools = project.build(SUMMARIES).table("pools")
    return pd.crosstab(pools.metric, pools.difference, normalize="index").reindex(
        columns=["real", "baseline", "unclear"], fill_value=0
    )


def _design(metrics):
    return metrics.str.split("/").str[0]


def skewed_revenue(project, random, spreads=(1, 1.5, 2), tests=250, programmes=40):
    """A/A tests of 20,000 units, of whom 2% spend a lognormal amount. Each programme is one metric."""
    arms = []
    for spread in spreads:
        for control_share in (0.9, 0.1):
            design = f"sigma {spread}, {control_share:.0%} in control"
            programme, test, segment = np.indices((programmes, tests, 4)).reshape(3, -1).astype(str)
            keys = pd.DataFrame({"metric": programme, "experiment_id": test, "dimension": "d", "segment": segment})
            keys = keys.assign(metric=f"{design}/" + keys.metric, experiment_id=f"{design}/" + keys.experiment_id)
            for arm, share in (("control", control_share), ("variant", 1 - control_share)):
                units = round(5_000 * share)
                owner = np.repeat(np.arange(len(keys)), random.binomial(units, 0.02, len(keys)))
                amount = random.lognormal(-(spread**2) / 2, spread, owner.size) / 0.02
                mean, squares = (np.bincount(owner, power, len(keys)) / units for power in (amount, amount**2))
                variance = (squares - mean**2) * units / (units - 1)
                arms.append(keys.assign(arm=arm, units=units, mean=mean, variance=variance))
    arms = pd.concat(arms)
    _build_with_shares(project, arms.assign(share=arms.units))
    rows, segments = project.table("experiments"), project.table("segments")
    assert rows.is_trusted.all()
    figures = pd.DataFrame(
        {
            "worse by p_value": (rows.p_value < 0.05) & (rows.z < 0),
            "better by p_value": (rows.p_value < 0.05) & (rows.z > 0),
            "worse": rows.verdict == "worse",
            "better": rows.verdict == "better",
            "shrunk lift": rows.shrunk_effect / rows.control_mean,
        }
    )
    by_pool = segments.groupby(["metric", "experiment_id"]).p_bonferroni.min().lt(0.05).groupby("metric").mean()
    return (
        figures.groupby(_design(rows.metric))
        .mean()
        .assign(
            bonferroni=by_pool.groupby(_design(by_pool.index)).mean(),
            # The true mean is 1.
            segment_lift=segments.shrunk_effect.groupby(_design(segments.metric)).mean(),
        )
    )


def _uneven_conversions(random, metric, units, variant_share, control_rate, variant_rate):
    """Return rows as `_conversions` does, for `units` in both arms together."""
    arms = []
    for arm, share in (("control", 1 - variant_share), ("variant", variant_share)):
        rows = _conversions(random, metric, np.round(units * share).astype(int), control_rate, variant_rate)
        arms.append(
            rows[rows.arm == arm].assign(experiment_id=lambda rows: f"{metric}/" + rows.experiment_id, share=share)
        )
    return pd.concat(arms)


def _build_with_shares(project, arms, inputs=SUMMARIES):
    plan = arms[["experiment_id", "arm", "share"]].drop_duplicates()
    # One test in a thousand has a mismatch by chance.
    severity = {"sample_ratio_mismatch": "warn"}
    return project.load(simulated=arms, plan=plan).build(inputs, plan=raw("plan"), severity=severity)


def large_lifts(project, random, tests=400):
    """Return the mean shrunk lift and its coverage, where each of a metric's tests has about one large lift."""
    lifts = {(-0.4, 0.1), (0.5, 0.1), (0.3, 0.9), (-0.4, 0.9), (0.5, 0.5)}
    arms = []
    for lift, share in sorted(lifts):
        truth = (1 + lift) * random.lognormal(0, 0.05, (tests, 1)) - 1
        rows = _uneven_conversions(
            random, f"{lift:+.0%}, {share:.0%} in the variant", np.array(10_000), share, 0.05, 0.05 * (1 + truth)
        )
        arms.append(rows.assign(truth=np.tile(truth.ravel(), 2)))
    arms = pd.concat(arms)
    scales = {metric: {"scale": "relative"} for metric in arms.metric.unique()}
    _build_with_shares(project, arms, {"simulated": SUMMARIES["simulated"] | {"metrics": scales}})
    rows = scored(project.table("experiments"), arms[arms.arm == "variant"], ["experiment_id"])
    return rows.groupby("metric")[["truth", "shrunk_effect", "coverage"]].mean()


def harm_at_an_uneven_split(project, random, tests=1000):
    """Ten segments convert at 5%, split 90/10. In the first, the variant loses five of its true standard errors."""
    arms = []
    for units in (10_000, 100_000):
        rates = np.linspace(0, 0.05, 5000)
        z = (0.05 - rates) / np.sqrt(0.0475 / (0.9 * units) + rates * (1 - rates) / (0.1 * units))
        variant_rates = np.tile([rates[z > 5].max()] + [0.05] * 9, (tests, 1))
        arms.append(_uneven_conversions(random, f"{units:,} in the segment", np.array(units), 0.1, 0.05, variant_rates))
    arms = pd.concat(arms)
    # Nineteen more pools of two segments each.
    others = pd.concat(arms[arms.segment.isin(["1", "2"])].assign(dimension=f"other {number}") for number in range(19))
    harmed = _build_with_shares(project, pd.concat([arms, others])).table("segments", dimension="d", segment="0")
    return harmed.groupby("metric").is_harmed.mean()


def tiny_arms(project, random, tests=1000):
    """Return how many A/A tests of 100 segments have a harmed one. Each has 30 units, of whom 97% succeed."""
    in_variant = random.binomial(30, 0.1, (tests, 100))
    arms = pd.concat(
        _conversions(random, "m", units, 0.97, 0.97).query(f"arm == '{arm}'").assign(share=share)
        for arm, units, share in (("control", 30 - in_variant, 0.9), ("variant", in_variant, 0.1))
    )
    segments = _build_with_shares(project, arms).table("segments")
    return segments.groupby("experiment_id")[["is_harmed"]].any().mean()


def follow_ups(project, random, tests=3000):
    """Return the true power of a test of `units_needed`, and the stated and true rates of wrong signs."""
    units = np.round(4000 * random.lognormal(0, 1, (tests, 8))).astype(int) + 1000
    truths = {
        f"tau {tau:.1%}": random.normal(0, 0.004, (tests, 1)) + random.normal(0, tau, units.shape)
        for tau in (0.002, 0.005, 0.01)
    }
    rows = pd.concat(
        _conversions(random, name, units, 0.1, 0.1 + truth).assign(truth=np.tile(truth.ravel(), 2))
        for name, truth in truths.items()
    )
    project.load(simulated=rows)
    figures = {}
    for method in ("moments", "portfolio"):
        found = scored(project.build(SUMMARIES, method=method).table("segments"), rows[rows.arm == "variant"])
        se = ((0.09 + (0.1 + found.truth) * (0.9 - found.truth)) / found.units_needed.astype(float)) ** 0.5
        is_significant = found.p_value < 0.05
        by_segment = {
            "has a size": found.units_needed.notna(),
            "power": stats.norm.cdf(np.sign(found.shrunk_effect) * found.truth / se - 1.96),
            "stated wrong": found.type_s_rate.where(is_significant),
            "wrong": (found.raw_effect * found.truth < 0).astype(float).where(is_significant),
        }
        figures[method] = pd.DataFrame(by_segment).groupby(found.metric).mean()
    return pd.concat(figures)


def broken_segments(project, random, tests=1500):
    """One test in ten has a broken segment among eight. It is small, with three times the others' standard error."""
    breaks = {f"{size:02} SEs": size for size in (3, 5, 10)}
    rows = pd.concat(noisy(random, name, np.zeros((tests, 8)), se_spread=0) for name in breaks)
    is_small = rows.segment == "0"
    rows["standard_error"] = np.where(is_small, 3, 1)
    rows["truth"] = -3.0 * rows.metric.map(breaks) * (is_small & (rows.experiment_id.astype(int) % 10 == 0))
    rows = rows.assign(effect=random.normal(rows.truth, rows.standard_error), dimension=rows.experiment_id)
    project.load(simulated=rows)
    figures = {}
    for method in ("moments", "portfolio"):
        broken = scored(project.build(EFFECTS, method=method).table("segments"), rows).query("truth < 0")
        figures[f"kept by {method}"] = (broken.shrunk_effect / broken.truth).groupby(broken.metric).mean()
    return pd.DataFrame(figures).join(broken.groupby("metric")[["is_harmed", "is_outlier"]].mean())


def cuped_lifts(project, random, tests=2000, units=400):
    """Return how often the interval of a lift covers, where the covariate's correlation is 0.997."""
    before = random.gamma(4, 5, (tests, units))
    is_variant = np.broadcast_to(np.arange(units) % 2 == 1, before.shape)
    after = before + random.normal(0, 0.78, before.shape)
    rows = pd.DataFrame(
        {
            "test": np.arange(tests).repeat(units),
            "arm": np.where(is_variant, "variant", "control").ravel(),
            "before": before.ravel(),
            "added": (after + 6 * is_variant).ravel(),
            "multiplied": (after * (1 + 0.3 * is_variant)).ravel(),
        }
    )
    spec = {"kind": "units", "table": raw("units"), "experiment": "test", "arm": "arm"}
    spec["metrics"] = {
        name: {"type": "mean", "column": name, "covariate": "before", "scale": "relative"}
        for name in ("added", "multiplied")
    }
    found = project.load(units=rows).build({"lifts": spec}).table("experiments")
    return ((found.raw_low < 0.3) & (found.raw_high > 0.3)).groupby(found.metric).mean()


def small_backtests(project, random):
    """Return how often a ratio is given, and how far it then is from the truth, by the number of pools of eight."""
    truth = pd.concat(
        noisy(random, f"{pools:03}/{repeat}", random.normal(0, 1, (pools, 8)))
        for pools in (1, 4, 100)
        for repeat in range(6)
    )
    project.load(simulated=truth).build(EFFECTS, backtest=True)
    errors = scored(project.table("segments"), truth).groupby("metric")[["error", "raw_error"]].mean()
    stated = project.table("backtest", method="moments").set_index("metric").error_vs_raw
    figures = pd.DataFrame({"given": stated.notna(), "miss": (stated - errors.error / errors.raw_error).abs()})
    return figures.groupby(figures.index.str[:3].astype(int).rename("pools")).mean()
