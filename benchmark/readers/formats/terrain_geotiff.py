"""An elevation model in GeoTIFF. The format names no variable, so its one band is taken as metres of height."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import GEOGRAPHIC
from benchmark.contracts.objects import TIMELESS
from benchmark.readers.fields import frame_reading
from benchmark.readers.layout import check_size, lay_out
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions
from benchmark.readers.sources import KNOWN_SOURCES

NAME = "GeoTIFF terrain"
ORDER = 20

_SCALE, _TIEPOINT, _KEYS, _NO_DATA = 33550, 33922, 34735, 42113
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
