"""Tier B: what reports and warnings say, with the words that say it and whatever does not add up."""

import math
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from benchmark.contracts.base import iso
from benchmark.contracts.objects import SourceObject
from benchmark.contracts.snapshot import Truth

Fact = dict[str, Any]

_LENGTHS = {"mm": 1.0, "cm": 10.0, "inches": 25.4, "inch": 25.4, "in": 25.4}
_SPEEDS = {"m/s": 1.0, "m s-1": 1.0, "mph": 0.44704, "knots": 0.51444, "kts": 0.51444, "kt": 0.51444}
# A bare "in" after a whole number is more often a preposition.
_AMOUNT = re.compile(
    r"(\d*\.?\d+) ?(mm|cm|inches|inch|m/s|mph|knots|kts|kt)\b|(\d*\.\d+) ?(in)\b", re.IGNORECASE
)
_TOLERANCE = 0.15


def documented_facts(truth: Truth, start: datetime, end: datetime) -> list[Fact]:
    """Of reports timed in (start, end], and of warnings in force at some time of it."""
    reports = [item for item in truth.objects(variable="storm_report") if item.valid_time > start]
    warnings = [item for item in truth.objects(variable="warning") if item.valid_time <= end]
    return [
        *(f for item in reports for f in _reported(item, truth, start, end)),
        *(f for item in warnings for f in _warned(item, truth.document(item), start)),
    ]


def _fact(item: SourceObject, text: str, span: tuple[int, int], doubts: dict[str, bool], **said: Any) -> Fact:
    return {
        **said,
        "source": item.source,
        "sha256": item.sha256,
        "published": item.available_time and iso(item.available_time),
        "span": list(span),
        "words": text[slice(*span)],
        "inconsistencies": [doubt for doubt, holds in doubts.items() if holds],
    }


def _reported(item: SourceObject, truth: Truth, start: datetime, end: datetime) -> Iterator[Fact]:
    if (item.first_valid_time or item.valid_time) > end:
        return
    for number, row in enumerate(truth.table(item).to_dict("records")):
        time = row["valid_time"].to_pydatetime().replace(tzinfo=UTC)
        if row["value"] != 1 or not start < time <= end:
            continue
        remarks = row["remarks"] if isinstance(row.get("remarks"), str) else ""
        units, magnitude = str(row.get("magnitude_units", "")).lower(), float(row.get("magnitude", math.nan))
        stated = [] if math.isnan(magnitude) else list(_amounts(remarks, units))
        span, amount = min(
            stated, key=lambda pair: abs(pair[1] - magnitude), default=((0, len(remarks)), magnitude)
        )
        doubts = {
            "the remarks give another magnitude": abs(amount - magnitude) > _TOLERANCE * magnitude,
            "published before it happened": bool(item.available_time and item.available_time < time),
            "it has no position": math.isnan(row["longitude"] + row["latitude"]),
        }
        size = None if math.isnan(magnitude) else f"{magnitude:g} {units}".strip()
        yield _fact(
            item, remarks, span, doubts, event=row.get("event"), time=iso(time), magnitude=size, row=number
        )


def _amounts(remarks: str, units: str) -> Iterator[tuple[tuple[int, int], float]]:
    """Each amount that converts to `units`, with where it stands."""
    factors = _LENGTHS if units in _LENGTHS else _SPEEDS if units in _SPEEDS else {}
    for match in _AMOUNT.finditer(remarks):
        number, unit = (group.lower() for group in match.groups() if group)
        if unit in factors:
            yield match.span(), float(number) * factors[unit] / factors[units]


def _warned(item: SourceObject, document: dict[str, Any], start: datetime) -> Iterator[Fact]:
    expires = datetime.fromisoformat(document["expires"]) if document.get("expires") else item.valid_time
    if max(expires, item.valid_time) <= start:
        return
    for segment in document.get("segments", ()):
        for vtec in segment.get("vtec", ()):
            place = document["text"].find(vtec)
            doubts = {
                "the text lacks its VTEC": place < 0,
                "it expires before its issue": expires < item.valid_time and ".EXP." not in vtec,
                "it names no area": not (segment.get("polygon") or segment.get("ugc")),
            }
            span = (place, place + len(vtec)) if place >= 0 else (0, 0)
            yield _fact(item, document["text"], span, doubts, event="warning", time=iso(item.valid_time))
