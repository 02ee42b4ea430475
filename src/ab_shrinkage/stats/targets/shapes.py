"""Two shapes that true effects may take along an order: a straight line, and a wandering curve.

Each is fitted at several spreads at once. Inputs have the shape (pools, segments), with segments in order and those
that have no place last. Such a segment is unrelated to the rest. Results have the spread as their first axis.
"""

from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats.arrays import Flags, Floats

# No real trend is quite straight. Effects scatter around a line with this part of its variance.
_SCATTER = 0.05


class Fit(NamedTuple):
    # With the pool's mean integrated out.
    log_likelihood: Floats
    # The mean and variance of each segment's true effect, given the pool's mean and the other segments.
    prediction: Floats
    doubt: Floats


def line(effect: Floats, variance: Floats, is_placed: Flags, spreads: Floats) -> Fit:
    spread_variance = spreads[:, None, None] ** 2
    placed = is_placed.sum(axis=1, keepdims=True)
    unrelated = spread_variance * np.where(is_placed, _SCATTER, 1)
    weight = 1 / (variance + unrelated)
    total_weight = _sums(weight)
    # Scaled so that the slope is the SD of the line's values.
    place = is_placed * (np.arange(effect.shape[1]) - (placed - 1) / 2) / np.sqrt((placed**2 - 1) / 12)
    place = place - _sums(weight * place) / total_weight
    mean = _sums(weight * effect) / total_weight
    distance = effect - mean

    own_precision, own_evidence = weight * place**2, weight * place * distance
    precision, evidence = 1 / spread_variance + _sums(own_precision), _sums(own_evidence)
    misfit = _sums(weight * distance**2 - np.log(weight)) - evidence**2 / precision
    others_precision = precision - own_precision
    return Fit(
        log_likelihood=-(misfit + np.log(total_weight * precision * spread_variance))[..., 0] / 2,
        prediction=mean + place * (evidence - own_evidence) / others_precision,
        doubt=place**2 / others_precision + unrelated,
    )


def curve(effect: Floats, variance: Floats, is_placed: Flags, spreads: Floats, reach: Floats) -> Fit:
    """An AR(1) process. Its correlation falls to 1/e over `reach` steps, which has one value for each pool.

    The inverse of its covariance is tridiagonal. No pool is linked to the next, so one LAPACK call solves them all.
    """
    from scipy.linalg import lapack  # Slow to import, and most builds have no order.

    weight, spread_variance = 1 / variance, spreads[:, None, None] ** 2
    has_next = np.arange(1, effect.shape[1] + 1) < is_placed.sum(axis=1, keepdims=True)
    correlation = np.exp(-1 / reach)[:, None] * has_next
    innovation = 1 - correlation**2
    # The inverse of the correlation matrix: its diagonal, and the entry that links each segment to the next.
    own = 1 / innovation + np.roll(correlation**2 / innovation, 1, axis=1)
    link = -correlation / innovation

    def times_prior_precision(values: Floats) -> Floats:
        product: Floats = own * values + link * np.roll(values, -1, axis=1) + np.roll(link * values, 1, axis=1)
        return np.ravel(product / spread_variance)

    diagonal, beside = own / spread_variance + weight, (link / spread_variance).ravel()[:-1]
    sides = np.array([times_prior_precision(effect), times_prior_precision(np.ones_like(effect))])
    # The pivots from each end are a segment's precision given itself and those on that side.
    forward, _, solved, _ = lapack.dptsv(diagonal.ravel(), beside, sides.T)
    backward, _, _ = lapack.dpttrf(diagonal.ravel()[::-1], beside[::-1])
    forward, backward = forward.reshape(diagonal.shape), backward[::-1].reshape(diagonal.shape)
    doubt = 1 / (forward + backward - diagonal - weight)

    # The inverse covariance of the raw effects, times those effects and times a column of ones.
    on_effect, on_ones = weight * solved.T.reshape(2, *diagonal.shape)
    total_weight = _sums(on_ones)
    pull = on_effect - on_ones * _sums(on_effect) / total_weight
    misfit = _sums(pull * effect + np.log(forward * variance * innovation * spread_variance))
    return Fit(-(misfit + np.log(total_weight))[..., 0] / 2, effect - pull * (variance + doubt), doubt)


def _sums(values: Floats) -> Floats:
    """Sum each pool's segments. On short rows einsum is several times as fast as sum."""
    sums: Floats = np.einsum("...k->...", values)[..., None]
    return sums
