"""What T0 asks at a snapshot: lookups in the series that its hazards depend on."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from benchmark.contracts.base import Record, derive_seed
from benchmark.contracts.evidence import Piece
from benchmark.contracts.objects import FORECAST_KINDS
from benchmark.contracts.snapshot import Snapshot
from benchmark.contracts.task import Hazard
from benchmark.tracks.contract import Setting
from benchmark.tracks.grounding.statistics import Query
from benchmark.tracks.nowcast.rain import fresh_radar

FRESH = timedelta(hours=36)
_RECENT = 400
_STATION_HAZARDS: dict[Hazard, tuple[str, ...]] = {
    "heavy_rain": ("precipitation_amount",),
    "high_wind": ("wind_speed",),
    "heat": ("air_temperature_max", "air_temperature"),
    "cold": ("air_temperature_min",),
}
OTHER_UNITS = {
    "mm h-1": ("inch/hour", "mm h-1"),
    "mm": ("inch", "mm"),
    "degC": ("degF", "K", "degC"),
    "m s-1": ("knot", "km/h", "mph"),
}


class Lookup(Record):
    source: str
    variable: str
    window_hours: float
    query: Query
    units: str
    """Of the answer."""
    local_time: str | None = None
    zone: str | None = None
    """Where these two are set, they give the query's time."""


@dataclass(frozen=True)
class Subject:
    """A series to ask about, as its newest object shows it."""

    hazard: Hazard
    newest: Piece
    seed: int

    def draw(self, contract: str) -> random.Random:
        return random.Random(derive_seed(self.seed, contract))


def pieces_for(lookup: Lookup, snapshot: Snapshot, time: datetime) -> Sequence[Piece]:
    """What a careful participant would fetch: the newest run, or the observations of the query's period."""
    recent = snapshot.objects_of(lookup.source, lookup.variable)[-_RECENT:]
    items = [item for item in recent if item.window_hours == lookup.window_hours]
    if issued := max(filter(None, (item.issue_time for item in items)), default=None):
        items = [item for item in items if item.issue_time == issued]
    else:
        items = [
            item for item in items if item.valid_time >= time - timedelta(hours=lookup.query.hours)
        ] or items[-1:]
    return [Piece.of(snapshot, item) for item in items]


def subjects(setting: Setting, *, forecasts: bool = False) -> list[Subject]:
    return setting.remember(f"subjects {forecasts}", lambda: list(_subjects(setting, forecasts)))


def _subjects(setting: Setting, forecasts: bool) -> Iterator[Subject]:
    """Radar if there is some, and one station series, taken in turn by the decision time."""
    snapshot = setting.snapshot
    seed = derive_seed(snapshot.decision_time.timestamp())
    if not forecasts and (radar := fresh_radar(setting)):
        yield Subject("heavy_rain", Piece.of(snapshot, radar[1][-1]), seed)
    kinds = FORECAST_KINDS if forecasts else {"station"}
    found = []
    for hazard, variables in _STATION_HAZARDS.items():
        held = [
            s
            for name in variables
            for s in snapshot.series()
            if s[1] == name and snapshot.card(s[0]).kind in kinds
        ]
        items = snapshot.objects_of(*held[0])[-_RECENT:] if held else ()
        newest = max(
            items, key=lambda item: (item.issue_time or item.valid_time, item.valid_time), default=None
        )
        if newest and (newest.issue_time or newest.valid_time) >= snapshot.decision_time - FRESH:
            found.append(Subject(hazard, Piece.of(snapshot, newest), seed))
    if found:
        yield random.Random(seed).choice(found)
