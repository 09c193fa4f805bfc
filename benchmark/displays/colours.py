"""Colour scales. Each is fixed, since one fitted to the data would tell of frames that are still to come."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.base import Record

NO_DATA_RGBA = (128, 136, 144, 72)


class ColourScale(Record):
    """A value takes the colour of the highest bound that it reaches. Below the first it is transparent."""

    units: str
    bounds: tuple[float, ...]
    colours: tuple[str, ...]
    factor: float = 1.0
    """From a value to the number shown with `units`."""
    lowest_matters: bool = False
    """Where a pixel covers many cells it shows the lowest, such as the coldest cloud top, not the highest."""

    def classify(self, values: NDArray[Any]) -> NDArray[np.uint8]:
        """Indices into `palette`. Compared as float32, in which a stored 0.7 reaches the bound 0.7."""
        values = np.asarray(values, np.float32)
        classes = np.zeros(values.shape, np.uint8)
        for bound in np.array(self.bounds, np.float32):
            classes += values >= bound
        classes[np.isnan(values)] = len(self.bounds) + 1
        return classes

    def palette(self) -> bytes:
        """RGBA: transparent, each colour, then no data."""
        return bytes(4) + b"".join(bytes.fromhex(f"{c[1:]}ff") for c in self.colours) + bytes(NO_DATA_RGBA)


def _scale(units: str, bounds: Sequence[float], colours: str, factor: float = 1.0) -> ColourScale:
    codes = tuple(f"#{code}" for code in colours.split())
    assert len(codes) == len(bounds)
    return ColourScale(units=units, bounds=tuple(bounds), colours=codes, factor=factor)


# The National Weather Service's reflectivity table, 5 to 70 dBZ.
_RADAR = "04e9e7 019ff4 0300f4 02fd02 01c501 008e00 fdf802 e5bc00 fd9500 fd0000 d40000 bc0000 f800fd 9854c6"

REFLECTIVITY = _scale("dBZ", range(5, 75, 5), _RADAR)
RAIN_RATE = _scale("mm/h", (0.1, 0.25, 0.5, 1, 2, 4, 8, 12, 16, 32, 48, 64, 100, 150), _RADAR)
RAIN_AMOUNT = _scale("mm", (0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 25, 50, 100, 200), _RADAR)
PROBABILITY = _scale(
    "%",
    (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    "fdf3b4 fde187 fec45f fea044 f97a35 ec5136 d22f4b b01a63 871674 5f1478 3b0f70",
    factor=100,
)
"""For values from 0 to 1."""
EVENT = _scale("", (0.5,), "b01a63")
"""For whether an event happened: 0, 1 or NaN."""

RAIN_TOTAL = _scale(
    "mm",
    (0.25, 1, 2.5, 5, 10, 15, 25, 35, 50, 75, 100, 150, 200),
    "c7e9c0 8fd18b 41ab5d 15803d 4eb3d3 2b7bba 1c4a9c 8c6bb1 ae2d9a d7301f f57d15 fdc527 fff3a0",
)
"""For windows of three hours and more."""
# Colours for cloud tops below -32 °C, and greys that darken toward the warm ground.
INFRARED = _scale(
    "K",
    (150, 195, 203, 209, 215, 221, 227, 233, 241, 250, 260, 270, 280, 290, 300),
    "f7b6f0 9c1f8f b30000 f4511e fdd835 43c047 1e62d0 4dd0e1 f0f0f0 d4d4d4 b5b5b5 969696 787878 5c5c5c 444444",
).model_copy(update={"lowest_matters": True})
TEMPERATURE = _scale(
    "°C",
    (-90, -30, -20, -15, -10, -5, 0, 5, 10, 15, 20, 25, 30, 35, 40),
    "762a83 9970ab 6a6fc0 4575b4 74add1 abd9e9 bfe6c8 d9ef8b f5f7a8 fee090 fdbf6f fd9a53 f46d43 d73027 a50026",
)
DEW_POINT = _scale(
    "°C",
    (-90, -10, 0, 5, 10, 13, 16, 18, 21, 24),
    "8c510a bf812d dfc27d f6e8c3 d9f0d3 a6dba0 5aae61 1b7837 35978f 01665e",
)
WIND = _scale(
    "m/s",
    (2.5, 5, 7.5, 10, 13, 17, 21, 26, 33),
    "d0e7f2 9ecae1 5fb4b0 78c679 f2e35c fdae45 f0632e c81d3f 8a1a8c",
)
PRESSURE = _scale(
    "hPa",
    (850, *range(984, 1037, 4)),
    "40004b 762a83 8c55a0 9970ab c2a5cf d9c3df e7d4e8 f2f0ec fee0b6 fdcb8a fdb863 e08214 c96d0c b35806 7f3b08",
)
FLASHES = _scale(
    "flashes", (0.1, 1, 2, 4, 8, 16, 32, 64), "fde187 fec45f fea044 f97a35 ec5136 d22f4b 871674 3b0f70"
)
TERRAIN = _scale(
    "m",
    (-500, 1, 100, 200, 400, 700, 1000, 1500, 2000, 2500, 3000),
    "b7d4e6 8fbf8f a9cc94 c6d9a0 e3e3ae e3cf94 d1b07a b8905f 9c7a5b b5a79c e8e4e0",
)
POPULATION = _scale(
    "thousand people", (0, 1e4, 3e4, 1e5, 3e5, 1e6), "e9e4f2 cbc9e2 a8a2d0 8577bd 6a45a0 46167e", 1e-3
)

SCALES = {
    "precipitation_rate": RAIN_RATE,
    "precipitation_amount": RAIN_AMOUNT,
    "reflectivity": REFLECTIVITY,
    "brightness_temperature": INFRARED,
    "air_temperature": TEMPERATURE,
    "air_temperature_max": TEMPERATURE,
    "air_temperature_min": TEMPERATURE,
    "dew_point_temperature": DEW_POINT,
    "wind_speed": WIND,
    "wind_speed_of_gust": WIND,
    "air_pressure_at_sea_level": PRESSURE,
    "surface_altitude": TERRAIN,
    "flash_extent_density": FLASHES,
}
"""By canonical variable."""


def scale_for(variable: str, window_hours: float) -> ColourScale | None:
    return RAIN_TOTAL if variable == "precipitation_amount" and window_hours >= 3 else SCALES.get(variable)


def scale_over(values: NDArray[Any], units: str = "") -> ColourScale:
    """For a variable with no table of its own: round steps over the range of these values."""
    known, shades = values[np.isfinite(values)], PROBABILITY.colours
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
    span = high - low or abs(low) or 1.0
    power = 10.0 ** np.floor(np.log10(span / len(shades)))
    steps = (power * factor for factor in (1, 2, 5, 10, 20))
    step = next(step for step in steps if (np.floor(low / step) + len(shades)) * step > low + span)
    bounds = tuple(float(f"{(np.floor(low / step) + n) * step:.10g}") for n in range(len(shades)))
    return ColourScale(units=units, bounds=bounds, colours=shades)
