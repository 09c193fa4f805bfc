"""What was wrong with a case's evidence before anybody injected a fault."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median_low

import numpy as np

from benchmark.contracts.base import iso
from benchmark.contracts.evidence import Piece
from benchmark.contracts.objects import FORECAST_KINDS, SourceObject
from benchmark.contracts.snapshot import Truth
from benchmark.tracks.short_term.sampling import rows_of

KINDS = ("gap", "late", "flagged", "missing-values")
_OBSERVING = {"radar", "satellite", "station"}
_OBSERVED_SPAN, _FORECAST_SPAN = timedelta(hours=3), timedelta(hours=24)
_GRACE = timedelta(minutes=2)


def natural_faults(truth: Truth, now: datetime) -> list[dict[str, str]]:
    """Among the last hours' observations and the last day's runs. Lateness shows only in hindsight."""
    found = set()
    for source, variable in truth.series():
        kind = truth.card(source).kind
        if kind in _OBSERVING | FORECAST_KINDS:
            since = now - (_FORECAST_SPAN if kind in FORECAST_KINDS else _OBSERVED_SPAN)
            items = [item for item in truth.objects_of(source, variable) if since < _made(item) <= now]
            faults = [*_gaps(items), *_late(items, now, truth.card(source).latency), *_bad(items, truth, now)]
            found |= {(fault, source, variable, iso(time)) for fault, time in faults}
    return [dict(zip(("kind", "source", "variable", "time"), fault, strict=True)) for fault in sorted(found)]


def _made(item: SourceObject) -> datetime:
    return item.issue_time or item.valid_time


def _gaps(items: Sequence[SourceObject]) -> Iterator[tuple[str, datetime]]:
    times = sorted({item.valid_time for item in items if item.kind == "grid" and not item.issue_time})
    if len(times) > 2:
        usual = median_low(later - earlier for earlier, later in pairwise(times))
        yield from (
            ("gap", earlier + usual) for earlier, later in pairwise(times) if later - earlier > 1.5 * usual
        )


def _late(
    items: Sequence[SourceObject], now: datetime, rule: timedelta | None
) -> Iterator[tuple[str, datetime]]:
    """Overdue at the decision time: by twice the source's latency, it had not come. Revisions are never late."""
    lags = {
        item: item.available_time - _made(item) for item in items if item.available_time and item.revision < 2
    }
    if lags:
        allowed = 2 * (rule or median_low(lags.values())) + _GRACE
        yield from (("late", _made(item)) for item, lag in lags.items() if allowed < now - _made(item) < lag)


def _bad(items: Sequence[SourceObject], truth: Truth, now: datetime) -> Iterator[tuple[str, datetime]]:
    for item in items:
        if item.available_time and item.available_time <= now:
            rows = rows_of(Piece.of(truth, item)) if item.kind == "table" else None
            if item.flags or (rows and rows.suspect.any()):
                yield "flagged", _made(item)
            if rows and np.isnan(rows.value).any():
                yield "missing-values", _made(item)
