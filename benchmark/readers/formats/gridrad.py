"""GridRad's three-dimensional reflectivity, as its column maximum.

Only bins with echo are stored: `index` gives each one's place in the flattened (altitude, latitude, longitude)
array. `Nradobs` counts the radars' looks at every bin, and so tells no echo from no coverage.
"""

from collections.abc import Iterator

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import GEOGRAPHIC
from benchmark.contracts.objects import NO_ECHO_DBZ
from benchmark.readers import cf, netcdf
from benchmark.readers.fields import frame_reading
from benchmark.readers.layout import check_size, lay_out
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions
from benchmark.readers.sources import KNOWN_SOURCES

NAME = "GridRad"
ORDER = 30


def recognises(file: InputFile) -> bool:
    return netcdf.names_in(file) >= {"index", "Reflectivity", "Nradobs", "Longitude", "Latitude", "Altitude"}


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    with netcdf.open_dataset(file) as dataset:
        nz, ny, nx = (dataset[name].size for name in ("Altitude", "Latitude", "Longitude"))
        check_size(ny, nx)
        check_size(1, dataset["index"].size)
        layout = lay_out(
            cf.numbers(dataset["Longitude"]), cf.numbers(dataset["Latitude"]), GEOGRAPHIC, options.bbox
        )
        index = np.ma.filled(dataset["index"][...], -1).astype(np.int64).ravel()
        echoes = cf.numbers(dataset["Reflectivity"]).astype(np.float32).ravel()
        if index.size != echoes.size or ((index < 0) | (index >= nz * ny * nx)).any():
            raise Refusal(f"its index does not fit its echoes and its grid of {nz} x {ny} x {nx} bins")
        field = np.full((ny, nx), np.nan, np.float32)
        for level in range(nz):
            field[np.ma.filled(dataset["Nradobs"][..., level, :, :], 0).reshape(ny, nx) > 0] = NO_ECHO_DBZ
        np.fmax.at(field.ravel(), index % (ny * nx), echoes)
        time = netcdf.required_time(dataset, "Analysis_time")
    provenance = Provenance(card=KNOWN_SOURCES["gridrad"], retrospective=True)
    yield frame_reading(
        "reflectivity", layout.arrange(field), "dBZ", layout.grid, provenance, valid_time=time
    )
