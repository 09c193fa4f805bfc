"""Changes to a grid or table that faults make and corrections undo. Each returns a new payload."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.evidence import Piece
from benchmark.contracts.objects import NO_ECHO_DBZ, SourceObject
from benchmark.readers.units import conversion

Numbers = NDArray[Any]
LINEAR_REFLECTIVITY = "mm6 m-3"


def made_at(item: SourceObject) -> Any:
    """When a forecast or text was issued, or an observation made."""
    return item.issue_time or item.valid_time


def _is_table(payload: Any) -> bool:
    return hasattr(payload, "columns")


def values_of(payload: Any) -> Numbers:
    return np.asarray(payload["value"].to_numpy(float) if _is_table(payload) else payload.to_numpy())


def with_values(payload: Any, values: Numbers, units: str | None = None) -> Any:
    if _is_table(payload):
        return payload.assign(value=values)
    field = payload.copy(data=np.asarray(values, np.float32))
    return field.assign_attrs(units=units) if units else field


def on_values(change: Callable[[Numbers], Numbers], units: str | None = None) -> Callable[[Any], Any]:
    return lambda payload: with_values(payload, change(values_of(payload)), units)


def to_canonical(units: str, variable: str) -> Callable[[Numbers], Numbers]:
    """Raises `Refusal` for units that do not measure the variable."""
    if (units, variable) == (LINEAR_REFLECTIVITY, "reflectivity"):
        return lambda z: np.maximum(10 * np.log10(np.maximum(z.astype(float), 1e-9)), NO_ECHO_DBZ).round(4)
    factor, offset = conversion(units, variable)
    # Rounding takes out what the way there and back leaves, which would move values across a threshold.
    return lambda values: (values.astype(float) * factor + offset).round(4)


def from_canonical(units: str, variable: str) -> Callable[[Numbers], Numbers]:
    if units == LINEAR_REFLECTIVITY:
        return lambda dbz: np.where(dbz <= NO_ECHO_DBZ, 0, 10 ** (dbz.astype(float) / 10))
    factor, offset = conversion(units, variable)
    return lambda values: (values.astype(float) - offset) / factor


def payload_later(payload: Any, by: timedelta) -> Any:
    step = np.timedelta64(round(by.total_seconds()), "s")
    if isinstance(payload, dict):
        return payload
    if _is_table(payload):
        return payload.assign(valid_time=payload["valid_time"] + step)
    return payload.assign_coords(time=payload["time"] + step) if "time" in payload.coords else payload


def stamped_later(piece: Piece, step: str, by: timedelta) -> Piece:
    names = ("valid_time", "first_valid_time", "issue_time")
    times = {name: time + by for name in names if (time := getattr(piece.header, name))}
    return piece.changed(step, lambda payload: payload_later(payload, by), **times)


def times_swapped(piece: Piece, step: str) -> Piece:
    return piece.changed(step, issue_time=piece.header.valid_time, valid_time=piece.header.issue_time)


def moved(payload: Any, east: float, north: float) -> Any:
    """In the grid's own coordinates, or for a table in degrees."""
    if _is_table(payload):
        return payload.assign(longitude=payload["longitude"] + east, latitude=payload["latitude"] + north)
    return payload.assign_coords(x=payload["x"].to_numpy() + east, y=payload["y"].to_numpy() + north)
