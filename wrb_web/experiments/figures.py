"""A report's charts, and the intervals that are drawn in the rows of its comparisons."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from benchmark.displays.figures import Chart, Mark, series_colour
from wrb_web.experiments.findings import Comparison, Estimate, Plot

FOREST_WIDTH = 260
_SHAPES: Any = ("circle", "square", "triangle", "diamond")


@dataclass(frozen=True)
class Axis:
    """From a round number to a round number."""

    ticks: list[float]
    start: float
    end: float

    @classmethod
    def over(cls, values: Sequence[float], start: float, end: float, most: int = 5) -> "Axis":
        low, high = min(values, default=0), max(values, default=1)
        if high - low < 1e-9:
            low, high = low - (0.5 if low else 0), high + 0.5
        power = 10 ** math.floor(math.log10((high - low) / most))
        step = next(size * power for size in (1, 2, 5, 10) if (high - low) / (size * power) <= most)
        steps = range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
        return cls([round(n * step, 12) for n in steps], start, end)

    def at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + min(max(share, 0), 1) * (self.end - self.start), 1)

    def labels(self, factor: float = 1) -> list[dict[str, Any]]:
        return [{"at": self.at(t), "text": f"{t * factor:z,.6g}".replace("-", "−")} for t in self.ticks]


def plot_marks(plot: Plot, order: Sequence[str]) -> Chart:
    """A name in `order` keeps its colour and shape from figure to figure."""
    known = all(series.name in order for series in plot.series)
    marks = [Mark("line", plot.guide, "border-strong", size=1.2, dashed=True)]
    for position, series in enumerate(plot.series):
        number = order.index(series.name) if known else position
        colour, size = series_colour(number), 3 if plot.joined and len(series.points) > 12 else 9
        tips = [f"{series.name}: {x:.3g}, {y:.3g}" for x, y in series.points]
        marks += [Mark("line", series.points, colour)] * plot.joined
        marks.append(
            Mark("dots", series.points, colour, series.name, tips, size, shape=_SHAPES[number % len(_SHAPES)])
        )
    return Chart(plot.title, marks, plot.x, plot.y, height=300)


def forest_marks(comparison: Comparison, alpha: float) -> dict[str, Any]:
    """An interval far wider than the others runs off the axis, and ends in an arrow."""
    leads = [row.lead for row in comparison.rivals if row.lead.value is not None]
    values = [lead.value or 0 for lead in leads]
    ends = [end for lead in leads for end in lead.interval or () if abs(end) > 1e-9]
    reach = max([*map(abs, values), 3 * sorted(map(abs, ends))[len(ends) // 2] if ends else 0])
    axis = Axis.over([0, *values, *(min(max(end, -reach), reach) for end in ends)], 18, FOREST_WIDTH - 18, 4)
    rows = []
    for number, row in enumerate(comparison.rows):
        first = not number or comparison.rows[number - 1].group != row.group
        marks: dict[str, Any] = {
            "row": row,
            "opens": first and bool(row.group),
            "effect_size": Estimate.of(row.effect_size, "amount"),
        }
        if row.lead.value is not None:
            low, high = row.lead.interval or (row.lead.value, row.lead.value)
            better = (row.lead.value < 0) == comparison.lower_is_better
            marks |= {
                "at": axis.at(row.lead.value),
                "low": axis.at(low),
                "high": axis.at(high),
                "cut_low": low < axis.ticks[0] - 1e-9,
                "cut_high": high > axis.ticks[-1] + 1e-9,
                "tone": ("better" if better else "worse") if row.clear(alpha) else "unclear",
            }
        rows.append(marks)
    shares = any(lead.style == "share" for lead in leads)
    return {
        "rows": rows,
        "ticks": axis.labels(100 if shares else 1),
        "zero": axis.at(0),
        "width": FOREST_WIDTH,
        "relative": any(row.relative.value is not None for row in comparison.rows),
    }
