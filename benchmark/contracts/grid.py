"""Where a field's cells lie.

A grid payload has evenly spaced cell-centre coordinates `x` (rising) and `y` (falling, so row 0 is the top
of the picture), and the attributes `units` and `crs`. The `crs` is `GEOGRAPHIC` with coordinates in degrees
(longitudes in -180..180), any other text that pyproj reads with coordinates in metres, or empty for a grid
whose place is unknown, again in metres.
"""

import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmark.contracts.base import Record

if TYPE_CHECKING:
    import xarray as xr
    from pyproj import Transformer

GEOGRAPHIC = "EPSG:4326"
KM_PER_DEGREE = 111.195

Coordinates = tuple[NDArray[np.float64], NDArray[np.float64]]


class Grid(Record):
    crs: str
    x0: float
    y0: float
    """The centre of the top left cell."""
    dx: float
    dy: float
    """Negative: rows run downward."""
    nx: int
    ny: int

    @classmethod
    def of(cls, field: "xr.DataArray") -> Self:
        x, y = (np.asarray(field.indexes[name], float) for name in "xy")
        return cls(
            crs=field.attrs.get("crs", ""),
            x0=x[0],
            y0=y[0],
            dx=round((x[-1] - x[0]) / (x.size - 1), 9) if x.size > 1 else 1.0,
            dy=round((y[-1] - y[0]) / (y.size - 1), 9) if y.size > 1 else -1.0,
            nx=x.size,
            ny=y.size,
        )

    @property
    def shape(self) -> tuple[int, int]:
        return (self.ny, self.nx)

    @property
    def x(self) -> NDArray[np.float64]:
        return self.x0 + self.dx * np.arange(self.nx, dtype=np.float64)

    @property
    def y(self) -> NDArray[np.float64]:
        return self.y0 + self.dy * np.arange(self.ny, dtype=np.float64)

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """The outer edges, as left, bottom, right, top."""
        left, top = self.x0 - self.dx / 2, self.y0 - self.dy / 2
        return (left, top + self.dy * self.ny, left + self.dx * self.nx, top)

    @property
    def located(self) -> bool:
        return bool(self.crs)

    @property
    def cell_km(self) -> tuple[float, float]:
        """A cell's height and width at the grid's centre."""
        if self.crs != GEOGRAPHIC:
            return (abs(self.dy) / 1000, abs(self.dx) / 1000)
        latitude = math.radians(self.y0 + self.dy * (self.ny - 1) / 2)
        return (abs(self.dy) * KM_PER_DEGREE, abs(self.dx) * KM_PER_DEGREE * math.cos(latitude))

    def to_lonlat(self, x: ArrayLike, y: ArrayLike) -> Coordinates:
        return _transform(self.crs, GEOGRAPHIC, x, y)

    def from_lonlat(self, longitude: ArrayLike, latitude: ArrayLike) -> Coordinates:
        return _transform(GEOGRAPHIC, self.crs, longitude, latitude)

    def cell_of(
        self, x: ArrayLike, y: ArrayLike
    ) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.bool_]]:
        """The row and column of each point, and whether it lies on the grid at all (if not, both are 0)."""
        rows = np.rint((np.asarray(y, float) - self.y0) / self.dy)
        columns = np.rint((np.asarray(x, float) - self.x0) / self.dx)
        inside = (rows >= 0) & (rows < self.ny) & (columns >= 0) & (columns < self.nx)
        return np.where(inside, rows, 0).astype(np.intp), np.where(inside, columns, 0).astype(np.intp), inside

    def field(self, values: NDArray[Any], *, units: str, **leading: ArrayLike) -> "xr.DataArray":
        """A grid payload. `leading` gives the coordinates of `member` and `time`, in the values' order."""
        import xarray as xr

        if not leading:  # Making the indexes takes far longer than the rest.
            field = _blank(self).copy(deep=False, data=np.asarray(values, dtype=np.float32))
            field.attrs = {"units": units, "crs": self.crs}
            return field
        return xr.DataArray(
            np.asarray(values, dtype=np.float32),
            dims=(*leading, "y", "x"),
            coords={**leading, "y": self.y, "x": self.x},
            attrs={"units": units, "crs": self.crs},
        )


@lru_cache(maxsize=16)
def _blank(grid: Grid) -> "xr.DataArray":
    import xarray as xr

    return xr.DataArray(
        np.broadcast_to(np.float32(0), grid.shape), dims=("y", "x"), coords={"y": grid.y, "x": grid.x}
    )


def _transform(origin: str, target: str, x: ArrayLike, y: ArrayLike) -> Coordinates:
    if not origin or not target:
        raise ValueError("the grid has no projection, so its place is unknown")
    x, y = np.asarray(x, float), np.asarray(y, float)
    if origin == target:
        return x, y
    new_x, new_y = _transformer(origin, target).transform(x, y)
    return np.asarray(new_x), np.asarray(new_y)


@lru_cache(maxsize=32)
def _transformer(origin: str, target: str) -> "Transformer":
    from pyproj import Transformer

    return Transformer.from_crs(origin, target, always_xy=True)
