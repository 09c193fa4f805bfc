"""SVG helpers that stay only for programs that import them. The product's charts are in `figures`."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from html import escape
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from benchmark.displays.viewing import Viewing

_TICK_HOURS = (0.25, 0.5, 1, 2, 3, 6, 12, 24, 48, 96, 168, 336, 720)


def tag(name: str, inner: str = "", tip: str = "", **attributes: Any) -> str:
    """`inner` is markup; all else is escaped."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(f"{value:.1f}" if isinstance(value, float) else str(value))}"'
        for key, value in attributes.items()
    )
    return f"<{name}{written}>{f'<title>{escape(tip)}</title>' if tip else ''}{inner}</{name}>"


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return tag("text", escape(words), x=x, y=y, text_anchor=anchor)


def path(points: Iterable[Sequence[float]], style: str, tip: str = "") -> str:
    """Broken where a point is missing."""
    runs = groupby(points, key=lambda point: bool(np.isfinite(point).all()))
    steps = "".join("M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in run) for known, run in runs if known)
    return tag("path", tip=tip, d=steps, class_=style)


def svg(parts: Iterable[str], width: int, height: int, label: str) -> str:
    return tag(
        "svg", "".join(parts), viewBox=f"0 0 {width} {height}", role="img", aria_label=label, class_="chart"
    )


def round_ticks(low: float, high: float) -> list[float]:
    """About five round numbers that span the range."""
    rough = max(high - low, 1.0 if low == high else 0) / 4
    step = next(
        n * unit for unit in [10 ** np.floor(np.log10(rough))] for n in (1, 2, 5, 10) if n * unit >= rough
    )
    first = np.floor(low / step)
    return [float(n * step) for n in np.arange(first, max(np.ceil(high / step), first + 1) + 1)]


class TimeChart:
    """A time axis with the decision time marked, and optionally a value axis."""

    def __init__(
        self,
        viewing: Viewing,
        start: datetime,
        end: datetime,
        *,
        width: int = 640,
        height: int = 200,
        left: int = 44,
    ) -> None:
        self.start, self.end = (pd.Timestamp(time.replace(tzinfo=None)) for time in (start, end))
        self.end = max(self.end, self.start + timedelta(hours=1))
        self.width, self.height, self.left = width, height, left
        self.top, self.bottom, self.right = 16, height - 34, width - 26
        self.ticks = [0.0, 1.0]
        self.parts: list[str] = []
        hours = (self.end - self.start) / timedelta(hours=1) / ((self.right - left) / 62)
        step = timedelta(hours=next((n for n in _TICK_HOURS if n >= hours), 24 * np.ceil(hours / 24)))
        # Counted from the decision's day, since a count from 1970 would hint at a hidden date.
        now = pd.Timestamp(viewing.now.replace(tzinfo=None))
        first = now.normalize() + step * int(np.ceil((self.start - now.normalize()) / step))
        for number, time in enumerate(pd.date_range(first, self.end, freq=step)):
            x = self.x(time)
            self.parts += [
                path([(x, self.top), (x, self.bottom)], "rule"),
                text(x, height - 19, f"{viewing.shown(time):%H:%M}"),
            ]
            if not number or time == time.normalize():
                self.parts.append(text(x, height - 5, viewing.day(time, "%d %b")))
        self.parts.append(text(width - 1, 10, "UTC", "end"))
        if self.start <= now <= self.end:
            x = self.x(now)
            self.parts += [
                path([(x, self.top - 3), (x, self.bottom)], "now"),
                text(min(x, width - 70), 10, "decision time"),
            ]

    def x(self, time: datetime) -> float:
        share = (pd.Timestamp(time.replace(tzinfo=None)) - self.start) / (self.end - self.start)
        return float(self.left + share * (self.right - self.left))

    def y(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return float(self.bottom - share * (self.bottom - self.top))

    def value_axis(self, ticks: list[float]) -> None:
        self.ticks = ticks
        for tick in ticks:
            y = self.y(tick)
            self.parts += [
                path([(self.left, y), (self.right, y)], "rule"),
                text(self.left - 6, y + 4, f"{tick:g}", "end"),
            ]

    def points(self, values: "pd.Series[float]") -> list[tuple[float, float]]:
        return [(self.x(time), self.y(value)) for time, value in zip(values.index, values, strict=True)]

    def markup(self, label: str) -> str:
        return svg(self.parts, self.width, self.height, label)
