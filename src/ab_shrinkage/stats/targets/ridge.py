"""A ridge regression of each segment's distance from its pool's mean, on that mean and a constant."""

from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Floats

# The SDs that slopes may have. For offsets, these are multiples of a unit.
_SDS = np.append(0, 2.0 ** np.arange(-4, 2))
# Most of the prior is on no tendency at all.
_LOG_PRIOR = np.log(np.where(_SDS == 0, 0.8, 0.2 / (_SDS.size - 1)))


class Sums(NamedTuple):
    """The weighted sums of a regression of the distance on the pool's mean."""

    weight: Floats
    mean: Floats
    mean_squared: Floats
    distance: Floats
    distance_by_mean: Floats

    @classmethod
    def of(cls, mean: Floats, distance: Floats, weight: Floats) -> "Sums":
        """Return each row's terms."""
        return cls(weight, weight * mean, weight * mean**2, weight * distance, weight * distance * mean)

    def totals(self, group: Codes) -> "Sums":
        return Sums(*(np.bincount(group, values).astype(float) for values in self))

    def take(self, rows: Codes) -> "Sums":
        return Sums(*(values[rows] for values in self))


class Line(NamedTuple):
    """A posterior: in a pool whose mean is m, the segment lies offset + slope * m from it."""

    offset: Floats
    slope: Floats
    offset_variance: Floats
    slope_variance: Floats
    covariance: Floats
    # Against having no tendency.
    log_evidence: Floats

    @classmethod
    def of(cls, sums: Sums, offset_prior: Floats, slope_prior: Floats | float) -> "Line":
        """Fit a ridge regression, given the prior variance of each coefficient. Either may be zero."""
        on_offset, on_slope = 1 + offset_prior * sums.weight, 1 + slope_prior * sums.mean_squared
        both = offset_prior * slope_prior
        # It is at least this, but for rounding.
        determinant = np.maximum(on_offset * on_slope - both * sums.mean**2, on_offset + on_slope - 1)
        offset_variance, slope_variance = offset_prior * on_slope / determinant, slope_prior * on_offset / determinant
        covariance = -both * sums.mean / determinant
        offset = offset_variance * sums.distance + covariance * sums.distance_by_mean
        slope = covariance * sums.distance + slope_variance * sums.distance_by_mean
        log_evidence = (offset * sums.distance + slope * sums.distance_by_mean - np.log(determinant)) / 2
        return cls(offset, slope, offset_variance, slope_variance, covariance, log_evidence)

    def at(self, mean: Floats) -> tuple[Floats, Floats]:
        """Return the shift and its variance."""
        variance = self.offset_variance + mean * (2 * self.covariance + mean * self.slope_variance)
        return self.offset + self.slope * mean, np.maximum(variance, 0)


def likeliest_priors(sums: Sums, unit: Floats, family: Codes) -> tuple[Floats, Floats]:
    """Return the SD of offsets, in units, and that of slopes, which suit each family's segments best."""
    log_evidence = [
        [np.bincount(family, Line.of(sums, (offset_sd * unit) ** 2, slope_sd**2).log_evidence) for slope_sd in _SDS]
        for offset_sd in _SDS
    ]
    log_posterior = np.array(log_evidence) + np.add.outer(_LOG_PRIOR, _LOG_PRIOR)[..., None]
    for_offset, for_slope = np.divmod(log_posterior.reshape(_SDS.size**2, -1).argmax(axis=0), _SDS.size)
    return _SDS[for_offset], _SDS[for_slope]
