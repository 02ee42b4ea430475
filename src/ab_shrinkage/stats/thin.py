"""The effect and standard error that shrinkage works with.

With few events, an arm's estimated variance moves with its mean, and inverse-variance weights go wrong. Such a
segment borrows its pool's variance, scaled by what it shows in both arms together: that does not depend on which arm
its events fell in.
"""

from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats.arms import Arms, PoolArms, pool_arms, variant_less_control
from ab_shrinkage.stats.arrays import LARGEST, Codes, Flags, Floats, group_mean, group_sum
from ab_shrinkage.stats.events import ENOUGH_EVENTS, Events, count_events
from ab_shrinkage.stats.segments import ChanceTerms

# How many events' worth of evidence the pool lends a thin segment.
_PSEUDO_EVENTS = 8
# A thin segment's variance is never put below this share of its own.
_LEAST_OWN_SHARE = 0.3
_DECISIVE_Z = 4
_MOST_UNDERSTATED = 1.05
# Skew cancels between arms of one size. Beyond this split it does not, and an amount needs this many events.
_UNEVEN_SHARE, _ENOUGH_SKEWED_EVENTS = 0.4, 2_000
# Each own variance adds a little to Q, so a large pool needs this many events times the root of its size.
_EVENTS_PER_ROOT_OF_POOL = 10


class Modelled(NamedTuple):
    """`effect` is a log ratio on the relative scale. It and `se` are NaN if there is none."""

    effect: Floats
    se: Floats
    terms: ChanceTerms


class _LogRatio(NamedTuple):
    effect: Floats
    se: Floats
    of_pool: Floats
    distance_from_pool: Floats


def model_estimates(effect: Floats, se: Floats, arms: Arms, pool: Codes, relative: Flags, is_rate: Flags) -> Modelled:
    rows = _can_borrow(arms, pool)
    effect, se, terms = effect.copy(), se.copy(), ChanceTerms.of_normal(effect.size)
    with np.errstate(divide="ignore", invalid="ignore"):
        effect[rows], se[rows], borrowed = _borrow_where_thin(
            effect[rows], se[rows], arms.take(rows), pool[rows], relative[rows], is_rate[rows]
        )
    terms.mean[rows], terms.variance[rows] = borrowed.mean, borrowed.variance
    usable = np.isfinite(effect) & (se >= 1 / LARGEST) & (se <= LARGEST)
    return Modelled(np.where(usable, effect, np.nan), np.where(usable, se, np.nan), terms)


def _can_borrow(arms: Arms, pool: Codes) -> Flags:
    """Find the segments whose two arms are known, in a pool that has another such segment."""
    is_known = np.asarray(((arms.size >= 1) & np.isfinite(arms.mean + arms.variance)).all(axis=0))
    return is_known & (group_sum(is_known.astype(float), pool) > 1)


def _borrow_where_thin(
    effect: Floats, se: Floats, arms: Arms, pool: Codes, relative: Flags, is_rate: Flags
) -> Modelled:
    pooled = pool_arms(arms, pool)
    events = count_events(arms, pooled, pool)
    # The arms' variances allow for a few large denominators, which the raw standard error does not.
    own_se = np.sqrt((arms.variance / arms.size / np.where(relative, arms.mean**2, 1)).sum(axis=0))
    is_sound = own_se < _MOST_UNDERSTATED * se
    is_thin = ~((events.observed >= _events_needed(pooled, pool, is_rate)).all(axis=0) & is_sound)
    own_multiple = _own_variance_over_pools(arms, pooled, pool)
    multiple = _multiple_of_pool_variance(own_multiple, events)
    difference_se = np.sqrt(multiple * _cautious_squared_se(arms.size, pooled.variance, pooled.shared_variance))
    log_ratio = _log_ratio_around_pool(arms, pooled, events, multiple)

    # The expansion misses a collapse or a surge, which the raw ratio measures well.
    has_events = (events.observed >= ENOUGH_EVENTS).all(axis=0)
    is_decisive = (log_ratio.distance_from_pool > _DECISIVE_Z * log_ratio.se) & ((se > log_ratio.se) | has_events)
    # One surging segment can take the pool's lift so far from the others that a straight line back overshoots them.
    own_log_ratio = variant_less_control(np.log(arms.mean))
    overshoots = (np.abs(log_ratio.of_pool) > 1) & (np.abs(log_ratio.effect - own_log_ratio) > own_se)
    # Where a metric takes both signs, the pool's lift says nothing of a segment that has none.
    has_no_lift = events.is_signed & np.isnan(effect)
    thin_lift, thin_difference = is_thin & relative & ~is_decisive & ~has_no_lift, is_thin & ~relative
    own_lift = thin_lift & overshoots
    borrows = (thin_lift & ~own_lift) | thin_difference
    term = np.where(borrows, own_multiple / multiple, 1)
    return Modelled(
        np.select([own_lift, thin_lift], [own_log_ratio, log_ratio.effect], default=effect),
        np.select([own_lift, thin_lift, thin_difference], [own_se, log_ratio.se, difference_se], default=se),
        ChanceTerms(term, term**2 * (2 + np.where(borrows, _excess_kurtosis(arms, events), 0))),
    )


