"""T0 from pickers: one filled form becomes the calls that an agent would make."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django import forms

from agentrun.episode.engine import Episode
from agentrun.episode.interface import Json, ToolError
from benchmark.contracts.base import iso
from benchmark.contracts.evidence import Evidence
from benchmark.contracts.objects import FORECAST_KINDS
from benchmark.tracks.grounding.asking import UNITS
from benchmark.tracks.grounding.contracts import ZONES

STATISTICS = {
    "max": "Highest value",
    "min": "Lowest value",
    "mean": "Mean",
    "sum": "Total",
    "area_at_least": "Area that reaches a threshold",
    "map": "Map of where a threshold is reached",
    "highest": "The three highest stations",
    "lowest": "The three lowest stations",
}
CLOCKS = {
    "UTC": "UTC",
    **{zone: f"{zone.partition('/')[2].replace('_', ' ')} time" for zone in ZONES},
    "before": "minutes before the decision",
    "after": "minutes after the decision",
}
DAYS = range(-31, 17)
_TIME_OF_DAY = forms.TimeField(input_formats=["%H:%M", "%H:%M:%S", "%H%M", "%I:%M%p", "%I%p"])
_DEGREES = re.compile(r"([-+]?\d+(?:[.,]\d+)?) *°? *([NSEW]?)", re.IGNORECASE)


class DegreesField(forms.FloatField):
    """Takes 35.2, -97.5 and 97.5°W alike."""

    def to_python(self, value: Any) -> Any:
        if found := _DEGREES.fullmatch(str(value).strip().replace("−", "-")):
            size = float(found[1].replace(",", "."))
            return -abs(size) if found[2].upper() in ("S", "W") else size
        return super().to_python(value)


class MeasurementForm(forms.Form):
    source = forms.CharField()
    variable = forms.CharField()
    window_hours = forms.FloatField(min_value=0)
    statistic = forms.ChoiceField(choices=list(STATISTICS.items()))
    threshold = forms.FloatField(required=False)
    where = forms.ChoiceField(choices=[(name, name) for name in ("everywhere", "station", "circle")])
    station = forms.CharField(required=False, max_length=200)
    latitude = DegreesField(required=False, min_value=-90, max_value=90)
    longitude = DegreesField(required=False, min_value=-180, max_value=360)
    radius = forms.FloatField(required=False, min_value=0.1, max_value=20_000)
    time = forms.CharField()
    clock = forms.ChoiceField(choices=list(CLOCKS.items()))
    day = forms.IntegerField(min_value=DAYS[0], max_value=DAYS[-1])
    start_time = forms.CharField(required=False)
    start_clock = forms.ChoiceField(choices=list(CLOCKS.items()))
    start_day = forms.IntegerField(min_value=DAYS[0], max_value=DAYS[-1])
    units = forms.ChoiceField(choices=list(UNITS.items()), required=False)

    def clean(self) -> None:
        given = self.cleaned_data
        needed = {"station": ["station"], "circle": ["latitude", "longitude", "radius"]}.get(
            given.get("where", ""), []
        )
        for name in needed + ["threshold"] * (given.get("statistic") in ("area_at_least", "map")):
            if given.get(name) in (None, "") and name not in self.errors:
                self.add_error(name, "This field is required.")


def moment_of(typed: str, clock: str, day: int, now: datetime) -> datetime:
    """`day` counts from the decision's day in UTC, and `clock` is one of `CLOCKS`."""
    if clock in ("before", "after"):
        if not re.fullmatch(r"\d{1,5}", typed):
            raise ToolError(f"“{typed}” is not a whole number of minutes")
        return now + timedelta(minutes=int(typed)) * (1 if clock == "after" else -1)
    try:
        time = _TIME_OF_DAY.clean(re.sub(r"(?i)\s|utc$|z$", "", typed))
    except forms.ValidationError:
        raise ToolError(f"“{typed}” is not a time of day, such as 19:50 or 7:50 pm") from None
    return datetime.combine(now.date() + timedelta(days=day), time, ZoneInfo(clock)).astimezone(UTC)


def measure(episode: Episode, fields: Any) -> Json:
    """Buys what the measurement needs, makes it, and converts it."""
    if not (form := MeasurementForm(fields if isinstance(fields, dict) else {})).is_valid():
        name, errors = next(iter(form.errors.items()))
        raise ToolError(f"{form[name].label}: {errors[0]}")
    asked, now = form.cleaned_data, episode.work.task.decision_time
    end = start = moment_of(asked["time"], asked["clock"], asked["day"], now)
    if asked["start_time"]:
        start = moment_of(asked["start_time"], asked["start_clock"], asked["start_day"], now)
    if start > end:
        raise ToolError("the period ends before it starts")
    evidence = _fetch(episode, asked, start, end)
    if asked["statistic"] == "map":
        return episode.call("evaluate", expression=f"x >= {asked['threshold']}", fields={"x": evidence})
    query: Json = {
        "time": iso(end),
        "hours": (end - start) / timedelta(hours=1),
        "threshold": asked["threshold"],
    }
    if asked["where"] == "station":
        query["station"] = _station(episode.work.get(evidence, Evidence), asked["station"])
    elif asked["where"] == "circle":
        query["within"] = {key: asked[key] for key in ("latitude", "longitude")} | {
            "radius_km": asked["radius"]
        }
    made = episode.call("statistics", evidence=evidence, statistic=asked["statistic"], **query)
    if asked["units"] in ("", made["units"]) or asked["statistic"] == "area_at_least":
        return made
    return episode.call("convert_units", measurement=made["artifact"], units=asked["units"])


def _fetch(episode: Episode, asked: Json, start: datetime, end: datetime) -> str:
    """A model's newest run, or observations back to the start."""
    snapshot, series = (
        episode.work.snapshot,
        {key: asked[key] for key in ("source", "variable", "window_hours")},
    )
    if (asked["source"], asked["variable"]) not in snapshot.series():
        raise ToolError("choose a source and what to read from it")
    if asked["statistic"] == "map":
        series["until"] = iso(end)
    elif snapshot.card(asked["source"]).kind not in FORECAST_KINDS:
        series["hours"] = max((snapshot.decision_time - start) // timedelta(hours=1) + 1, 0)
    return str(episode.call("fetch", **series)["artifact"])


def _station(evidence: Evidence, typed: str) -> str:
    """A slip in a name would otherwise be measured as "not known"."""
    tables = [piece.table for piece in evidence.pieces if piece.header.kind == "table"]
    names = {str(name).casefold(): str(name) for table in tables for name in table["station"].unique()}
    if typed.casefold() not in names:
        examples = f", such as {', '.join(sorted(names.values())[:3])}" if names else ""
        raise ToolError(f"{evidence.source} has no station “{typed}”. It has {len(names)}{examples}")
    return names[typed.casefold()]
