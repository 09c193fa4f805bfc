"""Reads a dataset that follows the CF conventions, from netCDF or Zarr."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from typing import Any

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import CANONICAL_UNITS, TIMELESS, SourceCard
from benchmark.readers import cf, cf_times, cf_variables, models
from benchmark.readers.cf_origin import Origin
from benchmark.readers.cf_repairs import QUESTION, RUNNING_TOTAL, WINDOW
from benchmark.readers.cf_times import Frame
from benchmark.readers.cf_variables import AMOUNT, RADAR_QUANTITIES, TERRAIN
from benchmark.readers.corrections import Question
from benchmark.readers.fields import at_level, frame_reading
from benchmark.readers.netcdf import as_damage, open_cf
from benchmark.readers.reading import InputFile, Reading, ReadOptions, TableReading
from benchmark.readers.sources import KNOWN_SOURCES
from benchmark.readers.units import conversion
from benchmark.readers.winds import with_winds

MAX_SERIES_VALUES = 20_000_000

_RADAR = SourceCard(name="radar", kind="radar", title="Radar")
_ANALYSIS = SourceCard(name="analysis", kind="reanalysis", title="Gridded analysis")
_SERIES = SourceCard(name="stations", kind="station", title="Station series")
_OVER_A_WINDOW = (AMOUNT, "air_temperature_max", "air_temperature_min")
_NO_TIME = "it has no time coordinate (one with units such as 'minutes since 1970-01-01')"
_HOUR = timedelta(hours=1)


def read_dataset(file: InputFile, options: ReadOptions) -> Iterator[Reading | TableReading]:
    with closing(open_cf(file)) as dataset, as_damage():
        arrays = [v for v in dataset.variables.values() if v.ndim >= 2]
        named, origin = cf_variables.named_variables(arrays), Origin(dataset, file)
        if not named:
            for array in arrays:
                with _about(array):
                    cf_variables.units_of(array, cf_variables.usual_name(array))
            raise Refusal(
                f"none of its grids ({', '.join(v.name for v in arrays) or 'it has none'}) has a standard_name, "
                "or the name and units of a weather variable; name one as in --column NAME=air_temperature"
            )
        if sites := _sites(dataset, named[0][1]):
            for name, variable in cf_variables.distinct(named):
                with _about(variable):
                    yield _series(dataset, variable, name, sites, origin)
        else:
            yield from with_winds(_grids(dataset, named, origin, options))


@contextmanager
def _about(variable: Any) -> Iterator[None]:
    if question := cf.text(variable, QUESTION):
        raise Question(question)
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"variable {variable.name!r}: {refusal}") from refusal
    except (OSError, RuntimeError, ValueError) as error:
        raise Refusal(f"variable {variable.name!r}: the data is damaged ({error})") from error


def _grids(
    dataset: Any, named: list[tuple[str, Any]], origin: Origin, options: ReadOptions
) -> Iterator[Reading]:
    canonical = [(name, variable) for name, variable in named if name in CANONICAL_UNITS and name != TERRAIN]
    radar = bool(canonical) and all(name in RADAR_QUANTITIES for name, _ in canonical)
    for name in RADAR_QUANTITIES:
        if len(rivals := [variable.name for other, variable in named if other == name]) > 1 and radar:
            raise Refusal(f"both {rivals[0]!r} and {rivals[1]!r} are a {name}; save one to a file")
    for name, variable in cf_variables.distinct(named):
        if canonical and name not in CANONICAL_UNITS:
            on_the_map = set(canonical[0][1].dimensions[-2:]) <= set(variable.dimensions)
            if not on_the_map or (radar and not origin.model):
                continue
        with _about(variable):
            units = cf_variables.units_of(variable, name)
            plane = cf.find_plane(dataset, variable, options.bbox)
            # cfgrib calls a wind eastward even where it notes that it follows the grid.
            on_grid = cf.text(variable, "GRIB_uvRelativeToGrid") == "1" or not cf.text(
                variable, "standard_name"
            )
            if plane.layout.grid.crs != cf.GEOGRAPHIC and on_grid:
                name = {"eastward_wind": "x_wind", "northward_wind": "y_wind"}.get(name, name)
            if frames := cf_times.frames_of(dataset, variable, plane.dimensions):
                yield from _frames(
                    variable, name, units, plane, frames, origin, _RADAR if radar else _ANALYSIS
                )
            elif name == TERRAIN and len(named) == 1:
                values, provenance = plane.frame(variable), origin.observed(KNOWN_SOURCES["terrain"])
                found = frame_reading(name, values, units, plane.layout.grid, provenance, valid_time=TIMELESS)
                yield Reading(found.header, found.payload, provenance, options.released)
            elif (name in CANONICAL_UNITS and name != TERRAIN) or len(named) == 1:
                raise Refusal(_NO_TIME)


def _frames(
    variable: Any,
    name: str,
    units: str,
    plane: cf.Plane,
    frames: list[Frame],
    origin: Origin,
    card: SourceCard,
) -> Iterator[Reading]:
    windows, flags = _windows(variable, name, frames, origin)
    several = len({frame.member for frame in frames}) > 1
    for frame, window in zip(frames, windows, strict=True):
        member = frame.member if several or frame.member != "c00" else ""  # cfgrib numbers single runs 0.
        member = member or origin.member() or (frame.member if origin.model == "gefs" else "")
        issue_time = None if origin.hindsight else frame.issue
        if name == AMOUNT and (not window or (issue_time and frame.end <= issue_time)):
            continue
        yield frame_reading(
            at_level(name, frame.level),
            plane.frame(variable, frame.at),
            units,
            plane.layout.grid,
            origin.forecast(issue_time, frame.end, member) if issue_time else origin.observed(card),
            flags=flags,
            valid_time=frame.end,
            window_hours=window,
            issue_time=issue_time,
            part=member,
            model_version=models.version_of(origin.model, issue_time),
        )


def _stated_hours(window: str, frame: Frame, first: Frame) -> float:
    if window == "since-midnight":
        return (frame.end.hour + frame.end.minute / 60) or 24.0
    return (frame.end - (frame.issue or first.end)) / _HOUR if window == "since-start" else float(window)


def _windows(
    variable: Any, name: str, frames: list[Frame], origin: Origin
) -> tuple[list[float], tuple[str, ...]]:
    if stated := cf.text(variable, WINDOW) if name == AMOUNT else "":
        return [_stated_hours(stated, frame, frames[0]) for frame in frames], (
            RUNNING_TOTAL,
        ) * stated.startswith("since")
    if frames[0].start is not None:
        hours = [(frame.end - (frame.start or frame.end)) / _HOUR for frame in frames]
        if min(hours) < 0 or (name == AMOUNT and max(hours) == 0):
            raise Refusal("its time window does not start before it ends")
        return hours, ()
    if name not in _OVER_A_WINDOW:
        return [0.0] * len(frames), ()
    if named := re.search(r"_(\d+)hr?$", variable.name):
        return [float(named[1])] * len(frames), ()
    if origin.hindsight and origin.hindsight.name == "era5" and variable.name == "tp":
        return [1.0] * len(frames), ()
    if frames[0].issue and cf.text(variable, "GRIB_stepType") == "accum":
        # cfgrib keeps only the window's end. Most models total from the run's start, but GEFS does not.
        return [(frame.end - (frame.issue or frame.end)) / _HOUR for frame in frames], (
            "window_from_run_start",
        )
    if step := cf_times.spacing(frames):
        return [step / _HOUR] * len(frames), ("window_from_spacing",)
    raise Refusal(
        "it is an accumulation or extreme whose period is not stated; give its time coordinate bounds"
    )


def _sites(dataset: Any, variable: Any) -> tuple[Any, Any] | None:
    """Longitude and latitude, where they run along one dimension: places, not a grid."""
    x, y = cf.find_axis(dataset, variable, "X"), cf.find_axis(dataset, variable, "Y")
    return (x, y) if x is not None and y is not None and x.dimensions == y.dimensions else None


def _series(dataset: Any, variable: Any, name: str, sites: tuple[Any, Any], origin: Origin) -> TableReading:
    import pandas as pd

    (along,), count = sites[0].dimensions, sites[0].size
    if variable.size > MAX_SERIES_VALUES:
        raise Refusal(f"it is over the limit of {MAX_SERIES_VALUES:,} values for series at places")
    if along not in variable.dimensions or not (frames := cf_times.frames_of(dataset, variable, (along,))):
        raise Refusal(_NO_TIME)
    values = np.moveaxis(cf.numbers(variable), variable.dimensions.index(along), -1).ravel()
    units = cf_variables.units_of(variable, name)
    if name in CANONICAL_UNITS:
        factor, offset = conversion(units, name)
        values, units = values * factor + offset, CANONICAL_UNITS[name]
    first, ends = frames[0], [frame.end for frame in frames]
    windows, _ = _windows(variable, name, frames, origin)
    if first.start is None and "within days" in cf.text(variable, "cell_methods"):
        # Such a value is dated by its day's start.
        ends, windows = [end + 24 * _HOUR for end in ends], [24.0] * len(frames)
    names = (
        cf_times.labels(dataset.variables[along]) if along in dataset.variables else map(str, range(count))
    )
    issues = [None if origin.hindsight else frame.issue for frame in frames]
    each_frame = pd.DataFrame(
        {
            "variable": [at_level(name, frame.level) for frame in frames],
            "member": [frame.member for frame in frames],
            **{"valid_time": ends, "window_hours": windows, "issue_time": issues},
        }
    )
    longitude, latitude = map(cf.numbers, sites)
    each_site = pd.DataFrame(
        {"station": [*names], "longitude": (longitude + 180) % 360 - 180, "latitude": latitude}
    )
    rows = each_frame.merge(each_site, how="cross").assign(value=values, units=units)
    provenance = (
        origin.forecast(issues[0], max(ends), first.member) if issues[0] else origin.observed(_SERIES)
    )
    return TableReading(rows, provenance)
