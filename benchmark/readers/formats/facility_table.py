"""Tables of facilities, such as HIFLD's hospitals."""

from collections.abc import Iterator

from benchmark.readers.exposure.facilities import LATITUDE, LONGITUDE, facilities_of
from benchmark.readers.exposure.layers import layer
from benchmark.readers.reading import InputFile, Reading, ReadOptions
from benchmark.readers.tabular import has_columns, table_of

NAME = "facility table"
ORDER = 65
COLUMNS = ("name", "type", LATITUDE, LONGITUDE)


def recognises(file: InputFile) -> bool:
    return has_columns(file, *COLUMNS) and not has_columns(file, "variable", "value")


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    table = table_of(file, COLUMNS)
    source = "hospitals" if table.find("trauma") else "facilities"
    yield from layer("facilities", facilities_of(table), options, source=source)
