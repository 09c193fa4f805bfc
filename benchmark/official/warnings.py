"""The state of warnings, watches and advisories: each product is applied in turn, zone by zone."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from benchmark.contracts.objects import SourceObject
from benchmark.contracts.snapshot import Snapshot
from benchmark.official.vtec import Vtec, parse_vtec

_ENDINGS = ("CAN", "UPG")
_BEFORE_VTEC = {"TOR": "TO", "SVR": "SV", "FFW": "FF", "SMW": "MA"}
# Numbers restart each year, so a follow-up long after an event's end belongs to another event.
_FORGOTTEN_AFTER = timedelta(days=30)


@dataclass(frozen=True)
class Alert:
    office: str
    phenomenon: str
    significance: str
    """W for a warning, A for a watch, Y for an advisory."""
    number: int
    """0 in products from before VTEC."""
    year: int
    start: datetime
    """Can be after the decision time, as a watch's often is."""
    end: datetime | None
    ugc: tuple[str, ...]
    polygon: tuple[tuple[float, float], ...] | None
    emergency: bool
    updated: datetime


class _Zone(NamedTuple):
    start: datetime
    end: datetime | None
    cancelled: bool


@dataclass
class _Event:
    year: int
    updated: datetime
    zones: dict[str, _Zone] = field(default_factory=dict)
    polygon: Any = None
    emergency: bool = False

    def likeness(self, code: Vtec) -> tuple[bool, bool, int]:
        zones = self.zones.values()
        return (any(z.end == code.end for z in zones), any(z.start == code.start for z in zones), self.year)

    def apply(self, code: Vtec, segment: dict[str, Any], issued: datetime) -> None:
        self.updated, standing = issued, False
        for name in segment["ugc"] or list(self.zones) or [""]:
            before = self.zones.get(name)
            # A correction marks all its segments COR, those that cancel too.
            cancelled = code.action in _ENDINGS or bool(code.action == "COR" and before and before.cancelled)
            start = code.start or (min(before.start, issued) if before else issued)
            self.zones[name] = _Zone(start, code.end, cancelled)
            standing |= not cancelled
        if standing:
            self.polygon = segment["polygon"] or self.polygon
            self.emergency = bool(segment.get("emergency"))


def warnings_in_force(snapshot: Snapshot) -> list[Alert]:
    """What had been issued and had not ended at the decision time. Zones that end apart are listed apart."""
    products = [
        o for name in ("warning", "watch") for o in snapshot.objects(variable=name) if o.kind == "text"
    ]
    events: dict[tuple[str, str, str, int], list[_Event]] = {}
    for item in sorted(products, key=lambda item: (item.valid_time, "correction" in item.flags)):
        if "test" in item.flags:
            continue
        codes = _codes(item, snapshot.document(item))
        # A county can be cancelled in one segment and go on, in part, in another.
        for code, segment in sorted(codes, key=lambda pair: pair[0].action not in _ENDINGS):
            namesakes = events.setdefault((code.office, code.phenomenon, code.significance, code.number), [])
            _event_of(namesakes, code, segment, item.valid_time).apply(code, segment, item.valid_time)
    return [
        alert
        for key, namesakes in sorted(events.items())
        for event in namesakes
        for alert in _alerts(key, event, snapshot.decision_time)
    ]


def _codes(item: SourceObject, product: dict[str, Any]) -> list[tuple[Vtec, dict[str, Any]]]:
    segments = product.get("segments", [])
    codes = [(parse_vtec(text), segment) for segment in segments for text in segment["vtec"]]
    if not codes and product.get("product") in _BEFORE_VTEC and product.get("expires"):
        phenomenon, end = _BEFORE_VTEC[product["product"]], datetime.fromisoformat(product["expires"])
        code = Vtec(True, "NEW", product["office"], phenomenon, "W", 0, item.valid_time, end)
        return [(code, segment) for segment in segments]
    return [
        (code._replace(office=code.office[1:]), segment)
        for code, segment in codes
        if code.operational and code.action != "ROU"
    ]


def _event_of(namesakes: list[_Event], code: Vtec, segment: dict[str, Any], issued: datetime) -> _Event:
    if code.action == "NEW":
        fitting = [event for event in namesakes if event.year == issued.year and code.number]
    else:
        fitting = [event for event in namesakes if issued - event.updated < _FORGOTTEN_AFTER]
        fitting = [event for event in fitting if event.zones.keys() & set(segment["ugc"])] or fitting
        # Around the new year, two events of one number can cover one zone. Their times tell them apart.
        fitting.sort(key=lambda event: event.likeness(code))
    if not fitting:
        namesakes.append(_Event(issued.year, issued))
    return (fitting or namesakes)[-1]


def _alerts(key: tuple[str, str, str, int], event: _Event, at: datetime) -> list[Alert]:
    periods: dict[_Zone, list[str]] = {}
    for name, zone in sorted(event.zones.items()):
        if not zone.cancelled and (zone.end is None or zone.end > at):
            periods.setdefault(zone, []).append(name)
    polygon = tuple((east, north) for east, north in event.polygon) if event.polygon else None
    return [
        Alert(
            *key,
            event.year,
            zone.start,
            zone.end,
            tuple(filter(None, names)),
            polygon,
            event.emergency,
            event.updated,
        )
        for zone, names in periods.items()
    ]
