"""What the readers of grids share: names for levels, canonical values, and the reading of one frame."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import CANONICAL_UNITS, NO_ECHO_DBZ, ObjectHeader
from benchmark.readers.layout import suspect_flags
from benchmark.readers.reading import Provenance, Reading
from benchmark.readers.units import conversion

Field = NDArray[np.float32]
STANDARD_GRAVITY = 9.80665
_AT = "@"


def at_level(variable: str, level: str) -> str:
    """`air_temperature@500hPa` is a variable of its own, so that nothing takes it for the surface's."""
    return f"{variable}{_AT}{level}" if level else variable


def split_level(variable: str) -> tuple[str, str]:
    plain, _, level = variable.partition(_AT)
    return plain, level


def slug(words: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", words.lower()).strip("_")


def frame_reading(
    variable: str,
    values: Field,
    units: str,
    grid: Grid,
    provenance: Provenance,
    *,
    flags: tuple[str, ...] = (),
    **header: Any,
) -> Reading:
    """`values` lie on `grid` in the file's `units`, and may be changed in place."""
    plain = split_level(variable)[0]
    if plain in CANONICAL_UNITS:
        factor, offset = conversion(units, plain)
        if header.get("part") == "spread":
            offset = 0  # A spread of 2 K is one of 2 degC.
        if (factor, offset) != (1, 0):
            values = (values.astype(float) * factor + offset).astype(np.float32)
        units = CANONICAL_UNITS[plain]
    if plain == "reflectivity":
        values[np.isneginf(values)] = NO_ECHO_DBZ
    values[~np.isfinite(values)] = np.nan
    described = ObjectHeader(
        source=provenance.card.name,
        kind="grid",
        variable=variable,
        units=units,
        flags=suspect_flags(plain, values) + flags,
        **header,
    )
    return Reading(described, grid.field(values, units=units), provenance)
