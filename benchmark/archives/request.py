"""What to fetch."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from pydantic import Field, ValidationError

from benchmark.contracts.base import Record, UtcTime, iso
from benchmark.contracts.errors import Refusal
from benchmark.readers.reading import Box

LONGEST_PERIOD = timedelta(days=31)
HISTORY, LONGEST_LEAD = timedelta(days=8), timedelta(hours=72)
FORECASTS = ("hrrr", "gefs")
SOURCES = {
    "mrms": "MRMS rain rate",
    "mrms-reflectivity": "MRMS composite reflectivity",
    "mrms-qpe": "MRMS hourly totals",
    "hrrr": "HRRR forecasts",
    "gefs": "GEFS ensemble",
    "goes": "GOES infrared",
    "glm": "GLM lightning",
    "asos": "ASOS stations",
    "nws": "NWS warnings and discussions",
}


class Request(Record):
    source: str
    start: UtcTime
    end: UtcTime
    bbox: tuple[float, float, float, float]
    every: timedelta | None = None
    """At most one frame or run in each such interval."""
    leads: tuple[int, ...] = ()
    members: int | None = None
    for_stations: bool = Field(False, exclude_if=lambda only: not only)
    """Of forecasts, only the temperature and wind, which airports verify."""

    @property
    def box(self) -> Box:
        return Box(*self.bbox)


def checked(**fields: Any) -> Request:
    try:
        request = Request(**fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise Refusal(f"the request's {first['loc'][0]} is not valid: {first['msg']}") from error
    if request.source not in SOURCES:
        raise Refusal(f"there is no archive named {request.source!r}; there are: {', '.join(SOURCES)}")
    Box(*request.bbox)
    if request.end < request.start:
        raise Refusal(f"the period ends at {iso(request.end)}, before it starts at {iso(request.start)}")
    if request.end - request.start > LONGEST_PERIOD:
        raise Refusal(
            f"the period is longer than {LONGEST_PERIOD.days} days; fetch it in parts into one cube"
        )
    if request.every is not None and request.every <= timedelta():
        raise Refusal("--every must be longer than zero")
    if any(not 0 <= lead <= 240 for lead in request.leads):
        raise Refusal("a lead must be 0 to 240 hours")
    if request.members is not None and not 1 <= request.members <= 31:
        raise Refusal("--members must be 1 to 31")
    return request


def daily_runs(request: Request, start: datetime, end: datetime) -> Request:
    """A forecast source's runs of 00 UTC, as far as T2 needs them."""
    thin = {"every": timedelta(days=1), "leads": (24, 36, 48, 72), "for_stations": True}
    return request.model_copy(update={"start": start, "end": end, **thin})


def verifiable(requests: Sequence[Request]) -> list[Request]:
    """With what T2 needs beside the period: the runs of the days before it, and reports from then to its last lead."""
    forecasts = [one for one in requests if one.source in FORECASTS]
    if not forecasts:
        raise Refusal("T2 needs forecasts: add hrrr or gefs to the sources")
    first = forecasts[0]
    reports = Request(
        source="asos", start=first.start - HISTORY, end=first.end + LONGEST_LEAD, bbox=first.bbox
    )
    earlier = (daily_runs(one, one.start - HISTORY, one.start) for one in forecasts)
    return [*(one for one in requests if one.source != "asos"), *earlier, reports]
