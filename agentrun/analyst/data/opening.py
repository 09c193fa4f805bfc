"""Opens a data set's files, once for each checksum."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from agentrun.analyst.data import netcdf, objects, tables
from agentrun.analyst.data.fields import Field
from agentrun.analyst.data.selection import Data
from benchmark.contracts.base import file_sha256
from benchmark.contracts.errors import Refusal
from benchmark.contracts.memo import Memo
from benchmark.contracts.snapshot import Snapshot
from benchmark.operators.series import Integers
from benchmark.readers.files import find_files, opened
from benchmark.readers.formats import ghcn_daily, grib_grid
from benchmark.readers.reading import ReadOptions

_files: Memo[list[Field]] = Memo(32)


@lru_cache(maxsize=1024)
def _checksum(path: Path, size: int, changed: int) -> str:
    return file_sha256(path)


def checksum(path: Path) -> str:
    try:
        return _checksum(path.resolve(), path.stat().st_size, path.stat().st_mtime_ns)
    except OSError as error:
        raise Refusal(f"{path}: the file cannot be read: {error.strerror}") from error


def _read(path: Path) -> list[Field]:
    with opened(path) as file:
        if file.head.startswith((b"CDF", b"\x89HDF")):
            try:
                return list(netcdf.read(file.path, lazy=file.path == path))
            except (OSError, ValueError, OverflowError, RuntimeError) as error:
                cause = str(error).replace(str(file.path), file.name)[:200]
                raise Refusal(f"the netCDF file is damaged or not in CF form ({cause})") from error
        for reader in (grib_grid, ghcn_daily):
            if reader.recognises(file):
                return list(objects.of_readings(reader.read(file, ReadOptions())))
        return list(tables.read(file))


def _midrange(high: Field, low: Field, shared: tuple[Any, ...], points: Integers) -> Any:
    return (high.load(points)[shared[1]] + low.load(points)[shared[2]]) / 2


def _with_derived(fields: list[Field]) -> Iterator[Field]:
    """Daily extremes from hourly temperature, and a mean from the extremes where the file's own is short."""
    yield from fields
    runs = {(field.variable, field.model, field.scenario, field.run): field for field in fields}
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
                yield replace(field, variable="air_temperature", stamps=shared[0], load=load, derived=True)


def _finished(fields: Iterable[Field], name: str, key: str) -> list[Field]:
    found = {(f.variable, f.model, f.scenario, f.run, f.units): f for f in _with_derived(list(fields))}
    return [
        replace(field, file=field.file or name, checksum=f"{key}-{number}")
        for number, field in enumerate(found.values())
    ]


def check_file(path: Path, name: str) -> list[Field]:
    """Reads without keeping the fields, as a file that is about to move needs."""
    try:
        if fields := _read(path):
            return fields
        raise Refusal("it holds no surface temperature, rain, wind speed or sea-level pressure in time")
    except Refusal as refusal:
        raise Refusal(f"{name}: {refusal}") from refusal


def read_file(path: Path, name: str = "", sha256: str = "") -> list[Field]:
    key, label = sha256 or checksum(path), name or path.name
    return _files.get((key, path, label), lambda: _finished(check_file(path, name or str(path)), label, key))


def open_files(paths: Iterable[str | Path], cache: Path | None = None) -> Data:
    return Data([field for path in find_files(paths) for field in read_file(path)], cache=cache)


def snapshot_fields(snapshot: Snapshot, key: str) -> list[Field]:
    """`key` must fix the cube, its version and the decision time."""
    return _files.get(key, lambda: _finished(objects.of_snapshot(snapshot), "", key))
