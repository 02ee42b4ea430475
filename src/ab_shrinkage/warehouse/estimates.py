"""The rows of `int_shrinkage__estimates`, as the segments that the statistics work on."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ab_shrinkage.stats import thin
from ab_shrinkage.stats.arms import Arms
from ab_shrinkage.stats.arrays import Codes, Flags, dense_codes
from ab_shrinkage.stats.segments import Lineage, Segments
from ab_shrinkage.stats.targets import baselines
from ab_shrinkage.warehouse.columns import equals, flags, groups, levels, numbers


def usable_segments(estimates: pa.Table) -> tuple[Codes, Segments]:
    """Return the rows that have something to shrink, and their segments. The order is the same on every engine."""
    experiment, dimension, label = (levels(estimates, name) for name in ("experiment_id", "dimension", "segment"))
    pool = dense_codes(experiment, levels(estimates, "metric"), levels(estimates, "arm"), dimension)
    arms = _arms(estimates)
    is_relative, is_rate = equals(estimates, "scale", "relative"), flags(estimates, "is_rate")
    effect, se, terms = thin.model_estimates(
        numbers(estimates, "effect"), numbers(estimates, "se"), arms, pool, is_relative, is_rate
    )
    segments = Segments(
        effect,
        se**2,
        pool,
        metric=groups(estimates, ("metric", "scale")),
        trusted=flags(estimates, "is_trusted"),
        terms=terms,
        size=numbers(estimates, "denominator"),
        position=numbers(estimates, "segment_position"),
        margins=np.stack([levels(estimates, f"margin_{number}") for number in (1, 2, 3)]),
        lineage=Lineage(experiment, dimension, label, flags(estimates, "is_finished")),
    )
    rows = in_order(np.isfinite(effect), dense_codes(pool, label))
    found = baselines.from_arms(arms.take(rows), pool[rows], is_rate[rows], is_relative[rows])
    return rows, replace(segments.take(rows), baselines=found)


def _arms(estimates: pa.Table) -> Arms:
    size, mean, variance = (
        np.stack([numbers(estimates, f"{side}_{name}") for side in ("control", "variant")])
        for name in ("effective_count", "mean", "effective_variance")
    )
    # SQL gives a proportion p (1 - p), which for two units is half of the sample variance.
    to_sample_variance = np.where(flags(estimates, "is_proportion"), size / np.maximum(size - 1, 1), 1)
    return Arms.of(size, mean, variance * to_sample_variance)


def in_order(wanted: Flags, key: Codes) -> Codes:
    rows = np.flatnonzero(wanted)
    return rows[np.argsort(key[rows])]
