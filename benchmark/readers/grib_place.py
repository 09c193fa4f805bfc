"""Where a GRIB message's cells lie."""

import re
from functools import lru_cache

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import GEOGRAPHIC
from benchmark.readers.grib import Message
from benchmark.readers.layout import Layout, check_size, lay_out
from benchmark.readers.reading import Box

NOAA_CENTRES = (7, 8, 9, 59)
_PROJECTED = ("lambert", "polar_stereographic", "mercator")
# GRIB1 cannot state a radius. NOAA computes its grids on this one, not on the edition's 6,367,470 m.
_NOAA_RADIUS = 6_371_200


def layout_of(message: Message, bbox: Box | None) -> Layout:
    kind = message.get("gridType")
    if kind not in ("regular_ll", "regular_gg", *_PROJECTED):
        raise Refusal(
            f"its grid is {kind}; regrid it to latitude and longitude, Lambert or polar stereographic"
        )
    ny, nx = message.get("Nj", int), message.get("Ni", int)
    check_size(ny, nx)
    west, first = (message.get(f"{axis}OfFirstGridPointInDegrees") for axis in ("longitude", "latitude"))
    backward = message.get("iScansNegatively", int)
    if kind not in _PROJECTED:
        # From the corners, since GRIB1 rounds its increments to a thousandth of a degree.
        east, last = (message.get(f"{axis}OfLastGridPointInDegrees") for axis in ("longitude", "latitude"))
        span = -((west - east) % 360 or 360) if backward else (east - west) % 360 or 360
        return lay_out(np.linspace(west, west + span, nx), np.linspace(first, last, ny), GEOGRAPHIC, bbox)
    crs = message.get("projString")
    if message.get("edition", int) == 1 and message.get("centre", int) in NOAA_CENTRES:
        crs = re.sub(r"\+R=6367470\S*", f"+R={_NOAA_RADIUS}", crs)
    dx, dy = (message.get(f"D{axis}InMetres", float) for axis in ("ij" if kind == "mercator" else "xy"))
    x0, y0 = _projected(crs, west, first)
    x = x0 + np.arange(nx) * (-dx if backward else dx)
    y = y0 + np.arange(ny) * (dy if message.get("jScansPositively", int) else -dy)
    return lay_out(x, y, crs, bbox)


@lru_cache(maxsize=16)
def _projected(crs: str, longitude: float, latitude: float) -> tuple[float, float]:
    from pyproj import Proj
    from pyproj.exceptions import ProjError

    try:
        x, y = Proj(crs)(longitude, latitude, errcheck=True)
    except ProjError as error:
        raise Refusal(f"its projection is not valid ({error})") from error
    return round(x, 2), round(y, 2)
