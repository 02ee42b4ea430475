"""How probable each of a few rival accounts of a pool is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats import unknown_tau
from ab_shrinkage.stats.arrays import Codes, Flags, Floats, normalised, total
from ab_shrinkage.stats.segments import batches, in_threads

# A short history falls back on the prior, which counts as this many pools.
_PSEUDO_POOLS = 4
# A fixed count, so that the result is a smooth function of the data on every engine.
_STEPS = 30


class Account(NamedTuple):
    """It holds that each effect is its scale times one mean, give or take its noise and its scale times one tau."""

    effect: Floats
    variance: Floats
    scale: Floats


def log_evidence(accounts: Sequence[Account], pool: Codes) -> Floats:
    """Return how likely each account makes each pool, over every mean and tau, in the shape (accounts, pools)."""

    def of_batch(rows: Codes) -> tuple[Codes, list[Floats]]:
        return pool[rows[0]], [_log_evidence(*(values[rows] for values in account)) for account in accounts]

    evidence = np.zeros((len(accounts), pool.max() + 1))
    for pools, values in in_threads(of_batch, batches(pool)):
        evidence[:, pools] = values
    return evidence


def _log_evidence(effect: Floats, variance: Floats, scale: Floats) -> Floats:
    """The mean and tau have priors in the account's own standard errors, so a test of no effect favours no account."""
    weight = scale**2 / variance
    total_weight = total(weight)
    of_scaled = unknown_tau.log_evidence(effect / scale, 1 / weight, tau_scale=np.sqrt(len(effect) / total_weight))
    return of_scaled + np.log(total_weight) / 2 - total(np.log(np.abs(scale)))


def probabilities(log_evidence: Floats, prior: Floats, pool: Codes, group: Codes, teaches: Flags) -> Floats:
    """Give each segment its pool's posterior of each account, in the shape (accounts, segments).

    `log_evidence` is by pool, and the rest by segment. Pools of one group learn by EM how common each account is, from
    those that teach.
    """
    first_row = np.unique(pool, return_index=True)[1]
    prior = np.broadcast_to(prior, (len(prior), pool.size))[:, first_row]
    group, teaches = group[first_row], teaches[first_row]
    evidence = normalised(log_evidence)
    posterior = evidence * prior
    posterior /= posterior.sum(axis=0)
    for _ in range(_STEPS if teaches.any() else 0):
        counts = np.array([np.bincount(group, account * teaches)[group] for account in posterior])
        # A pool does not teach itself.
        posterior = evidence * (_PSEUDO_POOLS * prior + counts - posterior * teaches)
        posterior /= posterior.sum(axis=0)
    by_segment: Floats = posterior[:, pool]
    return by_segment
