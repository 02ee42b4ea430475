"""Turn a method's estimate of a batch's residuals into one of its effects. Arrays have the shape (segments, pools)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from ab_shrinkage.stats.arrays import Floats, dot, total
from ab_shrinkage.stats.methods.base import Estimate, PoolFit
from ab_shrinkage.stats.mixture import Mixture
from ab_shrinkage.stats.targets.target import Target

# Less than this is rounding, in a share or a factor.
_ROUNDING = 1e-12
# How far an anchored centre may stay from where the topline would put it. The method's is often the more precise.
_LEEWAY = 0.05
# Adding up would flatten a log ratio with a larger standard error than this, so its shrunk value stands in.
_NOISY_LOG_RATIO = 0.2


class Restored(NamedTuple):
    estimate: Estimate
    target_effect: Floats


class _Batch(NamedTuple):
    effect: Floats
    variance: Floats
    target: Target


def restore(of_residuals: Estimate, target: Target, effect: Floats, variance: Floats) -> Restored:
    """A pool whose target is just its mean keeps the method's own estimate."""
    is_plain = target.is_plain().all(axis=0)
    centre = of_residuals.pool.pooled_effect
    if is_plain.all():
        return Restored(of_residuals, np.broadcast_to(centre, effect.shape))

    batch = _Batch(effect, variance, target)
    point, centre_moved = _as_effects(_as_one_component(of_residuals), batch)
    topline, topline_variance = _topline(batch, point.mean[0])
    pool = PoolFit(
        np.where(is_plain, centre, topline),
        np.where(is_plain, of_residuals.pool.pooled_se, np.sqrt(topline_variance)),
        of_residuals.pool.tau2,
    )

    def posterior() -> Mixture:
        mixture, _ = _as_effects(of_residuals.posterior(), batch)
        z = _z_above_topline(mixture, batch, topline, topline_variance)
        return replace(mixture, z_above_pool=np.where(is_plain, mixture.z_above_pool, z))

    estimate = Estimate(pool, point.factor[0], point.mean[0], np.sqrt(point.variance[0]), posterior)
    return Restored(estimate, target.scale * (centre + centre_moved + target.shift))


def _as_one_component(estimate: Estimate) -> Mixture:
    mean = estimate.effect[None]
    return Mixture(np.ones_like(mean), mean, estimate.se[None] ** 2, estimate.factor[None], np.zeros_like(mean))


def _as_effects(residuals: Mixture, batch: _Batch) -> tuple[Mixture, Floats]:
    """Return the posterior of the effects, and how far each pool's centre moved to anchor it."""
    effect, variance, target = batch
    # The method took the doubt for noise. But it is real, so only this part of a result is left to the method.
    to_method = variance / (variance + target.scale**2 * target.doubt)
    mean = effect + to_method * (target.scale * (target.shift + residuals.mean) - effect)
    factor = 1 - to_method * (1 - residuals.factor)
    from_target = variance * (1 - to_method + to_method * target.leverage)
    from_method = (to_method * target.scale) ** 2 * residuals.variance / (1 - target.leverage)

    # How far an effect moves with the pool's centre.
    pull = target.scale * (1 - factor)
    shortfall = total(target.share * (effect - dot(residuals.weight, mean)))
    to_topline = shortfall / np.maximum(total(target.share * dot(residuals.weight, pull)), _ROUNDING)
    leeway = _LEEWAY * np.abs(dot(target.share, effect))
    centre_moved = np.where(target.is_anchored[0], to_topline - np.clip(to_topline, -leeway, leeway), 0)
    # The two centres disagree by this much, so the range allows for it.
    moved = pull * centre_moved
    effects = replace(residuals, mean=mean + moved, variance=from_target + from_method + moved**2, factor=factor)
    return effects, centre_moved


def _topline(batch: _Batch, shrunk: Floats) -> tuple[Floats, Floats]:
    """Return what the segments' effects add up to, and its variance."""
    effect, variance, target = batch
    # expit turns a log ratio into the variant's part of both arms' total, and those parts add up.
    steady = np.where(variance > _NOISY_LOG_RATIO**2, shrunk, effect)
    variant, control = (dot(target.share, special.expit(side * steady * target.is_relative)) for side in (1, -1))
    topline = np.where(target.is_relative[0], np.log(variant / control), dot(target.share, effect))
    return topline, dot(target.share**2, variance)


def _z_above_topline(posterior: Mixture, batch: _Batch, topline: Floats, topline_variance: Floats) -> Floats:
    """Standardise each segment's distance from the topline, of which it is itself a part.

    This is exact where the factor is 0, so that the segment is its scale times the topline, and where it is 1.
    """
    _, variance, target = batch
    own = np.maximum(posterior.factor + target.leverage, _ROUNDING) * variance
    from_others = np.maximum(topline_variance - target.share**2 * own, 0)
    pull = target.scale * (1 - posterior.factor)
    distance_variance = own * np.maximum(1 - target.share, _ROUNDING) ** 2 + (1 - pull) ** 2 * from_others
    z: Floats = (posterior.mean - topline) / np.sqrt(distance_variance)
    return z
