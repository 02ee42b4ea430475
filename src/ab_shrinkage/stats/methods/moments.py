"""DerSimonian and Laird's (1986) tau^2, around the fixed-effect mean."""

import numpy as np

from ab_shrinkage.stats.arrays import Floats
from ab_shrinkage.stats.heterogeneity import cochran, q_per_tau2
from ab_shrinkage.stats.methods.base import PlugIn


def between_variance(effect: Floats, variance: Floats) -> Floats:
    _, _, q = cochran(effect, variance)
    return np.maximum(q - (len(effect) - 1), 0) / q_per_tau2(variance)


METHOD = PlugIn(between_variance, fixed_effect_centre=True)
