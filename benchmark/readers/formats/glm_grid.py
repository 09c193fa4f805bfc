"""Lightning densities on the GOES fixed grid, as glmtools and the NWS make them from GLM."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np

from benchmark.readers import cf, netcdf
from benchmark.readers.fields import frame_reading, slug
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions
from benchmark.readers.sources import variant

NAME = "GOES GLM grids"
ORDER = 26


def recognises(file: InputFile) -> bool:
    return {name.lower() for name in netcdf.names_in(file)} >= {
        "goes_imager_projection",
        "flash_extent_density",
    }


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    with netcdf.open_dataset(file) as dataset:
        start, end = (netcdf.required_time(dataset, f"time_coverage_{edge}") for edge in ("start", "end"))
        card = variant("glm", f"{cf.text(dataset, 'platform_ID').lstrip('G')}-grid".lstrip("-"))
        provenance = Provenance(card=card, not_before=netcdf.stated_time(dataset, "date_created"))
        images = [v for v in dataset.variables.values() if v.ndim == 2 and "DQF" not in v.name]
        for image in images:
            plane, name = cf.find_plane(dataset, image, options.bbox), slug(image.name)
            values = plane.frame(image)
            if "area" not in name:  # The fill value is 0: no lightning, which is not a gap.
                values = np.nan_to_num(values)
            units = " ".join(cf.text(image, "units").split()) or "1"
            window = (end - start) / timedelta(hours=1)
            yield frame_reading(
                name, values, units, plane.layout.grid, provenance, valid_time=end, window_hours=window
            )
