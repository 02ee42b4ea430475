"""The tau^2 at the global maximum of the restricted likelihood."""

import numpy as np

from ab_shrinkage.stats.arrays import Floats, dot, total
from ab_shrinkage.stats.heterogeneity import restricted_log_likelihood
from ab_shrinkage.stats.methods.base import PlugIn
from ab_shrinkage.stats.roots import solve

# In log(tau^2 + least variance), where the likelihood has no feature much narrower than 1.
_SCAN_STEP = 0.5


def between_variance(effect: Floats, variance: Floats) -> Floats:
    """Scan the score for every local maximum, refine each, and keep the highest."""
    least = variance.min(axis=0)
    # Above this ceiling on tau^2 + least, the score is negative.
    spread = effect.var(axis=0, ddof=1)
    ceiling = spread / 2 + np.sqrt(spread**2 / 4 + spread * (variance.max(axis=0) - least))
    span = np.log(np.maximum(ceiling / least, 1)) + 0.01
    grid = least * np.expm1(np.linspace(0, span, 2 + int(span.max() / _SCAN_STEP)))
    score = np.array([_score(tau2, effect, variance)[0] for tau2 in grid])

    step, pool = np.nonzero((score[:-1] > 0) & (score[1:] <= 0))
    low, high = grid[step, pool], grid[step + 1, pool]
    rise, fall = score[step, pool], score[step + 1, pool]
    candidates = effect.take(pool, axis=1), variance.take(pool, axis=1)
    start = low + (high - low) * rise / (rise - fall)
    peak = solve(_score_and_slope, candidates, low=low, high=high, start=start, scale=least[pool])

    height = restricted_log_likelihood(candidates[0], candidates[1] + peak)
    best = np.where(score[0] > 0, -np.inf, restricted_log_likelihood(effect, variance))
    np.maximum.at(best, pool, height)
    tau2 = np.zeros(least.size)
    highest = height == best[pool]
    tau2[pool[highest]] = peak[highest]
    return tau2


def _score(tau2: Floats, effect: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
    """Return twice the score, with the weights and weighted residuals that its slope needs."""
    weight = 1 / (variance + tau2)
    total_weight = total(weight)
    pull = effect - dot(weight, effect) / total_weight
    pull *= weight
    return dot(pull, pull) - total_weight + dot(weight, weight) / total_weight, weight, pull


def _score_and_slope(tau2: Floats, effect: Floats, variance: Floats) -> tuple[Floats, Floats]:
    score, weight, pull = _score(tau2, effect, variance)
    total_weight, squares = total(weight), weight * weight
    total_squares = total(squares)
    observed = dot(weight * pull, pull) - dot(weight, pull) ** 2 / total_weight
    expected = total_squares - 2 * dot(squares, weight) / total_weight + (total_squares / total_weight) ** 2
    return score, expected - 2 * observed


METHOD = PlugIn(between_variance)
