"""Flags values that no working instrument gives. A flagged value is kept as it is."""

import numpy as np
import pandas as pd

OUT_OF_RANGE = "out_of_range"

# Just beyond the WMO's records.
_LIMITS = {
    "air_temperature": (-90, 57),
    "air_temperature_max": (-90, 57),
    "air_temperature_min": (-90, 45),
    "dew_point_temperature": (-100, 37),
    "wind_speed": (0, 85),
    "wind_speed_of_gust": (0, 114),
    "wind_from_direction": (0, 360),
    "air_pressure_at_sea_level": (870, 1090),
    "precipitation_rate": (0, 2300),
    "precipitation_amount": (0, np.inf),
}
# The highest winter temperature falls with latitude: 40 degC in south Texas, 29 in Oregon, 19 in Alaska.
_WINTER_LATITUDES, _WINTER_HIGHS = (23, 30, 40, 50, 60, 90), (48, 43, 34, 28, 24, 18)


def flag_suspects(rows: pd.DataFrame) -> pd.DataFrame:
    """Each row is judged alone, so a flag tells nothing of later values."""
    variable, value = rows["variable"], rows["value"]
    low, high = (
        variable.map({name: limits[side] for name, limits in _LIMITS.items()}).astype(float)
        for side in (0, 1)
    )
    if "window_hours" in rows:
        # Jennings' envelope of record rainfalls, with a margin.
        envelope = 500 * rows["window_hours"].clip(lower=1) ** 0.5
        high = high.mask(variable == "precipitation_amount", envelope)
    if "latitude" in rows:
        latitude, month = rows["latitude"], rows["valid_time"].dt.month
        winter = ((latitude > 23) & month.isin((12, 1, 2))) | ((latitude < -23) & month.isin((6, 7, 8)))
        ceiling = np.interp(latitude.abs(), _WINTER_LATITUDES, _WINTER_HIGHS)
        high = high.mask(winter & variable.str.startswith("air_temperature"), np.minimum(high, ceiling))
    flags = rows["flag"] if "flag" in rows else pd.Series("", rows.index, "str")
    return rows.assign(flag=flags.mask(((value < low) | (value > high)) & (flags == ""), OUT_OF_RANGE))
