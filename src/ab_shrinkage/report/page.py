"""Arrange the tables by experiment, and fill the template."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import jinja2

from ab_shrinkage.report import forest, units
from ab_shrinkage.report.source import Row, Tables


@dataclass(frozen=True)
class Experiment:
    name: str
    toplines: list[Row]
    # Each pool's row also has its `rows`, best raw effect first.
    pools: list[Row]
    findings: list[Row]

    @property
    def is_trusted(self) -> bool:
        rows = self.toplines or [row for pool in self.pools for row in pool["rows"]]
        return any(row["is_trusted"] for row in rows)

    @property
    def untrusted_toplines(self) -> list[str]:
        return [f"{row['metric']} in arm {row['arm']}" for row in self.toplines if not row["is_trusted"]]

    @property
    def harmed(self) -> int:
        return sum(bool(row["is_harmed"]) for pool in self.pools for row in pool["rows"])


def experiments(tables: Tables) -> list[Experiment]:
    pool_keys = ("experiment_id", "metric", "arm", "dimension")
    labelled = [row | {"label": _label(row)} for row in tables["segments"]]
    segments = _grouped(sorted(labelled, key=lambda row: (row["raw_rank"] or 1e9, row["segment"])), pool_keys)
    pools = [pool | {"rows": segments[tuple(pool[key] for key in pool_keys)]} for pool in tables["pools"]]
    toplines, by_experiment, findings = (
        _grouped(sorted(rows, key=lambda row: [row.get(key) or "" for key in order]), pool_keys[:1])
        for rows, order in ((tables["experiments"], pool_keys), (pools, pool_keys), (tables["checks"], ("message",)))
    )
    return [
        Experiment(key[0], toplines[key], by_experiment[key], findings[key])
        for key in sorted({*toplines, *by_experiment})
    ]


def render(tables: Tables, listed: Sequence[Experiment], progress: Iterable[Experiment]) -> str:
    """`progress` yields the same experiments, and is consumed as they are drawn."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__.rpartition(".")[0]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    [build] = tables["build"]
    templates.globals.update(units=units, forest=forest, confidence=build["confidence"])
    names = {experiment.name for experiment in listed}
    return templates.get_template("report.html").render(
        listed=listed,
        progress=progress,
        method=build["method"],
        build_id=build["build_id"],
        other_findings=[row for row in tables["checks"] if row["experiment_id"] not in names],
        impact=sorted(tables["impact"], key=lambda row: row["metric"]),
        backtest=sorted(tables["backtest"], key=lambda row: (row["metric"], row["error"])),
    )


def _label(row: Row) -> str:
    """A bare number or flag says nothing without its dimension."""
    is_bare = re.fullmatch(r"-?[\d.]+|true|false", row["segment"])
    return f"{row['dimension']} = {row['segment']}" if is_bare else str(row["segment"])


def _grouped(rows: Iterable[Row], keys: Sequence[str]) -> defaultdict[tuple[str, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return groups
