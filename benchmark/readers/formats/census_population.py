"""The Census Bureau's county population estimates, joined to county polygons. The version is the year."""

import re
from collections.abc import Iterator

from benchmark.contracts.errors import Refusal
from benchmark.readers.exposure.layers import feature, layer
from benchmark.readers.reading import InputFile, Reading, ReadOptions
from benchmark.readers.tabular import has_columns, table_of

NAME = "Census county population"
_COLUMNS = ("state", "county", "ctyname")


def recognises(file: InputFile) -> bool:
    return has_columns(file, *_COLUMNS)


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    from benchmark.geography.boundaries import POSTAL_CODES, counties

    table = table_of(file, _COLUMNS)
    latest = max((name for name in table.columns if re.fullmatch(r"popestimate\d{4}", name)), default=None)
    if latest is None:
        raise Refusal("there is no column of population estimates, such as POPESTIMATE2019")
    table = table.where(table.numbers("county", required=True) > 0)  # County 0 is a state's total.
    numbers = table.numbers("state", required=True) * 1000 + table.numbers("county")
    if table.cells.empty:
        raise Refusal("the table lists no county")
    codes, people = numbers.map("{:05.0f}".format), table.counts(latest)
    if codes.duplicated().any():
        table.refuse("ctyname", codes.duplicated(), "is listed twice")
    # A county newer than the boundaries keeps its people, and has no geometry.
    features = [
        feature(
            counties()[code].geometry if code in counties() else None,
            id=code,
            name=name,
            state=POSTAL_CODES.get(code[:2], ""),
            population=int(count),
        )
        for code, name, count in sorted(zip(codes, table.texts("ctyname"), people, strict=True))
    ]
    yield from layer("population", features, options, source="census", version=int(latest[-4:]))
