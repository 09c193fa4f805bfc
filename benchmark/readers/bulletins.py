"""WMO bulletins, whose headers state a day, an hour and a minute, but no month or year."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from benchmark.contracts.errors import Refusal
from benchmark.readers.reading import InputFile, ReadOptions

HEADER = re.compile(r"^[ \x01]*([A-Z]{4}(?:\d\d)?) ([A-Z]{4}) (\d{6})(?: ([A-Z]{3}))? *$", re.M)
_MONTH_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_]?(0[1-9]|1[0-2])(?:[-_]?[0-3]\d(?:\d\d){0,3})?(?!\d)")


class Bulletin(NamedTuple):
    heading: str
    office: str
    stamp: str
    """DDHHMM."""
    amendment: str
    """Such as `CCA` (corrected), `AAA` (amended) or `RRA` (delayed)."""
    text: str
    """From the header on."""
    line: int


def bulletins_of(text: str) -> Iterator[Bulletin]:
    """An archive's file may hold many, one after another."""
    headers = list(HEADER.finditer(text))
    line, counted = 1, 0
    for header, end in zip(headers, [*(h.start() for h in headers[1:]), len(text)], strict=False):
        line, counted = line + text.count("\n", counted, header.start()), header.start()
        body = re.sub(r"[\x00-\x08\x0b-\x1f]", "", text[header.start() : end].split("\x03")[0])
        if end < len(text):
            body = re.sub(r"\n\d{3,5} *\s*\Z", "", body)  # The next bulletin's sequence number.
        yield Bulletin(header[1], header[2], header[3], header[4] or "", body.strip() + "\n", line)


def nearest(stamp: str, reference: datetime) -> datetime | None:
    """The time DDHHMM that is closest to the reference, in its month or the one before or after."""
    months = (divmod(reference.year * 12 + reference.month - 1 + step, 12) for step in (-1, 0, 1))
    found = filter(None, (in_month(stamp, year, month + 1) for year, month in months))
    return min(found, key=lambda moment: abs(moment - reference), default=None)


def in_month(stamp: str, year: int, month: int) -> datetime | None:
    try:
        return datetime(year, month, int(stamp[:2]), int(stamp[2:4]), int(stamp[4:6]), tzinfo=UTC)
    except ValueError:
        return None


def in_given_month(stamp: str, file: InputFile, options: ReadOptions) -> datetime:
    """By the option, or else by the file's name. Never by today's date."""
    if options.month:
        year, month = options.month.year, options.month.month
    elif named := _MONTH_IN_NAME.search(file.name):
        year, month = int(named[1]), int(named[2])
    else:
        raise Refusal(
            f"the time {stamp}Z has no month or year, and nothing else in the file states them; "
            "give --month YYYY-MM, or put the date in the file's name"
        )
    if moment := in_month(stamp, year, month):
        return moment
    raise Refusal(f"{stamp}Z is not a day and time in {year}-{month:02}")
