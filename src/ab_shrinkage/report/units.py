"""How a metric's numbers are written."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ab_shrinkage.report.source import Row

MISSING = "\N{EN DASH}"


@dataclass(frozen=True)
class Unit:
    """A way to write effects, with as many decimals as their uncertainty supports."""

    factor: float
    suffix: str
    name: str
    decimals: int
    is_rate: bool

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Unit":
        is_rate = all(row["is_rate"] for row in rows)
        if rows[0]["scale"] == "relative":
            factor, suffix, name = 100, "%", "lift, in percent"
        elif is_rate:
            factor, suffix, name = 100, "\N{NO-BREAK SPACE}pp", "percentage points"
        else:
            factor, suffix, name = 1, "", "the metric's own unit"
        finest = min((row["raw_se"] for row in rows if row["raw_se"]), default=0.1 / factor)
        return cls(factor, suffix, name, min(max(1 - math.floor(math.log10(finest * factor)), 0), 9), is_rate)

    def bare(self, value: float | None) -> str:
        return MISSING if value is None else _signed(value * self.factor, self.decimals)

    def effect(self, value: float | None) -> str:
        return MISSING if value is None else self.bare(value) + self.suffix

    def range(self, low: float | None, high: float | None) -> str:
        return MISSING if low is None or high is None else f"{self.bare(low)} to {self.bare(high)}"

    def level(self, mean: float | None) -> str:
        if mean is None:
            return MISSING
        return f"{100 * mean:.2f}%" if self.is_rate else number(mean)


def number(value: float | None) -> str:
    if value is None:
        return MISSING
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:#.4g}"


def count(value: float | None) -> str:
    return MISSING if value is None else f"{value:,.0f}"


def p_value(value: float) -> str:
    return (
        "p\N{NO-BREAK SPACE}<\N{NO-BREAK SPACE}0.001"
        if value < 0.001
        else f"p\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{value:.2g}"
    )


def lift(value: float | None) -> str:
    return MISSING if value is None else _signed(100 * value, 1) + "%"


def total(value: float | None, scale: str) -> str:
    return lift(value) if scale == "relative" else number(value)


def _signed(value: float, decimals: int) -> str:
    return f"{value:+z,.{decimals}f}".replace("-", "\N{MINUS SIGN}")
