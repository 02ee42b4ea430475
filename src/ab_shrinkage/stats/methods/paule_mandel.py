"""Paule and Mandel's (1982) tau^2: the one at which Q equals its degrees of freedom."""

from ab_shrinkage.stats.arrays import Floats
from ab_shrinkage.stats.heterogeneity import tau2_where_q_is
from ab_shrinkage.stats.methods.base import PlugIn


def between_variance(effect: Floats, variance: Floats) -> Floats:
    return tau2_where_q_is(len(effect) - 1, effect, variance)


METHOD = PlugIn(between_variance)
