"""The Aviation Weather Center's table of current METARs. The values are decoded from the reports themselves."""

from collections.abc import Iterator
from datetime import timedelta

from benchmark.readers.formats.metar_text import LATE_BY
from benchmark.readers.reading import InputFile, Provenance, ReadOptions, TableReading
from benchmark.readers.sources import KNOWN_SOURCES
from benchmark.readers.stations.metar import rows_of
from benchmark.readers.stations.positions import locate
from benchmark.readers.tabular import has_columns, table_of

NAME = "AWC METAR cache"
_COLUMNS = ("raw_text", "station_id", "observation_time")


def recognises(file: InputFile) -> bool:
    return has_columns(file, *_COLUMNS)


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    import pandas as pd

    table = table_of(file, _COLUMNS)
    stations = table.raw("station_id")
    reports = pd.DataFrame(
        {"station": stations, "valid_time": table.times("observation_time", required=True)}
    )
    known = locate(stations, file, options)
    north, east = table.numbers("latitude"), table.numbers("longitude")
    stated = (north.abs() <= 90) & (east.abs() <= 180)  # An unknown position is blank, or -99.99.
    reports["latitude"] = north.where(stated, known["latitude"])
    reports["longitude"] = east.where(stated, known["longitude"])
    texts = table.raw("raw_text")
    special = (
        (table.raw("metar_type") if table.find("metar_type") else texts).str.upper().str.startswith("SPECI")
    )
    card = KNOWN_SOURCES["metar"]
    for corrected, rows in rows_of(reports, texts.tolist(), special).groupby("corrected"):
        latency = (card.latency or timedelta()) + LATE_BY if corrected else None
        yield TableReading(rows, Provenance(card=card, latency=latency))
