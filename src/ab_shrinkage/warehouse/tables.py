"""One function for each dbt Python model, from Arrow tables to an Arrow table."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ab_shrinkage.stats import design_errors, methods, shrinkage, thin
from ab_shrinkage.stats.arms import Arms
from ab_shrinkage.stats.arrays import LARGEST, Codes, Flags, dense_codes
from ab_shrinkage.stats.backtest import backtest as backtest_metric
from ab_shrinkage.stats.methods.base import Method, Prior, Spreads
from ab_shrinkage.stats.programme import FEWEST_EXPERIMENTS, shrink_experiments
from ab_shrinkage.stats.segments import Segments
from ab_shrinkage.warehouse.columns import beside, equals, flags, groups, levels, numbers, with_constant

_TOPLINE_KEYS = ("experiment_id", "metric", "arm")
_POOL_KEYS = (*_TOPLINE_KEYS, "dimension")


class Settings(NamedTuple):
    method_name: str
    confidence: float
    backtest: bool

    @property
    def method(self) -> Method:
        return methods.named(self.method_name)


def priors(estimates: pa.Table, settings: Settings) -> pa.Table:
    """Learn each metric's prior."""
    rows = [
        (*metric, part, sd, weight)
        for metric, segments in _metrics(estimates)
        for prior in shrinkage.learn_priors(segments, settings.method).values()
        for part, spreads in prior.items()
        for sd, weight in zip(*spreads, strict=True)
    ]
    return _from_rows(rows, text=("metric", "scale", "part"), doubles=("sd", "weight"))


def posteriors(estimates: pa.Table, priors: pa.Table, settings: Settings) -> pa.Table:
    """Shrink every segment that has an effect and a standard error. Each row also carries its pool's fit."""
    everything = _segments(estimates)
    rows = _usable_rows(estimates, everything)
    segments = everything.take(rows)
    learned = _priors_by_code(priors, estimates, everything.metric) if settings.method.learns else {}
    by_segment, by_pool = shrinkage.shrink(segments, settings.method, learned, settings.confidence)

    model_se = np.sqrt(segments.variance)
    type_s, type_m = design_errors.type_s_and_m(by_segment["shrunk_effect"], model_se, settings.confidence)
    columns = {
        **by_segment,
        **{name: values[segments.pool] for name, values in by_pool.items()},
        "model_se": model_se,
        "type_s_rate": type_s,
        "type_m_ratio": type_m,
    }
    return with_constant(beside(estimates, (*_POOL_KEYS, "segment"), rows, columns), "method", settings.method_name)


def programme(toplines: pa.Table, settings: Settings) -> pa.Table:
    """Shrink the trusted experiments of each metric that has enough of them."""
    effect, se = numbers(toplines, "basis_effect"), numbers(toplines, "basis_se")
    metric, experiment = groups(toplines, ("metric", "basis")), levels(toplines, "experiment_id")
    usable = flags(toplines, "is_trusted") & np.isfinite(effect) & (se >= 1 / LARGEST)
    distinct = np.unique(np.stack([metric, experiment])[:, usable], axis=1)
    usable &= np.bincount(distinct[0], minlength=metric.size)[metric] >= FEWEST_EXPERIMENTS
    rows = _in_order(usable, dense_codes(metric, experiment, levels(toplines, "arm")))
    shrunk = shrink_experiments(effect[rows], se[rows] ** 2, metric[rows], settings.confidence)
    return beside(toplines, _TOPLINE_KEYS, rows, shrunk)


def backtest(estimates: pa.Table) -> pa.Table:
    """Score every method on each metric's trusted segments."""
    rows = [
        (*metric, *score)
        for metric, segments in _metrics(estimates)
        if segments.trusted.any()
        for score in backtest_metric(segments.take(segments.trusted))
    ]
    return _from_rows(rows, text=("metric", "scale", "method"), doubles=("error", "error_se", "error_vs_raw"))


def _segments(estimates: pa.Table) -> Segments:
    """Return a segment for every row. Its effect is NaN where there is nothing to shrink."""
    pool = groups(estimates, _POOL_KEYS)
    arms = Arms(
        *(
            np.stack([numbers(estimates, f"{side}_{name}") for side in ("control", "variant")])
            for name in ("count", "mean", "variance")
        )
    )
    effect, se = thin.model_estimates(
        numbers(estimates, "effect"), numbers(estimates, "se"), arms, pool, equals(estimates, "scale", "relative")
    )
    margins = np.stack([levels(estimates, f"margin_{number}") for number in (1, 2, 3)])
    metric = groups(estimates, ("metric", "scale"))
    return Segments(effect, se**2, pool, metric, flags(estimates, "is_trusted"), margins)


def _usable_rows(estimates: pa.Table, segments: Segments) -> Codes:
    return _in_order(np.isfinite(segments.effect), dense_codes(segments.pool, levels(estimates, "segment")))


def _in_order(wanted: Flags, key: Codes) -> Codes:
    rows = np.flatnonzero(wanted)
    return rows[np.argsort(key[rows])]


def _metrics(estimates: pa.Table) -> Iterator[tuple[tuple[str, str], Segments]]:
    """Yield each metric's name and scale, and its usable segments."""
    if estimates.num_rows:
        everything = _segments(estimates)
        usable = _usable_rows(estimates, everything)
        segments = everything.take(usable)
        for _, rows in segments.by_metric():
            yield _metric_at(estimates, usable[rows[0]]), segments.take(rows)


def _metric_at(table: pa.Table, row: int) -> tuple[str, str]:
    return table["metric"][row].as_py(), table["scale"][row].as_py()


def _priors_by_code(priors: pa.Table, estimates: pa.Table, metric: Codes) -> shrinkage.Priors:
    by_name: dict[tuple[str, str], Prior] = {}
    for part in (
        priors.group_by(["metric", "scale", "part"]).aggregate([("sd", "list"), ("weight", "list")]).to_pylist()
    ):
        spreads = np.array(sorted(zip(part["sd_list"], part["weight_list"], strict=True))).T
        by_name.setdefault((part["metric"], part["scale"]), {})[part["part"]] = Spreads(*spreads)
    codes, rows = np.unique(metric, return_index=True)
    names = {int(code): _metric_at(estimates, row) for code, row in zip(codes, rows, strict=True)}
    return {code: by_name[name] for code, name in names.items() if name in by_name}


def _from_rows(rows: list[tuple[Any, ...]], text: tuple[str, ...], doubles: tuple[str, ...]) -> pa.Table:
    types = dict.fromkeys(text, pa.string()) | dict.fromkeys(doubles, pa.float64())
    return pa.table(
        {
            name: pa.array([row[at] for row in rows], kind, from_pandas=True)
            for at, (name, kind) in enumerate(types.items())
        }
    )
