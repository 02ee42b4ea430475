"""Shrink whole experiments by what all of their metric's tests show."""

import math
from typing import Any, NamedTuple

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Columns, Flags, Floats
from ab_shrinkage.stats.effect_prior import EffectPrior

FEWEST_EXPERIMENTS = 8
_MOST_TO_LEARN_FROM, _TESTS_PER_BATCH = 10_000, 1_000
_LEAST_MEAN = 1e-6
_SHRUNK = ("shrunk_effect", "shrunk_low", "shrunk_high")
_ERRORS = ("posterior_se", "shared_error")


class Launches(NamedTuple):
    effect: Floats
    variance: Floats
    cautious_variance: Floats
    # What the test counts for in its metric's total: its reach if it shipped, and otherwise 0.
    weight_in_total: Floats
    # False for a test's effect on only part of its audience. That is shrunk too, and teaches nothing.
    is_topline: Flags

    def take(self, rows: Codes) -> "Launches":
        columns: list[Any] = [values[rows] for values in self]
        return Launches(*columns)


def shrink_experiments(tests: Launches, metric: Codes, confidence: float) -> Columns:
    """Return shrunk effects, their intervals, and what a total of them needs. The rows must be sorted by metric."""
    columns = {name: np.empty(metric.size) for name in (*_SHRUNK, *_ERRORS)}
    _, starts, sizes = np.unique(metric, return_index=True, return_counts=True)
    for start, size in zip(starts, sizes, strict=True):
        of_metric = start + np.arange(size)
        prior, worst_mix = _learn(tests.take(of_metric[tests.is_topline[of_metric]]))
        for rows in np.array_split(of_metric, math.ceil(size / _TESTS_PER_BATCH)):
            mixture, prior_errors = prior.posterior(tests.effect[rows], tests.variance[rows])
            mean, sd = mixture.moments()
            results = (mean, *mixture.interval(confidence), sd, worst_mix @ prior_errors)
            for column, values in zip(columns.values(), results, strict=True):
                column[rows] = values.ravel()
    return columns


def _learn(toplines: Launches) -> tuple[EffectPrior, Floats]:
    """Return the prior, and the mix of its errors that moves the total most. Along that mix, errors add up in full."""
    size = toplines.effect.size
    history = toplines.take(np.linspace(0, size - 1, min(size, _MOST_TO_LEARN_FROM)).round().astype(np.intp))
    prior = EffectPrior.learn(history.effect, history.variance, history.cautious_variance)
    total_errors = prior.posterior(history.effect, history.variance).prior_errors @ history.weight_in_total
    return prior, total_errors / (np.linalg.norm(total_errors) or 1)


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
    return {name: np.where(went_in_as_is, shrunk[name], values) for name, values in converted.items()}
