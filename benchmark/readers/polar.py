"""Puts one radar's sweeps on a local grid."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.readers.fields import Field
from benchmark.readers.layout import Layout, lay_out
from benchmark.readers.reading import Box

CELL_KM = 1
MAX_RANGE_KM = 460
# The beam bends as if the Earth were a third larger.
_EFFECTIVE_RADIUS_KM = 6371 * 4 / 3
_WIDEST_GAP_DEGREES = 1.5


class Sweep(NamedTuple):
    azimuths: Any
    """Of the rays' centres, in degrees from north."""
    ranges_km: Any
    """Of the gates' centres, along the beam."""
    elevation: float
    values: Any
    """Shaped (ray, gate), with NaN where there is no echo."""

    def ground_km(self) -> Any:
        angle = np.radians(self.elevation)
        out, up = self.ranges_km * np.cos(angle), self.ranges_km * np.sin(angle)
        return _EFFECTIVE_RADIUS_KM * np.arctan2(out, _EFFECTIVE_RADIUS_KM + up)


def composite(
    sweeps: Sequence[Sweep], position: tuple[float, float] | None, nothing: float, bbox: Box | None
) -> tuple[Field, Layout]:
    """The largest value of the gates in a cell and of the gate over its centre; NaN where no ray passed."""
    if not sweeps:
        raise Refusal("it holds no sweep of reflectivity")
    reach = int(min(MAX_RANGE_KM, max(sweep.ground_km()[-1] for sweep in sweeps)) / CELL_KM) + 1
    axis = np.arange(-reach, reach + 1) * float(CELL_KM)
    east, north = np.meshgrid(axis, axis)
    distance = np.hypot(east, north)
    tenth_degree = np.rint(np.degrees(np.arctan2(east, north)) * 10).astype(int) % 3600
    field = np.full(distance.shape, np.nan, np.float32)
    for sweep in sweeps:
        ground, values = sweep.ground_km(), np.nan_to_num(sweep.values, nan=nothing).astype(np.float32)
        apart = np.abs((np.arange(3600)[:, None] / 10 - sweep.azimuths + 180) % 360 - 180)
        seen = (distance <= ground[-1]) & (apart.min(axis=1) <= _WIDEST_GAP_DEGREES)[tenth_degree]
        gate = np.searchsorted((ground[1:] + ground[:-1]) / 2, distance[seen])
        field[seen] = np.fmax(field[seen], values[apart.argmin(axis=1)[tenth_degree[seen]], gate])
        rays, gates = np.nonzero(~np.isnan(sweep.values) & (ground <= reach * CELL_KM))
        angle, cells = np.radians(sweep.azimuths[rays]), ground[gates] / CELL_KM
        rows, columns = (np.rint(cells * turn(angle)).astype(int) + reach for turn in (np.cos, np.sin))
        np.fmax.at(field, (rows, columns), values[rays, gates])
    crs = "+proj=aeqd +lon_0={:.4f} +lat_0={:.4f} +datum=WGS84".format(*position) if position else ""
    layout = lay_out(axis * 1000, axis * 1000, crs, bbox)
    return layout.arrange(field), layout
