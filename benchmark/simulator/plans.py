"""Where and when simulated weather happens, so that no two events share a place and a time."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import product
from typing import Literal

import numpy as np

from benchmark.contracts.base import derive_seed
from benchmark.contracts.grid import GEOGRAPHIC, Grid
from benchmark.contracts.task import Hazard

VERSION = 2
CELLS = 160
COARSENING = 5
HISTORY_DAYS = 8
LEAD_DAYS = 3
YEARS = 50
MAX_EVENTS = 10_000
FAMILY_PREFIX = f"simulated-v{VERSION}-"
EVENTS_A_YEAR = 200

Severity = Literal["severe", "near_miss", "null"]

_FIRST_YEAR = 1976
_CELL_DEGREES = 0.018
_CENTRES = list(product((-101.8, -97.4, -93.0, -88.6, -84.2), (32.6, 35.8, 39.0, 42.2, 45.4)))[:-1]
_STREAM_TILES = (7, 17)
_HAZARDS: tuple[Hazard, ...] = (
    *("severe_convection", "heavy_rain", "heat", "high_wind"),
    *("severe_convection", "heavy_rain", "cold"),
)
_SEVERITIES: tuple[Severity, ...] = ("severe", "severe", "near_miss", "null")
# The day of the year and the latitude at which each hazard is most at home.
_HOMES = {
    "severe_convection": (150, 37),
    "heavy_rain": (215, 36),
    "heat": (200, 38),
    "high_wind": (75, 41),
    "cold": (15, 39),
}


@dataclass(frozen=True)
class Plan:
    """An event has a hazard and a severity. A stream has neither, and takes the weather as it comes."""

    seed: int
    tile: int
    start: datetime
    """00 UTC of the first day."""
    days: int
    hazard: Hazard | None = None
    severity: Severity | None = None
    years_moved: int = 0
    full_network: bool = False
    """As in the suites: further radars, gauges and models, and sound weather that looks like a fault."""

    def rng(self, *purpose: object) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self.seed, *purpose))

    def time(self, day: int, hours: float = 0.0) -> datetime:
        return self.first_day + timedelta(days=day, minutes=round(hours * 60))

    @property
    def first_day(self) -> datetime:
        year = _FIRST_YEAR + (self.start.year + self.years_moved - _FIRST_YEAR) % YEARS
        return datetime(year, 1, 1, tzinfo=UTC) + timedelta(days=self.day_of_year)

    @property
    def day_of_year(self) -> int:
        return self.start.timetuple().tm_yday - 1

    @property
    def family(self) -> str:
        """Its seed, tile, first day and last day."""
        return (
            f"{FAMILY_PREFIX}{self.seed:016x}/{self.tile}/{self.time(0):%Y%m%d}/{self.time(self.days):%Y%m%d}"
        )

    def moved(self, years: int) -> "Plan":
        """The same weather in a later year."""
        return replace(self, years_moved=years)

    @property
    def run_days(self) -> range:
        return range(self.days - LEAD_DAYS + 1)

    @property
    def radar_days(self) -> range:
        return range(HISTORY_DAYS, self.run_days.stop)

    @property
    def centre(self) -> tuple[float, float]:
        return _CENTRES[self.tile]

    @property
    def grid(self) -> Grid:
        """Of about 2 km."""
        longitude, latitude = self.centre
        dx, dy = round(_CELL_DEGREES / math.cos(math.radians(latitude)), 4), -_CELL_DEGREES
        x0, y0 = round(longitude - dx * (CELLS - 1) / 2, 5), round(latitude - dy * (CELLS - 1) / 2, 5)
        return Grid(crs=GEOGRAPHIC, x0=x0, y0=y0, dx=dx, dy=dy, nx=CELLS, ny=CELLS)

    def coarse_grid(self, factor: int = COARSENING) -> Grid:
        fine, inset = self.grid, (factor - 1) / 2
        x0, y0 = round(fine.x0 + fine.dx * inset, 5), round(fine.y0 + fine.dy * inset, 5)
        dx, dy = round(fine.dx * factor, 5), round(fine.dy * factor, 5)
        return Grid(crs=GEOGRAPHIC, x0=x0, y0=y0, dx=dx, dy=dy, nx=CELLS // factor, ny=CELLS // factor)


def plan_event(seed: int, number: int) -> Plan:
    """Events count from 1. A seed's first `EVENTS_A_YEAR` fall in one year, which ends in the seed's digits."""
    block, index = divmod(number - 1, EVENTS_A_YEAR)
    tile, fortnight = _slots(seed, block)[index]
    own = derive_seed("simulator", VERSION, seed, number)
    start = datetime(_year(seed - block), 1, 1, tzinfo=UTC) + timedelta(days=14 * fortnight)
    severity = _SEVERITIES[np.random.default_rng(own).integers(len(_SEVERITIES))]
    return Plan(own, tile, start, HISTORY_DAYS + LEAD_DAYS, _HAZARDS[index % len(_HAZARDS)], severity)


def plan_stream(seed: int, days: int) -> Plan:
    """`days` days with radar, from April on, in a place where no event happens."""
    own = derive_seed("simulator", VERSION, seed, "stream", days)
    start = datetime(_year(seed), 4, 1, tzinfo=UTC)
    return Plan(own, _STREAM_TILES[seed % len(_STREAM_TILES)], start, HISTORY_DAYS + days + LEAD_DAYS - 1)


def _year(seed: int) -> int:
    return _FIRST_YEAR + (seed - _FIRST_YEAR) % YEARS


@lru_cache(maxsize=8)
def _slots(seed: int, block: int) -> list[tuple[int, int]]:
    """A tile and a fortnight for each event of a year, none taken twice."""
    rng = np.random.default_rng(derive_seed("slots", VERSION, seed, block))
    slots = [(t, f) for t in range(len(_CENTRES)) if t not in _STREAM_TILES for f in range(26)]
    days = np.array([14 * fortnight + HISTORY_DAYS for _, fortnight in slots])
    latitudes = np.array([_CENTRES[tile][1] for tile, _ in slots])
    taken: list[int] = []
    for index in range(EVENTS_A_YEAR):
        day, latitude = _HOMES[_HAZARDS[index % len(_HAZARDS)]]
        misfit = (((days - day + 182) % 365 - 182) / 30) ** 2 + ((latitudes - latitude) / 6) ** 2
        misfit[taken] = np.inf
        taken.append(int(np.argmin(misfit - rng.gumbel(size=len(slots)))))
    return [slots[index] for index in taken]
