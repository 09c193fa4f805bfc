"""Convective rainfall from Meteosat, by the NWC SAF. Its `crr` is a class, not a rate, and is left out."""

from collections.abc import Iterator

from benchmark.readers import cf, netcdf
from benchmark.readers.fields import frame_reading
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions
from benchmark.readers.sources import KNOWN_SOURCES

NAME = "MSG CRR"
ORDER = 30

_PRODUCTS = {"crr_intensity": ("precipitation_rate", 0), "crr_accum": ("precipitation_amount", 1)}


def recognises(file: InputFile) -> bool:
    return netcdf.names_in(file) >= {"crr_intensity", "nominal_product_time"}


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    with netcdf.open_dataset(file) as dataset:
        slot = netcdf.required_time(dataset, "nominal_product_time")
        made = netcdf.stated_time(dataset, "date_created") or netcdf.stated_time(dataset, "time_coverage_end")
        provenance = Provenance(card=KNOWN_SOURCES["msg-crr"], not_before=made)
        plane = cf.find_plane(dataset, dataset["crr_intensity"], options.bbox)
        for own, (name, hours) in _PRODUCTS.items():
            if own in dataset.variables:
                values, units = plane.frame(dataset[own]), cf.text(dataset[own], "units")
                grid = plane.layout.grid
                yield frame_reading(
                    name, values, units, grid, provenance, valid_time=slot, window_hours=hours
                )
