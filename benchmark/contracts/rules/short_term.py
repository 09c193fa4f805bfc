from typing import Literal

from benchmark.contracts.base import Record
from benchmark.contracts.task import Hazard


class HazardRule(Record):
    variables: tuple[str, ...]
    """The first that a cube forecasts and observes is used."""
    threshold: float
    direction: Literal["above", "below"] = "above"
    margin: float
    """A station is asked about when its forecast comes this near to the threshold."""


class ShortTermRules(Record):
    leads_hours: tuple[int, ...] = (24, 36, 48, 72)
    """The nearest lead that a run has, within this range, stands for each."""
    stale_hours: int = 24
    climatology_days: int = 15
    climatology_count: int = 20
    priors: dict[str, tuple[float, ...]] = {
        "temperature": (-8, 0, 5, 9, 12, 16, 19, 24, 30),
        "precipitation": (0, 0, 0, 0, 0, 0.1, 0.8, 3, 12),
        "wind": (0.5, 1.3, 2, 2.7, 3.4, 4.2, 5.2, 6.5, 9.5),
    }
    """Equally likely values, for a floor with too few observations."""
    prior_errors: dict[str, float] = {"temperature": 3.0, "precipitation": 0.7, "wind": 2.0}
    """A forecast's standard error before any is verified. Rain's is in square roots of mm."""
    forgetting: float = 0.05
    crps_cap: float = 10.0
    most_cells: int = 30_000
    most_threats: int = 6
    least_climatology: float = 0.05
    least_expected_events: float = 0.5
    """A hazard is asked about if it is that common at the stations, or that many of them are expected to have it."""
    fss_threshold_mm: float = 5.0
    fss_window_cells: int = 5
    hazards: dict[Hazard, HazardRule] = {
        "heavy_rain": HazardRule(variables=("precipitation_amount",), threshold=20, margin=16),
        "high_wind": HazardRule(variables=("wind_speed",), threshold=15, margin=6),
        "heat": HazardRule(variables=("air_temperature_max", "air_temperature"), threshold=35, margin=4),
        "cold": HazardRule(
            variables=("air_temperature_min", "air_temperature"), threshold=-10, direction="below", margin=5
        ),
    }
