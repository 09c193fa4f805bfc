"""Models, each run daily at 00 UTC, whose errors depend on lead, regime and version."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from benchmark.readers.reading import Reading
from benchmark.simulator.plans import HISTORY_DAYS, Plan
from benchmark.simulator.sources import frame, naive
from benchmark.simulator.storms import Field
from benchmark.simulator.weather import STATIONS, Regime, Values, Weather, unexpected_front


@dataclass(frozen=True)
class Traits:
    """In one regime and version."""

    noise: float = 1.0
    """A factor on every random error."""
    warm_bias: float = 0.0
    wind_factor: float = 1.0
    rain_factor: float = 1.0


@dataclass(frozen=True)
class Model:
    name: str
    days: int
    members: int
    blur_cells: float
    growth: float
    """Of its errors, for each day of lead."""
    usual: Traits
    by_regime: dict[Regime, Traits]
    upgrade: Traits
    """What version 2 multiplies, and adds to the warm bias."""

    def traits(self, regime: Regime, version: int) -> Traits:
        base, change = self.by_regime.get(regime, self.usual), self.upgrade if version == 2 else Traits()
        return Traits(
            base.noise * change.noise,
            base.warm_bias + change.warm_bias,
            base.wind_factor * change.wind_factor,
            base.rain_factor * change.rain_factor,
        )


# fmt: off
MODELS = (
    Model("convective-model", days=2, members=1, blur_cells=0.5, growth=0.5, usual=Traits(1.0, 0.9, 1.08, 1.15),
          by_regime={"convective": Traits(0.8, 0.9, 1.08, 1.25), "hot": Traits(1.1, 2.0, 1.08),
                     "cold": Traits(1.4, 1.8, 1.08), "windy": Traits(0.7, 0.6)},
          upgrade=Traits(0.85, -2.0, 0.95, 0.8)),
    Model("ensemble", days=3, members=5, blur_cells=1.3, growth=0.25, usual=Traits(1.0, -0.6, 0.92, 0.95),
          by_regime={"convective": Traits(1.4, -0.6, 0.9, 0.7), "frontal": Traits(0.75, -0.4, 0.95),
                     "cold": Traits(0.8, 0.3, 0.92)},
          upgrade=Traits(0.9, 0.4, 1.04, 1.05)),
    Model("ai-model", days=3, members=1, blur_cells=2.2, growth=0.15, usual=Traits(0.65, 0.0, 0.9, 0.85),
          by_regime={"convective": Traits(1.1, 0.3, 0.85, 0.55), "hot": Traits(0.9, -1.8, 0.9),
                     "cold": Traits(1.0, 2.4, 0.9), "windy": Traits(1.1, 0.0, 0.75)},
          upgrade=Traits(1.1, 1.3, 1.08, 1.2)),
)
NETWORK_MODELS = (
    *MODELS,
    Model("global-model", days=3, members=1, blur_cells=1.8, growth=0.2, usual=Traits(0.85, -1.2, 0.88, 1.0),
          by_regime={"hot": Traits(0.9, -2.0, 0.88), "windy": Traits(0.9, -1.0, 0.8)},
          upgrade=Traits(0.9, 0.8, 1.05, 0.95)),
    Model("regional-model", days=3, members=1, blur_cells=0.9, growth=0.35, usual=Traits(0.8, 1.3, 1.15, 1.1),
          by_regime={"frontal": Traits(0.7, 1.0, 1.15, 1.2), "cold": Traits(1.1, 2.2, 1.15)},
          upgrade=Traits(1.0, -0.7, 0.97, 0.9)),
    Model("overseas-ensemble", days=3, members=5, blur_cells=1.6, growth=0.2, usual=Traits(0.9, 0.7, 1.1, 0.9),
          by_regime={"convective": Traits(1.2, 0.7, 1.1, 0.75)},
          upgrade=Traits(0.95, -0.5, 0.95, 1.1)),
)
# fmt: on
_SPREAD = 0.7
"""Of members, against the error of their mean: the ensemble is too sure."""


def upgrade_day(plan: Plan) -> int:
    """A stream's models are upgraded a third of the way in. Three events in ten have version 2 throughout."""
    if plan.hazard:
        return 0 if plan.rng("version").random() < 0.3 else plan.days
    return HISTORY_DAYS + len(plan.radar_days) // 3


