"""How probable each of a few rival accounts of a pool is."""

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Floats, normalised

# A short history falls back on the prior, which counts as this many pools.
_PSEUDO_POOLS = 4
# A fixed count, so that the result is a smooth function of the data on every engine.
_STEPS = 30


def probabilities(log_evidence: Floats, prior: Floats, group: Codes, teaches: Floats) -> Floats:
    """Return the posterior of each account, in the shape of `log_evidence`: (accounts, pools).

    Pools of one group learn by EM how common each account is, from those whose `teaches` is 1.
    """
    evidence = normalised(log_evidence)
    posterior = evidence * prior
    posterior /= posterior.sum(axis=0)
    for _ in range(_STEPS if teaches.any() else 0):
        counts = np.array([np.bincount(group, account * teaches)[group] for account in posterior])
        # A pool does not teach itself.
        posterior = evidence * (_PSEUDO_POOLS * prior + counts - posterior * teaches)
        posterior /= posterior.sum(axis=0)
    return posterior
