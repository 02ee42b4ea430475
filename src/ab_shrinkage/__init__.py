"""Empirical Bayes shrinkage for segmented A/B tests."""

from ab_shrinkage.api import Shrunk, fit_pools, james_stein, shrink
from ab_shrinkage.stats.methods.base import PoolFit

__version__ = "0.2.0"
__all__ = ["PoolFit", "Shrunk", "fit_pools", "james_stein", "shrink"]