def _events_needed(pooled: PoolArms, pool: Codes, is_rate: Flags) -> Floats:
    """Return how many events each arm needs, for the segment to keep its own standard error."""
    may_be_skewed = ~is_rate & (pooled.size.min(axis=0) < _UNEVEN_SHARE * pooled.size.sum(axis=0))
    for_pool_size = _EVENTS_PER_ROOT_OF_POOL * np.sqrt(np.bincount(pool)[pool])
    needed: Floats = np.maximum(np.where(may_be_skewed, _ENOUGH_SKEWED_EVENTS, ENOUGH_EVENTS), for_pool_size)
    return needed


def _cautious_squared_se(size: Floats, by_arm: Floats, shared: Floats) -> Floats:
    """A small arm that missed the rare large values looks steady, so it is not believed over the variance of both."""
    squared_se: Floats = np.maximum((by_arm / size).sum(axis=0), (shared / size).sum(axis=0))
    return squared_se


def _multiple_of_pool_variance(own_multiple: Floats, events: Events) -> Floats:
    """Return what to multiply the pool's variance by, to get the segment's. A rate is steadier than a variance."""
    trusts_own = events.is_signed | (events.in_both_arms >= 2 * ENOUGH_EVENTS)
    evidence = np.where(trusts_own, own_multiple, events.rate_ratio)
    multiple: Floats = np.maximum(_toward_one(evidence, events), _LEAST_OWN_SHARE * own_multiple)
    return multiple


def _own_variance_over_pools(arms: Arms, pooled: PoolArms, pool: Codes) -> Floats:
    """Compare the segment's variance, with both arms taken as one sample, to the pool's."""
    units = arms.size.sum(axis=0)
    precision, difference = arms.size.prod(axis=0) / units, variant_less_control(arms.mean)
    between_arms = precision * (difference - group_mean(difference, precision, pool)) ** 2
    ratio: Floats = (arms.squares.sum(axis=0) + between_arms) / (units - 1) / pooled.shared_variance
    return ratio


def _excess_kurtosis(arms: Arms, events: Events) -> Floats:
    """Return that of the segment's effect. At an uneven split, one event in the small arm goes a long way."""
    of_one_event = arms.size.sum(axis=0) ** 2 / arms.size.prod(axis=0) - 6
    # A few large amounts outweigh many small ones, so the root of the events stands in for those that matter.
    excess: Floats = np.maximum(of_one_event, 0) / np.sqrt(np.fmax(events.in_both_arms, 1))
    return excess


def _log_ratio_around_pool(arms: Arms, pooled: PoolArms, events: Events, multiple: Floats) -> _LogRatio:
    """A sparse log ratio is biased, so expand it to first order around the pool's."""
    relative_variance = pooled.variance / pooled.mean**2
    shared_mean = (pooled.size * pooled.mean).sum(axis=0) / pooled.size.sum(axis=0)
    # The pool's own log mean is a little low too.
    pool_log_ratio = variant_less_control(np.log(pooled.mean) + relative_variance / 2 / pooled.size)
    baseline = _toward_one((arms.size * arms.mean).sum(axis=0) / (arms.size * pooled.mean).sum(axis=0), events)
    departure = variant_less_control(arms.mean / pooled.mean) / baseline
    control_noise, _ = relative_variance / pooled.size
    # As for one segment, there is no lift from a control within two standard errors of zero.
    has_no_lift = (events.is_signed & (arms.mean < 0).any(axis=0)) | (4 * control_noise >= 1)
    squared_se = _cautious_squared_se(arms.size, relative_variance, pooled.shared_variance / shared_mean**2)
    return _LogRatio(
        effect=np.where(has_no_lift, np.nan, pool_log_ratio + departure),
        se=np.sqrt(multiple * squared_se) / baseline,
        of_pool=pool_log_ratio,
        distance_from_pool=np.abs(departure),
    )


def _toward_one(ratio_to_pool: Floats, events: Events) -> Floats:
    """The fewer events a ratio rests on, the less of it is believed."""
    return (events.expected * ratio_to_pool + _PSEUDO_EVENTS) / (events.expected + _PSEUDO_EVENTS)
