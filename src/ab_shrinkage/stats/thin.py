"""The effect and standard error that shrinkage works with.

With few events, a segment's estimated variance moves with its effect, and inverse-variance weights
go wrong. Such a segment borrows its pool's variance, scaled by its events in both arms
together: that does not depend on which arm its events fell in.
"""

from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats.arms import Arms, PoolArms, pool_arms, variant_less_control
from ab_shrinkage.stats.arrays import LARGEST, Codes, Flags, Floats, group_sum
from ab_shrinkage.stats.events import ENOUGH_EVENTS, Events, count_events

# How many events' worth of evidence the pool lends a thin segment.
_PSEUDO_EVENTS = 8
# A thin segment's variance is never put below this share of its own.
_LEAST_OWN_SHARE = 0.3
_DECISIVE_Z = 4


class _LogRatio(NamedTuple):
    effect: Floats
    se: Floats
    distance_from_pool: Floats


def model_estimates(effect: Floats, se: Floats, arms: Arms, pool: Codes, relative: Flags) -> tuple[Floats, Floats]:
    """Return the effect (a log ratio where `relative`) and its SE. Both are NaN if there is none."""
    rows = _can_borrow(arms, pool)
    borrowers = arms.take(rows)
    effect, se = effect.copy(), se.copy()
    with np.errstate(divide="ignore", invalid="ignore"):
        effect[rows], se[rows] = _borrow_where_thin(effect[rows], se[rows], borrowers, pool[rows], relative[rows])
    usable = np.isfinite(effect) & (se >= 1 / LARGEST) & (se <= LARGEST)
    return np.where(usable, effect, np.nan), np.where(usable, se, np.nan)


def _can_borrow(arms: Arms, pool: Codes) -> Flags:
    """Find the segments whose two arms are known, in a pool that has another such segment."""
    is_known = np.asarray(((arms.size >= 1) & np.isfinite(arms.mean + arms.variance)).all(axis=0))
    return is_known & (group_sum(is_known.astype(float), pool) > 1)


def _borrow_where_thin(effect: Floats, se: Floats, arms: Arms, pool: Codes, relative: Flags) -> tuple[Floats, Floats]:
    pooled = pool_arms(arms, pool)
    events = count_events(arms, pooled, pool)
    is_thin = ~((events.observed >= ENOUGH_EVENTS).all(axis=0) & (se > 0))
    multiple = _multiple_of_pool_variance(arms, pooled, events)
    difference_se = np.sqrt(multiple * (pooled.variance / arms.size).sum(axis=0))
    log_ratio = _log_ratio_around_pool(arms, pooled, events, multiple)

    # The expansion understates a collapse or a surge, which the raw ratio measures well.
    is_decisive = (log_ratio.distance_from_pool > _DECISIVE_Z * log_ratio.se) & (se > log_ratio.se)
    thin_lift, thin_difference = is_thin & relative & ~is_decisive, is_thin & ~relative
    return (
        np.where(thin_lift, log_ratio.effect, effect),
        np.select([thin_lift, thin_difference], [log_ratio.se, difference_se], default=se),
    )


def _multiple_of_pool_variance(arms: Arms, pooled: PoolArms, events: Events) -> Floats:
    """Return what to multiply the pool's variance by, to get the segment's."""
    own_multiple = _own_variance_over_pools(arms, pooled)
    evidence = np.where(events.is_signed, own_multiple, events.rate_ratio)
    multiple: Floats = np.maximum(_toward_one(evidence, events), _LEAST_OWN_SHARE * own_multiple)
    return multiple


def _own_variance_over_pools(arms: Arms, pooled: PoolArms) -> Floats:
    """Compare the segment's variance, with both arms taken as one sample, to the pool's."""
    units = arms.size.sum(axis=0)
    between_arms = arms.size.prod(axis=0) / units * variant_less_control(arms.mean - pooled.mean) ** 2
    squares = arms.squares.sum(axis=0) + between_arms
    ratio: Floats = squares / (arms.size * pooled.variance).sum(axis=0) * units / (units - 1)
    return ratio


def _log_ratio_around_pool(arms: Arms, pooled: PoolArms, events: Events, multiple: Floats) -> _LogRatio:
    """A sparse log ratio is biased, so expand it to first order around the pool's."""
    relative_variance = pooled.variance / pooled.mean**2
    # The pool's own log mean is a little low too.
    pool_log_ratio = variant_less_control(np.log(pooled.mean) + relative_variance / 2 / pooled.size)
    baseline = _toward_one((arms.size * arms.mean).sum(axis=0) / (arms.size * pooled.mean).sum(axis=0), events)
    departure = variant_less_control(arms.mean / pooled.mean) / baseline
    return _LogRatio(
        effect=np.where((arms.mean < 0).any(axis=0), np.nan, pool_log_ratio + departure),
        se=np.sqrt(multiple * (relative_variance / arms.size).sum(axis=0)) / baseline,
        distance_from_pool=np.abs(departure),
    )


def _toward_one(ratio_to_pool: Floats, events: Events) -> Floats:
    """The fewer events a ratio rests on, the less of it is believed."""
    return (events.expected * ratio_to_pool + _PSEUDO_EVENTS) / (events.expected + _PSEUDO_EVENTS)
