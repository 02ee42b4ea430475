"""What a segment did in the metric's other experiments.

A segment's distance from its pool's mean is regressed on that mean and a constant. Trusted, finished experiments teach,
and none teaches itself. A test need not follow the history, and the data weigh whether it does.
"""

from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Floats, dense_codes, group_any, group_mean, group_sum
from ab_shrinkage.stats.methods.moments import ragged_between_variance
from ab_shrinkage.stats.segments import Lineage, Rows, Segments
from ab_shrinkage.stats.targets import choice
from ab_shrinkage.stats.targets.ridge import Line, Sums, likeliest_priors
from ab_shrinkage.stats.targets.target import MOST_LEVERAGE, Target, Tendency

_FEWEST_TESTS = 3
_REFINEMENTS = 2
# That a test follows the history, and that it does not.
_PRIOR = np.array([0.75, 0.25])[:, None]
# In standard deviations. One broken test should not make every tendency look unsteady.
_WILDEST_MISS = 4


@dataclass(frozen=True)
class _History(Rows):
    """The rows of the dimensions that enough tests teach."""

    effect: Floats
    variance: Floats
    pool: Codes
    # A metric's dimension, one segment of that, and one experiment of that segment.
    family: Codes
    segment: Codes
    test: Codes
    # Arms share their control, so together they count as one test. Zero for a row that does not teach.
    credit: Floats


class _Fit(NamedTuple):
    """For each row: the line from other tests, and what it predicts here."""

    line: Line
    shift: Floats
    doubt: Floats
    # The shift rests on the pool's mean, which has this variance.
    mean_variance: Floats


def with_tendencies(target: Target, segments: Segments) -> Target:
    if segments.lineage is None:
        return target
    rows, history = _history(target.residuals(segments), segments.lineage)
    if not rows.size:
        return target
    fit, of_every_test = _fit(history)
    fit = fit._replace(doubt=fit.doubt + _unsteadiness(fit, history) * fit.shift**2)
    follows = _chance_of_following(fit, history)
    shift = follows * fit.shift
    doubt = follows * fit.doubt + follows * (1 - follows) * fit.shift**2
    # The method allows for the error in the pool's mean once. A segment with a slope has that error more than once.
    unallowed = (1 + follows * fit.line.slope) ** 2 * fit.mean_variance - fit.mean_variance
    leverage = np.clip(unallowed / (history.variance + doubt), 0, MOST_LEVERAGE)

    columns = np.full((len(fields(Tendency)), segments.effect.size), np.nan)
    columns[:, rows] = _tendency_columns(of_every_test, target.take(rows), history)
    return replace(target.shifted(rows, shift, doubt, leverage), tendency=Tendency(*columns))


def _history(segments: Segments, lineage: Lineage) -> tuple[Codes, _History]:
    has_pool = np.bincount(segments.pool)[segments.pool] > 1
    teaches = (has_pool & segments.trusted & lineage.is_finished).astype(float)
    family = segments.family()
    segment = dense_codes(family, lineage.label)
    test = dense_codes(segment, lineage.experiment)
    credit = teaches / np.maximum(group_sum(teaches, test), 1)
    rows = np.flatnonzero(has_pool & group_any(np.round(group_sum(credit, segment)) >= _FEWEST_TESTS, family))
    everything = _History(segments.effect, segments.variance, segments.pool, family, segment, test, credit)
    return rows, everything.take(rows)


def _fit(history: _History) -> tuple[_Fit, Line]:
    """Return each row's fit from other tests, and its segment's line from all of them.

    At first the tendencies themselves pass for noise, and a strong one in a few tests would hide itself. So the first
    round is open to any tendency, and the later ones ask how large they prove to be.
    """
    zeros = np.zeros_like(history.effect)
    fit, of_every_test = _next_fit(_Fit(Line(*[zeros] * len(Line._fields)), zeros, zeros, zeros), history, is_open=True)
    for _ in range(_REFINEMENTS):
        fit, of_every_test = _next_fit(fit, history, is_open=False)
    return fit, of_every_test


