"""Shrink whole experiments toward each other: the portfolio method, with a metric's tests as the pool."""

import numpy as np

from ab_shrinkage.stats import shrinkage, targets
from ab_shrinkage.stats.arrays import Codes, Columns, Floats
from ab_shrinkage.stats.methods.portfolio import METHOD
from ab_shrinkage.stats.segments import Segments

FEWEST_EXPERIMENTS = 8
# More tests than this are dealt into several pools, which share one learned prior.
_MOST_PER_POOL = 2_000
_LEAST_MEAN = 1e-6


def shrink_experiments(effect: Floats, variance: Floats, metric: Codes, confidence: float) -> Columns:
    """Return shrunk effects, their intervals, and what a total of them needs for its own."""
    size = effect.size
    pools_per_metric = -(-np.bincount(metric) // _MOST_PER_POOL)
    place = np.argsort(np.argsort(metric, kind="stable"))
    pool = (np.cumsum(pools_per_metric) - pools_per_metric)[metric] + place % pools_per_metric[metric]
    tests = Segments(effect, variance, pool, metric, np.ones(size, bool))
    target = targets.find(tests, learns=True)
    by_test, by_pool = shrinkage.shrink(
        tests, target, METHOD, shrinkage.learn_priors(tests, target, METHOD), confidence
    )

    # An error in the prior moves all tests together, so in a total these parts add up in full.
    factor = by_test["shrinkage_factor"]
    from_mean = (1 - factor) * by_pool["pooled_se"][pool]
    # The factor rests on a variance of k values, so its SD is about (1 - B) sqrt(2 / k).
    from_factor = (1 - factor) * np.sqrt(2 / np.bincount(metric)[metric]) * (effect - by_test["target_effect"])
    return {
        **{name: by_test[name] for name in ("shrunk_effect", "shrunk_low", "shrunk_high", "posterior_se")},
        "error_from_mean": from_mean,
        "error_from_factor": from_factor,
    }


def as_log_ratios(shrunk: Columns, variant_share: Floats) -> Columns:
    """Convert the results of tests that went in as a difference over both arms' mean. The others have a NaN share."""

    def arms(name: str) -> tuple[Floats, Floats]:
        """Return each arm's mean over that of both. A wide interval can reach past where one of them is zero."""
        control, variant = 1 - variant_share * shrunk[name], 1 + (1 - variant_share) * shrunk[name]
        return np.maximum(control, _LEAST_MEAN), np.maximum(variant, _LEAST_MEAN)

    converted = {}
    for name in ("shrunk_effect", "shrunk_low", "shrunk_high"):
        control, variant = arms(name)
        converted[name] = np.log(variant / control)
    control, variant = arms("shrunk_effect")
    for name in ("posterior_se", "error_from_mean", "error_from_factor"):
        converted[name] = shrunk[name] / (control * variant)
    return {name: np.where(np.isnan(variant_share), shrunk[name], values) for name, values in converted.items()}
