"""Walks the messages of a GRIB file. The GRIB formats share it."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.errors import Refusal
from benchmark.readers.layout import check_size

_EARLIER_BITMAP = 254
# ecCodes marks gaps with 9999 unless told otherwise, and that is a real height or visibility.
_GAP = 2.0**120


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
            raw = content[start:end]
            yield from _fields(raw, place) if head[7] == 2 else [raw]


def _fields(raw: bytes, place: str) -> Iterator[bytes]:
    """A GRIB2 message may hold several fields, such as both wind components. ecCodes would see the first."""
    sections: dict[int, bytes] = {}
    at = 16
    while at < len(raw) - 4:
        length, number = int.from_bytes(raw[at : at + 4]), raw[at + 4]
        if length < 5 or at + length > len(raw) - 4:
            raise Refusal(f"{place} is damaged: the length of its section {number} is wrong")
        if not (number == 6 and raw[at + 5] == _EARLIER_BITMAP):
            sections[number] = raw[at : at + length]
        at += length
        if number == 7:
            body = b"".join(sections[key] for key in sorted(sections))
            yield raw[:8] + (len(body) + 20).to_bytes(8) + body + b"7777"


class Message:
    def __init__(self, handle: int) -> None:
        self.handle = handle

    def get(self, key: str, kind: type | None = None) -> Any:
        import eccodes

        return eccodes.codes_get(self.handle, key, kind)

    def find(self, key: str, kind: type | None = None, default: Any = None) -> Any:
        """For a key that only some editions and templates have."""
        import eccodes

        try:
            return self.get(key, kind)
        except eccodes.CodesInternalError:
            return default

    def steps(self) -> tuple[timedelta, timedelta]:
        """From the reference time to the start and the end of the window."""
        import eccodes

        eccodes.codes_set(self.handle, "stepUnits", "m")
        start, end = (timedelta(minutes=self.get(key, int)) for key in ("startStep", "endStep"))
        return start, end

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
        eccodes.codes_set(self.handle, "missingValue", _GAP)
        values = eccodes.codes_get_values(self.handle)
        if self.get("bitmapPresent", int) or self.find("missingValueManagementUsed", int):
            values[values == _GAP] = np.nan
        by_columns = self.get("jPointsAreConsecutive", int)
        lines = values.reshape((nx, ny) if by_columns else (ny, nx))
        if self.find("alternativeRowScanning", int):
            lines[1::2] = lines[1::2, ::-1].copy()
        return lines.T if by_columns else lines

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
