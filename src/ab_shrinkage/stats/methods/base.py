"""What a method is. Arrays are batches of shape (segments, pools), with two or more segments."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats import unknown_tau
from ab_shrinkage.stats.arrays import Floats
from ab_shrinkage.stats.heterogeneity import cochran
from ab_shrinkage.stats.mixture import Mixture
from ab_shrinkage.stats.segments import SEGMENTS_PER_BATCH, Segments


class Spreads(NamedTuple):
    """A discrete distribution of standard deviations."""

    sd: Floats
    weight: Floats


# What a method has learned about one metric, by the name of each part.
Prior = dict[str, Spreads]


class PoolFit(NamedTuple):
    """One value per pool."""

    pooled_effect: Floats
    pooled_se: Floats
    tau2: Floats


class Estimate(NamedTuple):
    pool: PoolFit
    factor: Floats
    effect: Floats
    se: Floats
    # Deferred, since only intervals and probabilities need it.
    posterior: Callable[[], Mixture]


class Method(ABC):
    learns = False
    segments_per_batch = SEGMENTS_PER_BATCH

    def learn(self, segments: Segments) -> Prior:
        """Learn from all of one metric's pools. Called only if `learns` is set."""
        raise NotImplementedError

    def fit(self, effect: Floats, variance: Floats, prior: Prior) -> PoolFit:
        return self.estimate(effect, variance, prior).pool

    @abstractmethod
    def estimate(self, effect: Floats, variance: Floats, prior: Prior) -> Estimate: ...


@dataclass(frozen=True)
class PlugIn(Method):
    """A method that estimates tau^2 from each pool alone, and then treats it as known."""

    between_variance: Callable[[Floats, Floats], Floats]
    fixed_effect_centre: bool = False

    def fit(self, effect: Floats, variance: Floats, prior: Prior) -> PoolFit:
        tau2 = self.between_variance(effect, variance)
        mean, total_weight, _ = cochran(effect, variance if self.fixed_effect_centre else variance + tau2)
        return PoolFit(mean, 1 / np.sqrt(total_weight), tau2)

    def estimate(self, effect: Floats, variance: Floats, prior: Prior) -> Estimate:
        mean, mean_se, tau2 = pool = self.fit(effect, variance, prior)
        factor = tau2 / (tau2 + variance)
        return Estimate(
            pool,
            factor,
            effect=mean + factor * (effect - mean),
            se=np.sqrt(factor * variance + ((1 - factor) * mean_se) ** 2),
            posterior=lambda: unknown_tau.posterior(effect, variance),
        )
