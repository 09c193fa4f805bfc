"""NOAA's MRMS mosaics in GRIB2, by the MRMS v12.2 parameter table.

Their headers name neither variable nor unit, call accumulations "instant", and mark missing data with plain
values, so all of that comes from the parameter's number.
"""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import GEOGRAPHIC
from benchmark.contracts.objects import CANONICAL_UNITS, NO_ECHO_DBZ, ObjectHeader
from benchmark.readers import grib
from benchmark.readers.layout import lay_out, suspect_flags
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions
from benchmark.readers.sources import KNOWN_SOURCES

NAME = "MRMS GRIB2"
ORDER = 10

DISCIPLINE = 209


class Product(NamedTuple):
    variable: str
    source: str = "mrms"
    window_hours: float = 0.0
    revision: int = 0
    latency: timedelta | None = None


def _other_reflectivity(name: str) -> Product:
    """A source of its own, since it is no revision of the composite."""
    return Product("reflectivity", f"mrms-{name}")


_HOURS = (1, 3, 6, 12, 24, 48, 72)
PRODUCTS = {
    (6, 1): Product("precipitation_rate"),
    (6, 45): Product("precipitation_amount", window_hours=0.25),
    **{(6, 2 + n): Product("precipitation_amount", window_hours=hours) for n, hours in enumerate(_HOURS)},
    **{
        (6, first + n): Product(
            "precipitation_amount", "mrms-qpe", hours, revision, timedelta(hours=revision)
        )
        for revision, first in ((1, 30), (2, 37))
        for n, hours in enumerate(_HOURS)
    },
    # Until version 12, radar totals corrected with gauges.
    **{(6, 9 + n): Product("precipitation_amount", "mrms-qpe", hours, 1) for n, hours in enumerate(_HOURS)},
    (3, 57): _other_reflectivity("lowest-altitude"),
    (3, 58): _other_reflectivity("merged-lowest-altitude"),
    (8, 8): _other_reflectivity("hybrid-scan"),
    (11, 2): _other_reflectivity("max-composite"),
    (10, 0): Product("reflectivity"),
    (10, 2): _other_reflectivity("low-level"),
    (11, 0): _other_reflectivity("base"),
    (11, 1): _other_reflectivity("raw-composite"),
    (11, 3): _other_reflectivity("raw-base"),
}


def recognises(file: InputFile) -> bool:
    start = grib.start_of_grib(file.head)
    if start is None:
        return False
    # A file cut off before its discipline is taken too, to be refused as truncated.
    return len(file.head) < start + 8 or file.head[start + 6 : start + 8] == bytes([DISCIPLINE, 2])


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    for number, raw in enumerate(grib.raw_messages(file.path), start=1):
        with grib.decoded(raw, number) as message:
            reading = _read_message(message, options)
        yield reading


def _read_message(message: grib.Message, options: ReadOptions) -> Reading:
    discipline, category, number = (
        message.get(key, int) for key in ("discipline", "parameterCategory", "parameterNumber")
    )
    product = PRODUCTS.get((category, number)) if discipline == DISCIPLINE else None
    if product is None:
        raise Refusal(
            f"parameter {discipline}/{category}/{number} is not an MRMS rain rate, accumulation "
            "or reflectivity of the whole column or of its base"
        )
    layout = lay_out(*message.lonlat_axes(), GEOGRAPHIC, options.bbox)
    values = layout.arrange(message.values())
    if product.variable == "reflectivity":
        np.putmask(values, values == -999, np.nan)
        np.putmask(values, values == -99, NO_ECHO_DBZ)
    else:
        np.putmask(values, (values == -3) | (values == -1), np.nan)
    card = KNOWN_SOURCES.get(product.source) or KNOWN_SOURCES["mrms"].model_copy(
        update={"name": product.source, "description": "An MRMS reflectivity other than the composite."}
    )
    header = ObjectHeader(
        source=card.name,
        kind="grid",
        variable=product.variable,
        units=CANONICAL_UNITS[product.variable],
        valid_time=message.reference_time(),
        window_hours=product.window_hours,
        revision=product.revision,
        flags=suspect_flags(product.variable, values),
    )
    field = layout.grid.field(values, units=header.units)
    return Reading(header, field, Provenance(card=card, latency=product.latency))
