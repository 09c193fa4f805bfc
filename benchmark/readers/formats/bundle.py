"""The simulator's file: readings of many sources. All that it holds is simulated, whatever it says.

After the first line, `WRB-BUNDLE 1`, each reading is one line of JSON followed by `bytes` bytes: a grid's
little-endian float32 values, a table as Parquet, or a document as JSON. A last line, `END`, shows that it is whole.
"""

import gzip
import io
import json
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import NonNegativeInt

from benchmark.contracts.base import Record, UtcTime, canonical_json
from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import ObjectHeader, SourceCard
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions, TableReading

NAME = "simulator bundle"
ORDER = 5

_MAGIC = b"WRB-BUNDLE "
_FIRST_LINE, _LAST_LINE = _MAGIC + b"1\n", b"END\n"
_LONGEST_LINE = 2**20


class _Entry(Record):
    bytes: NonNegativeInt
    card: SourceCard
    latency: timedelta | None = None
    header: ObjectHeader | None = None
    """None for rows."""
    available_time: UtcTime | None = None
    grid: Grid | None = None
    leading: dict[str, list[str]] = {}


def write_bundle(path: Path, readings: Iterable[Reading | TableReading]) -> None:
    with gzip.GzipFile(path, "wb", compresslevel=1, mtime=0) as stream:
        stream.write(_FIRST_LINE)
        for reading in readings:
            about, data = _encoded(reading)
            origin = reading.provenance
            entry = _Entry(bytes=len(data), card=origin.card, latency=origin.latency, **about)
            stream.write(entry.model_dump_json().encode() + b"\n" + data)
        stream.write(_LAST_LINE)


def _encoded(reading: Reading | TableReading) -> tuple[dict[str, Any], bytes]:
    if isinstance(reading, TableReading):
        return {}, reading.rows.to_parquet(index=False)
    about: dict[str, Any] = {"header": reading.header, "available_time": reading.available_time}
    payload: Any = reading.payload
    if reading.header.kind != "grid":
        return about, canonical_json(payload).encode()
    leading = {name: payload[name].values.astype(str).tolist() for name in payload.dims[:-2]}
    return about | {"grid": Grid.of(payload), "leading": leading}, payload.values.astype("<f4").tobytes()


def recognises(file: InputFile) -> bool:
    return file.head.startswith(_MAGIC)


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading | TableReading]:
    if options.bbox:
        raise Refusal("a simulator bundle cannot be cropped; leave out --bbox")
    size = file.path.stat().st_size
    with file.path.open("rb") as stream:
        if stream.readline(_LONGEST_LINE) != _FIRST_LINE:
            raise Refusal("line 1: only version 1 of the simulator bundle can be read")
        while (line := stream.readline(_LONGEST_LINE)) != _LAST_LINE:
            place = stream.tell() - len(line)
            try:
                entry = _Entry.model_validate_json(line)
                if entry.bytes > size - stream.tell():
                    raise ValueError("the entry is longer than the file")
                reading = _decoded(entry, stream.read(entry.bytes))
            except (ValueError, LookupError, TypeError, OSError) as error:
                cause = str(error).splitlines()[0]
                raise Refusal(f"byte {place}: the bundle is truncated or damaged ({cause})") from error
            yield reading


def _decoded(entry: _Entry, data: bytes) -> Reading | TableReading:
    import pandas as pd

    from benchmark.readers.exposure.facilities import aggregate_facilities

    provenance = Provenance(card=entry.card, latency=entry.latency, simulated=True)
    if entry.header is None:
        rows = pd.read_parquet(io.BytesIO(data))
        if lacking := {"variable", "units", "valid_time", "value"} - set(rows):
            raise ValueError(f"the rows lack {', '.join(sorted(lacking))}")
        return TableReading(rows, provenance)
    if entry.grid is None:
        document = dict(json.loads(data))
        if entry.header.variable == "facilities":
            document["features"] = aggregate_facilities(document["features"])
        return Reading(entry.header, document, provenance, entry.available_time)
    leading = {
        name: np.array(v, "datetime64[ns]" if name == "time" else str) for name, v in entry.leading.items()
    }
    values = np.frombuffer(data, "<f4").reshape(*map(len, leading.values()), *entry.grid.shape)
    field = entry.grid.field(values, units=entry.header.units, **leading)
    return Reading(entry.header, field, provenance, entry.available_time)