def _next_fit(last: _Fit, history: _History, *, is_open: bool) -> tuple[_Fit, Line]:
    effect, variance = history.effect, history.variance
    noise = variance + ragged_between_variance(effect - last.shift, variance + last.doubt, history.pool)
    mean, _ = _pool_mean(last.line, noise + last.doubt, history)
    terms = Sums.of(mean, distance=effect - mean, weight=history.credit / noise)
    by_segment, own_test = terms.totals(history.segment), terms.totals(history.test).take(history.test)

    typical_distance = np.sqrt(group_mean((effect - mean) ** 2, 1 / noise, history.family))
    priors = (typical_distance**2, np.ones(1)) if is_open else _priors(by_segment, typical_distance, history)
    every_test = by_segment.take(history.segment)
    line = Line.of(Sums(*np.subtract(every_test, own_test)), *priors)
    mean, mean_variance = _pool_mean(line, noise + last.doubt, history)
    return _Fit(line, *line.at(mean), mean_variance), Line.of(every_test, *priors)


def _pool_mean(line: Line, variance: Floats, history: _History) -> tuple[Floats, Floats]:
    """Return the pool's mean if its segments follow their lines, and the variance of that."""
    weight = (1 + line.slope) / variance
    precision = group_sum(weight * (1 + line.slope), history.pool)
    return group_sum(weight * (history.effect - line.offset), history.pool) / precision, 1 / precision


def _priors(by_segment: Sums, typical_distance: Floats, history: _History) -> tuple[Floats, Floats]:
    """Return, for each row, the variances of offsets and of slopes that suit its dimension best."""
    segment, first_row = np.unique(history.segment, return_index=True)
    # One test cannot tell a tendency from a difference of its own.
    is_repeated = np.round(np.bincount(history.segment, history.credit)[segment]) > 1
    segment, first_row = segment[is_repeated], first_row[is_repeated]
    offset_sd, slope_sd = likeliest_priors(
        by_segment.take(segment), typical_distance[first_row], history.family[first_row]
    )
    return (offset_sd[history.family] * typical_distance) ** 2, slope_sd[history.family] ** 2


def _unsteadiness(fit: _Fit, history: _History) -> Floats:
    """Return how much a tendency's strength varies between a dimension's tests, as a variance of the shift's multiple.

    Where it varies, the larger shifts miss by more. So this is the slope of the squared miss on the squared shift.
    """
    noise, size = history.variance + fit.doubt, fit.shift**2
    left = history.effect - fit.shift
    miss = (left - group_mean(left, 1 / (noise + size), history.pool)) ** 2
    excess = np.minimum(miss, _WILDEST_MISS**2 * (noise + size)) - noise
    weight = history.credit / (noise + size) ** 2
    centred = size - group_mean(size, weight, history.family)
    covariance, spread = (group_sum(weight * centred * values, history.family) for values in (excess, centred))
    return np.clip(np.divide(covariance, spread, out=np.zeros_like(spread), where=spread > 0), 0, 1)


def _chance_of_following(fit: _Fit, history: _History) -> Floats:
    pool = dense_codes(history.pool)
    effect, variance = history.effect, history.variance
    # Either way the pool's mean is free, and following the history stretches it by each segment's slope.
    stretch = np.where(np.abs(1 + fit.line.slope) < 1e-3, 1e-3, 1 + fit.line.slope)
    accounts = [
        choice.Account(effect - fit.line.offset, variance + fit.doubt, stretch),
        choice.Account(effect, variance, np.ones_like(effect)),
    ]
    evidence, teaches = choice.log_evidence(accounts, pool), group_any(history.credit > 0, pool)
    follows: Floats
    follows, _ = choice.probabilities(evidence, _PRIOR, pool, history.family, teaches)
    return follows


def _tendency_columns(line: Line, target: Target, history: _History) -> list[Floats]:
    """Restate a line, with the baseline's scale, as the fields of a `Tendency`. They are averages over its tests."""
    slope, offset = target.scale * (1 + line.slope), target.scale * line.offset
    topline_slope = group_sum(target.share * slope, history.pool)
    multiplier = slope / topline_slope
    extra = offset - multiplier * group_sum(target.share * offset, history.pool)
    multiplier_se = np.sqrt(target.scale**2 * line.slope_variance + target.scale_variance) / np.abs(topline_slope)
    extra_se = target.scale * np.sqrt(line.offset_variance)
    credit = group_sum(history.credit, history.segment)
    credit[credit == 0] = np.nan
    averages = [
        group_sum(history.credit * values, history.segment) / credit
        for values in (multiplier, multiplier_se, extra, extra_se)
    ]
    return [np.round(credit), *averages]
