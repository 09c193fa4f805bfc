"""What a feed found in its archive, and what it missed."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from benchmark.archives.client import Client, Entry, Unavailable
from benchmark.archives.request import Request
from benchmark.contracts.base import iso

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Wanted:
    name: str
    entry: Entry | None = None
    messages: re.Pattern[str] | None = None
    """Takes only the GRIB messages whose lines in the `.idx` file match."""
    content: bytes = b""
    """In place of an entry, for the answer to a query."""


@dataclass
class Plan:
    client: Client
    request: Request
    progress: Callable[[str], object]
    wanted: list[Wanted] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)

    @contextmanager
    def looking_for(self, what: str) -> Iterator[None]:
        self.progress(f"Looking for {what}")
        try:
            yield
        except Unavailable as cause:
            self.gaps.append(f"{what}: {cause}")

    def take_series(self, what: str, found: Iterable[tuple[datetime, Entry]], cadence: timedelta) -> None:
        """The frames within the period, and a gap wherever one or more are missing."""
        start, end, every = self.request.start, self.request.end, self.request.every
        # Of two files for one time, the first by name was made first.
        by_time = dict(sorted(found, key=lambda pair: (pair[0], pair[1].name), reverse=True))
        times = sorted(time for time in by_time if start <= time <= end)
        for before, after in pairwise([start - cadence / 2, *times, end + cadence / 2]):
            if after - before >= 1.5 * cadence or not times:
                self.gaps.append(
                    f"{what}: nothing between {iso(max(before, start))} and {iso(min(after, end))}"
                )
        if every:
            times = sorted({floor(time, every): time for time in reversed(times)}.values())
        self.wanted += [Wanted(by_time[time].name, by_time[time]) for time in times]


def floor(time: datetime, step: timedelta) -> datetime:
    return time - (time - _EPOCH) % step


def steps(start: datetime, end: datetime, step: timedelta) -> list[datetime]:
    """From the whole step that holds `start`."""
    first = floor(start, step)
    return [first + number * step for number in range((end - first) // step + 1)]
