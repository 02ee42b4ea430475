"""About how many events a segment rests on, judged from its arms' means and variances alone."""

from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats.arms import Arms, PoolArms, has_negative_mean, variant_less_control
from ab_shrinkage.stats.arrays import Codes, Flags, Floats, group_any, group_sum

ENOUGH_EVENTS = 50
# In a signed metric, an arm this large has enough events whatever the kurtosis seems to be.
_ENOUGH_SIGNED_UNITS = 2_000
# No metric of one sign is this many times sparser than its kurtosis allows.
_IMPOSSIBLY_SPARSE = 50
_NORMAL_KURTOSIS_LESS_ONE = 2


class Events(NamedTuple):
    """In a dense metric, every unit is one event."""

    # In each arm.
    observed: Floats
    # In both arms taken as one sample.
    in_both_arms: Floats
    # In both arms together, at the pool's rate.
    expected: Floats
    # The segment's rate over both arms, as a multiple of the pool's.
    rate_ratio: Floats
    # The metric takes both signs, so its mean says nothing about events.
    is_signed: Flags


def count_events(arms: Arms, pooled: PoolArms, pool: Codes) -> Events:
    rate, pool_rate = _event_rates(arms, pooled, pool)
    units_per_event = pooled.variance.sum(axis=0) / (pool_rate**2).sum(axis=0)
    by_kurtosis = _kurtosis_less_one(arms, pooled, pool) / _NORMAL_KURTOSIS_LESS_ONE
    is_signed = has_negative_mean(arms, pooled, pool) | (units_per_event > _IMPOSSIBLY_SPARSE * by_kurtosis)

    signed_units_per_event = np.minimum(by_kurtosis, _ENOUGH_SIGNED_UNITS / ENOUGH_EVENTS)
    observed = np.where(is_signed, arms.size / signed_units_per_event, arms.size * rate**2 / arms.variance)
    size = arms.size.sum(axis=0)
    squares = arms.squares.sum(axis=0) + arms.size.prod(axis=0) / size * variant_less_control(rate) ** 2
    in_both_arms = np.where(is_signed, size / signed_units_per_event, (arms.size * rate).sum(axis=0) ** 2 / squares)
    units_per_event = np.where(is_signed, signed_units_per_event, units_per_event)
    return Events(
        observed=np.where(arms.variance > 0, np.minimum(observed, arms.size), 0),
        in_both_arms=np.where(squares > 0, np.minimum(in_both_arms, size), 0),
        expected=size / np.maximum(units_per_event, 1),
        rate_ratio=(arms.size * rate).sum(axis=0) / (arms.size * pool_rate).sum(axis=0),
        is_signed=is_signed,
    )


def _event_rates(arms: Arms, pooled: PoolArms, pool: Codes) -> tuple[Floats, Floats]:
    """Return the segment's rate and the pool's. Of a near-certain conversion, the failures are the events."""
    counts_failures = (pooled.mean.mean(axis=0) > 0.5) & ~group_any((arms.mean > 1).any(axis=0), pool)
    return np.where(counts_failures, 1 - arms.mean, arms.mean), np.where(counts_failures, 1 - pooled.mean, pooled.mean)


def _kurtosis_less_one(arms: Arms, pooled: PoolArms, pool: Codes) -> Floats:
    """Estimate it from how far the two arms' variances disagree: it is n times a variance's squared relative error."""
    control, variant = against_pool = arms.variance / pooled.variance
    both_arms = (against_pool * arms.size).sum(axis=0) / arms.size.sum(axis=0)
    size = 1 / (1 / arms.size).sum(axis=0)
    estimate = size * ((variant - control) / both_arms) ** 2
    # Small segments can show only so much, so large ones count for more.
    weight = np.where(np.isfinite(estimate) & (arms.size > 1).all(axis=0), np.sqrt(size), 0)
    average = group_sum(weight * np.nan_to_num(estimate), pool) / group_sum(weight, pool)
    return np.fmax(average, _NORMAL_KURTOSIS_LESS_ONE)
