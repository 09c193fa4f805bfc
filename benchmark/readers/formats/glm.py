"""The flashes of the Geostationary Lightning Mapper (LCFA), one object a file."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import ObjectHeader
from benchmark.readers import cf, netcdf
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions
from benchmark.readers.sources import variant

if TYPE_CHECKING:
    import pandas as pd

NAME = "GOES GLM flashes"
ORDER = 25

_OFFSET = "flash_time_offset_of_first_event"
_SECONDS = {"seconds": 1.0, "milliseconds": 0.001}


def recognises(file: InputFile) -> bool:
    return netcdf.names_in(file) >= {"flash_lat", "flash_lon", _OFFSET}


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    import pandas as pd

    from benchmark.readers import tables

    with netcdf.open_dataset(file) as dataset:
        start, end = (netcdf.required_time(dataset, f"time_coverage_{edge}") for edge in ("start", "end"))
        card = variant("glm", cf.text(dataset, "platform_ID").lstrip("G"))
        provenance = Provenance(card=card, not_before=netcdf.stated_time(dataset, "date_created"))
        rows = tables.normalised(_flashes(dataset, start)).dropna(
            subset=["latitude", "longitude", "valid_time"]
        )
    rows = tables.within(rows, options.bbox) if options.bbox else rows
    if rows.empty:
        watched = {"valid_time": [end], "value": 0.0, "window_hours": (end - start) / timedelta(hours=1)}
        rows = tables.normalised(pd.DataFrame(watched))
    rows = rows.sort_values("valid_time", kind="stable", ignore_index=True)
    header = ObjectHeader(
        source=card.name,
        kind="table",
        variable="lightning_flash",
        units="1",
        valid_time=end,
        first_valid_time=min(start, rows["valid_time"][0].floor("s").tz_localize("UTC").to_pydatetime()),
    )
    yield Reading(header, tables.payload_columns(rows), provenance)


def _flashes(dataset: Any, start: datetime) -> "pd.DataFrame":
    import pandas as pd

    offsets = dataset[_OFFSET]
    unit, _, epoch = cf.text(offsets, "units").partition(" since ")
    if unit not in _SECONDS:
        raise Refusal(f"its flash times are in {unit!r}; seconds or milliseconds are needed")
    if unit == "seconds" and offsets.dtype == np.int16 and "_Unsigned" not in offsets.ncattrs():
        # For some weeks of 2018 the offsets were unsigned without saying so.
        offsets.set_auto_maskandscale(False)
        elapsed = offsets[...].view(np.uint16) * float(offsets.scale_factor) + float(offsets.add_offset)
    else:
        elapsed = cf.numbers(offsets) * _SECONDS[unit]
    columns = {"latitude": "flash_lat", "longitude": "flash_lon", "energy_joules": "flash_energy"}
    found = {
        column: cf.numbers(dataset[name]) for column, name in columns.items() if name in dataset.variables
    }
    rows = pd.DataFrame(found).assign(value=1.0)
    rows["longitude"] = (rows["longitude"] + 180) % 360 - 180
    rows["valid_time"] = pd.to_datetime(epoch or start, utc=True) + pd.to_timedelta(elapsed, "s").round("ms")
    if "flash_quality_flag" in dataset.variables:
        rows["quality"] = cf.numbers(dataset["flash_quality_flag"])
    return rows
