"""METARs in WMO bulletins, or one a line, with or without a date before each."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from benchmark.contracts.errors import Refusal
from benchmark.readers import bulletins
from benchmark.readers.documents import opening, text_of
from benchmark.readers.reading import InputFile, Provenance, ReadOptions, TableReading
from benchmark.readers.sources import KNOWN_SOURCES
from benchmark.readers.stations.metar import rows_of
from benchmark.readers.stations.positions import locate

NAME = "METAR"
ORDER = 55

# A delayed or corrected bulletin keeps its nominal time, and does not say how late it was.
LATE_BY = timedelta(hours=1)
_START = re.compile(
    r"(?:^|(?<==))[ \t]*(?:(?P<date>\d{4}[/-]?\d\d[/-]?\d\d)[ T]?\d\d:?\d\d\s+)?(?:(?P<type>METAR|SPECI) +)?"
    r"(?:COR +)?(?P<station>[A-Z][A-Z0-9]{3}) +(?:COR +)?(?P<stamp>\d{6})Z\b",
    re.M,
)


class Report(NamedTuple):
    station: str
    valid_time: datetime
    text: str
    special: bool
    delay: timedelta


def recognises(file: InputFile) -> bool:
    head = opening(file)
    if header := bulletins.HEADER.search(head[:200]):
        return header[1][:2] in ("SA", "SP")
    return (
        bool(_START.search(head[:400]))
        and "raw_text" not in head.lower()
        and not re.search(r"Z \d{4}/\d{4}", head)
    )


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    import pandas as pd

    text = text_of(file)
    found: list[Report] = []
    sent = None
    for bulletin in bulletins.bulletins_of(text):
        sent = (sent and bulletins.nearest(bulletin.stamp, sent)) or bulletins.in_given_month(
            bulletin.stamp, file, options
        )
        found += _reports(bulletin.text, file, options, sent, bulletin)
    if sent is None:
        found = list(_reports(text, file, options, None, None))
    if not found:
        raise Refusal("the bulletin holds no report")
    card = KNOWN_SOURCES["metar"]
    for delay in sorted({report.delay for report in found}):
        part = pd.DataFrame([report for report in found if report.delay == delay])
        reports = part[["station", "valid_time"]].assign(**locate(part["station"], file, options))
        latency = (card.latency or timedelta()) + delay if delay else None
        yield TableReading(
            rows_of(reports, part["text"].tolist(), part["special"]), Provenance(card=card, latency=latency)
        )


def _reports(
    text: str,
    file: InputFile,
    options: ReadOptions,
    sent: datetime | None,
    bulletin: bulletins.Bulletin | None,
) -> Iterator[Report]:
    starts = list(_START.finditer(text))
    previous = None
    for start, end in zip(starts, [*(s.start() for s in starts[1:]), len(text)], strict=False):
        body = " ".join(text[start.start("type" if start["type"] else "station") : end].split("=")[0].split())
        reference = _stated_day(start["date"]) or sent or previous
        reference = reference or bulletins.in_given_month(start["stamp"], file, options)
        observed = bulletins.nearest(start["stamp"], reference)
        if observed is None or re.search(r"Z (\w+ )?NIL\b", body):
            continue
        previous = observed
        late = re.search(r"\bCOR\b", body[:30]) or (bulletin and bulletin.amendment)
        waited = max(sent - observed, timedelta()) if sent else timedelta()
        # In steps of ten minutes, so that a bulletin's reports stay together.
        delay = -(-waited // timedelta(minutes=10)) * timedelta(minutes=10) + (
            LATE_BY if late else timedelta()
        )
        special = start["type"] == "SPECI" or bool(bulletin and bulletin.heading.startswith("SP"))
        yield Report(start["station"], observed.replace(tzinfo=None), body, special, delay)


def _stated_day(date: str | None) -> datetime | None:
    try:
        return datetime.strptime(re.sub(r"\D", "", date), "%Y%m%d").replace(tzinfo=UTC) if date else None
    except ValueError:
        raise Refusal(f"the date {date} does not exist") from None
