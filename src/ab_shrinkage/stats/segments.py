"""Ragged pools, and how they are cut into rectangular batches."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Flags, Floats, dense_codes

MOST_SEGMENTS = 10_000


@dataclass(frozen=True)
class Segments:
    """Estimates in any order. The last axis of each array has one entry per segment."""

    effect: Floats
    variance: Floats
    pool: Codes
    # Pools of one metric share a learned prior, and only trusted ones teach it.
    metric: Codes
    trusted: Flags
    # For a crossed cell, its level on each margin; otherwise -1. Shape (margins, segments).
    margins: Codes

    @classmethod
    def of_one_metric(cls, effect: Floats, variance: Floats, pool: Codes) -> "Segments":
        size = effect.size
        return cls(effect, variance, pool, np.zeros(size, np.intp), np.ones(size, bool), np.empty((0, size), np.intp))

    def take(self, rows: Codes | Flags) -> "Segments":
        return Segments(*(getattr(self, field.name)[..., rows] for field in fields(self)))

    def by_metric(self) -> Iterator[tuple[int, Codes]]:
        """Yield each metric's code and rows."""
        order = np.argsort(self.metric, kind="stable")
        for rows in _runs(order, self.metric[order]):
            yield int(self.metric[rows[0]]), rows

    def sample(self, most: int) -> "Segments":
        """Keep whole pools, with about `most` segments in all. The choice depends only on the codes."""
        if self.effect.size <= most:
            return self
        pool = dense_codes(self.pool)
        sizes = np.bincount(pool)
        order = np.random.default_rng(0).permutation(sizes.size)
        before = np.cumsum(sizes[order]) - sizes[order]
        return self.take(np.isin(pool, order[before < most]))


def batches(pool: Codes, segments_each: int) -> Iterator[Codes]:
    """Yield row numbers of shape (segments, pools), for all pools of two or more segments."""
    size = np.bincount(pool)[pool]
    order = np.lexsort((pool, size))
    order = order[size[order] > 1]
    for rows in _runs(order, size[order]):
        stacked = rows.reshape(-1, size[rows[0]])
        step = max(1, segments_each // stacked.shape[1])
        for at in range(0, len(stacked), step):
            yield stacked[at : at + step].T.copy()


def _runs(rows: Codes, key: Codes) -> list[Codes]:
    return np.split(rows, np.flatnonzero(np.diff(key)) + 1) if rows.size else []
