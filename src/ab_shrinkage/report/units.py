"""How a metric's numbers are written. Nothing that is not zero is written as zero."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ab_shrinkage.report.source import Row

MISSING = "\N{EN DASH}"
_SPACE = "\N{NO-BREAK SPACE}"
_MOST_DECIMALS = 9


@dataclass(frozen=True)
class Unit:
    """A way to write effects, with as many decimals as their uncertainty supports."""

    factor: float
    suffix: str
    name: str
    decimals: int
    # Anything smaller is what rounding left of a zero.
    dust: float

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Unit":
        if rows[0]["scale"] == "relative":
            factor, suffix, name, level = 100, "%", "percent of the control", 1.0
        elif all(row["is_rate"] for row in rows):
            factor, suffix, name, level = 100, f"{_SPACE}points", "percentage points", 1e-3
        else:
            factor, suffix, name = 1, "", "the metric's own unit"
            level = min(abs(row["control_mean"] or 0) for row in rows)
        sizes = [row["raw_se"] for row in rows if row["raw_se"]]
        sizes = sizes or [abs(row["raw_effect"]) / 10 for row in rows if abs(row["raw_effect"] or 0) > 1e-13 * level]
        finest = min(sizes, default=0.1 / factor)
        return cls(factor, suffix, name, _decimals(finest * factor, digits=2), 1e-9 * finest)

    def bare(self, value: float | None) -> str:
        if value is None:
            return MISSING
        return "0" if abs(value) < self.dust else _written(value * self.factor, self.decimals, sign="+")

    def effect(self, value: float | None) -> str:
        return MISSING if value is None else self.bare(value) + self.suffix

    def range(self, low: float | None, high: float | None) -> str:
        return MISSING if low is None or high is None else f"{self.bare(low)} to {self.bare(high)}"


def levels(control: float | None, variant: float | None, is_rate: bool) -> tuple[str, str]:
    """Write two means with enough decimals to tell them apart."""
    factor, suffix = (100, "%") if is_rate else (1, "")
    largest = factor * max(abs(control or 0), abs(variant or 0))
    gap = 0 if control is None or variant is None else factor * abs(variant - control)
    decimals = max(_decimals(largest, digits=3), 2 * is_rate, _decimals(gap, digits=1) if gap > 1e-13 * largest else 0)

    def written(mean: float | None) -> str:
        return MISSING if mean is None else _written(factor * mean, decimals) + suffix

    return written(control), written(variant)


def count(value: float | None) -> str:
    return MISSING if value is None else f"{value:,.0f}"


def p_value(value: float) -> str:
    return f"p{_SPACE}<{_SPACE}0.001" if value < 0.001 else f"p{_SPACE}={_SPACE}{value:.2g}"


def lift(value: float | None) -> str:
    if value is None:
        return MISSING
    return "0%" if abs(value) < 1e-13 else _written(100 * value, 1, sign="+") + "%"


def total(value: float | None, scale: str) -> str:
    if scale == "relative" or value is None:
        return lift(value)
    return _written(value, _decimals(abs(value), digits=4), sign="+") if value else "0"


def tick(value: float) -> str:
    return f"{value:z,g}".replace("-", "\N{MINUS SIGN}", value < 0)


def _decimals(size: float, digits: int) -> int:
    """Return the decimals that show this many digits of a number."""
    return max(digits - 1 - math.floor(math.log10(size)), 0) if size else 0


def _written(value: float, decimals: int, sign: str = "") -> str:
    if value and abs(value) < 10.0**-decimals:
        decimals = _decimals(abs(value), digits=1)
    is_plain = decimals <= _MOST_DECIMALS and abs(value) < 1e15
    text = f"{value:{sign}z,.{decimals}f}" if is_plain else f"{value:{sign}.6g}"
    return text.replace("-", "\N{MINUS SIGN}", value < 0)