def lone_model(plan: Plan) -> Model | None:
    """Where the air mass changes unexpectedly, the one model whose newest run sees it coming."""
    return (
        NETWORK_MODELS[plan.rng("lone model").integers(len(NETWORK_MODELS))]
        if unexpected_front(plan)
        else None
    )


def run(weather: Weather, model: Model, day: int) -> tuple[Reading, list[dict[str, Any]]]:
    """Daily rain on the coarse grid, and the columns of temperature and wind at the stations."""
    plan, rng = weather.plan, weather.plan.rng("run", model.name, day)
    version = 2 if day >= upgrade_day(plan) else 1
    traits = [model.traits(weather.days[day + lead].regime, version) for lead in range(model.days)]
    sizes = [trait.noise * (1 + model.growth * lead) for lead, trait in enumerate(traits)]

    def errors(*shape: int) -> Values:
        """As (member, ...): one error that the members share, and their spread about it."""
        spread = rng.standard_normal((model.members, *shape)) * _SPREAD * (model.members > 1)
        return np.asarray(rng.standard_normal(shape) + spread)

    def at_stations() -> Values:
        """As (member, hour, station)."""
        daily = 0.75 * errors(model.days, 1) + 0.65 * errors(model.days, STATIONS)
        return np.repeat(daily * np.array(sizes)[:, None], 24, axis=1)

    def hourly(name: str) -> Values:
        return np.repeat([getattr(trait, name) for trait in traits], 24)[:, None]

    hours, expected = slice(24 * day, 24 * (day + model.days)), weather.expected_surface
    if day == HISTORY_DAYS and model is lone_model(plan):
        expected = weather.foreseeable_surface
    terrain = np.random.default_rng([plan.tile, NETWORK_MODELS.index(model)]).normal(0, 0.7, STATIONS)
    temperature = expected.temperature[hours] + hourly("warm_bias") + terrain + 1.2 * at_stations()
    wind = expected.wind[hours] * hourly("wind_factor") * np.exp(0.14 * at_stations())
    by_day = temperature.reshape(model.members, model.days, 24, STATIONS)
    members = [str(number) for number in range(1, model.members + 1)] if model.members > 1 else [""]
    issued, name = plan.time(day), f"v{version}"

    def part(variable: str, values: Values, every: int, window: float = 0.0) -> dict[str, Any]:
        leads = every * np.arange(1, values.shape[1] + 1)
        return {
            "variable": variable,
            "station": np.array(weather.stations.names),
            "longitude": weather.stations.longitude,
            "latitude": weather.stations.latitude,
            "member": np.array(members)[:, None, None],
            "issue_time": naive(issued),
            "valid_time": naive(issued) + leads[:, None].astype("m8[h]"),
            "window_hours": window,
            "model_version": name,
            "value": values.round(1),
        }

    parts = [
        part("air_temperature", temperature[:, 11::12], 12),
        part("wind_speed", wind[:, 11::12], 12),
        part("air_temperature_max", by_day.max(axis=2), 24, 24),
        part("air_temperature_min", by_day.min(axis=2), 24, 24),
    ]
    slips = errors(model.days, 3) * np.array(sizes)[:, None]
    rain = np.array(
        [
            [_rain(weather, model, day + lead, traits[lead], slip) for lead, slip in enumerate(member)]
            for member in slips
        ]
    )
    ends = [plan.time(day + lead + 1) for lead in range(model.days)]
    leading: dict[str, Any] = {"time": np.array([naive(end) for end in ends], "datetime64[ns]")}
    leading = {"member": members, **leading} if model.members > 1 else leading
    grids = frame(
        model.name,
        "precipitation_amount",
        plan.coarse_grid(),
        rain if model.members > 1 else rain[0],
        ends[-1],
        leading=leading,
        first_valid_time=ends[0],
        window_hours=24,
        issue_time=issued,
        model_version=name,
    )
    return grids, parts


def _rain(weather: Weather, model: Model, day: int, traits: Traits, slip: Values) -> Field:
    """The expected system, displaced by two of the errors and scaled by the third."""
    total = weather.total(weather.days[day].expected.storm)
    shift = np.array([[1, 0, 2.2 * slip[0]], [0, 1, 2.2 * slip[1]]])
    moved = cv2.warpAffine(total, shift, total.shape, borderMode=cv2.BORDER_REFLECT)
    blurred = cv2.GaussianBlur(moved, (0, 0), model.blur_cells)
    return np.asarray(blurred * traits.rain_factor * np.exp(0.25 * slip[2]), np.float32).round(1)
