"""The scale that a pool's plot is drawn on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ab_shrinkage.report.source import Row

# In percent of the plot's width, so that a mark at either end is whole.
_MARGIN = 5


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Axis":
        """Fit the calmer three quarters of the segments, and what is near them. The rest runs off the edge."""
        ranges = [_known([row], "shrunk_low", "shrunk_high") or _known([row], "raw_low", "raw_high") for row in rows]
        ranges = sorted(filter(None, ranges), key=lambda ends: max(map(abs, ends)))
        calm = [end for ends in ranges[: max(len(ranges) * 3 // 4, 1)] for end in ends] or _known(rows, "raw_effect")
        axis = cls(min([0, *calm]), max([0, *calm]))
        axis = axis._stretched(_known(rows, "raw_effect", "shrunk_effect", "shrunk_low", "shrunk_high"), by=2)
        axis = axis._stretched(_known(rows, "raw_low", "raw_high"), by=0.6)
        return axis if axis.high > axis.low else cls(-1, 1)

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    def overruns(self, *values: float | None) -> list[str]:
        """Return the edges that any of the values lies beyond."""
        known = [value for value in values if value is not None]
        sides = {"low": any(value < self.low for value in known), "high": any(value > self.high for value in known)}
        return [side for side, is_passed in sides.items() if is_passed]

    def at(self, value: float) -> str:
        place = _MARGIN + (100 - 2 * _MARGIN) * (value - self.low) / (self.high - self.low)
        return f"{min(max(place, _MARGIN / 2), 100 - _MARGIN / 2):.3g}%"

    def ticks(self) -> list[float]:
        """Return three to six round values."""
        least_step = (self.high - self.low) / 5
        power = 10.0 ** math.floor(math.log10(least_step))
        step = next(power * times for times in (1, 2, 5, 10) if power * times >= least_step)
        return [step * steps for steps in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]

    def _stretched(self, values: Sequence[float], by: float) -> "Axis":
        reach = by * (self.high - self.low)
        near = [value for value in values if self.low - reach <= value <= self.high + reach]
        return Axis(min([self.low, *near]), max([self.high, *near]))


def _known(rows: Sequence[Row], *columns: str) -> list[float]:
    return [row[column] for row in rows for column in columns if row[column] is not None]
