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


def usable_segments(estimates: pa.Table, *, with_targets: bool) -> tuple[Codes, Segments]:
    """Return the rows that have something to shrink, and their segments. The order is the same on every engine.

    Without targets the segments carry nothing but their effects, so each pool is shrunk toward one mean.
    """
    experiment, dimension, label = (levels(estimates, name) for name in ("experiment_id", "dimension", "segment"))
    pool = dense_codes(experiment, levels(estimates, "metric"), levels(estimates, "arm"), dimension)
    arms = Arms.of(
        *(
            np.stack([numbers(estimates, f"{side}_{name}") for side in ("control", "variant")])
            for name in ("count", "mean", "variance")
        )
    )
    is_relative = equals(estimates, "scale", "relative")
    effect, se = thin.model_estimates(numbers(estimates, "effect"), numbers(estimates, "se"), arms, pool, is_relative)
    rows = in_order(np.isfinite(effect), dense_codes(pool, label))
    metric = groups(estimates, ("metric", "scale"))
    segments = Segments(effect, se**2, pool, metric, flags(estimates, "is_trusted"))
    if not with_targets:
        return rows, segments.take(rows)

    known = replace(
        segments,
        size=numbers(estimates, "denominator"),
        position=numbers(estimates, "segment_position"),
        margins=np.stack([levels(estimates, f"margin_{number}") for number in (1, 2, 3)]),
        lineage=Lineage(experiment, dimension, label, flags(estimates, "is_finished")),
    )
    found = baselines.from_arms(arms.take(rows), pool[rows], flags(estimates, "is_rate")[rows], is_relative[rows])
    return rows, replace(known.take(rows), baselines=found)


def in_order(wanted: Flags, key: Codes) -> Codes:
    rows = np.flatnonzero(wanted)
    return rows[np.argsort(key[rows])]
