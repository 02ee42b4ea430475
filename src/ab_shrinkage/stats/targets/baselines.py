"""How far a pool's effects scale with its segments' baselines.

A change may add the same amount everywhere, the same percentage, something halfway, or, to a rate, the same odds.
Each of these accounts gives every segment a scale, and the data weigh them.
"""

import numpy as np

from ab_shrinkage.stats import unknown_tau
from ab_shrinkage.stats.arms import Arms, pool_arms
from ab_shrinkage.stats.arrays import Codes, Flags, Floats, dense_codes, group_any, group_mean, group_sum
from ab_shrinkage.stats.methods.moments import ragged_between_variance
from ab_shrinkage.stats.segments import Baselines, Segments, batches, in_threads
from ab_shrinkage.stats.targets import choice
from ab_shrinkage.stats.targets.target import Target

# Of the same amount, halfway, the same percentage and the same odds. Whoever asks for lifts expects a percentage.
_PRIOR = np.array([0.5, 0.1, 0.15, 0.25])[:, None]
_PRIOR_FOR_LIFTS = np.array([0.1, 0.1, 0.4, 0.4])[:, None]
# As a multiple of the pool's baseline. A segment where nothing happened still needs a scale.
_LEAST_SCALE = 1e-3


def from_arms(arms: Arms, pool: Codes, is_rate: Flags, is_relative: Flags) -> Baselines:
    """Estimate each segment's baseline by its mean over both arms, whose noise is independent of the effect's.

    That mean is shrunk toward the pool's, by how much the controls alone really differ.
    """
    # A metric that can be negative has no baseline, and nor has an input that gives effects alone.
    has_baseline = ~group_any(np.isnan(arms.mean + arms.variance).any(axis=0) | (arms.mean < 0).any(axis=0), pool)
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = pool_arms(arms, pool)
        size = arms.size.sum(axis=0)
        mean = (arms.size * arms.mean).sum(axis=0) / size
        pool_mean = group_mean(mean, size, pool)
        unit_variance = (pooled.size * pooled.variance).sum(axis=0) / pooled.size.sum(axis=0) / pool_mean**2
        has_baseline &= np.isfinite(unit_variance) & (unit_variance > 0)
        (control_mean, _), (control_size, _) = arms.mean / pool_mean, arms.size
        between = np.zeros(pool.size)
        between[has_baseline] = ragged_between_variance(
            control_mean[has_baseline], (unit_variance / control_size)[has_baseline], pool[has_baseline]
        )
        noise = unit_variance / size
        # Controls that do not differ leave nothing to scale by.
        factor = np.where(between > 0, between / (between + noise), np.nan)
    return Baselines(pool_mean + factor * (mean - pool_mean), factor * noise * pool_mean**2, is_rate, is_relative)


def as_given(mean: Floats, pool: Codes) -> Baselines:
    """Take differences' baselines as exact. A pool whose baselines are all at most 1 is taken to be of rates."""
    differs = group_any(~np.isclose(mean, group_mean(mean, np.ones_like(mean), pool), rtol=1e-9, atol=0), pool)
    is_rate, is_relative = ~group_any(mean > 1, pool), np.zeros(mean.size, bool)
    return Baselines(np.where(differs, mean, np.nan), np.zeros_like(mean), is_rate, is_relative)


def scaled_target(segments: Segments, *, learns: bool) -> Target:
    """Start a target from the baselines. It has no shift yet."""
    count = segments.effect.size
    target = Target(_shares(segments), np.ones(count), np.zeros(count), np.zeros(count), np.zeros(count))
    if segments.baselines is not None:
        rows = np.isfinite(segments.baselines.mean) & (np.bincount(segments.pool)[segments.pool] > 1)
        if rows.any():
            target.scale[rows], target.doubt[rows] = _scale_and_doubt(
                segments.take(rows), segments.baselines.take(rows), target.share[rows], learns
            )
    return target


def _shares(segments: Segments) -> Floats:
    """Return each segment's part of the topline. Where sizes are not known, precision stands in for them."""
    size = np.full_like(segments.effect, np.nan) if segments.size is None else segments.size
    precision = 1 / segments.variance
    if segments.baselines is not None:
        baseline = np.nan_to_num(segments.baselines.mean, nan=1)
        # A lift counts by the metric's total in its segment. A difference is noisier where the baseline is higher.
        size = np.where(segments.baselines.is_relative, size * baseline, size)
        precision = np.where(segments.baselines.is_relative, precision, precision * baseline)
    size = np.where(group_any(~(size > 0), segments.pool), precision, size)
    return size / group_sum(size, segments.pool)


def _scale_and_doubt(segments: Segments, baselines: Baselines, share: Floats, learns: bool) -> tuple[Floats, Floats]:
    pool = dense_codes(segments.pool)
    first_row = np.unique(pool, return_index=True)[1]
    scales = _scales(baselines, share, pool)
    probability = choice.probabilities(
        _log_evidence(segments, scales, pool),
        np.where(baselines.is_relative[first_row], _PRIOR_FOR_LIFTS, _PRIOR),
        segments.metric[first_row],
        teaches=(segments.trusted[first_row] & learns).astype(float),
    )[:, pool]
    scale = (probability * scales).sum(axis=0)

    # The scale is in doubt twice over: the account may be wrong, and so may the baseline.
    from_account = (probability * (scales - scale) ** 2).sum(axis=0) / scale**2
    same_amount = probability[0]
    dependence = np.where(baselines.is_relative, same_amount, 1 - same_amount)
    from_baseline = dependence**2 * baselines.mean_variance / (baselines.mean**2 + baselines.mean_variance)
    pool_mean = group_mean(segments.effect / scale, scale**2 / segments.variance, pool)
    return scale, pool_mean**2 * (from_account + from_baseline)


def _scales(baselines: Baselines, share: Floats, pool: Codes) -> Floats:
    """Return every segment's scale under each account, in the shape (accounts, segments)."""
    baseline = np.maximum(baselines.mean, _LEAST_SCALE * group_mean(baselines.mean, share, pool))
    headroom = np.where(baselines.is_rate, np.maximum(1 - baseline, _LEAST_SCALE**2), 1)
    scales = np.array([np.ones_like(baseline), np.sqrt(baseline), baseline, baseline * headroom])
    scales /= np.where(baselines.is_relative, baseline, 1)
    return np.array([scale / group_sum(share * scale, pool) for scale in scales])


def _log_evidence(segments: Segments, scales: Floats, pool: Codes) -> Floats:
    def of_batch(rows: Codes) -> tuple[Codes, list[Floats]]:
        effect, variance = segments.effect[rows], segments.variance[rows]
        typical_se = np.sqrt(np.median(variance, axis=0))
        return pool[rows[0]], [
            unknown_tau.log_evidence(effect / scale, variance / scale**2, typical_se) - np.log(scale).sum(axis=0)
            for scale in scales[:, rows]
        ]

    log_evidence = np.zeros((len(scales), pool.max() + 1))
    for pools, values in in_threads(of_batch, batches(pool)):
        log_evidence[:, pools] = values
    return log_evidence
