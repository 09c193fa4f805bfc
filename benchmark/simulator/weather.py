"""The hidden state that every source observes: a regime, a rain system, an air mass and a wind for each day."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from benchmark.contracts.grid import Grid
from benchmark.geography.boundaries import Region, counties_touching
from benchmark.simulator.plans import HISTORY_DAYS, Plan
from benchmark.simulator.storms import FIRST_HOUR, LAST_HOUR, Field, Storm

Regime = Literal["quiet", "convective", "frontal", "hot", "cold", "windy"]
Values = NDArray[np.float64]

STATIONS = 16
_REGIMES: tuple[Regime, ...] = ("quiet", "convective", "frontal", "hot", "cold", "windy")
_USUAL, _SHIFTED = (0.52, 0.16, 0.12, 0.07, 0.07, 0.06), (0.22, 0.10, 0.40, 0.03, 0.07, 0.18)
_REGIME_OF: dict[str, Regime] = {
    "severe_convection": "convective",
    "heavy_rain": "frontal",
    "heat": "hot",
    "cold": "cold",
    "high_wind": "windy",
}
_STRENGTHS = {"severe": (0.85, 1.15), "near_miss": (0.4, 0.55), "null": (0.0, 0.1)}
_HALF_RANGE = 5.5
_SUDDEN_SHARE, _FRONT_SHARE = 0.25, 0.15
_STEP_HOURS = 1 / 6


@dataclass(frozen=True)
class Conditions:
    storm: Storm
    temperature: float
    """The day's mean at the domain's centre, in degC."""
    wind: float


@dataclass(frozen=True)
class Day:
    regime: Regime
    actual: Conditions
    expected: Conditions
    """What the large-scale flow promised, and so what all models lean toward."""


class Stations(NamedTuple):
    names: list[str]
    longitude: Values
    latitude: Values


class Surface(NamedTuple):
    """Each as (hour, station). Row 0 is 01 UTC of the first day."""

    temperature: Values
    wind: Values


class Weather:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.days = _days(plan)
        self._totals: dict[Storm, Field] = {}

    @cached_property
    def counties(self) -> list[Region]:
        """Those whose centre is in the domain."""
        box = shapely.box(*self.plan.grid.extent)
        return [county for county in counties_touching(box) if box.contains(shapely.Point(county.centre))]

    @cached_property
    def stations(self) -> Stations:
        """A tile always has the same ones, each at a county's centre."""
        chosen = np.random.default_rng(self.plan.tile).choice(len(self.counties), STATIONS, replace=False)
        sites = [self.counties[index] for index in sorted(chosen)]
        longitude, latitude = np.array([site.centre for site in sites]).T
        return Stations([f"{site.state}{site.id[2:]}" for site in sites], longitude, latitude)

    def km(self, longitude: NDArray[Any], latitude: NDArray[Any]) -> tuple[Values, Values]:
        """East and north of the domain's centre."""
        grid, (x, y) = self.plan.grid, self.plan.centre
        height, width = grid.cell_km
        return (longitude - x) / grid.dx * width, (latitude - y) / -grid.dy * height

    def rates_on(self, grid: Grid, storm: Storm, hours: NDArray[Any]) -> tuple[Field, Field]:
        east, north = self.km(*(axis.ravel() for axis in np.meshgrid(grid.x, grid.y)))
        convective, stratiform = storm.rates(east, north, hours)
        return convective.reshape(-1, *grid.shape), stratiform.reshape(-1, *grid.shape)

    def total(self, storm: Storm) -> Field:
        """A day's rain in mm on the coarse grid."""
        if storm not in self._totals:
            convective, stratiform = self.rates_on(self.plan.coarse_grid(), storm, _rain_hours())
            self._totals[storm] = (convective + stratiform).sum(axis=0) * np.float32(_STEP_HOURS)
        return self._totals[storm]

    @cached_property
    def station_rain(self) -> Values:
        """In mm, as (hour, station)."""
        rain = np.zeros((len(self.days), 24, STATIONS))
        east, north = self.km(self.stations.longitude, self.stations.latitude)
        for number, day in enumerate(self.days):
            rates = np.add(*day.actual.storm.rates(east, north, _rain_hours()))
            rain[number, int(FIRST_HOUR) : int(LAST_HOUR)] = rates.reshape(-1, 6, STATIONS).mean(axis=1)
        return rain.reshape(-1, STATIONS)

    @cached_property
    def surface(self) -> Surface:
        smooth, rng = self.foreseeable_surface, self.plan.rng("surface")
        outflow = np.tanh(self.station_rain / 12)
        temperature = smooth.temperature - 5 * outflow + rng.normal(0, 0.5, outflow.shape)
        return Surface(temperature, smooth.wind * rng.lognormal(0, 0.12, outflow.shape) + 6 * outflow)

    @cached_property
    def expected_surface(self) -> Surface:
        return self._smooth([day.expected for day in self.days])

    @cached_property
    def foreseeable_surface(self) -> Surface:
        """What would be expected by one who knew of an unexpected front."""
        return self._smooth([day.actual for day in self.days])

    def _smooth(self, days: list[Conditions]) -> Surface:
        hours, noons = np.arange(1, 24 * len(days) + 1), 24 * np.arange(len(days)) + 18

        def hourly(values: Any) -> Values:
            return np.asarray(np.interp(hours, noons, values))[:, None]

        sites, rng = np.random.default_rng([self.plan.tile, 1]), self.plan.rng("gradients")
        east, north = self.km(self.stations.longitude, self.stations.latitude)
        slopes = rng.normal(0, 0.009, (2, len(days)))
        sun = np.cos(2 * np.pi * (hours - 22) / 24)[:, None]
        temperature = hourly([day.temperature for day in days]) + _HALF_RANGE * sun
        temperature = temperature + hourly(slopes[0]) * east + (hourly(slopes[1]) - 0.008) * north
        wind = hourly([day.wind for day in days]) * (1 + 0.15 * sun) * sites.lognormal(0, 0.14, STATIONS)
        return Surface(temperature + sites.normal(0, 0.9, STATIONS), wind)


