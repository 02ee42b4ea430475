"""Shrink whole experiments by what all of their metric's tests show."""

from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Columns, Floats
from ab_shrinkage.stats.effect_prior import EffectPrior

FEWEST_EXPERIMENTS = 8
_MOST_TO_LEARN_FROM, _TESTS_PER_BATCH = 10_000, 1_000
_LEAST_MEAN = 1e-6
_SHRUNK = ("shrunk_effect", "shrunk_low", "shrunk_high")
_ERRORS = ("posterior_se", "shared_error")
_REST = ("rest_shrunk_effect", "rest_shrunk_low", "rest_shrunk_high")


class Toplines(NamedTuple):
    effect: Floats
    variance: Floats
    cautious_variance: Floats
    # What the test counts for in its metric's total: its reach if it shipped, and otherwise 0.
    weight_in_total: Floats
    # Without the segments that a decision leaves out, or NaN. These are shrunk too, and teach nothing.
    rest_effect: Floats
    rest_variance: Floats

    def take(self, rows: Codes) -> "Toplines":
        return Toplines(*(values[rows] for values in self))


def shrink_experiments(toplines: Toplines, metric: Codes, confidence: float) -> Columns:
    """Return shrunk effects and their intervals. The rows of each metric must be together."""
    columns = {name: np.full(metric.size, np.nan) for name in (*_SHRUNK, *_ERRORS, *_REST)}
    for rows in np.split(np.arange(metric.size), np.flatnonzero(np.diff(metric)) + 1) if metric.size else []:
        for name, values in _shrink_metric(toplines.take(rows), confidence).items():
            columns[name][rows] = values
    return columns


def _shrink_metric(toplines: Toplines, confidence: float) -> Columns:
    size = toplines.effect.size
    history = toplines.take(np.linspace(0, size - 1, min(size, _MOST_TO_LEARN_FROM)).round().astype(np.intp))
    prior = EffectPrior.learn(history.effect, history.variance, history.cautious_variance)
    # Of all the ways in which the prior can be wrong, this mix moves the total most. Errors along it add up in full.
    total_errors = prior.posterior(history.effect, history.variance).prior_errors @ history.weight_in_total
    worst_mix = total_errors / (np.linalg.norm(total_errors) or 1)

    columns = {name: np.full(size, np.nan) for name in (*_SHRUNK, *_ERRORS, *_REST)}
    for rows in _batches(np.arange(size)):
        mixture, prior_errors = prior.posterior(toplines.effect[rows], toplines.variance[rows])
        mean, sd = mixture.moments()
        results = (mean, *mixture.interval(confidence), sd, worst_mix @ prior_errors)
        for name, values in zip((*_SHRUNK, *_ERRORS), results, strict=True):
            columns[name][rows] = values.ravel()
    for rows in _batches(np.flatnonzero(np.isfinite(toplines.rest_effect) & (toplines.rest_variance > 0))):
        mixture, _ = prior.posterior(toplines.rest_effect[rows], toplines.rest_variance[rows])
        mean, _ = mixture.moments()
        for name, values in zip(_REST, (mean, *mixture.interval(confidence)), strict=True):
            columns[name][rows] = values.ravel()
    return columns


def _batches(rows: Codes) -> list[Codes]:
    return np.array_split(rows, -(-rows.size // _TESTS_PER_BATCH)) if rows.size else []


def as_log_ratios(shrunk: Columns, variant_share: Floats) -> Columns:
    """Convert the results of tests that went in as a difference over both arms' mean. The others have a NaN share."""

    def arms(name: str) -> tuple[Floats, Floats]:
        """Return each arm's mean over that of both. A wide interval can reach past where one of them is zero."""
        control, variant = 1 - variant_share * shrunk[name], 1 + (1 - variant_share) * shrunk[name]
        return np.maximum(control, _LEAST_MEAN), np.maximum(variant, _LEAST_MEAN)

    converted = {}
    for name in _SHRUNK:
        control, variant = arms(name)
        converted[name] = np.log(variant / control)
    control, variant = arms("shrunk_effect")
    for name in _ERRORS:
        converted[name] = shrunk[name] / (control * variant)
    went_in_as_is = np.isnan(variant_share)
    return shrunk | {name: np.where(went_in_as_is, shrunk[name], values) for name, values in converted.items()}
