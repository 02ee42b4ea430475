"""Estimate each method's error without knowing the truth, by data fission (Leiner et al., 2025).

With z drawn like the noise, y + a z and y - z / a are independent: fit on one, score on the other.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats import methods, targets
from ab_shrinkage.stats.arrays import Floats, dense_codes
from ab_shrinkage.stats.segments import Segments
from ab_shrinkage.stats.shrinkage import shrunk_effects

_NOISE = 0.3
_PAIRS_OF_DRAWS = 10
_MOST_SEGMENTS = 30_000
# As a share of the raw error. About 50 segments of equal precision reach it.
_MOST_NOISE = 0.2


class Score(NamedTuple):
    method: str
    error: float
    error_se: float
    # NaN where it would be only noise.
    error_vs_raw: float


def backtest(segments: Segments) -> list[Score]:
    """Score `raw` and every method on one metric, as the mean squared error of a segment."""
    segments = segments.sample(_MOST_SEGMENTS)
    inflation = 1 + _NOISE**2
    random = np.random.default_rng(0)
    draws = random.standard_normal((_PAIRS_OF_DRAWS, segments.effect.size)) * np.sqrt(segments.variance)
    losses: dict[str, Floats] = {name: np.zeros_like(segments.effect) for name in methods.NAMES}
    # Mirrored pairs cancel most of the noise that the draws add.
    for draw in (*draws, *-draws):
        noisy = replace(segments, effect=segments.effect + _NOISE * draw, variance=segments.variance * inflation)
        target_by_learning = {learns: targets.find(noisy, learns=learns) for learns in (False, True)}
        for name, loss in losses.items():
            method = methods.named(name)
            moved = shrunk_effects(noisy, target_by_learning[method.learns], method) - noisy.effect
            # The method's squared error less the raw one's, whose expectation is known.
            loss += moved * (moved + 2 * (_NOISE + 1 / _NOISE) * draw) / inflation / (2 * _PAIRS_OF_DRAWS)

    pool = dense_codes(segments.pool)
    raw_error = float(segments.variance.mean())
    # Chance moves the score of full shrinkage this much. A few pools cannot show that themselves.
    least_noise = np.sqrt(2 * (segments.variance**2).sum()) / pool.size
    scores = [Score("raw", raw_error, 0.0, 1.0)]
    for name, loss in losses.items():
        error = max(raw_error + float(loss.mean()), 0.0)
        by_pool = np.bincount(pool, loss - loss.mean())
        error_se = by_pool.std(ddof=1) * np.sqrt(by_pool.size) / pool.size if by_pool.size > 1 else np.nan
        noise = np.fmax(error_se, least_noise)
        is_measured = noise < min(_MOST_NOISE * raw_error, error)
        scores.append(Score(name, error, float(error_se), error / raw_error if is_measured else np.nan))
    return scores
