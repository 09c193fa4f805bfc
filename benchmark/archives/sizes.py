"""How much a request downloads, worked out with no network from the sizes of real files."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from benchmark.archives.feeds.forecasts import names_of, runs_of
from benchmark.archives.request import FORECASTS, Request

_MINUTE = timedelta(minutes=1)
_FRAMES = {
    "mrms": (2 * _MINUTE, 1.0),
    "mrms-reflectivity": (2 * _MINUTE, 1.5),
    "mrms-qpe": (30 * _MINUTE, 1.0),
    "goes": (5 * _MINUTE, 4.0),
    "glm": (_MINUTE / 3, 0.63),
}
"""The step between files, and MB each. The rain rate's and the flashes' are of a stormy day; the others are guesses."""
MESSAGE_MB = {("hrrr", False): 11.5, ("hrrr", True): 6.0, ("gefs", False): 5.6, ("gefs", True): 2.1}
"""Of the wanted fields in one file, by real indexes: all of them, or only those for stations."""
_DAILY_MB = {"asos": 1.0, "nws": 25.0}
"""Guesses. Texts are asked for nationwide, and from a day before."""


class Size(NamedTuple):
    files: int
    bytes: int

    def __str__(self) -> str:
        return f"about {self.files:,} files and {self.bytes / 1e6:,.0f} MB"


def size_of(requests: Iterable[Request]) -> Size:
    sizes = [_size(request) for request in requests]
    return Size(sum(files for files, _ in sizes), round(1e6 * sum(megabytes for _, megabytes in sizes)))


def _size(request: Request) -> tuple[int, float]:
    period = request.end - request.start
    if request.source in FORECASTS:
        files = sum(len(names_of(request, run)) for run in runs_of(request))
        return files, files * MESSAGE_MB[request.source, request.for_stations]
    if request.source in _DAILY_MB:
        return 1, (period.days + 1) * _DAILY_MB[request.source]
    step, megabytes = _FRAMES[request.source]
    files = period // max(step, request.every or step) + 1
    return files, files * megabytes
