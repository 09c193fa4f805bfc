"""Finds place and time in a netCDF file by the CF conventions."""

import json
import math
import re
import warnings
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import GEOGRAPHIC

_AXIS_NAMES = {
    "X": {"projection_x_coordinate", "longitude", "grid_longitude", "x", "lon", "easting", "xc", "nx"},
    "Y": {"projection_y_coordinate", "latitude", "grid_latitude", "y", "lat", "northing", "yc", "ny"},
}
_DEGREES = {"X": re.compile(r"degrees?_?e(ast)?"), "Y": re.compile(r"degrees?_?n(orth)?")}
_LONLAT = {"longitude", "latitude", "lon", "lat"}
_METRES = {
    prefix + word: factor
    for prefix, factor in (("", 1.0), ("kilo", 1000.0))
    for word in ("meter", "meters", "metre", "metres")
} | {"m": 1.0, "km": 1000.0}
_PROJ_ATTRIBUTES = ("proj4", "proj4_params", "proj4string", "proj4_string", "gdal_projection", "projection")
_START_NAMES = ("start_time", "time_start", "starttime")


def text(holder: Any, name: str) -> str:
    """An attribute of a variable or file; empty if it has none."""
    return str(holder.getncattr(name)).strip() if name in holder.ncattrs() else ""


def numbers(variable: Any) -> NDArray[np.float64]:
    return np.asarray(np.ma.filled(np.ma.asarray(variable[...], dtype=float), np.nan))


def find_axis(dataset: Any, variable: Any, axis: str) -> Any | None:
    """The one-dimensional coordinate along `X` or `Y`. The dimension's own variable is preferred."""
    candidates = [
        v for v in dataset.variables.values() if v.ndim == 1 and v.dimensions[0] in variable.dimensions
    ]
    for candidate in sorted(candidates, key=lambda v: v.name != v.dimensions[0]):
        if (
            text(candidate, "axis").upper() == axis
            or (text(candidate, "standard_name") or candidate.name).lower() in _AXIS_NAMES[axis]
            or _DEGREES[axis].fullmatch(text(candidate, "units").lower())
        ):
            return candidate
    return None


def read_place(
    dataset: Any, variable: Any, x: Any, y: Any
) -> tuple[NDArray[np.float64], NDArray[np.float64], str]:
    """The cell centres in degrees or metres, and their coordinate system."""
    mapping = _grid_mapping(dataset, variable)
    if mapping.get("grid_mapping_name") == "rotated_latitude_longitude":
        raise Refusal("its grid has a rotated pole; regrid it to latitude and longitude or to a projection")
    units = text(x, "units").lower()
    if units.startswith("deg") or (not units and (text(x, "standard_name") or x.name).lower() in _LONLAT):
        return _decimals(x), _decimals(y), GEOGRAPHIC
    x_metres, y_metres = _metres_per_unit(x, mapping), _metres_per_unit(y, mapping)
    crs = _projection(json.dumps(mapping, sort_keys=True), x_metres) if mapping else ""
    return _decimals(x) * x_metres, _decimals(y) * y_metres, crs


def _decimals(coordinate: Any) -> NDArray[np.float64]:
    """A float32 35.01 means 35.01, not 35.009998."""
    values = numbers(coordinate)
    return values.astype(np.float32).astype(str).astype(float) if coordinate.dtype == np.float32 else values


def _metres_per_unit(coordinate: Any, mapping: dict[str, Any]) -> float:
    units = text(coordinate, "units").lower()
    if units in ("rad", "radian", "radians") and "perspective_point_height" in mapping:
        return float(mapping["perspective_point_height"])
    if units not in _METRES:
        stated = f"the units {units!r}" if units else "no units"
        raise Refusal(f"its coordinate {coordinate.name!r} has {stated}; m, km or degrees are needed")
    return _METRES[units]


def _grid_mapping(dataset: Any, variable: Any) -> dict[str, Any]:
    # The extended form is "crs_a: x y crs_b: lat lon".
    name = text(variable, "grid_mapping").split(":")[0].strip()
    if not name:
        stated = (text(dataset, attribute) for attribute in _PROJ_ATTRIBUTES)
        return next(({"proj4": value} for value in stated if "+proj=" in value), {})
    if name not in dataset.variables:
        raise Refusal(f"its grid_mapping names {name!r}, which the file does not hold")
    holder = dataset.variables[name]
    return {key: np.asarray(holder.getncattr(key)).tolist() for key in holder.ncattrs() if key[0] != "_"}


