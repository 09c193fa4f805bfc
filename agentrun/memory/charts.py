"""Each source's remembered bias and error over time. `memory/chart.html` draws them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from agentrun.memory.models import Item
from benchmark.contracts.objects import CANONICAL_UNITS

Json = dict[str, Any]
Point = tuple[datetime, float]
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 510, 8, 196
_MOST_POINTS = 250
_DASHES = ("", "5 3", "1.5 2.5")


def topic_of(scope: Json) -> str:
    region = f" in region {scope['region']}" if "region" in scope else ""
    return f"{scope['variable']} at {scope['lead_hours']:g} h{region}"


def unit_of(variable: str) -> str:
    return "√mm" if variable == "precipitation_amount" else CANONICAL_UNITS[variable].replace("degC", "°C")


def source_charts(items: QuerySet[Item], topic: str) -> Json | None:
    """Of one variable and lead; by default the first."""
    pooled = items.filter(scope__has_key="pooled", basis__in=["truth", "bought"], withdrawn_at=None)
    scopes = dict(pooled.order_by("key").distinct("key").values_list("key", "scope"))
    if not (topics := sorted(set(map(topic_of, scopes.values())))):
        return None
    topic = topic if topic in topics else topics[0]
    keys = [key for key, scope in scopes.items() if topic_of(scope) == topic]
    rows = pooled.filter(key__in=keys, state=Item.State.ACTIVE).order_by("number")
    lines: dict[str, dict[str, list[Point]]] = {"bias": defaultdict(list), "rmse": defaultdict(list)}
    columns = ("key", "model_version", "effective_at", "content__bias", "content__rmse")
    for key, version, at, bias, rmse in rows.values_list(*columns):
        # Each version has its own record. One line through two that alternate would be a saw.
        name = scopes[key]["sources"][0] + (f" ({version})" if version else "")
        lines["bias"][name].append((at, bias))
        lines["rmse"][name].append((at, rmse))
    unit = unit_of(scopes[keys[0]]["variable"])
    titles = {"bias": f"Bias: forecast less observation ({unit})", "rmse": f"Root-mean-square error ({unit})"}
    charts = [{"title": titles[name], **_marks(lines[name])} for name in lines if lines[name]]
    return {"topics": topics, "topic": topic, "charts": charts}


def _thinned(points: Sequence[Point]) -> list[Point]:
    """Means of neighbouring points, so that a decade's daily values stay a line."""
    size = -(-len(points) // _MOST_POINTS)
    parts = (points[n : n + size] for n in range(0, len(points), size))
    return [(part[len(part) // 2][0], sum(value for _, value in part) / len(part)) for part in parts]


def _marks(by_source: dict[str, list[Point]]) -> Json:
    lines = {source: _thinned(points) for source, points in sorted(by_source.items())}
    times, values = zip(*(point for points in lines.values() for point in points), strict=True)
    first, span = min(times), max((max(times) - min(times)).total_seconds(), 1)
    low, high = min(0, *values), max(0.1, *values)
    power = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(size * power for size in (1, 2, 5, 10) if (high - low) / (size * power) <= 5)
    ticks = [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]

    def x(at: datetime) -> float:
        return round(_LEFT + (at - first).total_seconds() / span * (_RIGHT - _LEFT), 1)

    def y(value: float) -> float:
        return round(_BOTTOM + (value - ticks[0]) / (ticks[-1] - ticks[0]) * (_TOP - _BOTTOM), 1)

    dates = [first + (max(times) - first) * n / 3 for n in range(4)]
    # Over a day or two, several ticks would have the same label.
    labelled = [n for n in range(4) if not n or dates[n].date() != dates[n - 1].date()]
    return {
        "up": [{"at": y(tick), "text": f"{tick:zg}".replace("-", "−"), "zero": not tick} for tick in ticks],
        "across": [
            {"at": x(dates[n]), "time": dates[n], "anchor": ("start", "middle", "middle", "end")[n]}
            for n in labelled
        ],
        "lines": [
            {
                "name": source,
                "colour": n % 6 + 1,
                "dashes": _DASHES[n // 6 % len(_DASHES)],
                "points": " ".join(f"{x(at)},{y(value)}" for at, value in [points[0], *points]),
                "last": by_source[source][-1][1],
            }
            for n, (source, points) in enumerate(lines.items())
        ],
    }
