"""Forecasts, reanalyses and precipitation analyses in GRIB1 and GRIB2. Headers decide, never file names."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import cache

from benchmark.contracts.objects import CANONICAL_UNITS, FORECAST_KINDS
from benchmark.readers import grib, grib_origin, models
from benchmark.readers.fields import frame_reading
from benchmark.readers.grib_parameters import parameter_of
from benchmark.readers.grib_place import layout_of
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions
from benchmark.readers.winds import with_winds

NAME = "GRIB"
ORDER = 15


def recognises(file: InputFile) -> bool:
    return grib.start_of_grib(file.head) is not None


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    return with_winds(_fields(file, options))


def _fields(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    folder_member = cache(lambda: grib_origin.member_by_folder(file))
    seen: Counter[object] = Counter()
    for number, raw in enumerate(grib.raw_messages(file.path), start=1):
        with grib.decoded(raw, number) as message:
            reading = _field(message, file, options, folder_member)
        if reading is None:
            continue
        header = reading.header
        seen[header.identity] += 1
        if (count := seen[header.identity]) == 1:
            yield reading
        elif header.variable not in CANONICAL_UNITS:  # GFS lists its first rain totals twice.
            renamed = header.model_copy(update={"variable": f"{header.variable}_{count}"})
            yield Reading(renamed, reading.payload, reading.provenance)


def _field(
    message: grib.Message, file: InputFile, options: ReadOptions, folder_member: Callable[[], str]
) -> Reading | None:
    variable, units, factor = parameter_of(message)
    reference, (start, end) = message.reference_time(), message.steps()
    card, member = grib_origin.card_of(message, file), grib_origin.member_of(message)
    if variable == "precipitation_amount" and start == end:
        if card.kind == "reanalysis":
            start = end - timedelta(hours=1)
        elif not end:
            return None  # A run's first step has a total over no time at all.
        else:
            start = timedelta()  # ECMWF's GRIB1 calls a total since the run's start "instant".
    issue_time = reference if card.kind in FORECAST_KINDS else None
    if issue_time:
        member = member or (folder_member() if card.name in ("wrf", "model") else "")
        provenance = models.forecast_provenance(models.as_ensemble(card) if member else card, end)
    else:
        provenance = Provenance(card=card, retrospective=card.kind == "reanalysis")
    layout = layout_of(message, options.bbox)
    values = layout.arrange(message.values())
    return frame_reading(
        variable,
        values if factor == 1 else values * factor,
        units,
        layout.grid,
        provenance,
        valid_time=reference + end,
        window_hours=(end - start) / timedelta(hours=1),
        issue_time=issue_time,
        part=member,
        model_version=models.version_of(card.name, issue_time),
    )
