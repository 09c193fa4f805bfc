"""What every display is handed: the evidence, the moment, and how times are to be written."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from benchmark.contracts.base import digest
from benchmark.contracts.evidence import Piece
from benchmark.contracts.objects import TIMELESS, Payload, SourceCard, SourceObject
from benchmark.contracts.snapshot import Holdings, NoSuchObject, Series, Snapshot

UrlMaker = Callable[[Mapping[str, str]], str]
"""From a query to a URL whose view answers it with the same viewing. No query holds a true date."""

_TITLES = {
    "precipitation_rate": "rain rate",
    "precipitation_amount": "rain",
    "air_temperature": "temperature",
    "air_temperature_max": "high",
    "air_temperature_min": "low",
    "dew_point_temperature": "dew point",
    "wind_speed_of_gust": "gust",
    "wind_from_direction": "wind direction",
    "air_pressure_at_sea_level": "sea-level pressure",
    "brightness_temperature": "brightness temperature",
    "surface_altitude": "terrain",
    "lightning_flash": "flashes",
    "storm_report": "storm reports",
}
_UNITS = {"degC": "°C", "m s-1": "m/s", "mm h-1": "mm/h", "degree": "°", "1": ""}
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?"
)
_DATES = re.compile(
    r"\d{4}-\d\d-\d\d|\d{6}(?=T\d{4}Z)|\b\d\d?/\d\d?/\d\d(?:\d\d)?\b"
    rf"|\b(?:\d\d? +)?(?:{_MONTH})\.? +\d{{1,4}}(?:st|nd|rd|th)?\b(?!:\d)(?:,? +\d{{4}}\b)?"
    rf"|\b\d\d? +(?:{_MONTH})\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Viewing:
    snapshot: Snapshot
    shift: timedelta = timedelta()
    """Added to every time that leaves the server. Whole days keep the time of day."""
    hide_dates: bool = False
    simulated: bool = False

    @property
    def now(self) -> datetime:
        return self.snapshot.decision_time

    def shown(self, time: datetime) -> datetime:
        """A table's times have no zone, and are UTC."""
        return (time if time.tzinfo else time.replace(tzinfo=UTC)) + self.shift

    def day(self, time: datetime, form: str = "%Y-%m-%d") -> str:
        if self.hide_dates:
            return f"day {(time.date() - self.now.date()).days:+d}".replace("+0", "0")
        return self.shown(time).strftime(form)

    def label(self, time: datetime) -> str:
        return f"{self.day(time)} {self.shown(time):%H:%M} UTC"

    def masked(self, text: str) -> str:
        """Without its calendar dates, if those are secret."""
        return _DATES.sub("[date]", text) if self.hide_dates or self.shift else text

    def series(self, form: str, kinds: Iterable[str] = ()) -> dict[Series, list[SourceObject]]:
        """The objects of one form, such as `grid`, from sources of these kinds or of any."""
        held, wanted = self.snapshot, set(kinds)
        found = {
            series: [item for item in held.objects_of(*series) if item.kind == form]
            for series in held.series()
            if not wanted or held.card(series[0]).kind in wanted
        }
        return {series: items for series, items in found.items() if items}

    def find(self, address: str, form: str, *, oldest_first: bool = False) -> SourceObject:
        series, _, handle = address.rpartition("/")
        source, _, variable = series.rpartition("/")
        items = self.snapshot.objects_of(source, variable)
        for item in items if oldest_first else reversed(items):
            if item.kind == form and handle_of(item) == handle:
                return item
        raise NoSuchObject("there is no such object")


class Selection(Snapshot):
    """Some pieces, such as those that were bought, as a snapshot that holds nothing else."""

    def __init__(self, pieces: Iterable[Piece], card: Callable[[str], SourceCard], at: datetime) -> None:
        self.decision_time, self._card = at, card
        self._pieces = {piece.header.identity: piece for piece in pieces}
        self._series: dict[Series, list[SourceObject]] = defaultdict(list)
        for item in sorted((p.header for p in self._pieces.values()), key=lambda o: o.available_time or at):
            self._series[item.source, item.variable].append(item)

    def series(self) -> list[Series]:
        return sorted(self._series)

    def objects_of(self, source: str, variable: str) -> Sequence[SourceObject]:
        return self._series.get((source, variable), [])

    def card(self, source: str) -> SourceCard:
        if all(name != source for name, _ in self._series):
            raise NoSuchObject(f"there is no source {source!r}")
        return self._card(source)

    def load(self, item: SourceObject) -> Payload:
        piece = self._pieces.get(item.identity)
        if piece is None or piece.header.sha256 != item.sha256:
            raise NoSuchObject("there is no such object")
        return piece.payload


class Retrospect(Snapshot):
    """What was valid or issued by a time, whenever it arrived. By default, everything."""

    def __init__(self, holdings: Holdings, until: datetime | None = None) -> None:
        self._holdings = holdings
        ends = (item.issue_time or item.valid_time for item in holdings.objects())
        self.decision_time = until or max(ends, default=TIMELESS)
        self._series = {
            series: items
            for series in holdings.series()
            if (items := [o for o in holdings.objects_of(*series) if began(o) <= self.decision_time])
        }

    def series(self) -> list[Series]:
        return list(self._series)

    def objects_of(self, source: str, variable: str) -> Sequence[SourceObject]:
        return self._series.get((source, variable), [])

    def card(self, source: str) -> SourceCard:
        return self._holdings.card(source)

    def load(self, item: SourceObject) -> Payload:
        return self._holdings.load(item)


def began(item: SourceObject) -> datetime:
    return item.issue_time or item.first_valid_time or item.valid_time


def handle_of(item: SourceObject) -> str:
    return digest(item.identity, item.sha256)[:20]


def address_of(item: SourceObject) -> str:
    return f"{item.source}/{item.variable}/{handle_of(item)}"


def title_of(variable: str, hours: float = 0) -> str:
    window = "" if not hours else f"{hours * 60:g} min " if hours < 1 else f"{hours:g} h "
    name, _, level = variable.partition("@")
    return window + _TITLES.get(name, name.replace("_", " ")) + (f" at {level}" if level else "")


def units_of(units: str) -> str:
    return _UNITS.get(units, units)


def span_of(span: timedelta) -> str:
    minutes = span / timedelta(minutes=1)
    if abs(minutes) < 120:
        return f"{minutes:.0f} min"
    return f"{minutes / 60:.3g} h" if abs(minutes) < 4320 else f"{minutes / 1440:.0f} days"
