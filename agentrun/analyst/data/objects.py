"""Fields from the benchmark's own readers (GRIB, GHCN-Daily) and from a snapshot of a cube."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from agentrun.analyst.data.fields import Field, columns_of
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import ObjectHeader
from benchmark.contracts.snapshot import Snapshot
from benchmark.operators import evidence
from benchmark.operators.series import RAIN, UNITS, Integers
from benchmark.readers.reading import Reading, TableReading

Frame = tuple[ObjectHeader, Callable[[], Any]]


def _units(variable: str) -> str:
    return "mm/day" if variable in RAIN else UNITS[variable]


def _of_rows(rows: Any) -> Iterator[Field]:
    for name, group in rows.groupby("variable"):
        if variable := evidence.variable_of(name):
            wide = evidence.station_values(group, name)
            sites = group.reindex(columns=["station", "longitude", "latitude"]).groupby("station").first()
            yield Field(
                variable=variable,
                units=_units(variable),
                stamps=wide.index.to_numpy(),
                load=columns_of(wide.to_numpy(float)),
                longitude=sites["longitude"][wide.columns].to_numpy(float),
                latitude=sites["latitude"][wide.columns].to_numpy(float),
                names=tuple(wide.columns),
            )


def _of_frames(frames: Sequence[Frame]) -> Field:
    import dask
    import dask.array

    windows = [header.window_hours for header, _ in frames]
    usual = max(sorted(set(windows)), key=windows.count)
    frames = sorted((f for f in frames if f[0].window_hours == usual), key=lambda frame: frame[0].valid_time)
    grid, variable = Grid.of(frames[0][1]()), str(evidence.variable_of(frames[0][0].variable))
    stamps = [evidence.frame_stamps(h, load() if h.first_valid_time else None) for h, load in frames]

    def part(index: int, points: Integers) -> Any:
        header, payload = frames[index][0], frames[index][1]()
        if Grid.of(payload) != grid:
            return np.full((len(stamps[index]), len(points)), np.nan)
        return evidence.frame_values(header, payload)[:, points]

    def load(points: Integers) -> Any:
        if len(frames) * len(points) < 5_000_000:
            return np.concatenate([part(index, points) for index in range(len(frames))])
        later = [dask.delayed(partial(part, index, points))() for index in range(len(frames))]
        shapes = [(len(own), len(points)) for own in stamps]
        return dask.array.concatenate(list(map(partial(dask.array.from_delayed, dtype=float), later, shapes)))

    longitude, latitude, areas = evidence.cells_of(grid)
    return Field(
        variable=variable,
        units=_units(variable),
        stamps=np.concatenate(stamps),
        load=load,
        longitude=longitude,
        latitude=latitude,
        areas=areas,
        shape=grid.shape,
    )


def _same(payload: Any) -> Any:
    return payload


def of_readings(readings: Iterator[Reading | TableReading]) -> Iterator[Field]:
    frames: dict[tuple[str, str], list[Frame]] = defaultdict(list)
    for reading in readings:
        if isinstance(reading, TableReading):
            yield from _of_rows(reading.rows)
        elif reading.header.kind == "grid" and evidence.variable_of(reading.header.variable):
            frames[reading.header.variable, reading.header.part].append(
                (reading.header, partial(_same, reading.payload))
            )
    yield from (replace(_of_frames(own), run=part) for (_, part), own in frames.items())


def of_snapshot(snapshot: Snapshot) -> Iterator[Field]:
    """Observations only. A variable comes from one source: stations if any report it."""
    import pandas as pd

    best: dict[str, Any] = {}
    for source, name in snapshot.series():
        items = [item for item in snapshot.objects_of(source, name) if item.issue_time is None]
        if items and (variable := evidence.variable_of(name)):
            rank = (items[0].kind == "table", len(items))
            best[variable] = max(
                best.get(variable, ((False, 0), [])), (rank, items), key=lambda pair: pair[0]
            )
    for _, items in best.values():
        if items[0].kind == "table":
            rows = pd.concat([snapshot.table(item) for item in items], ignore_index=True)
            found = list(_of_rows(rows.assign(variable=items[0].variable)))
        else:
            found = [_of_frames([(item, partial(snapshot.load, item)) for item in items])]
        yield from (replace(field, file=items[0].source) for field in found)
