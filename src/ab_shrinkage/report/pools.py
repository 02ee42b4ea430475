"""One pool on the page: which segments are drawn, and what is said of them."""

import math
from dataclasses import dataclass
from functools import cached_property

from ab_shrinkage.report.axis import Axis
from ab_shrinkage.report.source import Row
from ab_shrinkage.report.units import Unit

MOST_DRAWN = 20


@dataclass(frozen=True)
class Pool:
    facts: Row
    # All of its segments, or only the worst harmed one if the pool is not shown.
    rows: list[Row]
    topline: Row | None

    @cached_property
    def unit(self) -> Unit:
        return Unit.of(self.rows)

    @cached_property
    def axis(self) -> Axis:
        return Axis.of(self.drawn)

    @cached_property
    def harmed(self) -> list[Row]:
        """Worst first."""
        return sorted((row for row in self.rows if row["is_harmed"]), key=lambda row: row["harm_place"])

    @property
    def is_worse_throughout(self) -> bool:
        """Then a harmed segment is only one with enough data to show it."""
        return self.topline is not None and self.topline["verdict"] == "worse" and self.facts["difference"] != "real"

    @cached_property
    def outliers(self) -> list[Row]:
        """Those that are not also harmed, the largest effect first."""
        rows = [row for row in self.rows if row["is_outlier"] and not row["is_harmed"] and self.facts["is_trusted"]]
        return sorted(rows, key=lambda row: -abs(row["raw_effect"] or 0))

    @cached_property
    def in_order(self) -> list[Row]:
        """By the dimension's own order if it has one, and otherwise the best raw effect first."""
        return sorted(self.rows, key=lambda row: (_last(row["position"]), _last(row["raw_rank"]), row["segment"]))

    @cached_property
    def drawn(self) -> list[Row]:
        """The two leaders, then those called out, then the most precise."""
        leaders = [min(self.rows, key=lambda row: _last(row[rank])) for rank in ("raw_rank", "shrunk_rank")]
        precise = sorted(self.rows, key=lambda row: _last(row["model_se"] or row["raw_se"]))
        by_interest = dict.fromkeys(row["segment"] for row in (*leaders, *self.harmed, *self.outliers, *precise))
        chosen = set(list(by_interest)[:MOST_DRAWN])
        return [row for row in self.in_order if row["segment"] in chosen]

    @cached_property
    def raw_leader(self) -> Row | None:
        return self._alone_in_first("raw_rank")

    @cached_property
    def shrunk_leader(self) -> Row | None:
        return self._alone_in_first("shrunk_rank")

    @cached_property
    def shrunk_span(self) -> tuple[float, float]:
        effects = [row["shrunk_effect"] for row in self.rows if row["shrunk_effect"] is not None]
        return min(effects), max(effects)

    def _alone_in_first(self, rank: str) -> Row | None:
        first = [row for row in self.rows if row[rank] == 1]
        return first[0] if len(first) == 1 and len(self.rows) > 1 and self.facts["is_trusted"] else None


def _last(value: float | None) -> float:
    """Sort what is missing to the end."""
    return math.inf if value is None else value
