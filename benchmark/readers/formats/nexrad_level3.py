"""NEXRAD Level III base reflectivity and one-hour totals, around the radar."""

import bz2
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import NO_ECHO_DBZ
from benchmark.readers.fields import frame_reading
from benchmark.readers.polar import Sweep, composite
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions
from benchmark.readers.sources import variant

NAME = "NEXRAD Level III"
ORDER = 20

MAX_PRODUCT_BYTES = 32 * 2**20
_MAX_FILE_BYTES = 4 * 2**20
_HEADING = re.compile(rb"SDUS\d\d [A-Z]{4} \d{6}[ A-Z]*\s+([A-Z0-9]{3})([A-Z0-9]{3})")
_REFLECTIVITY, _HOURLY_TOTAL = (19, 20, 94, 153), 170
_MM_PER_UNIT = 0.254


def recognises(file: InputFile) -> bool:
    return bool(_HEADING.search(file.head[:80]))


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    from metpy.io import Level3File

    content = _bounded(file)
    try:
        product = Level3File(io.BytesIO(content))
        code = product.prod_desc.prod_code
        if code in (*_REFLECTIVITY, _HOURLY_TOTAL):
            packet = product.sym_block[0][0]
            values = np.asarray(product.map_data(packet["data"]), float)
    except Exception as error:  # The parser raises errors of many unrelated types.
        raise Refusal(f"the product is truncated or damaged ({error!r})") from error
    if code == _HOURLY_TOTAL:
        name, units, nothing, values = "precipitation_amount", "mm", 0.0, values * _MM_PER_UNIT
    elif code in _REFLECTIVITY:
        name, units, nothing = "reflectivity", "dBZ", NO_ECHO_DBZ
    else:
        raise Refusal(
            f"product {code} ({product.product_name}) is not base reflectivity or the one-hour array"
        )
    starts, ends = np.array(packet["start_az"]), np.array(packet["end_az"])
    ranges = (np.arange(values.shape[1]) + 0.5) * product.max_range / values.shape[1]
    sweep = Sweep(starts + (ends - starts) % 360 / 2, ranges, product.metadata.get("el_angle", 0.0), values)
    field, layout = composite([sweep], (product.lon, product.lat), nothing, options.bbox)
    scanned, made = (product.metadata[key].replace(tzinfo=UTC) for key in ("vol_time", "prod_time"))
    heading = _HEADING.search(file.head)
    assert heading
    card = variant("nexrad", f"{heading[2].decode()}-{heading[1].decode()}")
    provenance = Provenance(card=card, not_before=made)
    hours = float(code == _HOURLY_TOTAL)
    yield frame_reading(name, field, units, layout.grid, provenance, valid_time=scanned, window_hours=hours)


def _bounded(file: InputFile) -> bytes:
    if file.path.stat().st_size > _MAX_FILE_BYTES:
        raise Refusal(f"the file is larger than the limit of {_MAX_FILE_BYTES // 2**20} MiB for one product")
    content, size = file.path.read_bytes(), 0
    for stream in re.finditer(rb"BZh\d1AY&SY", content):
        with suppress(OSError):
            size += len(bz2.BZ2Decompressor().decompress(content[stream.start() :], MAX_PRODUCT_BYTES))
        if size >= MAX_PRODUCT_BYTES:
            raise Refusal(f"the product expands beyond its limit of {MAX_PRODUCT_BYTES // 2**20} MiB")
    return content
