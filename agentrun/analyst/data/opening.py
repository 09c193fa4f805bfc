"""Opens a data set's files, once for each checksum."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from agentrun.analyst.data import netcdf, objects, tables
from agentrun.analyst.data.fields import Field
from agentrun.analyst.data.selection import Data
from benchmark.contracts.base import digest, file_sha256
from benchmark.contracts.errors import Refusal
from benchmark.contracts.memo import Memo
from benchmark.contracts.snapshot import Snapshot
from benchmark.operators.series import Integers
from benchmark.readers.corrections import NONE, Corrections
from benchmark.readers.expansion import naming
from benchmark.readers.files import each_opened, find_files
from benchmark.readers.formats import ghcn_daily, grib_grid, zarr_grid
from benchmark.readers.netcdf import is_netcdf
from benchmark.readers.reading import InputFile, ReadOptions

_files: Memo[list[Field]] = Memo(32)


@lru_cache(maxsize=1024)
def _checksum(path: Path, size: int, changed: int) -> str:
    return file_sha256(path)


def checksum(path: Path) -> str:
    try:
        if path.is_dir():  # A Zarr store, which may be too large to read through.
            files = sorted(file for file in path.resolve().rglob("*") if file.is_file())
            return digest(*((file, file.stat().st_size, file.stat().st_mtime_ns) for file in files))
        return _checksum(path.resolve(), path.stat().st_size, path.stat().st_mtime_ns)
    except OSError as error:
        raise Refusal(f"{path}: the file cannot be read: {error.strerror}") from error


def _read(file: InputFile, lazy: bool) -> list[Field]:
    if is_netcdf(file) or zarr_grid.recognises(file):
        return list(netcdf.fields_of(file, lazy=lazy))
    for reader in (grib_grid, ghcn_daily):
        if reader.recognises(file):
            return list(objects.of_readings(reader.read(file, ReadOptions())))
    return list(tables.read(file))


def _midrange(high: Field, low: Field, shared: tuple[Any, ...], points: Integers) -> Any:
    return (high.load(points)[shared[1]] + low.load(points)[shared[2]]) / 2


def _with_derived(fields: list[Field]) -> Iterator[Field]:
    """Daily extremes from hourly temperature, and a mean from the extremes where the file's own is short."""
    yield from fields
    runs = {(field.variable, field.model, field.scenario, field.run, field.file): field for field in fields}
    for (variable, *run), field in runs.items():
        if variable == "air_temperature" and field.step == "hour":
            absent = (name for name in (f"{variable}_max", f"{variable}_min") if (name, *run) not in runs)
            yield from (replace(field, variable=name, derived=True) for name in absent)
        low, mean = (runs.get((name, *run)) for name in ("air_temperature_min", "air_temperature"))  # type: ignore[arg-type]
        alike = low and (low.names, low.shape, low.units) == (field.names, field.shape, field.units)
        if variable == "air_temperature_max" and low and alike:
            shared = np.intersect1d(field.stamps, low.stamps, return_indices=True)
            if mean is None or len(mean.stamps) < len(shared[0]) / 2:
                load = partial(_midrange, field, low, shared)
                both: dict[str, Any] = {
                    "stamps": shared[0],
                    "load": load,
                    "question": field.question or low.question,
                }
                yield replace(field, variable="air_temperature", derived=True, **both)


def _finished(fields: Iterable[Field], name: str, key: str) -> list[Field]:
    found = {
        (f.variable, f.model, f.scenario, f.run, f.units, f.file): f for f in _with_derived(list(fields))
    }
    return [
        replace(field, file=field.file or name, checksum=f"{key}-{number}")
        for number, field in enumerate(found.values())
    ]


def check_file(path: Path, name: str, corrections: Corrections = NONE) -> list[Field]:
    """Reads without keeping the fields, as a file that is about to move needs."""
    with naming(name), closing(each_opened(path, corrections)) as files:
        members = [(file.name, _read(file, lazy=file.path == path)) for file in files]
        if not any(fields for _, fields in members):
            raise Refusal("it holds no surface temperature, rain, wind speed or sea-level pressure in time")
    return [replace(field, file=own) if members[1:] else field for own, fields in members for field in fields]


def read_file(path: Path, name: str = "", sha256: str = "", corrections: Corrections = NONE) -> list[Field]:
    key, label = digest(sha256 or checksum(path), corrections.model_dump_json()), name or path.name
    return _files.get(
        (key, path, label), lambda: _finished(check_file(path, name or str(path), corrections), label, key)
    )


def open_files(
    paths: Iterable[str | Path], cache: Path | None = None, corrections: Corrections = NONE
) -> Data:
    files = (read_file(path, corrections=corrections) for path in find_files(paths))
    return Data([field for fields in files for field in fields], cache=cache)


def snapshot_fields(snapshot: Snapshot, key: str) -> list[Field]:
    """`key` must fix the cube, its version and the decision time."""
    return _files.get(key, lambda: _finished(objects.of_snapshot(snapshot), "", key))
