"""Learn from all of a metric's pools how much segments differ, and how heavy the tail is.

Each pool draws its tau from one learned distribution, and each segment adds a tail SD from another.
Arrays here have the axes (tail, tau, mean, segment, pool), or the ones among them that apply.
"""

from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats.arrays import Floats, dense_codes, dot, normalised, total
from ab_shrinkage.stats.methods.base import Estimate, Method, PoolFit, Prior, Spreads
from ab_shrinkage.stats.mixture import Mixture
from ab_shrinkage.stats.segments import Segments, batches
from ab_shrinkage.stats.unknown_tau import fade

# What a short history falls back on: half-Cauchy pools, and segments with a 1.5% tail.
_PSEUDO_POOLS, _PSEUDO_SEGMENTS, _PSEUDO_TAIL = 4.0, 20.0, 0.015
_TAILS_IN_SES = (0.0, 3.0, 6.0, 14.0)
_MOST_TAUS = 48
_MOST_SEGMENTS_TO_LEARN_FROM = 20_000
# Fixed counts, so that the result is a smooth function of the data on every engine.
_TAIL_STEPS, _TAU_STEPS = 12, 25
_MEAN_NODES, _MEAN_WEIGHTS = np.polynomial.hermite_e.hermegauss(5)
_TINY = 1e-300


class _Likelihood(NamedTuple):
    """One batch's density at every tail, tau and node of the pool's mean."""

    mean: Floats
    mean_variance: Floats
    log_node_weight: Floats
    density: Floats

    @classmethod
    def of(cls, effect: Floats, variance: Floats, tau: Floats, tail: Floats) -> "_Likelihood":
        core = variance + tau[:, None, None] ** 2
        # The nodes sit around a robust centre, so that a broken segment does not drag them away.
        centre = np.median(effect, axis=0, keepdims=True)
        for _ in range(3):
            weight = 1 / (core * (1 + ((effect - centre) ** 2 / (9 * core)) ** 2))
            total_weight = weight.sum(axis=1, keepdims=True)
            centre = (weight * effect).sum(axis=1, keepdims=True) / total_weight
        # No wider than if every segment but the most precise were an outlier.
        width = np.minimum(1 / total_weight, core.max(axis=1, keepdims=True)) ** 0.5
        mean = centre + width * _MEAN_NODES[:, None]
        spread = (core + tail[:, None, None, None] ** 2)[:, :, None]
        density = np.square(effect - mean[:, :, None]) * (-0.5 / spread)
        np.exp(np.maximum(density, -400, out=density), out=density)
        density *= spread**-0.5
        return cls(mean, width**2, np.log(width) + (np.log(_MEAN_WEIGHTS) + _MEAN_NODES**2 / 2)[:, None], density)

    def mixed(self, tail_weight: Floats) -> tuple[Floats, Floats]:
        """Return each segment's density over all tails, and each pool's log likelihood at each node."""
        density = np.einsum("t,t...->...", tail_weight, self.density)
        return density, np.log(density).sum(axis=2) + self.log_node_weight


def _node_posterior(log_likelihood: Floats, tau_weight: Floats) -> Floats:
    joint = log_likelihood + np.log(tau_weight)[:, None, None]
    return normalised(joint.reshape(-1, joint.shape[-1])).reshape(joint.shape)


