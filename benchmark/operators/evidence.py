"""Source objects as values at points in time, for cubes, GRIB files and fetched evidence alike."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from benchmark.contracts.grid import GEOGRAPHIC, Grid
from benchmark.contracts.objects import ObjectHeader
from benchmark.operators.series import RAIN, UNITS, Floats, Integers, stamps_of

if TYPE_CHECKING:
    import pandas as pd


def variable_of(name: str) -> str | None:
    """The operators' name for a variable of the evidence."""
    return RAIN[0] if name == "precipitation_rate" else name if name in UNITS else None


def _daily_rate(name: str, hours: Any) -> Any:
    return (
        24.0
        if name == "precipitation_rate"
        else 24 / np.where(hours > 0, hours, np.nan)
        if name in RAIN
        else 1
    )


def station_values(rows: "pd.DataFrame", name: str) -> "pd.DataFrame":
    """Stamps by stations, without suspect values. Of several windows, the commonest is kept."""
    import pandas as pd

    hours = rows["window_hours"].fillna(0) if "window_hours" in rows else pd.Series(0.0, rows.index)
    rows, hours = rows[hours == hours.mode()[0]], float(hours.mode()[0])
    sound = rows["flag"].fillna("").isin(["", "trace"]) if "flag" in rows else True
    times = rows["valid_time"] - pd.Timedelta(hours=hours)
    if "local_date" in rows:
        times = rows["local_date"].fillna(times)
    values = (rows["value"].astype(float) * _daily_rate(name, hours)).where(pd.Series(sound, rows.index))
    return values.groupby([stamps_of(times), rows["station"].to_numpy()]).mean().unstack()


def frame_stamps(header: ObjectHeader, payload: Any = None) -> Integers:
    """The starts of an object's windows. The payload is needed for a series only."""
    last = np.array([header.valid_time.replace(tzinfo=None)], "M8[m]")
    times = payload["time"].to_numpy() if header.first_valid_time and "time" in payload.dims else last
    return stamps_of(times - np.timedelta64(round(header.window_hours * 60), "m"))


def frame_values(header: ObjectHeader, payload: Any) -> Floats:
    """Times by cells, with members averaged."""
    values = (payload.mean("member") if "member" in payload.dims else payload).to_numpy()
    flat = values.reshape(-1, values.shape[-2] * values.shape[-1])
    return np.asarray(flat * _daily_rate(header.variable, header.window_hours), float)


def cells_of(grid: Grid) -> tuple[Floats, Floats, Floats]:
    """Each cell's longitude, latitude and relative area."""
    x, y = (axis.ravel() for axis in np.meshgrid(grid.x, grid.y))
    longitude, latitude = grid.to_lonlat(x, y) if grid.located else (x * np.nan, y * np.nan)
    return longitude, latitude, np.cos(np.radians(y)) if grid.crs == GEOGRAPHIC else np.ones(len(x))


def weighted_mean(values: Any, weights: Floats) -> Floats:
    """Of times by points, over the points that have a value. It takes NumPy and Dask arrays."""
    held = (np.isfinite(values) * weights).sum(axis=1)
    total = (np.where(np.isfinite(values), values, 0) * weights).sum(axis=1)
    return np.asarray(total / np.where(held > 0, held, np.nan), float)


def mean_of_sites(stamps: Integers, columns: Iterable[Floats], *, floor: float = -np.inf) -> Floats:
    """Averages departures from each site's monthly mean, so that a gap at a cold site makes no warm spell."""
    table = np.column_stack(list(columns))
    table = table[:, np.isfinite(table).any(axis=0)]
    if table.shape[1] < 2:
        return table[:, 0] if table.shape[1] else np.full(len(stamps), np.nan)
    found, month, equal = np.full(len(stamps), np.nan), stamps // 10**6 % 100, np.ones(table.shape[1])
    for rows in (month == number for number in np.unique(month)):
        normals = weighted_mean(table[rows].T, np.ones(rows.sum()))
        found[rows] = weighted_mean(table[rows] - normals, equal) + weighted_mean(normals[None], equal)
    return np.where(np.isfinite(table).mean(axis=1) >= 0.5, np.maximum(found, floor), np.nan)
