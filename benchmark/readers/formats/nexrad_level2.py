"""A NEXRAD Level II volume, as composite reflectivity around the radar."""

import bz2
import io
from collections.abc import Iterator
from datetime import UTC
from typing import Any

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import NO_ECHO_DBZ
from benchmark.readers.fields import frame_reading
from benchmark.readers.polar import Sweep, composite
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions
from benchmark.readers.sources import variant

NAME = "NEXRAD Level II"
ORDER = 20

MAX_VOLUME_BYTES = 256 * 2**20
_HEADER_BYTES = 24
_TOO_LARGE = f"the volume expands beyond its limit of {MAX_VOLUME_BYTES // 2**20} MiB"


def recognises(file: InputFile) -> bool:
    return file.head.startswith((b"AR2V", b"ARCHIVE2"))


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    from metpy.io import Level2File
    from metpy.io.nexrad import END_VOLUME, nexrad_to_datetime

    if file.path.stat().st_size > MAX_VOLUME_BYTES:
        raise Refusal(_TOO_LARGE)
    plain = io.BytesIO(_unpacked(file.path.read_bytes()))
    try:
        volume = Level2File(plain)
        rays = [ray for sweep in volume.sweeps for ray in sweep]
        sweeps = [found for sweep in volume.sweeps if (found := _sweep(sweep))]
        last = rays[-1][0]
        end = nexrad_to_datetime(last.date, last.time_ms).replace(tzinfo=UTC, microsecond=0)
    except Exception as error:  # The parser raises errors of many unrelated types.
        raise Refusal(f"the volume is truncated or damaged ({error!r})") from error
    site = rays[0][1] if len(rays[0]) > 2 else None  # Before 2008 a volume did not state its place.
    values, layout = composite(sweeps, (site.lon, site.lat) if site else None, NO_ECHO_DBZ, options.bbox)
    start = volume.dt.replace(tzinfo=UTC, microsecond=0)
    name = volume.stid.decode("ascii", "ignore").strip("\0 ")
    provenance = Provenance(card=variant("nexrad", name), not_before=end)
    flags = () if last.rad_status & END_VOLUME else ("incomplete_volume",)
    yield frame_reading("reflectivity", values, "dBZ", layout.grid, provenance, valid_time=start, flags=flags)


def _unpacked(content: bytes) -> bytes:
    """Each record is its length and a bzip2 stream. They are expanded here, where that can be limited."""
    if content[_HEADER_BYTES + 4 : _HEADER_BYTES + 7] != b"BZh":
        return content
    parts, at, room = [content[:_HEADER_BYTES]], _HEADER_BYTES, MAX_VOLUME_BYTES
    while at < len(content):
        length, decompressor = abs(int.from_bytes(content[at : at + 4], signed=True)), bz2.BZ2Decompressor()
        try:
            parts.append(decompressor.decompress(content[at + 4 : at + 4 + length], room))
        except OSError as error:
            raise Refusal(f"the record at byte {at:,} is damaged ({error})") from error
        if (room := room - len(parts[-1])) <= 0:
            raise Refusal(_TOO_LARGE)
        if not decompressor.eof:
            raise Refusal(f"the record at byte {at:,} is truncated")
        at += 4 + length
    return b"".join(parts)


def _sweep(rays: list[Any]) -> Sweep | None:
    found = [(ray[0], moment) for ray in rays if (moment := ray[-1].get(b"REF") or ray[-1].get("REF"))]
    if not found:
        return None
    values = np.full((len(found), max(len(data) for _, (_, data) in found)), np.nan, np.float32)
    for row, (_, (_, data)) in zip(values, found, strict=True):
        row[: len(data)] = data
    gates = found[0][1][0]
    return Sweep(
        azimuths=np.array([header.az_angle for header, _ in found]),
        ranges_km=gates.first_gate + gates.gate_width * np.arange(values.shape[1]),
        elevation=float(np.median([header.el_angle for header, _ in found])),
        values=values,
    )
