"""How far a pool's effects scale with its segments' baselines.

A change may add the same amount everywhere, the same percentage, something halfway, or, to a rate, the same odds.
Each of these accounts gives every segment a scale, and the data weigh them.
"""

from dataclasses import replace

import numpy as np

from ab_shrinkage.stats import chance
from ab_shrinkage.stats.arms import CLEARLY, Arms, has_negative_mean, pool_arms
from ab_shrinkage.stats.arrays import Codes, Flags, Floats, dense_codes, group_any, group_mean, group_sum
from ab_shrinkage.stats.methods.moments import ragged_between_variance
from ab_shrinkage.stats.segments import Baselines, Segments
from ab_shrinkage.stats.targets import choice
from ab_shrinkage.stats.targets.target import Target

# Of the same amount, halfway, the same percentage and the same odds. Whoever asks for lifts expects a percentage.
_PRIOR = np.array([0.45, 0.1, 0.2, 0.25])[:, None]
_PRIOR_FOR_LIFTS = np.array([0.1, 0.1, 0.4, 0.4])[:, None]
# As a multiple of the pool's baseline. A segment where nothing happened still needs a scale.
_LEAST_SCALE = 1e-3


def from_arms(arms: Arms, pool: Codes, is_rate: Flags, is_relative: Flags) -> Baselines:
    """Estimate each segment's baseline by its mean over both arms, whose noise is independent of the effect's.

    That mean is shrunk toward the pool's, by how much the controls alone really differ.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = pool_arms(arms, pool)
        size = arms.size.sum(axis=0)
        mean = (arms.size * arms.mean).sum(axis=0) / size
        pool_mean = group_mean(mean, size, pool)
        # Of one unit, with the pool's mean as 1. It is NaN for an input that gives effects alone.
        unit_variance = (pooled.size * pooled.variance).sum(axis=0) / pooled.size.sum(axis=0) / pool_mean**2
        is_clearly_positive = (pool_mean > 0) & (group_sum(size, pool) > CLEARLY**2 * unit_variance)
        has_baseline = is_clearly_positive & (unit_variance > 0) & ~has_negative_mean(arms, pooled, pool)
        (control_mean, _), (control_size, _) = arms.mean / pool_mean, arms.size
        # Chance alone can take Q this far above its mean, and only a spread beyond that counts.
        by_chance = 1 + 2 * np.sqrt(2 / (np.bincount(pool)[pool] - 1))
        control_noise = by_chance * unit_variance / control_size
        between = np.zeros(pool.size)
        between[has_baseline] = ragged_between_variance(
            control_mean[has_baseline], control_noise[has_baseline], pool[has_baseline]
        )
        noise = unit_variance / size
        # Controls that do not differ leave nothing to scale by.
        factor = np.where(between > 0, between / (between + noise), np.nan)
    return Baselines(
        pool_mean + factor * (np.maximum(mean, 0) - pool_mean), factor * noise * pool_mean**2, is_rate, is_relative
    )


def as_given(mean: Floats, pool: Codes, *, is_rate: bool) -> Baselines:
    """Take the baselines of differences as exact."""
    differs = group_any(~np.isclose(mean, group_mean(mean, np.ones_like(mean), pool), rtol=1e-9, atol=0), pool)
    baseline = np.where(differs, mean, np.nan)
    return Baselines(baseline, np.zeros_like(mean), np.full(mean.size, is_rate), np.zeros(mean.size, bool))


def scaled_target(segments: Segments, *, learns: bool) -> Target:
    """Start a target from the baselines. It has no shift yet."""
    if segments.baselines is None:
        return Target.plain(_shares(segments, np.ones_like(segments.effect)), np.zeros(segments.effect.size, bool))
    baselines = _floored(segments.baselines, segments.pool)
    target = Target.plain(_shares(segments, np.nan_to_num(baselines.mean, nan=1)), baselines.is_relative)
    rows = _has_baselines(baselines, segments.pool)
    if rows.any():
        scaled = segments.take(rows)
        scale, scale_variance = _weighed_scale(scaled, baselines.take(rows), target.share[rows], learns)
        centre = group_mean(scaled.effect / scale, scale**2 / scaled.variance, scaled.pool)
        target.scale[rows], target.scale_variance[rows] = scale, scale_variance
        target.doubt[rows] = centre**2 * scale_variance / scale**2
        # Differences are most precise where baselines are lowest, so precision would give those too much say.
        target.is_anchored[rows] = ~baselines.is_relative[rows]
    return target


def q_p_value_given_baselines(segments: Segments) -> Floats:
    """Give each segment its pool's p-value of Q, under whichever account fits best. NaN if it has no baselines."""
    p_value = np.full_like(segments.effect, np.nan)
    if segments.baselines is None:
        return p_value
    rows = _has_baselines(segments.baselines, segments.pool)
    known, baselines = segments.take(rows), _floored(segments.baselines, segments.pool).take(rows)
    pool = dense_codes(known.pool)
    best = np.zeros_like(known.effect)
    for scale in _scales(baselines, _shares(known, baselines.mean), pool):
        effect, variance = known.effect / scale, known.variance / scale**2
        doubt = np.where(np.isclose(scale, 1), 0, baselines.mean_variance / baselines.mean**2)
        variance = variance + group_mean(effect, 1 / variance, pool) ** 2 * doubt
        best = np.maximum(best, chance.q_p_value(effect, variance, pool, known.terms))
    p_value[rows] = best
    return p_value


