"""Scores the grids of one file against those of another."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice, zip_longest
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

Frame = tuple[ObjectHeader, Grid, Field]


def _each_frame(header: ObjectHeader, field: Any) -> Iterator[Frame]:
    """Each with a header of its own valid time."""
    grid = Grid.of(field)
    if "time" in field.dims:
        for step in field.transpose("time", ...):
            time = step["time"].to_numpy().astype("M8[us]").item().replace(tzinfo=UTC)
            yield from _each_frame(header.model_copy(update={"valid_time": time}), step)
    else:
        yield from ((header, grid, values) for values in field.to_numpy().reshape(-1, *grid.shape))


def _frames(path: str) -> Iterator[Frame]:
    variable = None
    for reading in read(path):
        if not isinstance(reading, Reading) or reading.header.kind != "grid":
            raise Refusal(f"{path}: it holds something other than grids")
        variable = variable or reading.header.variable
        if reading.header.variable != variable:
            raise Refusal(
                f"{path}: it holds {variable} and {reading.header.variable}; give files of one variable"
            )
        yield from _each_frame(reading.header, reading.payload)


def _matching_frames(path: str, like: ObjectHeader) -> Iterator[Frame]:
    """Of a model's many fields, those of one variable and window. Failing any, all that the file has."""
    found = False
    for reading in read(path):
        if isinstance(reading, Reading) and reading.header.kind == "grid":
            header, field = reading.header, cast("Any", reading.payload)
            if header.variable == like.variable and abs(header.window_hours - like.window_hours) <= 1e-6:
                found = True
                yield from _each_frame(header, field)
    if not found:
        yield from _frames(path)


def _pairs(forecast_path: str, observed_path: str, notes: list[str]) -> Iterator[tuple[Frame, Frame]]:
    """By valid time; with none in common, in order. `notes` gets what the user should know of that."""
    head = list(islice(_frames(observed_path), 1))
    if not head:
        return

    def forecasts() -> Iterator[Frame]:
        return _matching_frames(forecast_path, head[0][0])

    predicted = [header.valid_time for header, _, _ in forecasts()]
    observed = [header.valid_time for header, _, _ in _frames(observed_path)]
    if not (shared := {*predicted} & {*observed}):
        notes.append("The files have no valid time in common, so their frames are paired in order.")
    elif unpaired := sum(time not in shared for time in (*predicted, *observed)):
        notes.append(f"Frames left out, since the other file lacks their valid time: {unpaired}.")
    if not shared or predicted == observed:
        for count, (first, second) in enumerate(zip_longest(forecasts(), _frames(observed_path))):
            if first is None or second is None:
                both = f"{forecast_path} and {observed_path}"
                raise Refusal(f"{both} hold different numbers of frames: one ends after {count}")
            yield first, second
        return
    if len({*observed}) < len(observed):
        raise Refusal(f"{observed_path}: it holds several frames of one valid time")
    truth, uses = _frames(observed_path), Counter(predicted)
    waiting: dict[datetime, Frame] = {}  # Files in the same order keep one frame here.
    for frame in (own for own in forecasts() if own[0].valid_time in shared):
        while (time := frame[0].valid_time) not in waiting:
            if (later := next(truth))[0].valid_time in shared:
                waiting[later[0].valid_time] = later
        uses[time] -= 1
        yield frame, waiting[time] if uses[time] else waiting.pop(time)


def verify_files(forecast_path: str, observed_path: str, threshold: float, window: int) -> dict[str, Any]:
    """Frames are paired by valid time and pooled. Only truth masks a cell: a gap in the forecast is no event."""
    table, fractions, frames, gaps = ContingencySums(), FssSums(), 0, 0
    both = f"{forecast_path} and {observed_path}"
    notes: list[str] = []
    for first, second in _pairs(forecast_path, observed_path, notes):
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
        "warnings": notes,
        "fss": fractions.fss,
        "csi": table.csi,
        "pod": table.pod,
        "far": table.far,
        **table.as_dict(),
    }


def _describe(grid: Grid) -> str:
    return f"{grid.ny} x {grid.nx} cells from ({grid.x0:g}, {grid.y0:g})"
