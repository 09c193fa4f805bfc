"""When a product was issued: the header's day and time, in the month that something else in it tells."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from benchmark.contracts.errors import Refusal
from benchmark.official.vtec import VTEC, parse_vtec
from benchmark.readers import bulletins
from benchmark.readers.bulletins import Bulletin
from benchmark.readers.reading import InputFile, ReadOptions
from benchmark.readers.tabular.layout import decoded
from benchmark.readers.tabular.spellings import ZONE_HOURS

_LOCAL_TIME = re.compile(
    r"^(?:ISSUED AT )? *(\d\d?):?(\d\d) +(?:([AP])M +)?([A-Z]{3,4}) +[A-Z]{3,9},?"
    r" +([A-Z]{3})[A-Z]* +(\d\d?),? +(\d{4})\b",
    re.M | re.I,
)
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_NEIGHBOURS = 500


def hour_of_day(hour: int, half: str | None) -> int:
    return hour % 12 + 12 * (half.upper() == "P") if half else hour


def local_time(text: str) -> datetime | None:
    """From a line such as `543 PM CDT Fri Apr 26 2024`. It has no zone if the line's is unknown."""
    for found in _LOCAL_TIME.finditer(text):
        hours = ZONE_HOURS.get(found[4].upper())
        zone = None if hours is None else timezone(timedelta(hours=hours))
        with suppress(ValueError):
            month, hour = _MONTHS.index(found[5].upper()) + 1, hour_of_day(int(found[1]), found[3])
            return datetime(int(found[7]), month, int(found[6]), hour, int(found[2]), tzinfo=zone)
    return None


def issue_time(
    bulletin: Bulletin, file: InputFile, options: ReadOptions, previous: datetime | None
) -> datetime:
    reference = local_time(bulletin.text) or _first_vtec_time(bulletin.text) or previous
    if reference is None and options.month is None:
        reference = _from_neighbour(bulletin, file)
    if reference is None:
        return bulletins.in_given_month(bulletin.stamp, file, options)
    issued = bulletins.nearest(
        bulletin.stamp, reference if reference.tzinfo else reference.replace(tzinfo=UTC)
    )
    if issued is None:
        raise Refusal(f"line {bulletin.line}: the header's {bulletin.stamp} is not a day and time")
    return issued


def _first_vtec_time(text: str) -> datetime | None:
    with suppress(ValueError):
        codes = [parse_vtec(found[0]) for found in VTEC.finditer(text)]
        return min((time for code in codes for time in (code.start, code.end) if time), default=None)
    return None


def _from_neighbour(bulletin: Bulletin, file: InputFile) -> datetime | None:
    """A watch's aviation notice has no date, but the public notice of the same watch and minute has."""
    number = re.search(r"^WW 0*(\d+) ", bulletin.text, re.M)
    if not number or not file.folder:
        return None
    dates = set()
    for path in sorted(file.folder.iterdir())[:_NEIGHBOURS]:
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as stream:
                    text = decoded(stream.read(1024))
                same_watch = re.search(rf"(?:NUMBER|W[ST]) 0*{number[1]}\b", text, re.I)
                if (
                    same_watch
                    and f" {bulletin.office} {bulletin.stamp}" in text
                    and (time := local_time(text))
                ):
                    dates.add(time.replace(tzinfo=time.tzinfo or UTC))
    return min(dates) if len({(time.year, time.month) for time in dates}) == 1 else None
