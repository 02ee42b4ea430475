"""Aids to reading a pool: ranks, corrected p-values, and type S and M errors. NaN stays NaN."""

import numpy as np
from scipy import special

from ab_shrinkage.stats.arrays import Codes, Floats, group_sum
from ab_shrinkage.stats.segments import batches

_SEGMENTS_PER_BATCH = 100_000
# Effects that are equal on paper, such as 0.06 - 0.05 and 0.03 - 0.02, differ by rounding.
_ROUNDING = 1e-11


def ranks(value: Floats, pool: Codes) -> Floats:
    """Rank within each pool, from 1 for the highest. Equal values share a rank."""
    rank = np.ones_like(value)
    for rows in batches(pool, _SEGMENTS_PER_BATCH):
        rows = np.take_along_axis(rows, np.argsort(-value[rows], axis=0), axis=0)
        ordered = value[rows]
        drops = ordered[:-1] - ordered[1:] > _ROUNDING * np.abs(ordered[1:])
        place = np.where(drops, np.arange(2, len(rows) + 1)[:, None], 1)
        rank[rows[1:]] = np.maximum.accumulate(place)
    return np.where(np.isnan(value), np.nan, rank)


def corrected_p_values(p_value: Floats, pool: Codes) -> tuple[Floats, Floats]:
    """Return Bonferroni's and Benjamini and Hochberg's (1995) p-values within each pool."""
    scaled = p_value * group_sum(1.0 - np.isnan(p_value), pool)
    false_discovery = p_value.copy()
    for rows in batches(pool, _SEGMENTS_PER_BATCH):
        # From the last place to the first. NaN sorts last, and fmin passes over it.
        rows = np.take_along_axis(rows, np.argsort(p_value[rows], axis=0)[::-1], axis=0)
        false_discovery[rows] = np.fmin.accumulate(scaled[rows] / np.arange(len(rows), 0, -1)[:, None])
    return np.minimum(scaled, 1), false_discovery


def design_errors(effect: Floats, se: Floats, confidence: float) -> tuple[Floats, Floats]:
    """Return the type S rate and the type M ratio, if `effect` is true (Gelman and Carlin, 2014)."""
    critical, signal = special.ndtri((1 + confidence) / 2), np.abs(effect) / se
    right, wrong = special.ndtr(signal - critical), special.ndtr(-signal - critical)
    edges = (np.exp(-((critical - signal) ** 2) / 2) + np.exp(-((critical + signal) ** 2) / 2)) / np.sqrt(2 * np.pi)
    expected_size = (signal * (right - wrong) + edges) / (right + wrong)
    # No effect can be exaggerated by a ratio.
    return wrong / (right + wrong), expected_size / np.where(signal > 1e-9, signal, np.nan)
