"""Run a method over ragged pools: it shrinks what their targets leave, and then come the intervals."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from ab_shrinkage.stats import chance, heterogeneity
from ab_shrinkage.stats.arrays import Codes, Columns, Floats, dense_codes
from ab_shrinkage.stats.methods.base import Estimate, Method, Prior
from ab_shrinkage.stats.segments import Segments, batches, in_threads
from ab_shrinkage.stats.targets import Target, restore

Priors = Mapping[int, Prior]


class _Batch(NamedTuple):
    """Pools of one size that share a prior."""

    # Shape (segments, pools).
    rows: Codes
    prior: Prior


class _BatchResult(NamedTuple):
    rows: Codes
    by_segment: Columns
    by_pool: Columns


def learn_priors(segments: Segments, target: Target, method: Method) -> Priors:
    """Return each metric's prior, by its code."""
    if not method.learns:
        return {}
    residuals = target.residuals(segments)
    return {metric: method.learn(residuals.take(rows)) for metric, rows in segments.by_metric()}


def shrink(
    segments: Segments, target: Target, method: Method, priors: Priors, confidence: float
) -> tuple[Columns, Columns]:
    """Return columns by segment, and columns by pool code."""
    by_segment, by_pool = _unshrunk(segments, confidence)
    shrink_batch = partial(_shrink_batch, segments, target.residuals(segments), target, method, confidence)
    for result in in_threads(shrink_batch, _batches(segments, method, priors)):
        _store(result.by_segment, by_segment, result.rows)
        _store(result.by_pool, by_pool, segments.pool[result.rows[0]])
    by_pool["q_p_value"][segments.pool] = chance.q_p_value(
        segments.effect, segments.variance, segments.pool, segments.terms
    )
    return by_segment, by_pool


def shrunk_effects(segments: Segments, target: Target, method: Method) -> Floats:
    """Return the point estimates alone."""
    effect = segments.effect.copy()
    residuals = target.residuals(segments)
    for rows, prior in _batches(segments, method, learn_priors(segments, target, method)):
        estimate = method.estimate(residuals.effect[rows], residuals.variance[rows], prior)
        effect[rows] = restore(
            estimate, target.take(rows), segments.effect[rows], segments.variance[rows]
        ).estimate.effect
    return effect


def _batches(segments: Segments, method: Method, priors: Priors) -> Iterator[_Batch]:
    groups = segments.by_metric() if method.learns else [(0, np.arange(segments.effect.size))]
    for metric, rows in groups:
        for batch in batches(dense_codes(segments.pool[rows]), method.segments_per_batch):
            yield _Batch(rows[batch], priors[metric] if method.learns else {})


def _shrink_batch(
    segments: Segments, residuals: Segments, all_targets: Target, method: Method, confidence: float, batch: _Batch
) -> _BatchResult:
    rows, target = batch.rows, all_targets.take(batch.rows)
    effect, variance = segments.effect[rows], segments.variance[rows]
    residual, noise = residuals.effect[rows], residuals.variance[rows]
    estimate, target_effect = restore(method.estimate(residual, noise, batch.prior), target, effect, variance)
    # One large value can put a thin segment far out, in a standard error that it borrowed.
    own_noise = noise if segments.terms is None else noise * np.maximum(segments.terms.mean[rows], 1)
    by_segment = {
        **_segment_columns(estimate, confidence),
        "target_effect": target_effect,
        "is_outlier": heterogeneity.outliers(residual, own_noise, confidence).astype(float),
    }
    by_pool = {
        **estimate.pool._asdict(),
        **_q_columns(effect, variance),
        **_tau_columns(residual, noise, estimate.pool.tau2, confidence),
    }
    return _BatchResult(rows, by_segment, by_pool)


def _store(columns: Columns, destination: Columns, places: Codes) -> None:
    for name, values in columns.items():
        destination[name][places] = values


def _unshrunk(segments: Segments, confidence: float) -> tuple[Columns, Columns]:
    """Start every column at its value for a pool of one, which keeps its raw effect."""
    effect, se = segments.effect, np.sqrt(segments.variance)
    margin = special.ndtri((1 + confidence) / 2) * se
    by_segment = {
        "target_effect": effect.copy(),
        "shrinkage_factor": np.ones_like(effect),
        "shrunk_effect": effect.copy(),
        "posterior_se": se,
        "shrunk_low": effect - margin,
        "shrunk_high": effect + margin,
        "prob_positive": special.ndtr(effect / se),
        "prob_above_pool": np.full_like(effect, np.nan),
        "is_outlier": np.zeros_like(effect),
    }
    names = ("pooled_effect", "pooled_se", "q", "q_df", "q_p_value", "tau2", "tau", "tau_low", "tau_high", "i2")
    by_pool = {name: np.full(segments.pool.max(initial=-1) + 1, np.nan) for name in names}
    by_pool["pooled_effect"][segments.pool] = effect
    by_pool["pooled_se"][segments.pool] = se
    return by_segment, by_pool


def _q_columns(effect: Floats, variance: Floats) -> Columns:
    """Q is always of the effects themselves, around one mean."""
    _, _, q = heterogeneity.cochran(effect, variance)
    return {"q": q, "q_df": np.full_like(q, len(effect) - 1)}


def _tau_columns(residual: Floats, noise: Floats, tau2: Floats, confidence: float) -> Columns:
    tau_low, tau_high = heterogeneity.tau_interval(residual, noise, confidence)
    return {"tau": np.sqrt(tau2), "tau_low": tau_low, "tau_high": tau_high, "i2": heterogeneity.i_squared(noise, tau2)}


def _segment_columns(estimate: Estimate, confidence: float) -> Columns:
    posterior = estimate.posterior()
    low, high = posterior.interval(confidence)
    return {
        "shrinkage_factor": estimate.factor,
        "shrunk_effect": estimate.effect,
        "posterior_se": estimate.se,
        # An estimate that takes tau as known can fall outside an interval that does not.
        "shrunk_low": np.minimum(low, estimate.effect),
        "shrunk_high": np.maximum(high, estimate.effect),
        "prob_positive": posterior.prob_positive(),
        "prob_above_pool": posterior.prob_above_pool(),
    }