def shift_day(plan: Plan) -> int:
    """From this day on, a stream has more fronts and wind."""
    return HISTORY_DAYS + 2 * len(plan.radar_days) // 3


def unexpected_front(plan: Plan) -> bool:
    """Whether the event's air mass turns out several degrees from what the flow promised."""
    return plan.full_network and plan.rng("front").random() < _FRONT_SHARE


def _with_surprises(plan: Plan, number: int, day: Day) -> Day:
    """Sound weather that looks like a fault: a storm that erupts within the hour, or an unexpected front."""
    actual, rng = day.actual, plan.rng("surprises")
    sudden, onset, step = (
        rng.random() < _SUDDEN_SHARE,
        rng.uniform(19, 20),
        rng.uniform(4, 6) * rng.choice([-1, 1]),
    )
    if sudden and number == HISTORY_DAYS:
        actual = replace(actual, storm=replace(actual.storm, onset=onset, growth_hours=0.8))
    if unexpected_front(plan) and number >= HISTORY_DAYS:
        actual = replace(actual, temperature=actual.temperature + step, wind=actual.wind * np.exp(-step / 12))
    return replace(day, actual=actual)


def _rain_hours() -> Values:
    return FIRST_HOUR + _STEP_HOURS * np.arange(1, round((LAST_HOUR - FIRST_HOUR) / _STEP_HOURS) + 1)


def _days(plan: Plan) -> list[Day]:
    days: list[Day] = []
    regime: Regime = "quiet"
    anomaly = 0.0
    for number in range(plan.days):
        rng = plan.rng("day", number)
        if rng.random() > 0.4:
            shifted = not plan.hazard and number >= shift_day(plan)
            regime = _REGIMES[rng.choice(len(_REGIMES), p=_SHIFTED if shifted else _USUAL)]
        anomaly = 0.7 * anomaly + rng.normal(0, 1.6)
        normal = _normal_temperature(plan.centre[1], plan.day_of_year + number) + anomaly
        strength, surprise = rng.beta(1.3, 2.6) * 1.2, rng.normal(0, 0.14)
        if plan.hazard and plan.severity and number in (HISTORY_DAYS, HISTORY_DAYS + 1):
            event = plan.rng("event")
            regime, strength = _REGIME_OF[plan.hazard], event.uniform(*_STRENGTHS[plan.severity])
            # A null event is one that the flow promised.
            surprise += event.uniform(0.1, 0.6) * (plan.severity == "null")
        elif regime == "convective" and normal < 8:
            regime = "frontal"
        forced = bool(plan.hazard) and number in (HISTORY_DAYS, HISTORY_DAYS + 1)
        actual, expected = (
            _conditions(regime, max(level, 0), normal, forced, plan.rng("conditions", number))
            for level in (strength, strength + surprise)
        )
        # Models know where the system will be, but not its cells.
        unseen = replace(expected.storm, seed=expected.storm.seed + 1)
        day = Day(regime, actual, replace(expected, storm=unseen))
        days.append(_with_surprises(plan, number, day) if plan.full_network else day)
    return days


def _normal_temperature(latitude: float, day_of_year: int) -> float:
    season = np.cos(2 * np.pi * (day_of_year - 18) / 365)
    return float(13 - 0.8 * (latitude - 38) - (11 + 0.35 * (latitude - 38)) * season)


def _conditions(
    regime: Regime, strength: float, normal: float, forced: bool, rng: np.random.Generator
) -> Conditions:
    """A strength of 1 is severe. In a forced event, about 0.8 puts half the stations past the threshold."""
    vigour, shield = {
        "convective": (strength, 0.55 * strength),
        "frontal": (0.6 * strength, 1.1 * strength),
        "windy": (0.0, 0.2 * strength),
    }.get(regime, (0.0, 0.0))
    training = regime == "frontal"
    storm = Storm(
        seed=int(rng.integers(2**62)),
        vigour=vigour,
        shield=shield,
        heading=float(np.radians(rng.uniform(-25, 55))),
        speed=rng.uniform(25, 45) if training else rng.uniform(30, 60),
        width=rng.uniform(7, 34),
        tilt=rng.uniform(0.9, 1.4) * float(rng.choice([-1, 1])) if training else rng.normal(0, 0.45),
        offset=(rng.normal(0, 35), rng.normal(0, 35)),
    )
    temperature, wind = normal - 2.5 * (regime in ("convective", "frontal")), rng.lognormal(np.log(3.8), 0.25)
    if regime == "hot":
        temperature = 35 - _HALF_RANGE + 13 * (strength - 0.8) if forced else normal + 2 + 7 * strength
    elif regime == "cold":
        temperature = -10 + _HALF_RANGE - 15 * (strength - 0.8) if forced else normal - 2 - 9 * strength
    elif regime == "windy":
        wind = 5 + 11 * strength
    return Conditions(storm, temperature, wind)
