"""Fitting many pools, beside PyMARE."""

import numpy as np
import pandas as pd
from pymare import estimators
from support import targets
from support.simulations import EFFECTS, SUMMARIES

import ab_shrinkage
from ab_shrinkage.stats import methods
from benchmarks.timing import build, call, show

PEERS = {"moments": estimators.DerSimonianLaird(), "reml": estimators.VarianceBasedLikelihoodEstimator(method="reml")}


def simulated(sizes):
    random = np.random.default_rng(0)
    pool = np.arange(len(sizes)).repeat(sizes)
    se = random.lognormal(0, 0.5, pool.size)
    rows = pd.DataFrame({"experiment_id": pool, "metric": "m", "dimension": "d", "standard_error": se})
    return rows.assign(segment=rows.groupby("experiment_id").cumcount(), effect=random.normal(0, np.hypot(1, se)))


def library(_):
    for pools, size in ((100, 10), (100_000, 10), (300_000, 3), (100, 1000)):
        rows = simulated([size] * pools)
        effect, se = (rows[name].to_numpy().reshape(pools, size) for name in ("effect", "standard_error"))
        given = effect.T.copy(), se.T.copy() ** 2, np.ones((size, 1))
        for method, peer in PEERS.items():
            ours, theirs = (
                call(lambda: ab_shrinkage.fit_pools(effect, se, method=method), 5),
                call(lambda: peer.fit(*given)),
            )
            show(
                f"fit_pools, {pools:,} pools of {size}, {method}",
                f"{1000 * ours:8.2f} ms, {theirs / ours:.1f} times as fast as PyMARE",
            )
    for label, sizes in {
        "one pool of 8": [8],
        "one pool of 10,000": [10_000],
        "100,000 pools of 10": [10] * 100_000,
    }.items():
        given = simulated(sizes)[["effect", "standard_error", "experiment_id"]].to_numpy().T
        seconds = {method: call(lambda: ab_shrinkage.shrink(*given, method=method), 2) for method in methods.NAMES}
        show(f"shrink, {label}", ", ".join(f"{method} {value:.3g} s" for method, value in seconds.items()))


def with_targets(new_project):
    """Each source of a target on 100,000 pools, against the same build toward one mean."""
    random = np.random.default_rng(2)
    rows = simulated(random.integers(3, 18, 100_000))
    rates = np.minimum(0.04 * random.lognormal(0, 0.7, (100_000, 10)), 0.8)
    arms = targets.two_arms(random, "m", rates, 0.08 * rates, 10_000)
    for label, (table, inputs) in {
        "ordered effects": (rows.assign(position=rows.segment), EFFECTS),
        "ordered summaries with baselines": (arms.assign(position=arms.segment.astype(int)), SUMMARIES),
    }.items():
        project = new_project().load(simulated=table)
        for method in ("moments", "portfolio"):
            auto, mean = (build(project, inputs, method=method, toward=toward) for toward in ("auto", "mean"))
            show(f"{label}, {method}", auto)
            show("  times as long as toward one mean", auto.seconds / mean.seconds)


def many_pools(new_project):
    for pools in (10_000, 100_000):
        rows = simulated(np.random.default_rng(1).integers(3, 18, pools))
        project = new_project().load(simulated=rows)
        costs = {method: build(project, EFFECTS, method=method) for method in methods.NAMES}
        for method, cost in costs.items():
            show(f"{pools:,} pools of 3 to 17, {method}", cost)
        arms = [
            rows.assign(
                arm=arm, units=1000, mean=9 + rows.effect * (arm != "control"), variance=500 * rows.standard_error**2
            )
            for arm in ("control", "b")
        ]
        show(
            f"{pools:,} pools as summaries, reml",
            build(project.load(simulated=pd.concat(arms)), SUMMARIES, method="reml"),
        )

    # Every 50th pool stands for the rest: the cost of a call does not depend on how many are made.
    sample = [
        (pool.effect.to_numpy()[:, None], pool.standard_error.to_numpy()[:, None] ** 2, np.ones((len(pool), 1)))
        for _, pool in rows[rows.experiment_id % 50 == 0].groupby("experiment_id")
    ]
    peer = 50 * call(lambda: [PEERS["reml"].fit(*pool) for pool in sample], 2)
    show("PyMARE's REML, a call per pool, seconds", peer)
    show("  the whole build is this many times as fast", peer / costs["reml"].seconds)
    show("portfolio over moments", costs["portfolio"].seconds / costs["moments"].seconds)
    for label, sizes in {"one pool of 10,000": [10_000], "300,000 pools of 2": [2] * 300_000}.items():
        show(f"{label}, reml", build(project.load(simulated=simulated(sizes)), EFFECTS, method="reml"))
    project.load(simulated=simulated([10] * 1000))
    show("1,000 pools of 10, with the backtest", build(project, EFFECTS, backtest=True))
