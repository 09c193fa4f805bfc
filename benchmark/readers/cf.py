"""Finds a grid's place in a netCDF file by the CF conventions."""

import json
import math
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import GEOGRAPHIC
from benchmark.readers.conic import fit_conic, index_axes
from benchmark.readers.layout import Layout, check_size, lay_out
from benchmark.readers.reading import Box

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


@dataclass(frozen=True)
class Plane:
    """The two dimensions of a variable that are the map."""

    dimensions: tuple[str, str]
    layout: Layout

    def frame(self, variable: Any, at: dict[str, int] | None = None) -> NDArray[np.float32]:
        """The values at the given positions along the other dimensions, with NaN for gaps."""
        index = tuple(
            slice(None) if d in self.dimensions else (at or {}).get(d, 0) for d in variable.dimensions
        )
        values = np.ma.filled(np.ma.asarray(variable[index], dtype=np.float32), np.nan)
        rows, columns = map(variable.dimensions.index, self.dimensions)
        return self.layout.arrange(values.T if rows > columns else values)


def find_plane(dataset: Any, variable: Any, bbox: Box | None) -> Plane:
    x, y = find_axis(dataset, variable, "X"), find_axis(dataset, variable, "Y")
    positions = _positions(dataset, variable)
    if (
        x is not None
        and y is not None
        and x.dimensions != y.dimensions
        and (text(x, "units") or not positions)
    ):
        check_size(y.size, x.size)
        dimensions = (y.dimensions[0], x.dimensions[0])
        xs, ys, crs = read_place(dataset, variable, x, y)
        if not crs and positions and positions[0].dimensions == dimensions:
            crs = fit_conic(xs, ys, *map(numbers, positions)) or ""
        return Plane(dimensions, lay_out(xs, ys, crs, bbox))
    if not positions:
        raise Refusal("it has no x and y (or longitude and latitude) coordinates")
    check_size(*positions[0].shape)
    longitude, latitude = map(numbers, positions)
    if np.ptp(longitude, axis=0).max() < 1e-4 and np.ptp(latitude, axis=1).max() < 1e-4:
        return Plane(positions[0].dimensions, lay_out(longitude[0], latitude[:, 0], GEOGRAPHIC, bbox))
    xs, ys = index_axes(longitude, latitude)
    if not (fitted := fit_conic(xs, ys, longitude, latitude)):
        raise Refusal(
            "its curvilinear grid is neither Lambert nor polar stereographic; regrid the file first"
        )
    return Plane(positions[0].dimensions, lay_out(xs, ys, fitted, bbox))


def _positions(dataset: Any, variable: Any) -> list[Any]:
    """The two-dimensional longitude and latitude, or nothing."""
    grids = [
        v for v in dataset.variables.values() if v.ndim == 2 and {*v.dimensions} <= {*variable.dimensions}
    ]
    found = [[v for v in grids if _DEGREES[axis].fullmatch(text(v, "units").lower())] for axis in "XY"]
    return [candidates[0] for candidates in found] if all(found) else []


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
