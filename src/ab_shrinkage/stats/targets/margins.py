"""What the margins of a crossed dimension predict for each cell.

Main effects are themselves shrunk, so that a level with one noisy cell does not simply predict that cell.
Backfitting keeps the cost linear in the cells.
"""

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Floats, dense_codes, group_sum
from ab_shrinkage.stats.segments import Segments
from ab_shrinkage.stats.targets.target import MOST_LEVERAGE, Target

_SWEEPS = 30


def with_main_effects(target: Target, segments: Segments) -> Target:
    if segments.margins is None:
        return target
    has_level = (segments.margins >= 0).any(axis=0)
    rows = np.flatnonzero(group_sum(has_level.astype(float), segments.pool) > 1)
    if not rows.size:
        return target
    shift, leverage = _additive_fit(target.residuals(segments).take(rows), segments.margins[:, rows])
    return target.shifted(rows, shift, leverage=leverage)


def _additive_fit(cells: Segments, margins: Codes) -> tuple[Floats, Floats]:
    """Return each cell's main effects added up, and the weight of its own result in the fit."""
    pool = dense_codes(cells.pool)
    levels = [dense_codes(pool, margin + 1) for margin in margins if (margin >= 0).any()]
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
        leverage = np.minimum(weight * variance, MOST_LEVERAGE)
        excess = group_sum(weight * residual**2 - (1 - leverage), pool)
        interaction = np.maximum(interaction + excess / group_sum(weight * (1 - leverage), pool), 0)
    return main_effects.sum(axis=0), leverage
