"""One band of GeoTIFF: reflectivity if its GDAL metadata says dBZ, and otherwise metres of height."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import GEOGRAPHIC
from benchmark.contracts.objects import NO_ECHO_DBZ, TIMELESS, SourceCard
from benchmark.readers.fields import frame_reading
from benchmark.readers.layout import check_size, lay_out
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions
from benchmark.readers.sources import KNOWN_SOURCES

NAME = "GeoTIFF terrain"
ORDER = 20

_SCALE, _TIEPOINT, _KEYS, _METADATA, _NO_DATA = 33550, 33922, 34735, 42112, 42113
_MODEL, _RASTER, _PROJECTION = 1024, 1025, 3072
_IN_DEGREES = _PIXEL_IS_POINT = 2


def recognises(file: InputFile) -> bool:
    return file.head.startswith((b"II*\0", b"MM\0*", b"II+\0"))


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    from PIL.TiffImagePlugin import TiffImageFile

    try:
        with TiffImageFile(file.path) as image:
            check_size(image.height, image.width)
            tags: Any = image.tag_v2
            if len(image.getbands()) != 1 or not {_SCALE, _TIEPOINT, _KEYS} <= set(tags):
                raise Refusal(
                    "the TIFF is not one band of heights with a tie point, a pixel scale and a projection"
                )
            (column, row, _, x, y, *_), (dx, dy, *_) = tags[_TIEPOINT], tags[_SCALE]
            keys = dict(zip(tags[_KEYS][4::4], tags[_KEYS][7::4], strict=False))
            gap = float(tags.get(_NO_DATA, "nan"))
            metadata = str(tags.get(_METADATA, ""))
            heights = np.array(image, np.float32)
    except Refusal:
        raise
    except (OSError, SyntaxError, ValueError) as error:
        raise Refusal(f"the TIFF is truncated, damaged or of a kind that cannot be read ({error})") from error
    centre = 0.0 if keys.get(_RASTER) == _PIXEL_IS_POINT else 0.5
    ny, nx = heights.shape
    xs, ys = x + dx * (np.arange(nx) - column + centre), y - dy * (np.arange(ny) - row + centre)
    layout = lay_out(xs, ys, _crs(keys), options.bbox)
    values = layout.arrange(heights)
    values[values == np.float32(gap)] = np.nan
    if re.search("dbz", metadata, re.I):
        yield _radar(values, layout.grid, metadata)
        return
    if other := re.search(
        r"precip|rain|reflectiv|temperature|mm/h", re.sub("terrain", "", metadata, flags=re.I), re.I
    ):
        raise Refusal(f"its metadata speaks of {other[0]!r}; a GeoTIFF is read only as terrain or as dBZ")
    provenance = Provenance(card=KNOWN_SOURCES["terrain"])
    found = frame_reading(
        "surface_altitude",
        values,
        "m",
        layout.grid,
        provenance,
        valid_time=TIMELESS,
        flags=("variable_assumed",),
    )
    yield Reading(found.header, found.payload, provenance, options.released)


def _radar(counts: Any, grid: Any, metadata: str) -> Reading:
    """With the items that the Finnish Meteorological Institute writes, or GDAL's own scale and offset."""
    items = {name.lower(): text for name, text in re.findall(r'<Item name="([^"]+)"[^>]*>([^<]*)<', metadata)}
    try:
        stated = next(text for name, text in items.items() if "time" in name)
        time = datetime.strptime(re.sub(r"\D", "", stated)[:12], "%Y%m%d%H%M").replace(tzinfo=UTC)
        values = counts * float(items.get("gain", items.get("scale", 1))) + float(items.get("offset", 0))
        values[counts == float(items.get("undetect", "nan"))] = NO_ECHO_DBZ
        values[counts == float(items.get("nodata", "nan"))] = np.nan
    except (StopIteration, ValueError) as error:
        raise Refusal(
            "it holds reflectivity, but its metadata lacks a readable time, gain or offset"
        ) from error
    provenance = Provenance(card=SourceCard(name="radar", kind="radar", title="Radar"))
    return frame_reading("reflectivity", values, "dBZ", grid, provenance, valid_time=time)


def _crs(keys: dict[int, int]) -> str:
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    if keys.get(_MODEL) == _IN_DEGREES:
        return GEOGRAPHIC
    try:
        if CRS(code := f"EPSG:{keys.get(_PROJECTION)}").axis_info[0].unit_name == "metre":
            return code
    except CRSError:
        pass
    raise Refusal("its projection is not an EPSG code in metres; reproject it, for example to EPSG:4326")