def _has_baselines(baselines: Baselines, pool: Codes) -> Flags:
    has_baselines: Flags = np.isfinite(baselines.mean) & (np.bincount(pool)[pool] > 1)
    return has_baselines


def _floored(baselines: Baselines, pool: Codes) -> Baselines:
    floor = _LEAST_SCALE * group_mean(baselines.mean, np.ones_like(baselines.mean), pool)
    return replace(baselines, mean=np.maximum(baselines.mean, floor))


def _shares(segments: Segments, baseline: Floats) -> Floats:
    """Return each segment's part of the topline. Where sizes are not known, precision stands in for them."""
    size = np.full_like(segments.effect, np.nan) if segments.size is None else segments.size
    is_relative = segments.baselines is not None and segments.baselines.is_relative
    # A lift counts by the metric's total in its segment. A difference is noisier where the baseline is higher.
    size = size * np.where(is_relative, baseline, 1)
    stand_in = np.where(is_relative, 1, baseline) / segments.variance
    size = np.where(group_any(~(size > 0), segments.pool), stand_in, size)
    return size / group_sum(size, segments.pool)


def _weighed_scale(segments: Segments, baselines: Baselines, share: Floats, learns: bool) -> tuple[Floats, Floats]:
    """Return each segment's scale, averaged over the accounts, and its variance."""
    pool = dense_codes(segments.pool)
    scales = _scales(baselines, share, pool)
    probability = choice.probabilities(
        choice.log_evidence([choice.Account(segments.effect, segments.variance, scale) for scale in scales], pool),
        np.where(baselines.is_relative, _PRIOR_FOR_LIFTS, _PRIOR),
        pool,
        segments.metric,
        teaches=segments.trusted & learns,
    )
    scale = (probability * scales).sum(axis=0)

    # The scale is in doubt twice over: the account may be wrong, and so may the baseline.
    from_account = (probability * (scales - scale) ** 2).sum(axis=0)
    same_amount = probability[0]
    dependence = np.where(baselines.is_relative, same_amount, 1 - same_amount)
    from_baseline = dependence**2 * baselines.mean_variance / (baselines.mean**2 + baselines.mean_variance)
    return scale, from_account + scale**2 * from_baseline


def _scales(baselines: Baselines, share: Floats, pool: Codes) -> Floats:
    """Return every segment's scale under each account, in the shape (accounts, segments)."""
    baseline = baselines.mean
    headroom = np.where(baselines.is_rate, np.maximum(1 - baseline, _LEAST_SCALE**2), 1)
    scales = np.array([np.ones_like(baseline), np.sqrt(baseline), baseline, baseline * headroom])
    scales /= np.where(baselines.is_relative, baseline, 1)
    return np.array([scale / group_sum(share * scale, pool) for scale in scales])
