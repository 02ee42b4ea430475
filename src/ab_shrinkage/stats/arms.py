"""A segment's two arms, and those of its whole pool. Arrays have the shape (2, segments), control first."""

from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Flags, Floats, group_sum


class Arms(NamedTuple):
    """NaN where the input gives effects alone."""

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


def pool_arms(arms: Arms, pool: Codes) -> PoolArms:
    size = _pool_sums(arms.size, pool)
    variance = _pool_sums(arms.squares, pool) / _pool_sums(arms.size - 1, pool)
    # An arm with only single units has no variance of its own, and takes the other arm's.
    variance = np.where(np.isnan(variance), np.flip(variance, axis=0), variance)
    return PoolArms(size, _pool_sums(arms.size * arms.mean, pool) / size, variance)


def variant_less_control(values: Floats) -> Floats:
    control, variant = values
    difference: Floats = variant - control
    return difference


def _pool_sums(values: Floats, pool: Codes) -> Floats:
    return np.array([group_sum(arm, pool) for arm in values])