class Portfolio(Method):
    learns = True
    segments_per_batch = 1_500

    def learn(self, segments: Segments) -> Prior:
        """Fit both distributions by EM."""
        # With no trusted pool the others lend their scale, and teach nothing else.
        has_history = segments.trusted.any()
        segments = segments.take(segments.trusted) if has_history else segments
        tau, tail = default = _default_prior(segments)
        history = segments.sample(_MOST_SEGMENTS_TO_LEARN_FROM)
        likelihoods = [
            _Likelihood.of(history.effect[rows], history.variance[rows], tau.sd, tail.sd)
            for rows in batches(history.pool, self.segments_per_batch)
            if has_history
        ]
        for _ in range(_TAIL_STEPS if likelihoods else 0):
            mixed = [likelihood.mixed(tail.weight) for likelihood in likelihoods]
            evidence = np.hstack([_node_posterior(log, np.ones_like(tau.sd)).sum(axis=1) for _, log in mixed])
            for _ in range(_TAU_STEPS):
                pools = tau.weight * (evidence @ (1 / (tau.weight @ evidence)))
                # One pool's worth less, since each pool is counted again in its own posterior.
                tau = _blended(default[0], _PSEUDO_POOLS, pools * (1 - 1 / evidence.shape[1]))
            counts = np.zeros_like(tail.weight)
            for likelihood, (density, log) in zip(likelihoods, mixed, strict=True):
                share = _node_posterior(log, tau.weight)[:, :, None] / density
                counts += np.einsum("tn,n->t", likelihood.density.reshape(counts.size, -1), share.ravel())
            tail = _blended(default[1], _PSEUDO_SEGMENTS, tail.weight * counts)
        return {"tau": tau, "tail": tail}

    def estimate(self, effect: Floats, variance: Floats, prior: Prior) -> Estimate:
        tau, tail = prior["tau"], prior["tail"]
        likelihood = _Likelihood.of(effect, variance, tau.sd, tail.sd)
        density, log_likelihood = likelihood.mixed(tail.weight)
        node = _node_posterior(log_likelihood, tau.weight)
        pooled = (node * likelihood.mean).sum(axis=(0, 1))
        offset = likelihood.mean - pooled
        pooled_variance = (node * offset**2).sum(axis=(0, 1))

        # Sum out the pool's mean: its weight, mean and variance, given the segment's tail and the tau.
        share = likelihood.density * (node[:, :, None] / density)
        mass = share.sum(axis=2) + _TINY
        centre = np.einsum("tgmsp,gmp->tgsp", share, offset) / mass
        centre_variance = np.einsum("tgmsp,gmp->tgsp", share, offset**2) / mass - centre**2
        centre_variance = np.maximum(centre_variance, 1e-4 * likelihood.mean_variance)
        weight = mass * tail.weight[:, None, None, None]

        between = (tau.sd**2 + tail.sd[:, None] ** 2)[:, :, None, None]
        factor = between / (between + variance)
        above_pool = factor * (effect - pooled - centre)
        own_variance = factor * variance
        mixture = _merged_tails(
            Mixture(
                weight,
                mean=pooled + centre + above_pool,
                variance=own_variance + (1 - factor) ** 2 * centre_variance,
                factor=factor,
                z_above_pool=above_pool / np.sqrt(own_variance + factor**2 * centre_variance + _TINY),
            )
        )
        fit = PoolFit(pooled, np.sqrt(pooled_variance), (tau.sd @ node.sum(axis=1)) ** 2)
        mean_factor = np.minimum(dot(mixture.weight, mixture.factor), 1)
        return Estimate(fit, mean_factor, *mixture.moments(), posterior=lambda: mixture)


def _default_prior(segments: Segments) -> tuple[Spreads, Spreads]:
    """Lay out the taus and tails to span the data, in the metric's own unit."""
    se = np.sqrt(segments.variance)
    small_se, typical_se = np.quantile(se, [0.1, 0.5])
    pool = dense_codes(segments.pool)
    sizes = np.bincount(pool)
    deviation = segments.effect - (np.bincount(pool, segments.effect) / sizes)[pool]
    widest = np.sqrt(np.bincount(pool, deviation**2) / sizes).max()

    # Large pools pin tau down, so they get a finer grid that starts lower.
    size = np.median(sizes)
    low, high = 0.3 * small_se / size**0.25, max(2 * widest, 6 * typical_se)
    step = np.clip(2 / np.sqrt(size), 0.1, 0.3)
    tau = np.geomspace(low, high, min(_MOST_TAUS, 2 + int(np.log(high / low) / step)))
    tau = np.append(0, tau)
    edges = np.concatenate([[0], (tau[1:] + tau[:-1]) / 2, [np.inf]])
    half_cauchy = np.diff(np.arctan(edges / typical_se)) * fade(np.maximum(tau, low / 4) / typical_se)

    tail = np.array(_TAILS_IN_SES) * typical_se
    farthest = np.abs(deviation).max()
    if farthest > 3 * tail[-1]:
        tail = np.append(tail, farthest)
    tail_weight = np.append(1 - _PSEUDO_TAIL, np.full(tail.size - 1, _PSEUDO_TAIL / (tail.size - 1)))
    return Spreads(tau, half_cauchy / total(half_cauchy)), Spreads(tail, tail_weight)


def _blended(default: Spreads, pseudo_count: float, counts: Floats) -> Spreads:
    counts = counts + pseudo_count * default.weight
    return Spreads(default.sd, counts / total(counts))


def _merged_tails(full: Mixture) -> Mixture:
    """Keep a component per tau for the core, and one per tail: a wide tail barely depends on tau."""
    tail_weight = full.weight[1:].sum(axis=1)
    share = full.weight[1:] / tail_weight[:, None]

    def merged(values: Floats, extra: Floats | float = 0) -> Floats:
        return np.concatenate([values[0], (share * (values[1:] + extra)).sum(axis=1)])

    mean = merged(full.mean)
    return Mixture(
        weight=np.concatenate([full.weight[0], tail_weight]),
        mean=mean,
        variance=merged(full.variance, (full.mean[1:] - mean[-len(share) :, None]) ** 2),
        factor=merged(full.factor),
        z_above_pool=merged(full.z_above_pool),
    )


METHOD = Portfolio()
