"""Opens netCDF files and Zarr stores: CF data through xarray, and products that are not CF through netCDF4."""

import math
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from benchmark.contracts.errors import Refusal
from benchmark.readers.cf import text
from benchmark.readers.cf_repairs import masked, repaired
from benchmark.readers.expansion import check_values, size_on_disk
from benchmark.readers.reading import InputFile

MAX_VARIABLE_CELLS = 20_000_000_000
MAX_CHUNK_BYTES = 2**30
VALUES_ALWAYS_ALLOWED = 50_000_000


def is_netcdf(file: InputFile) -> bool:
    return file.head.startswith((b"\x89HDF\r\n\x1a\n", b"CDF\x01", b"CDF\x02", b"CDF\x05"))


def names_in(file: InputFile) -> frozenset[str]:
    """A netCDF file's variables and global attributes, by which its product is told. Empty for other files."""
    if not is_netcdf(file):
        return frozenset()
    status = file.path.stat()
    return _names(file.path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1)
def _names(path: Path, *version: int) -> frozenset[str]:
    import netCDF4

    with suppress(OSError, RuntimeError), netCDF4.Dataset(path) as dataset:
        return frozenset([*dataset.variables, *dataset.ncattrs()])
    return frozenset()


def _netcdf(file: InputFile) -> Any:
    import netCDF4

    try:
        return netCDF4.Dataset(file.path)
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise Refusal(f"the netCDF file is truncated or damaged ({cause})") from error


def open_cf(file: InputFile) -> "CfView":
    """The one way in for CF data, with its producer's names and the user's corrections. The caller closes it."""
    import xarray as xr

    engine = "zarr" if file.path.is_dir() else "netcdf4"
    if engine == "netcdf4":
        with open_dataset(file):  # Its checks come before xarray reads anything.
            pass
    try:
        with warnings.catch_warnings(action="ignore"):
            raw = xr.open_dataset(
                file.path, engine=engine, decode_cf=False, create_default_indexes=False, cache=False
            )
    except (OSError, ValueError, KeyError, TypeError) as error:
        kind = "Zarr store" if engine == "zarr" else "netCDF file"
        raise Refusal(f"the {kind} is damaged, or lacks dimension names ({error})") from error
    with as_damage():
        _check_sizes(CfView(raw), file)
        view = CfView(repaired(raw, file))
    view.close = raw.close
    return view


@contextmanager
def as_damage() -> Iterator[None]:
    """What the libraries raise within the block is refused as damage."""
    try:
        yield
    except Refusal:
        raise
    except (OSError, RuntimeError, ValueError, LookupError, OverflowError) as error:
        raise Refusal(f"the data is damaged or incomplete ({error})") from error


@contextmanager
def open_dataset(file: InputFile) -> Iterator[Any]:
    """With the interface of the netCDF4 library, for products whose groups or layout are their own."""
    dataset = open_cf(file) if file.path.is_dir() else _netcdf(file)
    with closing(dataset), as_damage():
        if not file.path.is_dir():
            _check_length(dataset, file)
            _check_sizes(dataset, file)
        yield dataset


def stated_time(dataset: Any, attribute: str) -> datetime | None:
    """A global attribute in ISO 8601, to the second."""
    stated = text(dataset, attribute).removesuffix("GMT").removesuffix("UTC").strip()
    with suppress(ValueError):
        moment = datetime.fromisoformat(stated).replace(microsecond=0)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def required_time(dataset: Any, attribute: str) -> datetime:
    if moment := stated_time(dataset, attribute):
        return moment
    raise Refusal(f"its attribute {attribute!r} is absent, or is not a time")


def _check_sizes(dataset: Any, file: InputFile) -> None:
    """A small file can declare any size, since unwritten chunks take no room."""
    for variable in dataset.variables.values():
        if math.prod(variable.shape) > MAX_VARIABLE_CELLS:
            raise Refusal(f"variable {variable.name!r} is over the limit of {MAX_VARIABLE_CELLS:,} values")
        chunks = variable.chunking()
        if isinstance(chunks, list | tuple) and 4 * math.prod(chunks) > MAX_CHUNK_BYTES:
            raise Refusal(f"variable {variable.name!r} has chunks over the limit of 1 GiB")
    values = sum(math.prod(variable.shape) for variable in dataset.variables.values())
    check_values(values, size_on_disk(file.path), VALUES_ALWAYS_ALLOWED)


def _check_length(dataset: Any, file: InputFile) -> None:
    """The library reads zeros past the end of a classic file, which would pass for dry weather."""
    if not dataset.data_model.startswith("NETCDF3"):
        return
    holders = [dataset, *dataset.variables.values()]
    least_header = 32 + sum(12 + len(name) for holder in holders for name in holder.ncattrs())
    needed = least_header + sum(v.size * v.dtype.itemsize for v in dataset.variables.values())
    if (size := file.path.stat().st_size) < needed:
        raise Refusal(f"the netCDF file is truncated: {size:,} of at least {needed:,} bytes are there")
    if dataset.data_model != "NETCDF3_64BIT_DATA":
        from scipy.io import netcdf_file

        try:  # SciPy maps each variable at its own offset, so it also misses the last few bytes.
            netcdf_file(file.path, mmap=True).close()
        except (ValueError, IndexError, TypeError) as error:
            raise Refusal(f"the netCDF file is truncated: it ends too soon, at byte {size:,}") from error


class _Attributes:
    attributes: dict[str, Any]

    def ncattrs(self) -> list[str]:
        return list(self.attributes)

    def getncattr(self, name: str) -> Any:
        return self.attributes[name]


class _Array(_Attributes):
    def __init__(self, name: str, variable: Any) -> None:
        self.name, self.variable, self.attributes = name, variable, variable.attrs
        self.dimensions, self.shape, self.dtype = variable.dims, variable.shape, variable.dtype
        self.ndim, self.size = variable.ndim, variable.size

    def __getitem__(self, index: Any) -> Any:
        return masked(self.variable[index].to_numpy().copy(), self.attributes)

    def chunking(self) -> Any:
        return self.variable.encoding.get("chunks")


class CfView(_Attributes):
    """An xarray dataset, `data`, with the attribute interface of the netCDF4 library."""

    def __init__(self, data: Any) -> None:
        self.data, self.attributes, self.close = data, data.attrs, data.close
        self.variables = {str(name): _Array(str(name), array) for name, array in data.variables.items()}
