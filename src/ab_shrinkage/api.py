"""The entry points for notebooks. Input is checked on the way in, and nowhere below."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ab_shrinkage.arguments import aligned, aligned_pools, check_size, estimates, one_each, within
from ab_shrinkage.stats import methods, shrinkage, targets
from ab_shrinkage.stats.arrays import LARGEST, Codes, Floats
from ab_shrinkage.stats.heterogeneity import cochran
from ab_shrinkage.stats.methods.base import PoolFit
from ab_shrinkage.stats.segments import Baselines, Segments
from ab_shrinkage.stats.targets import baselines

if TYPE_CHECKING:
    import pandas as pd

# Few enough to stay in the processor's cache.
_SEGMENTS_PER_FIT = 30_000


class Shrunk(NamedTuple):
    """The result of `shrink`. Columns are named as in the dbt tables."""

    segments: pd.DataFrame
    pools: pd.DataFrame


def shrink(
    effect: ArrayLike,
    standard_error: ArrayLike,
    pool: ArrayLike | None = None,
    *,
    baseline: ArrayLike | None = None,
    is_rate: bool = False,
    position: ArrayLike | None = None,
    units: ArrayLike | None = None,
    method: str = "moments",
    confidence: float = 0.95,
) -> Shrunk:
    """Shrink each effect toward what the rest of its pool supports.

    If `effect` is a pandas Series, any other Series is matched to it by index.

    Args:
        effect: One raw effect per segment, all of one metric.
        standard_error: Their standard errors.
        pool: A label per segment, in any order. Without it there is one pool.
        baseline: Each segment's rate or mean over both arms, if the effects are differences. The data then decide
            how far the effects scale with it.
        is_rate: The baselines are fractions of units, such as a retention of 0.95. They have less to gain near 1.
        position: A number that orders the segments of a pool, so that neighbours inform each other. NaN and ties have
            no place.
        units: Each segment's size, which weighs it in the topline. Without it, precision stands in.
        method: `moments`, `reml`, `paule_mandel` or `portfolio`.
        confidence: The level of the intervals.

    Returns:
        A frame of segments in the input's order, and a frame of pools indexed by label.
    """
    import pandas as pd  # Slow to import, and the dbt models do without it.

    effect, standard_error, pool, baseline, position, units = aligned(
        effect=effect, standard_error=standard_error, pool=pool, baseline=baseline, position=position, units=units
    )
    values, errors = estimates(effect, standard_error, dimensions=1)
    if not 0 < confidence < 1:
        raise ValueError(f"confidence is {confidence}. Give a fraction between 0 and 1, such as 0.95.")
    labels = pd.Index(np.zeros(values.size, int) if pool is None else pool)  # type: ignore[arg-type]
    if labels.size != values.size:
        raise ValueError(f"pool has {labels.size} labels for {values.size} effects. Give one for each.")
    codes, names = labels.factorize(sort=True)
    if (codes < 0).any():
        raise ValueError(f"pool is missing at position {np.argmin(codes)}. Give each segment a label.")
    check_size(np.bincount(codes).max(initial=0))

    segments = replace(
        Segments.of_one_metric(values, errors**2, codes),
        size=None if units is None else within("units", one_each("units", units, values.size), 1 / LARGEST),
        baselines=None if baseline is None else _baselines(baseline, codes, is_rate),
        position=None if position is None else one_each("position", position, values.size),
    )
    chosen = methods.named(method)
    target = targets.find(segments, learns=chosen.learns)
    priors = shrinkage.learn_priors(segments, target, chosen)
    by_segment, by_pool = shrinkage.shrink(segments, target, chosen, priors, confidence)
    index = effect.index if isinstance(effect, pd.Series) else None
    return Shrunk(
        pd.DataFrame({"raw_effect": values, "raw_se": errors, **by_segment}, index).astype({"is_outlier": bool}),
        pd.DataFrame({"segments": np.bincount(codes), **by_pool}, pd.Index(names, name="pool")),
    )


def fit_pools(effect: ArrayLike, standard_error: ArrayLike, *, method: str = "moments") -> PoolFit:
    """Fit the mean and tau^2 of many equal-sized pools, and nothing else.

    Args:
        effect: Shape (pools, segments), with two or more segments.
        standard_error: The same shape.
        method: As in `shrink`.
    """
    effect, standard_error = aligned_pools(effect, standard_error)
    values, errors = estimates(effect, standard_error, dimensions=2)
    pools, size = values.shape
    if pools < 1 or size < 2:
        raise ValueError(f"effect has shape {values.shape}. Give one or more rows of two or more segments.")
    check_size(size)
    chosen = methods.named(method)
    prior = {}
    if chosen.learns:
        codes = np.arange(pools).repeat(size)
        prior = chosen.learn(Segments.of_one_metric(values.ravel(), errors.ravel() ** 2, codes))
    step = max(1, _SEGMENTS_PER_FIT // size)
    fits = [
        chosen.fit(values[at : at + step].T.copy(), np.square(errors[at : at + step].T, order="C"), prior)
        for at in range(0, pools, step)
    ]
    return PoolFit(*map(np.concatenate, zip(*fits, strict=True)))


def james_stein(effect: ArrayLike, standard_error: ArrayLike) -> Floats:
    """Shrink four or more effects by one common factor (Efron and Morris, 1975).

    The factor ignores each segment's size, so prefer `shrink` when the standard errors differ.
    """
    effect, standard_error = aligned(effect=effect, standard_error=standard_error)
    values, errors = estimates(effect, standard_error, dimensions=1)
    if values.size < 4:
        raise ValueError(f"James-Stein needs 4 or more effects, and got {values.size}. Use shrink().")
    mean, _, q = cochran(values, errors**2)
    spare = values.size - 3
    return mean + (1 - spare / np.maximum(q, spare)) * (values - mean)


def _baselines(given: ArrayLike, pool: Codes, is_rate: bool) -> Baselines:
    mean = within("baseline", one_each("baseline", given, pool.size), 0, 1 if is_rate else LARGEST)
    return baselines.as_given(mean, pool, is_rate=is_rate)
