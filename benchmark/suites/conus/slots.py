"""The seeded places and times of conus-1, and what each downloads. Nothing here needs a network."""

import random
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from benchmark.archives.request import HISTORY, LONGEST_LEAD, Request, daily_runs
from benchmark.contracts.base import Record, UtcTime
from benchmark.contracts.errors import Refusal

MOST_EVENTS, DEFAULT_EVENTS = 4000, 30
_YEARS = {"train": (2021, 2022, 2023), "dev": (2024,), "test": (2025,)}
_SPLITS = ("dev", "test", "train", "train", "train")
_REGIONS = {
    "southern plains": ((-101, -96), (31, 37)),
    "northern plains": ((-102, -96), (39, 46)),
    "midwest": ((-94, -84), (39, 44)),
    "southeast": ((-92, -83), (32, 36)),
    "northeast": ((-79, -74), (39.5, 43)),
    "southwest": ((-116, -106), (33.5, 37)),
    "northwest": ((-122, -112), (42, 47)),
}
"""The longitudes and latitudes within which a box's centre lies."""
_CANDIDATES = 20
_MEMBERS = 5
_BEFORE, _AFTER = timedelta(minutes=50), timedelta(minutes=160)
_DAY = timedelta(days=1)


class Hazard(NamedTuple):
    months: tuple[int, ...]
    products: tuple[str, ...]
    phenomena: tuple[str, ...]
    """The VTEC codes of its warnings, watches and advisories."""


HAZARDS = {
    "severe_convection": Hazard((3, 4, 5, 6, 7, 8), ("SVR", "TOR", "WCN"), ("SV", "TO")),
    "heavy_rain": Hazard((4, 5, 6, 7, 8, 9, 10), ("FFW", "FFA"), ("FF", "FA")),
    "heat": Hazard((6, 7, 8), ("NPW",), ("HT", "EH", "XH")),
    "high_wind": Hazard((10, 11, 12, 1, 2, 3, 4), ("NPW",), ("HW", "WI")),
    "cold": Hazard((12, 1, 2), ("WSW", "NPW"), ("WC", "EC", "CW")),
}


class Slot(Record):
    number: int
    split: str
    region: str
    bbox: tuple[float, float, float, float]
    hazard: str = ""
    """Of the Challenge Set. Empty in the Deployment Stream."""
    times: tuple[UtcTime, ...]
    """The Deployment Stream has one. The Challenge Set takes the first at which its hazard was warned of."""

    @property
    def sample(self) -> str:
        return "challenge" if self.hazard else "deployment"

    def requests(self, time: datetime) -> list[Request]:
        """Frames and texts around the time; daily runs and reports from a week before it to the last lead."""

        def around(source: str, minutes: int = 0) -> Request:
            every = timedelta(minutes=minutes) if minutes else None
            return Request(
                source=source, start=time - _BEFORE, end=time + _AFTER, bbox=self.bbox, every=every
            )

        ensemble = around("gefs").model_copy(update={"members": _MEMBERS})
        return [
            *(around("mrms", 10), around("goes", 30), around("glm"), around("nws")),
            *(daily_runs(model, time - HISTORY, time + _DAY) for model in (around("hrrr"), ensemble)),
            Request(source="asos", start=time - HISTORY, end=time + _DAY + LONGEST_LEAD, bbox=self.bbox),
        ]


def slots(count: int) -> list[Slot]:
    """Each depends on its number alone, so the first N are the same whatever the count."""
    if not 1 <= count <= MOST_EVENTS:
        raise Refusal(f"--events must be from 1 to {MOST_EVENTS:,}, not {count}")
    return [_slot(number) for number in range(1, count + 1)]


def _slot(number: int) -> Slot:
    draw, split = random.Random(f"conus-1 {number}"), _SPLITS[(number - 1) % len(_SPLITS)]
    hazard = "" if number % 2 == 0 else draw.choice([*HAZARDS, "severe_convection", "heavy_rain"])
    region, year = draw.choice(list(_REGIONS)), draw.choice(_YEARS[split])
    x, y = (round(draw.uniform(*span), 1) for span in _REGIONS[region])
    # No event's history or truth reaches into another year, and so into another split.
    days = [datetime(year, 1, 1, tzinfo=UTC) + day * _DAY for day in range(HISTORY.days + 2, 358)]
    if hazard:
        chosen = draw.sample([day for day in days if day.month in HAZARDS[hazard].months], _CANDIDATES)
        times = [day + timedelta(hours=draw.randint(19, 23)) for day in chosen]
    else:
        times = [draw.choice(days) + timedelta(hours=draw.randrange(24))]
    box = (round(x - 2, 1), round(y - 1.5, 1), round(x + 2, 1), round(y + 1.5, 1))
    return Slot(number=number, split=split, region=region, bbox=box, hazard=hazard, times=tuple(times))
