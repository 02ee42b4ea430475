"""Simulated programmes, scored by what following their decisions would gain."""

import numpy as np
import pandas as pd

from support.project import raw
from support.simulations import EFFECTS, KEYS, SUMMARIES, noisy, scored

SHARES = np.array([0.3, 0.2, 0.15, 0.1, 0.1, 0.07, 0.05, 0.03])
RATE, DAYS = 0.05, 14
SHIPS = ["ship", "ship_except"]


def _counts(conversions, units, metric, arm):
    """Return summaries from arrays of shape (tests, segments)."""
    test, segment = np.indices(conversions.shape).reshape(2, -1)
    keys = {"experiment_id": test.astype(str), "metric": np.broadcast_to(metric, len(conversions))[test], "arm": arm}
    sizes = {"units": np.broadcast_to(units, conversions.shape).ravel(), "conversions": conversions.ravel()}
    return pd.DataFrame(keys | {"dimension": "d", "segment": segment.astype(str)} | sizes)


def _plan(tests, arms, started_at, ended_at):
    rows = pd.MultiIndex.from_product([np.arange(tests).astype(str), arms], names=["experiment_id", "arm"])
    return rows.to_frame(index=False).assign(started_at=started_at, ended_at=ended_at)


def _decisions(project, counts, plan):
    rows = project.load(simulated=counts, plan=plan).build(SUMMARIES, plan=raw("plan")).table("decisions")
    return rows.set_index(rows.experiment_id.astype(int)).sort_index()


def null_tests(project, random, tests=12_000, variants=1):
    units, arms = (20_000 * SHARES).astype(int), ["control", *(f"variant {number}" for number in range(variants))]
    counts = pd.concat(_counts(random.binomial(units, RATE, (tests, units.size)), units, "m", arm) for arm in arms)
    rows = _decisions(project, counts, _plan(tests, arms, "2020-01-01", "2020-01-15"))
    return pd.Series({"ships": rows.decision.isin(SHIPS).mean()})


def null_tests_read_daily(project, random, tests=1000, looks=28):
    """Each look is an experiment of its own. The last is of the finished test, so it has the lower bar."""
    daily, arms = np.array([1000, 600, 400]), ["control", "variant"]
    units = np.tile(np.arange(1, looks + 1)[:, None] * daily, (tests, 1))
    counts = pd.concat(
        _counts(random.binomial(daily, RATE, (tests, looks, 3)).cumsum(axis=1).reshape(-1, 3), units, "m", arm)
        for arm in arms
    )
    plan = _plan(tests * looks, arms, "2020-01-01", "2020-01-29")
    plan["ended_at"] = plan.ended_at.where(plan.experiment_id.astype(int) % looks == looks - 1)
    rows = _decisions(project, counts, plan)
    assert (rows.state == "finished").sum() == tests
    return pd.Series({"ever_ships": rows.decision.isin(SHIPS).groupby(rows.index // looks).any().mean()})


def harmful_winners(project, random, programmes=20, size=200, per_arm=200_000, lift=0.05):
    """30% of tests gain about `lift`. A fifth of those take 30% off one segment. Each metric is a programme."""
    tests = programmes * size
    is_winner = random.random(tests) < 0.3
    lifts = np.repeat((is_winner * random.normal(lift, 0.3 * lift, tests))[:, None], SHARES.size, axis=1)
    harming = np.flatnonzero(is_winner & (random.random(tests) < 0.2))
    lifts[harming, random.integers(0, SHARES.size, harming.size)] = -0.3
    units, metric = (per_arm * SHARES).astype(int), (np.arange(tests) // size).astype(str)
    counts = pd.concat(
        _counts(random.binomial(units, RATE * (1 + true)), units, metric, arm)
        for arm, true in (("control", 0 * lifts), ("variant", lifts))
    )
    rows = _decisions(project, counts, _plan(tests, ["control", "variant"], "2020-01-01", f"2020-01-{1 + DAYS}"))
    worth = RATE * lifts * 2 * units * 365 / DAYS

    def wins(table, keys):
        found = project.table(table).astype(dict.fromkeys(keys, int)).sort_values(keys)
        return ((found.p_value < 0.05) & (found.raw_effect > 0)).to_numpy().reshape(tests, -1)

    is_kept = [
        [str(at) not in names.split(", ") for at in range(SHARES.size)] for names in rows.except_segments.fillna("")
    ]
    rows["truth"] = (worth * is_kept).sum(axis=1) * rows.decision.isin(SHIPS)
    shipped, partly = rows[rows.decision.isin(SHIPS)], rows[rows.decision == "ship_except"]
    return pd.Series(
        {
            "gain_over_toplines": rows.truth.sum() / (worth * wins("experiments", ["experiment_id"])).sum(),
            "gain_over_segments": rows.truth.sum() / (worth * wins("segments", ["experiment_id", "segment"])).sum(),
            "claimed_over_truth": rows.yearly_gain.sum() / rows.truth.sum(),
            "claimed_over_truth_with_exceptions": partly.yearly_gain.sum() / partly.truth.sum(),
            "coverage": shipped.truth.between(shipped.yearly_low, shipped.yearly_high).mean(),
            "null_tests_shipped": rows.decision[~is_winner].isin(SHIPS).mean(),
        }
    )


def mostly_null_programmes(project, random, size=100, programmes=300):
    """70% of tests do nothing, and 30% gain about 3%, at standard errors of about 1%. Each metric is a programme."""
    lifts = (random.random((programmes, size)) < 0.3) * random.normal(3, 1, (programmes, size))
    tests = pd.concat(noisy(random, str(number), values[:, None], 0.3) for number, values in enumerate(lifts))
    tests = tests.assign(
        dimension=None,
        truth=np.expm1(tests.truth / 100),
        effect=np.expm1(tests.effect / 100),
        standard_error=tests.standard_error / 100,
    )
    metrics = {str(number): {"scale": "relative"} for number in range(programmes)}
    project.load(simulated=tests).build({"simulated": EFFECTS["simulated"] | {"metrics": metrics}})
    rows, impact = scored(project.table("experiments"), tests, KEYS[:2]), project.table("impact").set_index("metric")
    truth = (1 + rows.truth.where(rows.verdict == "better", 0)).groupby(rows.metric).prod() - 1
    return pd.Series(
        {
            "raw_total_over_truth": impact.raw_total.sum() / truth.sum(),
            "shrunk_total_over_truth": impact.shrunk_total.sum() / truth.sum(),
            "total_coverage": truth.between(impact.shrunk_low, impact.shrunk_high)[impact.shipped > 0].mean(),
            "coverage": rows.coverage.mean(),
        }
    )
