"""The effect and variance that shrinkage works with.

With few events, a segment's estimated variance moves with its effect, and inverse-variance weights
go wrong. Such a segment borrows its pool's variance, scaled by its events in both arms
together: that does not depend on which arm its events fell in.
"""

from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats.arrays import LARGEST, Codes, Flags, Floats, group_sum

_ENOUGH_EVENTS = 50
# How many events' worth of evidence the pool lends a thin segment.
_PSEUDO_EVENTS = 8
# A thin segment's variance is never put below this share of its own.
_LEAST_OWN_SHARE = 0.3
_DECISIVE_Z = 4
# In a signed metric, an arm this large keeps its own variance whatever the kurtosis seems to be.
_ENOUGH_SIGNED_UNITS = 2_000


class Arms(NamedTuple):
    """Shape (2, segments), control first. NaN where the input gives effects alone."""

    size: Floats
    mean: Floats
    # Of one observation. NaN where it was not given.
    variance: Floats


def model_estimates(effect: Floats, se: Floats, arms: Arms, pool: Codes, relative: Flags) -> tuple[Floats, Floats]:
    """Return the effect (a log ratio where `relative`) and its SE. Both are NaN if there is none."""
    effect, se = effect.copy(), se.copy()
    variance = np.where(arms.size == 1, 0, arms.variance)
    rows = (arms.size >= 1).all(axis=0) & np.isfinite(arms.mean + variance).all(axis=0)
    rows &= group_sum(rows.astype(float), pool) > 1
    known = Arms(arms.size[:, rows], arms.mean[:, rows], variance[:, rows])
    with np.errstate(divide="ignore", invalid="ignore"):
        effect[rows], se[rows] = _borrowed(effect[rows], se[rows], known, pool[rows], relative[rows])
    usable = np.isfinite(effect) & (se >= 1 / LARGEST) & (se <= LARGEST)
    return np.where(usable, effect, np.nan), np.where(usable, se, np.nan)


def _borrowed(effect: Floats, se: Floats, arms: Arms, pool: Codes, relative: Flags) -> tuple[Floats, Floats]:
    count, mean = arms.size, arms.mean
    units, squares = count.sum(axis=0), arms.variance * (count - 1)
    pool_mean = _pooled(count * mean, count, pool)
    pool_variance = _pooled(squares, count - 1, pool)
    # An arm with only single units has no variance of its own.
    pool_variance = np.where(np.isnan(pool_variance), pool_variance[::-1], pool_variance)

    gap = np.diff(mean - pool_mean, axis=0)[0]
    spread = squares.sum(axis=0) + count.prod(axis=0) / units * gap**2
    spread_ratio = spread / (count * pool_variance).sum(axis=0) * units / (units - 1)
    events = _events(arms, pool_mean, pool_variance, pool)
    thin = ~((events.observed >= _ENOUGH_EVENTS).all(axis=0) & (se > 0))
    inflation = events.toward_one(np.where(events.signed, spread_ratio, events.rate_ratio))
    inflation = np.maximum(inflation, _LEAST_OWN_SHARE * spread_ratio)
    thin_se = np.sqrt(inflation * (pool_variance / count).sum(axis=0))

    # A sparse log ratio is biased, so expand it around the pool's, less that one's own small bias.
    log_variance = pool_variance / pool_mean**2
    pool_log = np.log(pool_mean) + log_variance / 2 / _sums(count, pool)
    level = events.toward_one((count * mean).sum(axis=0) / (count * pool_mean).sum(axis=0))
    log_gap = np.diff(mean / pool_mean, axis=0)[0] / level
    log_se = np.sqrt(inflation * (log_variance / count).sum(axis=0)) / level
    log_effect = np.where((mean < 0).any(axis=0), np.nan, pool_log[1] - pool_log[0] + log_gap)
    # The expansion understates a collapse or a surge, which the raw ratio measures well.
    thin &= ~(relative & (np.abs(log_gap) > _DECISIVE_Z * log_se) & (se > log_se))
    return np.where(thin & relative, log_effect, effect), np.where(thin, np.where(relative, log_se, thin_se), se)


class _Events(NamedTuple):
    """About how many events a segment rests on. In a dense metric, every unit is one."""

    observed: Floats
    # In both arms, at the pool's rate.
    expected: Floats
    rate_ratio: Floats
    signed: Flags

    def toward_one(self, ratio: Floats) -> Floats:
        return (self.expected * ratio + _PSEUDO_EVENTS) / (self.expected + _PSEUDO_EVENTS)


def _events(arms: Arms, pool_mean: Floats, pool_variance: Floats, pool: Codes) -> _Events:
    count, mean = arms.size, arms.mean
    # Of a near-certain conversion, the failures are the events.
    flipped = (pool_mean.mean(axis=0) > 0.5) & ~_anywhere(mean > 1, pool)
    rate, pool_rate = np.where(flipped, 1 - mean, mean), np.where(flipped, 1 - pool_mean, pool_mean)
    units_per_event = pool_variance.sum(axis=0) / (pool_rate**2).sum(axis=0)

    # A signed metric's mean says nothing about events. How far the arms' variances disagree does.
    by_kurtosis = _kurtosis(arms, pool_variance, pool) / 2
    # No metric of one sign is far sparser than its kurtosis allows.
    signed = _anywhere(mean < 0, pool) | (units_per_event > 50 * by_kurtosis)
    by_kurtosis = np.minimum(by_kurtosis, _ENOUGH_SIGNED_UNITS / _ENOUGH_EVENTS)
    observed = np.minimum(np.where(signed, count / by_kurtosis, count * rate**2 / arms.variance), count)
    return _Events(
        observed=np.where(arms.variance > 0, observed, 0),
        expected=count.sum(axis=0) / np.maximum(np.where(signed, by_kurtosis, units_per_event), 1),
        rate_ratio=(count * rate).sum(axis=0) / (count * pool_rate).sum(axis=0),
        signed=signed,
    )


def _kurtosis(arms: Arms, pool_variance: Floats, pool: Codes) -> Floats:
    """Estimate kurtosis less one, which is n times the squared relative error of a variance."""
    ratio = arms.variance / pool_variance
    both = (ratio * arms.size).sum(axis=0) / arms.size.sum(axis=0)
    size = 1 / (1 / arms.size).sum(axis=0)
    estimate = size * ((ratio[1] - ratio[0]) / both) ** 2
    # Small segments can show only so much, so large ones count for more.
    weight = np.where(np.isfinite(estimate) & (arms.size > 1).all(axis=0), np.sqrt(size), 0)
    return np.fmax(group_sum(weight * np.nan_to_num(estimate), pool) / group_sum(weight, pool), 2)


def _anywhere(holds: Flags, pool: Codes) -> Flags:
    return group_sum(holds.sum(axis=0, dtype=float), pool) > 0


def _sums(values: Floats, pool: Codes) -> Floats:
    return np.array([group_sum(arm, pool) for arm in values])


def _pooled(values: Floats, count: Floats, pool: Codes) -> Floats:
    return _sums(values, pool) / _sums(count, pool)
