"""What the margins of a crossed dimension predict for each cell.

The method then shrinks what is left. Main effects are themselves shrunk, so that a level with one
noisy cell does not simply predict that cell. Backfitting keeps the cost linear in the cells.
"""

from dataclasses import dataclass, replace

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Flags, Floats, dense_codes, group_sum
from ab_shrinkage.stats.segments import Segments

_SWEEPS = 30
_MOST_LEVERAGE = 0.9


@dataclass(frozen=True)
class Prediction:
    """One value per segment. It changes nothing for a segment that is not crossed."""

    crossed: Flags
    effect: Floats
    variance: Floats
    # A residual is this much smaller than the noise, because the cell helped to fit its prediction.
    residual_scale: Floats

    def residuals(self, segments: Segments) -> Segments:
        return replace(segments, effect=(segments.effect - self.effect) / self.residual_scale)

    def restored(self, rows: Codes, residual: Floats, factor: Floats, centre: Floats) -> Floats:
        """Turn shrunk residuals into effects, less the pull toward the residuals' own `centre`."""
        return self.effect[rows] + self.residual_scale[rows] * (residual - (1 - factor) * centre)

    def widened(self, rows: Codes, variance: Floats, factor: Floats) -> Floats:
        return variance + (1 - factor) ** 2 * self.variance[rows]


def predict(segments: Segments) -> Prediction:
    size = segments.effect.size
    has_level = (segments.margins >= 0).any(axis=0)
    crossed = group_sum(has_level.astype(float), segments.pool) > 1
    prediction = Prediction(crossed, np.zeros(size), np.zeros(size), np.ones(size))
    if crossed.any():
        effect, variance, leverage = _additive_fit(segments.take(crossed))
        prediction.effect[crossed] = effect
        prediction.variance[crossed] = variance
        prediction.residual_scale[crossed] = np.sqrt(1 - leverage)
    return prediction


def _additive_fit(cells: Segments) -> tuple[Floats, Floats, Floats]:
    pool = dense_codes(cells.pool)
    levels = [dense_codes(pool, margin + 1) for margin in cells.margins if (margin >= 0).any()]
    # Summing per_level * x over a pool's cells counts each level once.
    per_level = [1 / np.bincount(level)[level] for level in levels]
    level_counts = [group_sum(share, pool) for share in per_level]
    count = np.bincount(pool)[pool]
    mean = group_sum(cells.effect, pool) / count
    spread = group_sum((cells.effect - mean) ** 2 + cells.variance, pool) / count

    main_effects = np.zeros((len(levels), pool.size))
    main_variances = np.tile(spread, (len(levels), 1))
    interaction = np.zeros(pool.size)
    for _ in range(_SWEEPS):
        weight = 1 / (cells.variance + interaction)
        total_weight = group_sum(weight, pool)
        residual = cells.effect - main_effects.sum(axis=0)
        residual -= group_sum(weight * residual, pool) / total_weight
        variance = 1 / total_weight
        for at, level in enumerate(levels):
            residual += main_effects[at]
            level_weight = group_sum(weight, level)
            uncertainty = 1 / (level_weight + 1 / main_variances[at])
            main_effects[at] = group_sum(weight * residual, level) * uncertainty
            residual -= main_effects[at]
            variance += uncertainty * (1 - level_weight / total_weight)
            # One level fewer in the divisor keeps the estimate off zero, where intervals are too narrow.
            squares = group_sum(per_level[at] * (main_effects[at] ** 2 + uncertainty), pool)
            main_variances[at] = np.minimum(squares / np.maximum(level_counts[at] - 1, 1), 100 * spread)
        leverage = np.minimum(weight * variance, _MOST_LEVERAGE)
        excess = group_sum(weight * residual**2 - (1 - leverage), pool)
        interaction = np.maximum(interaction + excess / group_sum(weight * (1 - leverage), pool), 0)
    return cells.effect - residual, variance, leverage
