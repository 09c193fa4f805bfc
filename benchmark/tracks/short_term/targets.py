"""What a T2 task asks about: one variable at some places and times."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.base import Record, UtcTime
from benchmark.contracts.grid import Grid

Values = NDArray[np.float64]
QUANTITIES = {
    "air_temperature": "temperature",
    "air_temperature_max": "temperature",
    "air_temperature_min": "temperature",
    "precipitation_amount": "precipitation",
    "wind_speed": "wind",
}


@dataclass(frozen=True)
class Sites:
    """Stations by name, with NaN where a position is unknown; or nameless points."""

    names: tuple[str, ...]
    longitude: Values
    latitude: Values

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.longitude)


class Targets(Record):
    variable: str
    units: str
    window_hours: float
    origin: UtcTime
    """Leads count from here: the issue time of the newest clean run."""
    times: tuple[UtcTime, ...]
    observed_by: str
    stations: tuple[str, ...] = ()
    positions: tuple[tuple[float, float] | None, ...] = ()
    """Longitude and latitude of each station; given only where some forecast is a grid."""
    grid: Grid | None = None
    """Set instead of stations. Its cells count row by row."""
    climatology: tuple[float, ...] = ()
    """Equally likely values over all the places. Tools give these where their input has nothing."""

    @property
    def quantity(self) -> str:
        return QUANTITIES[self.variable]

    @property
    def shape(self) -> tuple[int, int]:
        return (len(self.times), self.grid.nx * self.grid.ny if self.grid else len(self.stations))

    def lead(self, time: datetime) -> timedelta:
        return time - self.origin

    def sites(self) -> Sites:
        if self.grid:
            longitude, latitude = self.grid.to_lonlat(*np.meshgrid(self.grid.x, self.grid.y))
            return Sites((), longitude.ravel(), latitude.ravel())
        known = np.full((len(self.stations), 2), np.nan)
        for row, position in enumerate(self.positions):
            known[row] = position or np.nan
        return Sites(self.stations, known[:, 0], known[:, 1])


def targets_in(params: dict[str, Any]) -> Targets:
    """A question about threats holds its targets as its basis."""
    return Targets.model_validate(params.get("basis", params))
