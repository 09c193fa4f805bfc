"""Text products of the National Weather Service and its centres, one or many in a file."""

from collections.abc import Iterator

from benchmark.readers.bulletins import HEADER, bulletins_of
from benchmark.readers.documents import opening, text_of
from benchmark.readers.reading import InputFile, Reading, ReadOptions, TableReading
from benchmark.readers.text.issuance import issue_time
from benchmark.readers.text.local_reports import local_reports
from benchmark.readers.text.products import awips_id, product_reading

NAME = "NWS text"
ORDER = 58


def recognises(file: InputFile) -> bool:
    # GRIB and radar files can start with a bulletin's header too.
    return bool(HEADER.search(opening(file, 300))) and "\0" not in opening(file, 300)


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading | TableReading]:
    issued = None
    for bulletin in bulletins_of(text_of(file)):
        issued = issue_time(bulletin, file, options, issued)
        if awips_id(bulletin).startswith("LSR") and (reports := local_reports(bulletin, issued)):
            yield reports
        yield product_reading(bulletin, issued)
