"""A segment's two arms, and those of its whole pool. Arrays have the shape (2, segments), control first."""

from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Flags, Floats, group_any, group_sum

# In standard errors.
CLEARLY = 3


class Arms(NamedTuple):
    """NaN where the input gives effects alone."""

    # Effective observations: for a ratio only those with a denominator, and fewer where weights differ.
    size: Floats
    mean: Floats
    # Of one observation. NaN where it was not given.
    variance: Floats

    @classmethod
    def of(cls, size: Floats, mean: Floats, variance: Floats) -> "Arms":
        """A single unit has no spread, where SQL gives it no variance."""
        return cls(size, mean, np.where(size == 1, 0, variance))

    def take(self, rows: Codes | Flags) -> "Arms":
        return Arms(*(values[:, rows] for values in self))

    @property
    def squares(self) -> Floats:
        """The sum of squared deviations from the arm's mean."""
        return self.variance * (self.size - 1)


class PoolArms(NamedTuple):
    """Each arm over all of a pool's segments, repeated for every segment."""

    size: Floats
    mean: Floats
    # Within segments.
    variance: Floats
    # The same for both arms together, in the shape (segments,).
    shared_variance: Floats


def pool_arms(arms: Arms, pool: Codes) -> PoolArms:
    size = _pool_sums(arms.size, pool)
    squares, df = _pool_sums(arms.squares, pool), _pool_sums(arms.size - 1, pool)
    shared_variance = squares.sum(axis=0) / df.sum(axis=0)
    # An arm with only single units has no variance of its own, and takes the other arm's.
    variance = np.where(df > 0, squares / df, shared_variance)
    return PoolArms(size, _pool_sums(arms.size * arms.mean, pool) / size, variance, shared_variance)


def has_negative_mean(arms: Arms, pooled: PoolArms, pool: Codes) -> Flags:
    """Find the pools of a signed metric. A covariate or a refund can take a thin arm of any metric just below zero."""
    is_negative = arms.mean < -CLEARLY * np.sqrt(np.maximum(arms.variance, pooled.variance) / arms.size)
    return group_any(is_negative.any(axis=0), pool)


def variant_less_control(values: Floats) -> Floats:
    control, variant = values
    difference: Floats = variant - control
    return difference


def _pool_sums(values: Floats, pool: Codes) -> Floats:
    return np.array([group_sum(arm, pool) for arm in values])
