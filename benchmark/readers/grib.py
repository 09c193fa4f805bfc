"""Walks the messages of a GRIB file. The GRIB formats share it."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.errors import Refusal
from benchmark.readers.layout import check_size


def start_of_grib(head: bytes) -> int | None:
    """Where the first message starts; a WMO bulletin heading may precede it."""
    start = head.find(b"GRIB", 0, 256)
    return start if start >= 0 and head[start + 7 : start + 8] in (b"\x01", b"\x02", b"") else None


def raw_messages(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        number, end = 0, 0
        while (start := content.find(b"GRIB", end)) >= 0:
            number += 1
            place, head = f"GRIB message {number} at byte {start}", content[start : start + 16]
            if len(head) < 16:
                raise Refusal(f"{place} is truncated within its header")
            length = int.from_bytes(head[4:7] if head[7] == 1 else head[8:16])
            end = start + length
            if end > len(content):
                raise Refusal(f"{place} is truncated: {len(content) - start:,} of {length:,} bytes are there")
            if length < 20 or content[end - 4 : end] != b"7777":
                raise Refusal(f"{place} is damaged: its end mark is missing")
            yield content[start:end]


class Message:
    def __init__(self, handle: int) -> None:
        self.handle = handle

    def get(self, key: str, kind: type | None = None) -> Any:
        import eccodes

        return eccodes.codes_get(self.handle, key, kind)

    def reference_time(self) -> datetime:
        """With its seconds, which ecCodes' `dataTime` drops."""
        parts = [self.get(key, int) for key in ("year", "month", "day", "hour", "minute", "second")]
        try:
            return datetime(*parts).replace(tzinfo=UTC)  # noqa: DTZ001
        except ValueError as error:
            raise Refusal(f"its reference time is not a date ({error})") from error

    def values(self) -> NDArray[np.float64]:
        """As `(y, x)` in the order of scanning, with NaN where the bitmap has no value."""
        import eccodes

        ny, nx = self.get("Nj", int), self.get("Ni", int)
        check_size(ny, nx)
        if self.get("numberOfDataPoints", int) != ny * nx:
            raise Refusal(f"its number of values does not fit its grid of {ny} x {nx} cells")
        values = eccodes.codes_get_values(self.handle)
        if self.get("bitmapPresent", int):
            values[eccodes.codes_get_array(self.handle, "bitmap", int) == 0] = np.nan
        return values.reshape(nx, ny).T if self.get("jPointsAreConsecutive", int) else values.reshape(ny, nx)

    def lonlat_axes(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Of a regular latitude-longitude grid, in the order of scanning."""
        if self.get("gridType") != "regular_ll":
            raise Refusal(f"its grid is {self.get('gridType')}, not regular in latitude and longitude")
        ny, nx = self.get("Nj", int), self.get("Ni", int)
        check_size(ny, nx)
        dx = self.get("iDirectionIncrementInDegrees") * (-1 if self.get("iScansNegatively", int) else 1)
        dy = self.get("jDirectionIncrementInDegrees") * (1 if self.get("jScansPositively", int) else -1)
        return (
            self.get("longitudeOfFirstGridPointInDegrees") + dx * np.arange(nx, dtype=np.float64),
            self.get("latitudeOfFirstGridPointInDegrees") + dy * np.arange(ny, dtype=np.float64),
        )


@contextmanager
def decoded(raw: bytes, number: int) -> Iterator[Message]:
    """Opens one message. A failure within the block is refused with the message's number."""
    import eccodes

    handle = None
    try:
        handle = eccodes.codes_new_from_message(raw)
        yield Message(handle)
    except eccodes.CodesInternalError as error:
        raise Refusal(f"GRIB message {number} is damaged and cannot be decoded ({error})") from error
    except Refusal as refusal:
        raise Refusal(f"GRIB message {number}: {refusal}") from refusal
    finally:
        if handle is not None:
            eccodes.codes_release(handle)
