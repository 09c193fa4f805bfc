"""Sources and the immutable objects that they publish.

An object's payload depends on its kind:

grid   ``xarray.DataArray``, float32, dimensions ``([member], [time], y, x)``; see ``contracts.grid``.
       NaN is "no coverage or missing"; a reflectivity of ``NO_ECHO_DBZ`` is "covered, no echo".
table  ``pandas.DataFrame`` with at least ``TABLE_COLUMNS``; see there.
text   ``dict``: JSON with at least ``text``.
layer  ``dict``: a GeoJSON FeatureCollection in longitude and latitude.
"""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from benchmark.contracts.base import Record, UtcTime

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

Payload: TypeAlias = "xr.DataArray | pd.DataFrame | dict[str, Any]"
ObjectKind = Literal["grid", "table", "text", "layer"]
Basis = Literal["recorded", "rule", "assumed", "unknown"]
SourceKind = Literal[
    "radar",
    "satellite",
    "lightning",
    "station",
    "sounding",
    "model",
    "ensemble",
    "ai_model",
    "reanalysis",
    "text",
    "report",
    "exposure",
]
FORECAST_KINDS: frozenset[str] = frozenset({"model", "ensemble", "ai_model"})

NO_ECHO_DBZ = -32.0

TIMELESS = datetime(1900, 1, 1, tzinfo=UTC)
"""The valid time of a layer, and its available time when it is assumed to have always been there."""

# `station` and `member` are strings, empty where they do not apply; `valid_time` is UTC without a zone;
# `flag` is empty, "trace" or the name of what makes the value suspect. Positions may be NaN.
TABLE_COLUMNS = ("station", "latitude", "longitude", "member", "valid_time", "window_hours", "value", "flag")

CANONICAL_UNITS = {
    "precipitation_rate": "mm h-1",
    "precipitation_amount": "mm",
    "reflectivity": "dBZ",
    "air_temperature": "degC",
    "air_temperature_max": "degC",
    "air_temperature_min": "degC",
    "wind_speed": "m s-1",
    "wind_speed_of_gust": "m s-1",
    "wind_from_direction": "degree",
    "dew_point_temperature": "degC",
    "air_pressure_at_sea_level": "hPa",
    "brightness_temperature": "K",
    "surface_altitude": "m",
    "lightning_flash": "1",
    "storm_report": "1",
}


class SourceCard(Record):
    """A feed. Its price is the protocol's price for its kind unless the card names one."""

    name: str
    kind: SourceKind
    title: str = ""
    description: str = ""
    latency: timedelta | None = None
    price: float | None = None
    versions: tuple[str, ...] = ()
    licence: str = ""


class ObjectHeader(Record):
    """What a file says about one object."""

    source: str
    kind: ObjectKind
    variable: str
    units: str
    valid_time: UtcTime
    """The end of the window; of a series, the last one."""
    first_valid_time: UtcTime | None = None
    """Set for a series only."""
    window_hours: float = 0.0
    issue_time: UtcTime | None = None
    """Set for forecasts and text products; None for observations."""
    revision: int = 0
    model_version: str = ""
    part: str = ""
    """Tells apart objects that are not revisions of each other: a member, a level, a set of stations."""
    flags: tuple[str, ...] = ()

    @property
    def identity(self) -> tuple[str, str, datetime | None, datetime, float, str]:
        """Equal for the revisions of one object."""
        return (self.source, self.variable, self.issue_time, self.valid_time, self.window_hours, self.part)


class SourceObject(ObjectHeader):
    """An object in the catalogue."""

    available_time: UtcTime | None
    basis: Basis
    retrieved_at: UtcTime
    sha256: str
    """Of the canonical values and their coordinates."""

    @property
    def retrospective_only(self) -> bool:
        return self.available_time is None
