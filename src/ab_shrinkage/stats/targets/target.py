"""What the sources of a target add up to, and the way to and from the residuals that a method shrinks."""

from dataclasses import dataclass, replace

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Floats, total
from ab_shrinkage.stats.methods.base import Estimate
from ab_shrinkage.stats.mixture import Mixture, z_above_pool
from ab_shrinkage.stats.segments import Rows, Segments

# A segment that sits on its pool's mean keeps this much of its variance, so that rounding cannot put it on one side.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Tendency(Rows):
    """What all of a segment's tests say of it, for people to read: multiplier * topline + extra. NaN if nothing."""

    tests: Floats
    multiplier: Floats
    extra: Floats


@dataclass(frozen=True)
class Target(Rows):
    """A segment's true effect is scale * (the pool's mean + shift + what the method finds)."""

    # The segment's part of the topline. A pool's shares add up to one, and so do its shares times its scales.
    share: Floats
    scale: Floats
    shift: Floats
    # The variance of the shift, where that comes from other segments or tests.
    doubt: Floats
    # The weight of the segment's own result in its shift, where it helped to fit that.
    leverage: Floats
    tendency: Tendency | None = None

    def residuals(self, segments: Segments) -> Segments:
        noise = (segments.variance / self.scale**2 + self.doubt) * (1 - self.leverage)
        return replace(segments, effect=segments.effect / self.scale - self.shift, variance=noise)

    def shifted(self, rows: Codes, shift: Floats, doubt: Floats | float = 0, leverage: Floats | float = 0) -> "Target":
        """Return a copy with one more source added to some rows."""
        moved = replace(self, shift=self.shift.copy(), doubt=self.doubt.copy(), leverage=self.leverage.copy())
        moved.shift[rows] += shift
        moved.doubt[rows] += doubt
        moved.leverage[rows] += leverage
        return moved

    def effect(self, pool_mean: Floats) -> Floats:
        return self.scale * (pool_mean + self.shift)

    def restored(self, estimate: Estimate, effect: Floats, variance: Floats) -> Estimate:
        """Turn an estimate of a batch's residuals into one of its effects."""
        is_plain = ((self.scale == 1) & (self.shift == 0) & (self.doubt == 0) & (self.leverage == 0)).all(axis=0)
        if is_plain.all():
            return estimate
        # The method took the doubt for noise. But it is real, so only this part of a result is left to the method.
        to_method = variance / (variance + self.scale**2 * self.doubt)
        from_doubt, from_fit = variance * (1 - to_method), variance * to_method * self.leverage
        pool_shift = total(self.share * self.scale * self.shift)

        def mean_of(residual: Floats) -> Floats:
            return effect + to_method * (self.effect(residual) - effect)

        def variance_of(residual_variance: Floats) -> Floats:
            return from_doubt + from_fit + (to_method * self.scale) ** 2 * residual_variance / (1 - self.leverage)

        def factor_of(residual_factor: Floats) -> Floats:
            return 1 - to_method * (1 - residual_factor)

        def posterior() -> Mixture:
            left = estimate.posterior()
            mean, factor, pool_mean = mean_of(left.mean), factor_of(left.factor), left.pool_mean + pool_shift
            z = z_above_pool(
                mean - pool_mean,
                own_variance=np.maximum(factor, _ROUNDING) * variance + from_fit,
                pool_variance=(1 - self.scale * (1 - factor)) ** 2 * left.pool_variance,
            )
            return Mixture(
                left.weight,
                mean,
                variance_of(left.variance),
                factor,
                pool_mean,
                left.pool_variance,
                z_above_pool=np.where(is_plain, left.z_above_pool, z),
            )

        return Estimate(
            estimate.pool._replace(pooled_effect=estimate.pool.pooled_effect + pool_shift),
            factor_of(estimate.factor),
            mean_of(estimate.effect),
            np.sqrt(variance_of(estimate.se**2)),
            posterior,
        )
