"""DerSimonian and Laird's (1986) tau^2, around the fixed-effect mean."""

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Floats
from ab_shrinkage.stats.heterogeneity import cochran, q_per_tau2
from ab_shrinkage.stats.methods.base import PlugIn
from ab_shrinkage.stats.segments import batches


def between_variance(effect: Floats, variance: Floats) -> Floats:
    _, _, q = cochran(effect, variance)
    return np.maximum(q - (len(effect) - 1), 0) / q_per_tau2(variance)


def ragged_between_variance(effect: Floats, variance: Floats, pool: Codes) -> Floats:
    """Give each row its pool's tau^2, which is zero for a pool of one."""
    tau2 = np.zeros_like(effect)
    for rows in batches(pool):
        tau2[rows] = between_variance(effect[rows], variance[rows])
    return tau2


METHOD = PlugIn(between_variance, fixed_effect_centre=True)
