"""One function for each dbt Python model, from Arrow tables to an Arrow table."""

from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ab_shrinkage.stats import design_errors, methods, shrinkage, targets
from ab_shrinkage.stats.arrays import LARGEST, Codes, Columns, dense_codes
from ab_shrinkage.stats.backtest import backtest as backtest_metric
from ab_shrinkage.stats.methods.base import Method, Prior, Spreads
from ab_shrinkage.stats.programme import FEWEST_EXPERIMENTS, Launches, as_log_ratios, shrink_experiments
from ab_shrinkage.stats.segments import Segments
from ab_shrinkage.stats.targets import baselines
from ab_shrinkage.warehouse.columns import beside, equals, flags, groups, levels, numbers, with_constant
from ab_shrinkage.warehouse.estimates import in_order, usable_segments

_LAUNCH_KEYS = ("experiment_id", "metric", "arm", "except_dimension")
_SEGMENT_KEYS = ("experiment_id", "metric", "arm", "dimension", "segment")

# A metric's name and its scale.
_Metric = tuple[str, str]


class Settings(NamedTuple):
    method_name: str
    toward: str
    confidence: float
    backtest: bool

    @property
    def method(self) -> Method:
        return methods.named(self.method_name)

    def aimed(self, segments: Segments) -> Segments:
        return segments if self.toward == "auto" else segments.without_targets()


def priors(estimates: pa.Table, settings: Settings) -> pa.Table:
    """Learn each metric's prior."""
    learned = []
    if estimates.num_rows:
        rows, segments = usable_segments(estimates)
        segments = settings.aimed(segments)
        target = targets.find(segments, learns=settings.method.learns)
        metrics = _metrics_by_code(estimates, rows, segments)
        learned = [
            (*metrics[code], part, sd, weight)
            for code, prior in shrinkage.learn_priors(segments, target, settings.method).items()
            for part, spreads in prior.items()
            for sd, weight in zip(*spreads, strict=True)
        ]
    return _from_rows(learned, text=("metric", "scale", "part"), doubles=("sd", "weight"))


def posteriors(estimates: pa.Table, priors: pa.Table, settings: Settings) -> pa.Table:
    """Shrink every segment that has an effect and an SE. Each row also carries its pool's fit, and its tendency."""
    method = settings.method
    rows, known = usable_segments(estimates)
    segments = settings.aimed(known)
    target = targets.find(segments, learns=method.learns)
    learned = _priors_by_code(priors, _metrics_by_code(estimates, rows, segments)) if method.learns else {}
    by_segment, by_pool = shrinkage.shrink(segments, target, method, learned, settings.confidence)

    model_se = np.sqrt(segments.variance)
    columns = {
        **by_segment,
        **{name: values[segments.pool] for name, values in by_pool.items()},
        **_tendency_columns(target),
        "baseline_p_value": baselines.q_p_value_given_baselines(known),
        "model_se": model_se,
        "type_m_ratio": design_errors.type_m_ratio(by_segment["shrunk_effect"], model_se, settings.confidence),
    }
    return with_constant(beside(estimates, _SEGMENT_KEYS, rows, columns), "method", settings.method_name)


def programme(launches: pa.Table, settings: Settings) -> pa.Table:
    """Shrink the trusted experiments of each metric that has enough of them."""
    effect, se = numbers(launches, "model_effect"), numbers(launches, "model_se")
    metric, experiment = groups(launches, ("metric", "basis")), levels(launches, "experiment_id")
    is_topline = equals(launches, "except_dimension", "")
    usable = flags(launches, "is_trusted") & np.isfinite(effect) & (se >= 1 / LARGEST)
    distinct = np.unique(np.stack([metric, experiment])[:, usable & is_topline], axis=1)
    usable &= np.bincount(distinct[0], minlength=metric.size)[metric] >= FEWEST_EXPERIMENTS
    rows = in_order(usable, dense_codes(metric, experiment, groups(launches, ("arm", "except_dimension"))))

    cautious_se = np.fmax(se, numbers(launches, "cautious_model_se"))
    tests = Launches(effect, se**2, cautious_se**2, numbers(launches, "weight_in_total"), is_topline)
    shrunk = shrink_experiments(tests.take(rows), metric[rows], settings.confidence)
    return beside(launches, _LAUNCH_KEYS, rows, as_log_ratios(shrunk, numbers(launches, "variant_share")[rows]))


def backtest(estimates: pa.Table, settings: Settings) -> pa.Table:
    """Score every method on each metric's trusted segments, with the targets that the build uses."""
    scores = []
    if estimates.num_rows:
        rows, segments = usable_segments(estimates)
        metrics = _metrics_by_code(estimates, rows, segments)
        trusted = settings.aimed(segments).take(segments.trusted)
        scores = [
            (*metrics[code], *score)
            for code, of_metric in trusted.by_metric()
            for score in backtest_metric(trusted.take(of_metric))
        ]
    return _from_rows(scores, text=("metric", "scale", "method"), doubles=("error", "error_se", "error_vs_raw"))


def _tendency_columns(target: targets.Target) -> Columns:
    unknown = np.full_like(target.scale, np.nan)
    return {
        f"tendency_{field.name}": getattr(target.tendency, field.name, unknown) for field in fields(targets.Tendency)
    }


def _metrics_by_code(estimates: pa.Table, rows: Codes, segments: Segments) -> dict[int, _Metric]:
    codes, first = np.unique(segments.metric, return_index=True)
    return {
        int(code): (estimates["metric"][row].as_py(), estimates["scale"][row].as_py())
        for code, row in zip(codes, rows[first], strict=True)
    }


def _priors_by_code(priors: pa.Table, metrics: dict[int, _Metric]) -> shrinkage.Priors:
    by_name: dict[_Metric, Prior] = {}
    for part in (
        priors.group_by(["metric", "scale", "part"]).aggregate([("sd", "list"), ("weight", "list")]).to_pylist()
    ):
        spreads = np.array(sorted(zip(part["sd_list"], part["weight_list"], strict=True))).T
        by_name.setdefault((part["metric"], part["scale"]), {})[part["part"]] = Spreads(*spreads)
    return {code: by_name[metric] for code, metric in metrics.items() if metric in by_name}


def _from_rows(rows: list[tuple[Any, ...]], text: tuple[str, ...], doubles: tuple[str, ...]) -> pa.Table:
    types = dict.fromkeys(text, pa.string()) | dict.fromkeys(doubles, pa.float64())
    return pa.table(
        {
            name: pa.array([row[at] for row in rows], kind, from_pandas=True)
            for at, (name, kind) in enumerate(types.items())
        }
    )
