"""Arrange the tables by experiment, and say how far each can be trusted."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ab_shrinkage.report.pools import Pool
from ab_shrinkage.report.source import Row, Tables

_TOPLINE_KEYS = ("experiment_id", "metric", "arm")
_POOL_KEYS = (*_TOPLINE_KEYS, "dimension")


@dataclass(frozen=True)
class Experiment:
    decision: Row
    # The primary metric comes first, and then the guardrails.
    stakes: list[Row]
    toplines: list[Row]
    pools: list[Pool]
    findings: list[Row]
    controls: list[Row]
    mismatch_rows: list[Row]

    @property
    def name(self) -> str:
        return str(self.decision["experiment_id"])

    @property
    def anchor(self) -> str:
        """An id that stays the same from one report to the next, and needs no escaping in a link."""
        return "experiment-" + re.sub(r"[^A-Za-z0-9_-]", lambda match: f".{ord(match[0]):x}.", self.name)

    @property
    def command(self) -> str:
        return f"ab-shrinkage report --experiment {shlex.quote(self.name)}"

    @property
    def is_running(self) -> bool:
        return bool(self.decision["state"] == "running")

    @cached_property
    def control(self) -> str:
        names = {row["arm"].lower(): row["arm"] for row in sorted(self.controls, key=lambda row: row["arm"])}
        return " or ".join(names.values()) or "control"

    @cached_property
    def untested(self) -> list[str]:
        return sorted({row["metric"] for row in self.toplines if row["p_value"] is None})

    @cached_property
    def partly_untrusted(self) -> list[str]:
        return [f"{row['metric']} in arm {row['arm']}" for row in self.toplines if not row["is_trusted"]]

    @cached_property
    def is_split_checked(self) -> bool:
        return any(row["srm_p_value"] is not None for row in self.toplines)

    @cached_property
    def trust(self) -> str:
        """A key of `words.TRUST`."""
        severities = {finding["severity"] for finding in self.findings}
        judged = self.toplines or [pool.facts for pool in self.pools]
        if self.decision["decision"] == "untrusted" or not any(row["is_trusted"] for row in judged):
            return "untrusted"
        if "error" in severities:
            return "failed"
        if "warn" in severities or self.partly_untrusted or self.untested:
            return "care"
        if not self.is_split_checked:
            return "unchecked"
        return "sound_split" if self.decision["decision"] == "not_analysed" else "trusted"

    @cached_property
    def harmed_pools(self) -> list[Pool]:
        """The one with the largest share lost comes first."""
        harmed = [pool for pool in self.pools if pool.harmed and not pool.is_worse_throughout]
        return sorted(harmed, key=lambda pool: -abs(pool.harmed[0]["relative_lift"] or 0))

    @cached_property
    def mismatches(self) -> list[list[Row]]:
        """The arms of each mismatch, under their own names. Metrics with the same shares are given once."""
        names = {row["arm"].lower(): row["arm"] for row in self.toplines} | {"": self.control}
        names |= {row["arm"].lower(): row["arm"] for row in self.controls}
        named = [row | {"arm": names.get(row["arm_key"], row["arm_key"])} for row in self.mismatch_rows]
        distinct: dict[tuple[object, ...], list[Row]] = {}
        for arms in _grouped(named, ("dimension", "metric"), order=("dimension", "metric", "arm")).values():
            distinct.setdefault(tuple((arm["dimension"], round(arm["observed_share"], 4)) for arm in arms), arms)
        return list(distinct.values())


def arrange(tables: Tables) -> list[Experiment]:
    def by_experiment(name: str, *order: str) -> defaultdict[tuple[str, ...], list[Row]]:
        return _grouped(tables[name], ("experiment_id",), order)

    stakes, toplines = by_experiment("stakes", "metric"), by_experiment("experiments", "metric", "arm")
    pools, findings = by_experiment("pools", *_POOL_KEYS), by_experiment("checks", "message")
    controls, mismatches = by_experiment("controls"), by_experiment("mismatches")
    segments = _grouped(tables["segments"], _POOL_KEYS, order=("segment",))
    topline_of = {_key(row, _TOPLINE_KEYS): row for row in tables["experiments"]}

    def pool(facts: Row) -> Pool:
        return Pool(facts, segments[_key(facts, _POOL_KEYS)], topline_of.get(_key(facts, _TOPLINE_KEYS)))

    listed = []
    for decision in sorted(tables["decisions"], key=lambda row: row["experiment_id"]):
        key = (decision["experiment_id"],)
        at_stake = sorted(stakes[key], key=lambda row: row["role"] != "primary")
        place = {row["metric"]: place for place, row in enumerate(at_stake)}
        in_order = sorted(pools[key], key=lambda row: (not row["is_primary"], place.get(row["metric"], len(place))))
        parts = (toplines[key], [*map(pool, in_order)], findings[key], controls[key], mismatches[key])
        listed.append(Experiment(decision, at_stake, *parts))
    return listed


def _key(row: Row, columns: Sequence[str]) -> tuple[str, ...]:
    return tuple(row[column] for column in columns)


def _grouped(rows: Iterable[Row], keys: Sequence[str], order: Sequence[str]) -> defaultdict[tuple[str, ...], list[Row]]:
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: _key(row, order)):
        groups[_key(row, keys)].append(row)
    return groups
