"""Each segment's posterior, as a mixture of normals."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ab_shrinkage.stats.arrays import Floats, dot
from ab_shrinkage.stats.roots import solve


@dataclass(frozen=True)
class Mixture:
    """Arrays of shape (components, segments, pools), or that broadcast to it."""

    weight: Floats
    mean: Floats
    variance: Floats
    # The shrinkage factor within each component.
    factor: Floats
    # The distance from the pool's mean, in its own SDs: the two are correlated.
    z_above_pool: Floats

    def moments(self) -> tuple[Floats, Floats]:
        """Return the mean and the standard deviation."""
        mean = dot(self.weight, self.mean)
        return mean, np.sqrt(dot(self.weight, self.variance + (self.mean - mean) ** 2))

    def prob_positive(self) -> Floats:
        return self._probability(self.mean / np.sqrt(self.variance))

    def prob_above_pool(self) -> Floats:
        return self._probability(self.z_above_pool)

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        """Return the equal-tailed interval."""
        centre, spread = self.moments()
        flat = (len(self.mean), -1)
        weight = np.broadcast_to(self.weight, self.mean.shape).reshape(flat)
        mean = ((self.mean - centre) / spread).reshape(flat)
        precision = (spread / np.sqrt(self.variance)).reshape(flat)
        # Mirroring makes the upper bound a lower one, where the tail is accurate.
        below, above = (_lower_bound(weight, side * mean, precision, (1 - confidence) / 2) for side in (1, -1))
        return centre + spread * below.reshape(centre.shape), centre - spread * above.reshape(centre.shape)

    def _probability(self, z: Floats) -> Floats:
        return np.minimum(dot(self.weight, special.ndtr(z)), 1)


def _lower_bound(weight: Floats, mean: Floats, precision: Floats, tail: float) -> Floats:
    """Return a quantile of mixtures that have mean 0 and variance 1."""
    target = special.ndtri(tail)

    def gap(x: Floats, weight: Floats, mean: Floats, precision: Floats) -> tuple[Floats, Floats]:
        z = (x - mean) * precision
        # On the probit scale the distribution function is nearly straight.
        probit = special.ndtri(dot(weight, special.ndtr(z)))
        density = dot(weight * precision, np.exp(z * z * -0.5))
        return target - probit, -density * np.exp(probit**2 / 2)

    ones = np.ones(mean.shape[1])
    # Cantelli's inequality brackets the quantile.
    return solve(
        gap,
        (weight, mean, precision),
        low=-ones / np.sqrt(tail),
        high=ones,
        start=ones * target,
        scale=ones,
        last_step=1e-3,
    )
