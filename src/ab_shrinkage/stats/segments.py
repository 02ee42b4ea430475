"""Ragged pools, and how they are cut into rectangular batches."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Flags, Floats, dense_codes

MOST_SEGMENTS = 10_000
# Few enough that a batch's arrays stay in the processor's cache.
SEGMENTS_PER_BATCH = 6_000

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Rows:
    """Each field is an array whose last axis has one entry per segment, or more `Rows`, or None."""

    def take(self, rows: Codes | Flags) -> Self:
        def taken(value: Any) -> Any:
            return value if value is None else value.take(rows) if isinstance(value, Rows) else value[..., rows]

        return type(self)(*(taken(getattr(self, field.name)) for field in fields(self)))


@dataclass(frozen=True)
class Baselines(Rows):
    """The level of the metric in each segment. It is NaN throughout a pool that has none to scale by."""

    mean: Floats
    mean_variance: Floats
    is_rate: Flags
    # The effects are log ratios.
    is_relative: Flags


@dataclass(frozen=True)
class ChanceTerms(Rows):
    """What a segment adds to Q by chance alone: its squared error, in its own standard errors."""

    mean: Floats
    variance: Floats

    @classmethod
    def of_normal(cls, segments: int) -> "ChanceTerms":
        return cls(np.ones(segments), np.full(segments, 2.0))


@dataclass(frozen=True)
class Lineage(Rows):
    """What finds a segment again in other experiments."""

    experiment: Codes
    dimension: Codes
    label: Codes
    is_finished: Flags


@dataclass(frozen=True)
class Segments(Rows):
    """Estimates in any order, and what else is known about them."""

    effect: Floats
    variance: Floats
    pool: Codes
    # Pools of one metric learn together, and only trusted ones teach.
    metric: Codes
    trusted: Flags
    # None if every effect is normal, with a known variance.
    terms: ChanceTerms | None = None
    # How much the segment counts in the topline, in any unit. NaN where that is not known.
    size: Floats | None = None
    baselines: Baselines | None = None
    # NaN for a segment that has no place in an order.
    position: Floats | None = None
    # For a crossed cell, its level on each margin; otherwise -1. Shape (margins, segments).
    margins: Codes | None = None
    lineage: Lineage | None = None

    @classmethod
    def of_one_metric(cls, effect: Floats, variance: Floats, pool: Codes) -> "Segments":
        return cls(effect, variance, pool, np.zeros(effect.size, np.intp), np.ones(effect.size, bool))

    def without_targets(self) -> "Segments":
        """Keep nothing that could give a segment its own target, so that each pool is shrunk toward one mean."""
        return Segments(self.effect, self.variance, self.pool, self.metric, self.trusted, self.terms)

    def family(self) -> Codes:
        """Number the dimensions of each metric."""
        return self.metric if self.lineage is None else dense_codes(self.metric, self.lineage.dimension)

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


def batches(pool: Codes, segments_each: int = SEGMENTS_PER_BATCH) -> Iterator[Codes]:
    """Yield row numbers of shape (segments, pools), for all pools of two or more segments. A pool keeps its order."""
    size = np.bincount(pool)[pool]
    order = np.lexsort((pool, size))
    order = order[size[order] > 1]
    for rows in _runs(order, size[order]):
        stacked = rows.reshape(-1, size[rows[0]])
        step = max(1, segments_each // stacked.shape[1])
        for at in range(0, len(stacked), step):
            yield stacked[at : at + step].T.copy()


def in_threads(work: Callable[[_Batch], _Result], all_batches: Iterable[_Batch]) -> Iterator[_Result]:
    """Yield each batch's result in order. Threads help because NumPy releases the interpreter lock."""
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as threads:
        yield from threads.map(work, all_batches)


def _runs(rows: Codes, key: Codes) -> list[Codes]:
    return np.split(rows, np.flatnonzero(np.diff(key)) + 1) if rows.size else []
