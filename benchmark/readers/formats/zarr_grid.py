"""Zarr 2 and 3 stores that follow the CF conventions, as xarray writes them."""

from benchmark.readers.cf_fields import read_dataset as read
from benchmark.readers.reading import InputFile

__all__ = ["read", "recognises"]

NAME = "Zarr"
ORDER = 1


def recognises(file: InputFile) -> bool:
    return (file.path / "zarr.json").is_file() or (file.path / ".zgroup").is_file()
