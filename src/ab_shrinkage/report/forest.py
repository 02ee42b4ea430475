"""The forest plot. It is as narrow as a phone, with each label above its row."""

import io
import re
import warnings
from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from ab_shrinkage.report.source import Row
from ab_shrinkage.report.units import Unit

MOST_ROWS = 20
_WIDTH, _SIDE, _ROW, _TOP, _BOTTOM = 360, 16, 37, 26, 40
_INK, _RAW, _SHRUNK, _HARM, _RULE = "#1c2430", "#6b7482", "#1456b8", "#b3261e", "#e3e7ed"
_LONGEST_LABEL = 36
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "ab_shrinkage",
    "text.parse_math": False,
    "font.sans-serif": ["Helvetica Neue", "Arial", "DejaVu Sans"],
}


def plotted(segments: Sequence[Row]) -> list[Row]:
    """Choose the rows to draw: the called-out ones first, then the largest, in their own order."""
    drawable = [row for row in segments if row["shrunk_effect"] is not None]
    by_interest = sorted(drawable, key=lambda row: (not callouts(row), row["model_se"]))
    chosen = {row["segment"] for row in by_interest[:MOST_ROWS]}
    return [row for row in drawable if row["segment"] in chosen]


def callouts(row: Row) -> list[str]:
    return ["harmed"] * bool(row["is_harmed"]) + ["outlier"] * bool(row["is_outlier"])


def draw(rows: Sequence[Row], pooled: float, unit: Unit) -> str:
    """Return an `<svg>` element. Matplotlib escapes the labels."""
    names = ("raw_low", "raw_effect", "raw_high", "shrunk_low", "shrunk_effect", "shrunk_high")
    values = np.array([[row[name] for row in rows] for name in names], float) * unit.factor
    # One wild raw interval would squash the rest, so those may run off the edge.
    low, high = min(np.nanmin(values[[1, 3]]), 0), max(np.nanmax(values[[1, 5]]), 0)
    reach = 0.3 * (high - low)
    low, high = (max(np.nanmin(values, initial=0), low - reach), min(np.nanmax(values, initial=0), high + reach))
    scale = (_WIDTH - 2 * _SIDE) / (high - low or 1)
    x = np.clip(_SIDE + (values - low) * scale, 0, _WIDTH)
    top = _TOP + _ROW * np.arange(len(rows))
    floor = _TOP + _ROW * len(rows) + 2

    with mpl.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        # The browser draws the text, with fonts that Matplotlib does not have.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        sheet = _Sheet(floor + _BOTTOM)
        ticks = [tick for tick in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high) if low <= tick <= high]
        for tick in ticks:
            sheet.text(
                _SIDE + (tick - low) * scale, floor + 15, f"{tick:z,g}".replace("-", "\N{MINUS SIGN}"), _RAW, "center"
            )
        sheet.text(_WIDTH / 2, floor + 32, f"Effect ({unit.name})", _RAW, "center")
        at_ticks = _SIDE + (np.array(ticks) - low) * scale
        sheet.lines(at_ticks, _TOP, at_ticks, floor + 3, _RULE, 1)
        # Rules break at each label, which keeps the labels clear.
        for at, colour, style in ((0, _INK, "solid"), (pooled * unit.factor, _SHRUNK, "dotted")):
            sheet.lines(
                _SIDE + (at - low) * scale, top + 15, _SIDE + (at - low) * scale, top + _ROW + 1, colour, 1.2, style
            )

        raw_y, shrunk_y = top + 20, top + 30
        harmed = np.array([bool(row["is_harmed"]) for row in rows])
        sheet.lines(x[1], raw_y, x[4], shrunk_y, _RAW, 0.7)
        sheet.lines(x[0], raw_y, x[2], raw_y, _RAW, 1.2)
        sheet.dots(np.append(x[1], 6), np.append(raw_y, 10), "o", _RAW, "white")
        for chosen, colour in ((~harmed, _SHRUNK), (harmed, _HARM)):
            sheet.lines(x[3, chosen], shrunk_y[chosen], x[5, chosen], shrunk_y[chosen], colour, 2.6)
            sheet.dots(x[4, chosen], shrunk_y[chosen], "D", colour, colour)
        for row, y in zip(rows, top.tolist(), strict=True):
            label = re.sub(r"[\x00-\x1f]", " ", row["label"])
            label = label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "\N{HORIZONTAL ELLIPSIS}"
            marks = f" ({', '.join(callouts(row))})" if callouts(row) else ""
            sheet.text(0, y + 12, label + marks, _HARM if row["is_harmed"] else _INK)

        sheet.dots([66], [10], "D", _SHRUNK, _SHRUNK)
        sheet.lines(140, 3, 140, 17, _SHRUNK, 1.2, "dotted")
        for left, legend in ((15, "Raw"), (76, "Shrunk"), (147, f"Pooled mean {unit.effect(pooled)}")):
            sheet.text(left, 14, legend, _RAW)
        return sheet.svg()


class _Sheet:
    """A figure measured in points from its top left. It has no Axes, which are slow to lay out."""

    def __init__(self, height: float) -> None:
        self.figure = Figure((_WIDTH / 72, height / 72), dpi=72, facecolor="white")
        self.transform = Affine2D().scale(1, -1).translate(0, height)

    def text(self, x: float, y: float, words: str, colour: str, align: str = "left") -> None:
        self.figure.add_artist(Text(x, y, words, color=colour, size=12, ha=align, transform=self.transform))

    def lines(
        self,
        x0: ArrayLike,
        y0: ArrayLike,
        x1: ArrayLike,
        y1: ArrayLike,
        colour: str,
        width: float,
        style: str = "solid",
    ) -> None:
        ends = np.stack(np.broadcast_arrays(x0, y0, x1, y1), axis=-1).reshape(-1, 2, 2)
        self.figure.add_artist(
            LineCollection(list(ends), colors=colour, linewidths=width, linestyles=style, transform=self.transform)
        )

    def dots(self, x: ArrayLike, y: ArrayLike, marker: str, edge: str, face: str) -> None:
        style = {"marker": marker, "markersize": 6, "markeredgecolor": edge, "markerfacecolor": face}
        self.figure.add_artist(Line2D(x, y, linestyle="none", transform=self.transform, **style))  # type: ignore[arg-type]

    def svg(self) -> str:
        file = io.StringIO()
        self.figure.savefig(file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        # Ids that nothing refers to would repeat from plot to plot.
        return re.sub(r'<g id="\w+">', "<g>", file.getvalue()[file.getvalue().index("<svg") :])
