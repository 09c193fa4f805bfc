"""Says how a file is read, so that a person can check it and correct it."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.readers import cf, cf_repairs, cf_variables, registry
from benchmark.readers.corrections import IGNORE, NONE, Corrections
from benchmark.readers.expansion import naming
from benchmark.readers.files import each_opened
from benchmark.readers.formats import cf_grid, station_series, tidy_table, zarr_grid
from benchmark.readers.netcdf import as_damage, open_cf
from benchmark.readers.producers import variable_named
from benchmark.readers.reading import InputFile
from benchmark.readers.tabular import layout, roles
from benchmark.readers.tabular.series import read_sheets

Shown = dict[str, Any]
MOST_RANGED = 5_000_000
"""A larger variable is not read through only to show its range."""


def _period(dataset: Any) -> list[str]:
    import cftime

    for clock in (
        own for own in dataset.variables.values() if " since " in cf.text(own, "units") and own.size
    ):
        with suppress(ValueError, OverflowError, TypeError):
            times, calendar = cf.numbers(clock), cf.text(clock, "calendar").lower() or "standard"
            ends = cftime.num2date([times.min(), times.max()], cf.text(clock, "units"), calendar)
            return [str(end)[:16] for end in ends]
    return []


def _range(array: Any) -> Shown:
    values = cf.numbers(array)
    values = values[np.isfinite(values)]
    low, high = (float(end(values)) if len(values) else None for end in (np.min, np.max))
    return {"variable": array.name, "units": cf.text(array, "units"), "min": low, "max": high}


def _grid(file: InputFile) -> Shown:
    with closing(open_cf(file)) as dataset, as_damage():
        arrays = [
            array for name, array in dataset.variables.items() if array.ndim and name not in dataset.data.dims
        ]
        known = {array.name: name for name, array in cf_variables.named_variables(arrays)}
        about = [array.attributes for array in arrays]
        windows = (own[cf_repairs.WINDOW] for own in about if cf_repairs.WINDOW in own)
        return {
            "producer": dataset.attributes[cf_repairs.PRODUCER],
            "columns": [
                {"name": array.name, "role": role or IGNORE, "unit": str(array.attributes.get("units", ""))}
                for array in arrays
                if (role := known.get(array.name) or variable_named(array.name)) or array.ndim > 2
            ],
            "period": _period(dataset),
            "ranges": [
                _range(array) for array in arrays if array.name in known and 0 < array.size <= MOST_RANGED
            ],
            "missing": sorted({f"{code:g}" for own in about for code in own.get(cf_repairs.CODES, ())}),
            "rain_window": next((own if isinstance(own, str) else f"{own:g}h" for own in windows), ""),
            "questions": [own[cf_repairs.QUESTION] for own in about if cf_repairs.QUESTION in own],
        }


def _shown(file: InputFile, series: bool) -> Iterator[Shown]:
    try:
        reader = registry.format_of(file)
    except Refusal:
        # It may be a table whose columns have yet to be named.
        if not (layout.is_workbook(file) or (layout.is_text(file) and file.head.count(b"\n") > 1)):
            raise
        reader = station_series
    if reader in (cf_grid, zarr_grid):
        yield {"format": reader.NAME, **_grid(file)}
    elif reader is tidy_table and not series:
        yield {"format": reader.NAME, **roles.shown(tidy_table.table_in(file))}
    elif reader in (station_series, tidy_table):
        yield from ({"format": station_series.NAME, **sheet.shown()} for sheet in read_sheets(file))
    else:
        yield {"format": reader.NAME}


def what_was_read(
    path: str | Path, corrections: Corrections = NONE, *, name: str = "", series: bool = False
) -> list[Shown]:
    """One entry for each sheet or zipped file. With `series`, any table is read as the analyst reads it."""
    with naming(name or path), closing(each_opened(Path(path), corrections)) as files:
        return [{"file": name or file.name, **shown} for file in files for shown in _shown(file, series)]
