"""What to fetch."""

from datetime import timedelta
from typing import Any

from pydantic import ValidationError

from benchmark.contracts.base import Record, UtcTime, iso
from benchmark.contracts.errors import Refusal
from benchmark.readers.reading import Box

LONGEST_PERIOD = timedelta(days=31)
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
