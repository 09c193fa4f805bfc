"""Local storm reports: two fixed-width lines each, in the office's local time, and then remarks."""

import math
import re
from datetime import UTC, datetime, timedelta
from typing import Any

from benchmark.contracts.errors import Refusal
from benchmark.readers.bulletins import Bulletin
from benchmark.readers.reading import Provenance, TableReading
from benchmark.readers.sources import KNOWN_SOURCES
from benchmark.readers.text.issuance import hour_of_day, local_time
from benchmark.readers.text.products import latency_of
from benchmark.readers.text.reports import rating, report, report_rows

_ENTRY = re.compile(
    r"^((\d\d?)(\d\d) (?:([AP])M|UTC) .*)\n+((\d\d)/(\d\d)/(\d{4}).*)((?:\n(?: .*)?$)*)", re.M
)
_POSITION = re.compile(r"(\d\d?\.\d+)([NS]) +(\d{1,3}\.\d+)([EW])\s*$")
_CLOCK_TOLERANCE = timedelta(minutes=10)


def local_reports(bulletin: Bulletin, issued: datetime) -> TableReading | None:
    """They carry the product's issue time, since a report can be published days after its event."""
    reports = [_report(entry, bulletin, issued) for entry in _ENTRY.finditer(bulletin.text)]
    if len(reports) < len(re.findall(r"^\d{3,4} [AP]M {3}", bulletin.text, re.M)):
        raise Refusal(f"line {bulletin.line}: one of the product's reports lacks its second line")
    if not reports:
        return None
    rows = report_rows(reports).assign(issue_time=issued, part=f"{bulletin.office}{bulletin.amendment}")
    return TableReading(
        rows, Provenance(card=KNOWN_SOURCES["lsr"], latency=latency_of(bulletin, issued, "lsr"))
    )


def _report(entry: re.Match[str], bulletin: Bulletin, issued: datetime) -> dict[str, Any]:
    first, hour, minute, half, second, month, day, year, remarks = entry.groups()
    line = bulletin.line + bulletin.text.count("\n", 0, entry.start())
    written = local_time(bulletin.text)
    zone = (written.tzinfo if written else None) if half else UTC
    if zone is None:
        raise Refusal(f"line {line}: the report is in local time, and the product names no known time zone")
    try:
        time = datetime(
            int(year), int(month), int(day), hour_of_day(int(hour), half), int(minute), tzinfo=zone
        )
    except ValueError:
        raise Refusal(f"line {line}: the report's date or time does not exist") from None
    kind, size = first[12:29].strip(), second[12:29].strip().upper()
    amount = re.fullmatch(r"([EMU]?) ?(-?\d*\.?\d+|TRACE) *([A-Z]*)", size)
    magnitude, units = (float(amount[2].replace("TRACE", "0")), amount[3]) if amount else (math.nan, "")
    if re.fullmatch(r"E?F\d", size):
        magnitude, units = rating(size)
    place = _POSITION.search(first)
    return report(
        kind.upper(),
        magnitude,
        units,
        valid_time=time.astimezone(UTC),
        latitude=float(place[1]) * (1 if place[2] == "N" else -1) if place else math.nan,
        longitude=float(place[3]) * (1 if place[4] == "E" else -1) if place else math.nan,
        flag="dated_after_issue" if time > issued + _CLOCK_TOLERANCE else "trace" if "TRACE" in size else "",
        measured=bool(amount and amount[1] == "M"),
        place=first[29 : place.start() if place else 53].strip(),
        state=second[48:50].strip(),
        reporter=second[53:].strip(),
        remarks=" ".join(remarks.split()),
    )
