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

SCALES = {"precipitation_rate": RAIN_RATE, "precipitation_amount": RAIN_AMOUNT, "reflectivity": REFLECTIVITY}
"""By canonical variable."""


def scale_over(values: NDArray[Any], units: str = "") -> ColourScale:
    """For a variable with no table of its own: even steps over the range of these values."""
    known, shades = values[~np.isnan(values)], PROBABILITY.colours
    bounds = np.linspace(*((known.min(), known.max()) if known.size else (0, 1)), len(shades), dtype=float)
    return ColourScale(units=units, bounds=tuple((np.floor(bounds * 100) / 100).tolist()), colours=shades)
