"""What a segment did in the metric's other experiments.

A segment's distance from its pool's mean is regressed on that mean and a constant. Both coefficients are shrunk toward
zero, by how much the dimension's segments prove to differ in them. Trusted, finished experiments teach, and none
teaches itself.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Floats, dense_codes, group_mean, group_sum
from ab_shrinkage.stats.methods.moments import ragged_between_variance
from ab_shrinkage.stats.segments import Lineage, Segments
from ab_shrinkage.stats.targets.target import Target, Tendency

_FEWEST_TESTS = 3
# At first the tendencies themselves pass for noise. Each round takes more of them out.
_ROUNDS = 3
# The SDs that slopes may have. For offsets, these are multiples of the typical distance from the pool's mean.
_SDS = np.append(0, 2.0 ** np.arange(-4, 2))
# Half of the prior is on no tendency at all.
_LOG_PRIOR = np.where(_SDS == 0, 0, -np.log(_SDS.size - 1))


class _Sums(NamedTuple):
    """The weighted sums of a regression of the distance on the pool's mean."""

    weight: Floats
    mean: Floats
    mean_squared: Floats
    distance: Floats
    distance_by_mean: Floats

    def totals(self, group: Codes) -> "_Sums":
        return _Sums(*(np.bincount(group, values).astype(float) for values in self))

    def take(self, rows: Codes) -> "_Sums":
        return _Sums(*(values[rows] for values in self))


class _Line(NamedTuple):
    """A posterior: in a pool whose mean is m, the segment lies offset + slope * m from it."""

    offset: Floats
    slope: Floats
    offset_variance: Floats
    slope_variance: Floats
    covariance: Floats
    # Against having no tendency.
    log_evidence: Floats

    @classmethod
    def of(cls, sums: _Sums, offset_prior: Floats, slope_prior: Floats | float) -> "_Line":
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


class _Codes(NamedTuple):
    """Each row's place in the history."""

    pool: Codes
    # A metric's dimension, one segment of that, and one experiment of that segment.
    family: Codes
    segment: Codes
    test: Codes
    # Arms share their control, so together they count as one test. Zero for a row that does not teach.
    credit: Floats


def with_tendencies(target: Target, segments: Segments) -> Target:
    if segments.lineage is None:
        return target
    rows, codes = _with_history(segments, segments.lineage)
    if not rows.size:
        return target
    left = target.residuals(segments)
    shift, doubt, line = _fit(left.effect[rows], left.variance[rows], codes)
    readable = np.full((3, segments.effect.size), np.nan)
    readable[:, rows] = _against_topline(line, target.take(rows), codes)
    return replace(target.shifted(rows, shift, doubt), tendency=Tendency(*readable))


def _with_history(segments: Segments, lineage: Lineage) -> tuple[Codes, _Codes]:
    """Return the rows of the dimensions that enough tests teach, and their codes."""
    has_pool = np.bincount(segments.pool)[segments.pool] > 1
    teaches = (has_pool & segments.trusted & lineage.is_finished).astype(float)
    family = segments.family()
    segment = dense_codes(family, lineage.label)
    test = dense_codes(segment, lineage.experiment)
    credit = teaches / np.maximum(group_sum(teaches, test), 1)
    is_repeated = np.round(group_sum(credit, segment)) >= _FEWEST_TESTS
    rows = np.flatnonzero(has_pool & (group_sum(is_repeated.astype(float), family) > 0))
    return rows, _Codes(segments.pool[rows], family[rows], segment[rows], test[rows], credit[rows])


def _fit(effect: Floats, variance: Floats, codes: _Codes) -> tuple[Floats, Floats, _Line]:
    """Return each row's shift and doubt from other tests, and its segment's line from all of them."""
    shift = doubt = offset = slope = np.zeros_like(effect)
    for done in range(_ROUNDS):
        noise = variance + ragged_between_variance(effect - shift, variance + doubt, codes.pool)
        mean = _pool_mean(effect, noise + doubt, offset, slope, codes.pool)
        weight, distance = codes.credit / noise, effect - mean
        terms = _Sums(weight, weight * mean, weight * mean**2, weight * distance, weight * distance * mean)
        by_segment = terms.totals(codes.segment)
        typical_distance = np.sqrt(group_mean(distance**2, 1 / noise, codes.family))
        # The first round is open to any tendency. Otherwise a strong one in a few tests would hide itself as noise.
        priors = _likeliest_priors(by_segment, typical_distance, codes) if done else (typical_distance**2, np.ones(1))
        every_test, own_test = by_segment.take(codes.segment), terms.totals(codes.test).take(codes.test)
        line = _Line.of(_Sums(*np.subtract(every_test, own_test)), *priors)
        offset, slope = line.offset, line.slope
        shift, doubt = line.at(_pool_mean(effect, noise + doubt, offset, slope, codes.pool))
    return shift, doubt, _Line.of(every_test, *priors)


def _against_topline(line: _Line, target: Target, codes: _Codes) -> tuple[Floats, Floats, Floats]:
    """Restate a line, with the baseline's scale, as a `Tendency`. Each is an average over the tests that teach."""
    slope, offset = target.scale * (1 + line.slope), target.scale * line.offset
    multiplier = slope / group_sum(target.share * slope, codes.pool)
    extra = offset - multiplier * group_sum(target.share * offset, codes.pool)
    credit = group_sum(codes.credit, codes.segment)
    credit[credit == 0] = np.nan
    return (
        np.round(credit),
        group_sum(codes.credit * multiplier, codes.segment) / credit,
        group_sum(codes.credit * extra, codes.segment) / credit,
    )


def _pool_mean(effect: Floats, variance: Floats, offset: Floats, slope: Floats, pool: Codes) -> Floats:
    weight = (1 + slope) / variance
    return group_sum(weight * (effect - offset), pool) / group_sum(weight * (1 + slope), pool)


def _likeliest_priors(by_segment: _Sums, typical_distance: Floats, codes: _Codes) -> tuple[Floats, Floats]:
    """Return, for each row, the variances of offsets and of slopes that suit its dimension best."""
    segment, first_row = np.unique(codes.segment, return_index=True)
    # One test cannot tell a tendency from a difference of its own.
    is_repeated = np.round(np.bincount(codes.segment, codes.credit)[segment]) > 1
    sums, first_row = by_segment.take(segment[is_repeated]), first_row[is_repeated]
    family, unit = codes.family[first_row], typical_distance[first_row]
    log_evidence = [
        [np.bincount(family, _Line.of(sums, (offset_sd * unit) ** 2, slope_sd**2).log_evidence) for slope_sd in _SDS]
        for offset_sd in _SDS
    ]
    log_posterior = np.array(log_evidence) + np.add.outer(_LOG_PRIOR, _LOG_PRIOR)[..., None]
    for_offset, for_slope = np.divmod(log_posterior.reshape(_SDS.size**2, -1).argmax(axis=0)[codes.family], _SDS.size)
    return (_SDS[for_offset] * typical_distance) ** 2, _SDS[for_slope] ** 2
