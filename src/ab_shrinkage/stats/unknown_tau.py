"""The posterior of each segment, averaged over tau under nearly flat priors on tau and the mean."""

from collections.abc import Callable

import numpy as np

from ab_shrinkage.stats.arrays import Floats, log_total, normalised
from ab_shrinkage.stats.heterogeneity import cochran, restricted_log_likelihood
from ab_shrinkage.stats.mixture import Mixture

_NODES = 16
# Nodes are moved to where the log posterior is within this much of its top.
_NEGLIGIBLE = 9.0


def fade(tau_in_ses: Floats) -> Floats:
    """Scale a prior down near tau = 0. Without this, coverage dips to 93% where tau is just under the SE."""
    return tau_in_ses / np.hypot(tau_in_ses, 0.3)


def posterior(effect: Floats, variance: Floats) -> Mixture:
    typical_se = np.median(np.sqrt(variance), axis=0)
    tau2, log_weight = _tau_nodes(effect, variance, lambda tau: fade(tau / typical_se))
    mean, total_weight, _ = cochran(effect[:, None], variance[:, None] + tau2)
    tau2, mean, mean_variance = tau2[:, None], mean[:, None], 1 / total_weight[:, None]
    pull = variance / (tau2 + variance)
    factor = tau2 / (tau2 + variance)
    above_pool = factor * (effect - mean)
    own_variance = factor * variance
    return Mixture(
        weight=normalised(log_weight)[:, None],
        mean=mean + above_pool,
        variance=own_variance + pull**2 * mean_variance,
        factor=factor,
        z_above_pool=above_pool / np.sqrt(own_variance + factor**2 * mean_variance),
    )


def log_evidence(effect: Floats, variance: Floats, tau_scale: Floats) -> Floats:
    """Return each pool's log likelihood, averaged over a half-Cauchy tau and a flat mean."""
    _, log_weight = _tau_nodes(effect, variance, lambda tau: tau_scale / (tau_scale**2 + tau**2))
    return log_total(log_weight)


def _tau_nodes(effect: Floats, variance: Floats, prior: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """Return tau^2 and the log of the likelihood times the prior mass around it, each of shape (nodes, pools).

    Nodes are even in asinh(tau / knee), which is linear near zero and logarithmic beyond. They zoom
    in on the posterior, because a large pool pins tau down more finely than any fixed grid.
    """
    size = len(effect)
    typical_se, spread = np.median(np.sqrt(variance), axis=0), effect.std(axis=0)
    # The flat prior is improper for two segments, so there its end matters.
    ceiling = np.maximum(60 * typical_se, 20 * spread) * (1 if size == 2 else 10)
    knee = np.sqrt(variance.min(axis=0)) / np.sqrt(size)
    low, high = np.zeros_like(knee), np.arcsinh(ceiling / knee)
    midpoints = np.arange(_NODES)[:, None] + 0.5
    for _ in range(2 + (size > 20) + (size > 500)):
        step = (high - low) / _NODES
        nodes = low + step * midpoints
        tau2 = (knee * np.sinh(nodes)) ** 2
        log_weight = restricted_log_likelihood(effect[:, None], variance[:, None] + tau2)
        log_weight += np.log(knee * np.cosh(nodes) * step * prior(np.sqrt(tau2)))
        matters = log_weight > log_weight.max(axis=0) - _NEGLIGIBLE
        low = np.maximum(low, np.where(matters, nodes, np.inf).min(axis=0) - step)
        high = np.minimum(high, np.where(matters, nodes, 0).max(axis=0) + step)
    return tau2, log_weight
