"""GOES-R imagery and its Level 2 products, on the satellite's fixed grid."""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.readers import cf, netcdf
from benchmark.readers.fields import Field, at_level, frame_reading, slug
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions
from benchmark.readers.sources import variant

NAME = "GOES ABI"
ORDER = 30

WINDOW_BAND = 13
"""The clean infrared window, which is the plain `brightness_temperature`."""
_NAMES = {"toa_brightness_temperature": "brightness_temperature", "rainfall_rate": "precipitation_rate"}
_FIRST_THERMAL_BAND = 7
_AFTER_THE_SCAN = timedelta(minutes=2)


def recognises(file: InputFile) -> bool:
    return netcdf.names_in(file) >= {"goes_imager_projection", "time_coverage_start"}


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    with netcdf.open_dataset(file) as dataset:
        start, end = (netcdf.required_time(dataset, f"time_coverage_{edge}") for edge in ("start", "end"))
        provenance = Provenance(
            card=variant("goes", _feed(dataset)),
            latency=end - start + _AFTER_THE_SCAN,
            not_before=netcdf.stated_time(dataset, "date_created") or end,
        )
        images = [v for v in dataset.variables.values() if v.dimensions == ("y", "x") and "DQF" not in v.name]
        if not images:
            raise Refusal("it holds no image")
        plane, taken = cf.find_plane(dataset, images[0], options.bbox), set()
        for image in images:
            standard, units = cf.text(image, "standard_name"), cf.text(image, "units") or "1"
            name, values = _NAMES.get(standard, standard or slug(image.name)), plane.frame(image)
            band = _band(dataset, image)
            if image.name == "Rad" and band >= _FIRST_THERMAL_BAND:
                name, units, values = "brightness_temperature", "K", _temperature(dataset, values)
            name = at_level(name, f"band{band:02}" if band not in (0, WINDOW_BAND) else "")
            name = slug(image.name) if name in taken else name
            taken.add(name)
            yield frame_reading(name, values, units, plane.layout.grid, provenance, valid_time=start)


def _feed(dataset: Any) -> str:
    """Such as `16-C` or `18-M2`: each satellite's sector has its own grid."""
    sector = re.search(r"(M[12])-M\d", cf.text(dataset, "dataset_name"))
    parts = (
        cf.text(dataset, "platform_ID").lstrip("G"),
        sector[1] if sector else cf.text(dataset, "scene_id")[:1],
    )
    return "-".join(filter(None, parts))


def _band(dataset: Any, image: Any) -> int:
    if found := re.fullmatch(r"CMI_C(\d\d)", image.name):
        return int(found[1])
    return int(cf.numbers(dataset["band_id"]).ravel()[0]) if image.name in ("CMI", "Rad") else 0


def _temperature(dataset: Any, radiance: Field) -> Field:
    """The inverse Planck function with the file's own band correction."""
    fk1, fk2, bc1, bc2 = (float(cf.numbers(dataset[f"planck_{key}"])) for key in ("fk1", "fk2", "bc1", "bc2"))
    positive = np.where(radiance > 0, radiance, np.nan)
    return ((fk2 / np.log(fk1 / positive + 1) - bc1) / bc2).astype(np.float32)