@lru_cache(maxsize=16)
def _projection(mapping_json: str, metres_per_unit: float) -> str:
    """Cached, since looking up a datum takes longer than reading a frame."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    mapping = json.loads(mapping_json)
    proj = next((mapping[key] for key in _PROJ_ATTRIBUTES if "+proj=" in str(mapping.get(key))), None)
    for key in ("false_easting", "false_northing"):
        if key in mapping:  # CF gives these in the coordinates' unit.
            mapping[key] = float(mapping[key]) * metres_per_unit
    try:
        described = mapping.keys() & {"grid_mapping_name", "crs_wkt", "spatial_ref"}
        crs = CRS.from_cf(mapping) if described or not proj else CRS(proj)
        if not crs.is_projected:
            raise Refusal("its coordinates are lengths, but its grid_mapping is no projection")
        if not math.isclose(crs.axis_info[0].unit_conversion_factor, 1):
            with warnings.catch_warnings(action="ignore"):
                crs = CRS({k: v for k, v in crs.to_dict().items() if k != "to_meter"} | {"units": "m"})
    except (CRSError, KeyError, ValueError) as error:
        raise Refusal(f"its grid_mapping is incomplete or unknown ({error})") from error
    return str(crs.to_wkt())


@dataclass(frozen=True)
class Times:
    dimension: str | None
    ends: list[datetime]
    starts: list[datetime] | None
    issues: list[datetime] | None


def read_times(dataset: Any, variable: Any) -> Times:
    related = [
        v for v in dataset.variables.values() if v.ndim <= 1 and set(v.dimensions) <= set(variable.dimensions)
    ]
    issue = next((v for v in related if text(v, "standard_name") == "forecast_reference_time"), None)
    start = next((v for v in related if v.name.lower() in _START_NAMES), None)
    clocks = [
        v
        for v in related
        if v is not issue and v is not start and (" since " in text(v, "units").lower() or _is_time(v))
    ]
    if not clocks:
        raise Refusal("it has no time coordinate (one with units such as 'minutes since 1970-01-01')")
    clock = max(clocks, key=lambda v: (text(v, "standard_name") == "time", _is_time(v), v.ndim))
    ends, starts = _decode(clock, clock), None
    if bounds := text(clock, "bounds"):
        if bounds not in dataset.variables or dataset.variables[bounds].size != 2 * len(ends):
            raise Refusal(f"the time bounds {bounds!r} are absent, or are not two to a time")
        edges = _decode(dataset.variables[bounds], clock)
        pairs = [sorted(pair) for pair in zip(edges[::2], edges[1::2], strict=True)]
        starts, ends = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    elif start is not None and start.shape == clock.shape:
        starts = _decode(start, start)
    issues = None if issue is None else _decode(issue, issue)
    if issues is not None and len(issues) != len(ends):
        if len(issues) != 1:
            raise Refusal("it holds several forecast runs; save one run to a file")
        issues *= len(ends)
    return Times(clock.dimensions[0] if clock.ndim else None, ends, starts, issues)


def _is_time(variable: Any) -> bool:
    return (
        text(variable, "standard_name") == "time"
        or text(variable, "axis") == "T"
        or variable.name.lower() in ("time", "valid_time")
    )


def _decode(variable: Any, clock: Any) -> list[datetime]:
    import cftime

    units = text(variable, "units") or text(clock, "units")
    calendar = text(clock, "calendar").lower() or "standard"
    if " since " not in units.lower():
        raise Refusal(f"its time {variable.name!r} needs units such as 'minutes since 1970-01-01'")
    try:
        offsets = numbers(variable).ravel()
        if not np.isfinite(offsets).all():
            raise Refusal(f"its time {variable.name!r} has missing values")
        if units.startswith("nanoseconds"):
            offsets, units = offsets / 1000, units.replace("nano", "micro")
        moments = cftime.num2date(offsets, units, calendar)
        if calendar not in ("standard", "gregorian", "proleptic_gregorian"):
            raise Refusal(f"its calendar {calendar!r} has no real dates")
        # Fractions of days and hours land just beside the second that they mean.
        return [
            datetime(m.year, m.month, m.day, m.hour, m.minute, m.second, tzinfo=UTC)
            + timedelta(seconds=round(m.microsecond / 1e6))
            for m in moments
        ]
    except (ValueError, OverflowError, TypeError) as error:
        raise Refusal(f"its time {variable.name!r} in {units!r} cannot be read ({error})") from error
