"""Each source's remembered bias and error over time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet

from agentrun.memory.models import Item
from benchmark.contracts.objects import CANONICAL_UNITS

if TYPE_CHECKING:
    from benchmark.displays.figures import Chart

Json = dict[str, Any]
Point = tuple[datetime, float]
_MOST_POINTS = 250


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
    charts = [_chart(titles[name], lines[name]) for name in lines if lines[name]]
    return {"topics": topics, "topic": topic, "charts": charts}


def _thinned(points: Sequence[Point]) -> list[Point]:
    """Means of neighbouring points, so that a decade's daily values stay a line."""
    size = -(-len(points) // _MOST_POINTS)
    parts = (points[n : n + size] for n in range(0, len(points), size))
    return [(part[len(part) // 2][0], sum(value for _, value in part) / len(part)) for part in parts]


def _chart(title: str, by_source: dict[str, list[Point]]) -> "Chart":
    from benchmark.displays.figures import Chart, Mark, series_colour

    marks = []
    for number, (source, values) in enumerate(sorted(by_source.items())):
        points = [(at.replace(tzinfo=None), value) for at, value in _thinned(values)]
        tips = [f"{source}: {value:.2f} on {at:%Y-%m-%d}" for at, value in points]
        colour, name = series_colour(number), f"{source}, now {values[-1][1]:z.2f}"
        marks += [
            Mark("line", points, colour, name, dashed=number >= 6),
            Mark("dots", points, colour, "", tips, 3),
        ]
    return Chart(title, marks, "UTC")
