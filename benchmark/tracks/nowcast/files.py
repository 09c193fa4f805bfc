"""Scores the grids of one file against those of another."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import Any, cast

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import ObjectHeader
from benchmark.metrics.contingency import ContingencySums, contingency_sums
from benchmark.metrics.fss import FssSums, fss_sums
from benchmark.readers.reading import Reading
from benchmark.readers.registry import read
from benchmark.tracks.nowcast.radar import Field


def _frames(path: str) -> Iterator[tuple[ObjectHeader, Grid, Field]]:
    variable = None
    for reading in read(path):
        if not isinstance(reading, Reading) or reading.header.kind != "grid":
            raise Refusal(f"{path}: it holds something other than grids")
        variable = variable or reading.header.variable
        if reading.header.variable != variable:
            raise Refusal(
                f"{path}: it holds {variable} and {reading.header.variable}; give files of one variable"
            )
        field: Any = reading.payload
        grid = Grid.of(field)
        for values in field.to_numpy().reshape(-1, *grid.shape):
            yield reading.header, grid, values


def _matching_frames(path: str, like: ObjectHeader) -> Iterator[tuple[ObjectHeader, Grid, Field]]:
    """Of a model's many fields, those of one variable and window. Failing any, all that the file has."""
    found = False
    for reading in read(path):
        if isinstance(reading, Reading) and reading.header.kind == "grid":
            header, field = reading.header, cast("Any", reading.payload)
            if header.variable == like.variable and abs(header.window_hours - like.window_hours) <= 1e-6:
                found, grid = True, Grid.of(field)
                yield from ((header, grid, values) for values in field.to_numpy().reshape(-1, *grid.shape))
    if not found:
        yield from _frames(path)


def verify_files(forecast_path: str, observed_path: str, threshold: float, window: int) -> dict[str, Any]:
    """Frames are paired in order and pooled. Only truth masks a cell: a gap in the forecast is no event."""
    table, fractions, frames, gaps = ContingencySums(), FssSums(), 0, 0
    both = f"{forecast_path} and {observed_path}"
    truth = _frames(observed_path)
    head = list(islice(truth, 1))
    forecasts = _matching_frames(forecast_path, head[0][0]) if head else _frames(forecast_path)
    for first, second in zip_longest(forecasts, chain(head, truth)):
        if first is None or second is None:
            raise Refusal(f"{both} hold different numbers of frames: one ends after {frames}")
        (header, grid, forecast), (other, other_grid, observed) = first, second
        if header.variable != other.variable:
            raise Refusal(f"{both} hold different variables: {header.variable} and {other.variable}")
        if abs(header.window_hours - other.window_hours) > 1e-6:
            raise Refusal(
                f"{both} hold different windows: {header.window_hours:g} h and {other.window_hours:g} h"
            )
        if grid.shape != other_grid.shape or not np.allclose(
            grid.extent, other_grid.extent, atol=abs(grid.dx) / 10
        ):
            raise Refusal(f"{both} lie on different grids: {_describe(grid)} and {_describe(other_grid)}")
        gaps += int(np.count_nonzero(np.isnan(forecast) & ~np.isnan(observed)))
        forecast = np.nan_to_num(forecast, nan=-1e30)
        table += contingency_sums(forecast, observed, threshold=threshold)
        fractions += fss_sums(forecast, observed, threshold=threshold, window=window)
        frames += 1
    if not frames:
        raise Refusal(f"{both} hold no grid")
    return {
        "variable": header.variable,
        "units": header.units,
        "threshold": threshold,
        "window": window,
        "frames": frames,
        "forecast_gaps": gaps,
        "fss": fractions.fss,
        "csi": table.csi,
        "pod": table.pod,
        "far": table.far,
        **table.as_dict(),
    }


def _describe(grid: Grid) -> str:
    return f"{grid.ny} x {grid.nx} cells from ({grid.x0:g}, {grid.y0:g})"
