"""Rain rate, accumulation and reflectivity grids in CF netCDF."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import CANONICAL_UNITS, NO_ECHO_DBZ, ObjectHeader, SourceCard
from benchmark.readers import cf
from benchmark.readers.layout import check_size, lay_out, suspect_flags
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions
from benchmark.readers.units import conversion

NAME = "CF netCDF grid"
ORDER = 80

SIMULATED_ATTRIBUTE = "wrb_simulated"

_RATE, _AMOUNT, _REFLECTIVITY = "precipitation_rate", "precipitation_amount", "reflectivity"
STANDARD_NAMES = {
    "lwe_precipitation_rate": _RATE,
    "precipitation_flux": _RATE,
    "rainfall_rate": _RATE,
    "rainfall_flux": _RATE,
    "radar_estimated_rain_rate": _RATE,
    "precipitation_amount": _AMOUNT,
    "lwe_thickness_of_precipitation_amount": _AMOUNT,
    "rainfall_amount": _AMOUNT,
    "thickness_of_rainfall_amount": _AMOUNT,
    "equivalent_reflectivity_factor": _REFLECTIVITY,
    "radar_equivalent_reflectivity_factor": _REFLECTIVITY,
    "radar_equivalent_reflectivity_factor_h": _REFLECTIVITY,
}
_RAIN_WORDS = re.compile(r"precip|rain|prcp|qpe|^(pr|tp|rr|rate)\b")
_ECHO_WORDS = re.compile(r"refl|dbz")


def recognises(file: InputFile) -> bool:
    return file.head.startswith((b"\x89HDF\r\n\x1a\n", b"CDF\x01", b"CDF\x02", b"CDF\x05"))


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    import netCDF4

    try:
        dataset = netCDF4.Dataset(file.path)
    except OSError as error:
        raise Refusal(f"the netCDF file is truncated or damaged ({error.strerror})") from error
    with dataset:
        _check_length(dataset, file)
        for quantity, variable in _fields(dataset).items():
            try:
                yield from _frames(dataset, variable, quantity, options)
            except Refusal as refusal:
                raise Refusal(f"variable {variable.name!r}: {refusal}") from refusal
            except (OSError, RuntimeError, ValueError) as error:
                raise Refusal(f"variable {variable.name!r}: the data is damaged ({error})") from error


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


def _fields(dataset: Any) -> dict[str, Any]:
    """The variable that holds each quantity: by standard name, or failing that by name and units."""
    grids = [v for v in dataset.variables.values() if v.ndim >= 2]
    matches = [(q, v) for v in grids if (q := STANDARD_NAMES.get(cf.text(v, "standard_name")))]
    matches = matches or [(q, v) for v in grids if (q := _guess_quantity(v))]
    if not matches:
        raise Refusal(
            f"none of its grids ({', '.join(v.name for v in grids) or 'it has none'}) has the standard_name "
            "and units of a rain rate, an accumulation or a reflectivity"
        )
    fields: dict[str, Any] = {}
    for quantity, variable in matches:
        if fields.setdefault(quantity, variable) is not variable:
            raise Refusal(
                f"both {fields[quantity].name!r} and {variable.name!r} are a {quantity}; save one to a file"
            )
    return fields


def _guess_quantity(variable: Any) -> str | None:
    if cf.text(variable, "standard_name") not in ("", "unknown", *CANONICAL_UNITS):
        return None
    words = f"{variable.name} {cf.text(variable, 'long_name')}".lower()
    units = cf.text(variable, "units")
    if units.lower() == "dbz" or (not units and _ECHO_WORDS.search(words)):
        return _REFLECTIVITY
    if not _RAIN_WORDS.search(words) or "flag_meanings" in variable.ncattrs():
        return None
    for quantity in (_RATE, _AMOUNT):
        try:
            if units:
                conversion(units, quantity)
        except Refusal:
            continue
        return quantity  # One without units is refused for that, by name.
    return None


def _frames(dataset: Any, variable: Any, quantity: str, options: ReadOptions) -> Iterator[Reading]:
    if not (units := cf.text(variable, "units")):
        raise Refusal(f"it has no units attribute (such as {CANONICAL_UNITS[quantity]!r})")
    factor, offset = conversion(units, quantity)
    times = cf.read_times(dataset, variable)
    if not times.ends:
        raise Refusal("its time coordinate is empty")
    x, y = cf.find_axis(dataset, variable, "X"), cf.find_axis(dataset, variable, "Y")
    if x is None or y is None or x.dimensions == y.dimensions:
        raise Refusal("it has no one-dimensional x and y (or longitude and latitude) coordinates")
    check_size(y.size, x.size)
    layout = lay_out(*cf.read_place(dataset, variable, x, y), options.bbox)
    plane = (y.dimensions[0], x.dimensions[0])
    for name, size in zip(variable.dimensions, variable.shape, strict=True):
        if size != 1 and name not in (*plane, times.dimension):
            raise Refusal(f"it has {size} values along {name!r}; save one level or member to a file")
    windows, window_flags = _windows(times, quantity)
    # Some writers give every observation a reference time equal to its own.
    issues = None if times.issues in (times.ends, times.starts) else times.issues
    provenance = _provenance(dataset, forecast=issues is not None)
    for step, valid_time in enumerate(times.ends):
        index = tuple(
            slice(None) if d in plane else step * (d == times.dimension) for d in variable.dimensions
        )
        frame: Any = np.ma.filled(np.ma.asarray(variable[index], dtype=float), np.nan)
        if variable.dimensions.index(plane[0]) > variable.dimensions.index(plane[1]):
            frame = frame.T
        values = layout.arrange(frame if (factor, offset) == (1, 0) else frame * factor + offset)
        if quantity == _REFLECTIVITY:
            values[np.isneginf(values)] = NO_ECHO_DBZ
        values[~np.isfinite(values)] = np.nan
        header = ObjectHeader(
            source=provenance.card.name,
            kind="grid",
            variable=quantity,
            units=CANONICAL_UNITS[quantity],
            valid_time=valid_time,
            window_hours=windows[step],
            issue_time=issues[step] if issues else None,
            flags=suspect_flags(quantity, values) + window_flags,
        )
        yield Reading(header, layout.grid.field(values, units=header.units), provenance)


def _windows(times: cf.Times, quantity: str) -> tuple[list[float], tuple[str, ...]]:
    if times.starts is not None:
        hours = [
            (end - start).total_seconds() / 3600 for start, end in zip(times.starts, times.ends, strict=True)
        ]
        if min(hours) < 0 or (quantity == _AMOUNT and max(hours) == 0):
            raise Refusal("its time window does not start before it ends")
        return hours, ()
    if quantity != _AMOUNT:
        return [0.0] * len(times.ends), ()
    steps = {abs(later - earlier) for earlier, later in pairwise(times.ends)}
    if len(steps) != 1:
        raise Refusal("it is an accumulation whose period is not stated; give its time coordinate bounds")
    return [steps.pop().total_seconds() / 3600] * len(times.ends), ("window_from_spacing",)


def _provenance(dataset: Any, *, forecast: bool) -> Provenance:
    # The file's title is left out: it may name the event, and participants read the card.
    card = (
        SourceCard(name="model", kind="model", title="Forecast grid")
        if forecast
        else SourceCard(name="radar", kind="radar", title="Radar")
    )
    licence = cf.text(dataset, "license") or cf.text(dataset, "licence")
    return Provenance(
        card=card.model_copy(update={"licence": licence}),
        simulated=bool(cf.text(dataset, SIMULATED_ATTRIBUTE)),
    )
