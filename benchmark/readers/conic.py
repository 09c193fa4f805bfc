"""Recovers a Lambert or polar stereographic projection from a grid's longitudes and latitudes.

Converters such as wgrib2 keep each cell's position and drop the projection. With w = tan(45 - lat / 2) e^(i lon),
every such map is x + iy = a w^n + b, which is linear once the cone constant n is chosen.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_RADIUS = 6_371_229.0
_SAMPLES = 24
_TOLERANCE_CELLS = 0.25

Values = NDArray[np.float64]


def index_axes(longitude: Values, latitude: Values) -> tuple[Values, Values]:
    """Axes in metres for square cells that have only numbers. The fit absorbs the error in their size."""
    row = latitude.shape[0] // 2
    east = ((np.diff(longitude[row]) + 180) % 360 - 180) * np.cos(np.radians(latitude[row, 1:]))
    size = round(float(np.median(np.hypot(east, np.diff(latitude[row])))) * math.radians(_RADIUS))
    upward = np.sign(np.median(np.diff(latitude, axis=0)))
    ny, nx = latitude.shape
    return np.arange(nx) * size * np.sign(np.median(east)), np.arange(ny) * size * upward


def fit_conic(x: Values, y: Values, longitude: Values, latitude: Values) -> str | None:
    """PROJ text that puts every sampled cell within a quarter of a cell of its position, if there is one."""
    from pyproj import Proj
    from scipy.optimize import minimize_scalar

    if min(x.size, y.size) < 2 or not np.isfinite(longitude + latitude).all():
        return None
    rows, columns = (np.unique(np.linspace(0, axis.size - 1, _SAMPLES).astype(int)) for axis in (y, x))
    wanted = (x[columns][None, :] + 1j * y[rows][:, None]).ravel()
    lon, lat = (values[np.ix_(rows, columns)].ravel() for values in (longitude, latitude))
    middle, side = float(longitude[y.size // 2, x.size // 2]), 1 if lat.mean() >= 0 else -1
    log_w = np.log(np.tan(np.radians(45 - lat / 2))) + 1j * np.radians((lon - middle + 180) % 360 - 180)

    def line(points: Any) -> tuple[complex, float]:
        """The factor that best takes the points to the grid, and the error that it leaves."""
        centred, target = points - points.mean(), wanted - wanted.mean()
        factor = np.vdot(centred, target) / np.vdot(centred, centred)
        return complex(factor), float(np.linalg.norm(factor * centred - target))

    cone = side * minimize_scalar(lambda n: line(np.exp(side * n * log_w))[1], bounds=(0.1, 0.99999)).x
    meridian = middle - math.degrees(np.angle(1j * side * line(np.exp(cone * log_w))[0])) / cone
    parallel = math.degrees(math.asin(cone))
    text = f"+proj=lcc +lat_1={parallel:.4f} +lat_0={parallel:.4f} +lon_0={(meridian + 180) % 360 - 180:.4f}"
    text += f" +R={_RADIUS:.0f}"
    east, north = Proj(text)(lon, lat)
    scale = round(line(east + 1j * north)[0].real, 7)
    misses = wanted - scale * (east + 1j * north)
    shift = misses.mean()
    if not (scale > 0 and np.abs(misses - shift).max() <= _TOLERANCE_CELLS * abs(x[1] - x[0])):
        return None
    return f"{text} +k_0={scale} +x_0={shift.real:.0f} +y_0={shift.imag:.0f}"
