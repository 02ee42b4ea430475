"""Run a method over ragged pools: margins first, then the method, then the intervals."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from ab_shrinkage.stats import heterogeneity, margins
from ab_shrinkage.stats.arrays import Codes, Columns, Floats, dense_codes
from ab_shrinkage.stats.methods.base import Estimate, Method, Prior
from ab_shrinkage.stats.segments import Segments, batches

Priors = Mapping[int, Prior]


class _Batch(NamedTuple):
    """Pools of one size that share a prior, and are all crossed or all not."""

    # Shape (segments, pools).
    rows: Codes
    prior: Prior
    is_crossed: bool


class _BatchResult(NamedTuple):
    rows: Codes
    by_segment: Columns
    by_pool: Columns


def learn_priors(segments: Segments, method: Method) -> Priors:
    """Return each metric's prior, by its code."""
    if not method.learns:
        return {}
    residuals = margins.predict(segments).residuals(segments)
    return {metric: method.learn(residuals.take(rows)) for metric, rows in segments.by_metric()}


def shrink(segments: Segments, method: Method, priors: Priors, confidence: float) -> tuple[Columns, Columns]:
    """Return columns by segment, and columns by pool code."""
    by_segment, by_pool = _unshrunk(segments, confidence)
    prediction = margins.predict(segments)
    shrink_batch = partial(_shrink_batch, segments, prediction.residuals(segments), prediction, method, confidence)
    # NumPy releases the interpreter lock.
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as threads:
        for result in threads.map(shrink_batch, _batches(segments, prediction, method, priors)):
            _store(result.by_segment, by_segment, result.rows)
            _store(result.by_pool, by_pool, segments.pool[result.rows[0]])
    return by_segment, by_pool


def shrunk_effects(segments: Segments, method: Method) -> Floats:
    """Return the point estimates alone."""
    effect = segments.effect.copy()
    prediction = margins.predict(segments)
    residuals = prediction.residuals(segments)
    for rows, prior, is_crossed in _batches(segments, prediction, method, learn_priors(segments, method)):
        estimate = method.estimate(residuals.effect[rows], segments.variance[rows], prior)
        centre = estimate.pool.pooled_effect * is_crossed
        effect[rows] = prediction.restored(rows, estimate.effect, estimate.factor, centre)
    return effect


def _batches(segments: Segments, prediction: margins.Prediction, method: Method, priors: Priors) -> Iterator[_Batch]:
    groups = segments.by_metric() if method.learns else [(0, np.arange(segments.effect.size))]
    for metric, rows in groups:
        for is_crossed in (True, False):
            alike = rows[prediction.crossed[rows] == is_crossed]
            for batch in batches(dense_codes(segments.pool[alike]), method.segments_per_batch):
                yield _Batch(alike[batch], priors[metric] if method.learns else {}, is_crossed)


def _shrink_batch(
    segments: Segments,
    residuals: Segments,
    prediction: margins.Prediction,
    method: Method,
    confidence: float,
    batch: _Batch,
) -> _BatchResult:
    rows = batch.rows
    effect, variance, residual = segments.effect[rows], segments.variance[rows], residuals.effect[rows]
    estimate = method.estimate(residual, variance, batch.prior)
    by_pool = _pool_columns(effect, residual, variance, estimate, confidence)
    target = estimate.pool.pooled_effect
    if batch.is_crossed:
        # The method saw only what the margins leave, so its mean is not the pool's.
        mean, total_weight, _ = heterogeneity.cochran(effect, variance + estimate.pool.tau2)
        by_pool |= {"pooled_effect": mean, "pooled_se": total_weight**-0.5}
        estimate, target = _with_margins(estimate, prediction, rows, mean), prediction.effect[rows]
    by_segment = {
        **_segment_columns(estimate, confidence),
        "target_effect": target,
        "is_outlier": heterogeneity.outliers(residual, variance, confidence).astype(float),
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


def _pool_columns(effect: Floats, residual: Floats, variance: Floats, estimate: Estimate, confidence: float) -> Columns:
    q, df = heterogeneity.cochran(effect, variance)[2], len(effect) - 1
    tau_low, tau_high = heterogeneity.tau_interval(residual, variance, confidence)
    return {
        **estimate.pool._asdict(),
        "q": q,
        "q_df": np.full_like(q, df),
        "q_p_value": special.chdtrc(df, q),
        "tau": np.sqrt(estimate.pool.tau2),
        "tau_low": tau_low,
        "tau_high": tau_high,
        "i2": heterogeneity.i_squared(variance, estimate.pool.tau2),
    }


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


def _with_margins(estimate: Estimate, prediction: margins.Prediction, rows: Codes, pooled: Floats) -> Estimate:
    """Add the margins' prediction, and its uncertainty, to an estimate of the residuals."""
    centre = estimate.pool.pooled_effect
    left = estimate.posterior()
    mean = prediction.restored(rows, left.mean, left.factor, centre)
    variance = prediction.widened(rows, left.variance, left.factor)
    return estimate._replace(
        effect=prediction.restored(rows, estimate.effect, estimate.factor, centre),
        se=np.sqrt(prediction.widened(rows, estimate.se**2, estimate.factor)),
        posterior=lambda: replace(left, mean=mean, variance=variance, z_above_pool=(mean - pooled) / np.sqrt(variance)),
    )
