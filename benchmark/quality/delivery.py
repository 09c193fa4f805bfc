"""Checks of a feed: is it on time, whole, and moving?"""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import pairwise
from statistics import median_low

import numpy as np

from benchmark.contracts.evidence import Evidence, Piece
from benchmark.contracts.objects import SourceObject
from benchmark.contracts.snapshot import Snapshot
from benchmark.quality.edits import made_at
from benchmark.quality.problems import Problem, Report, arrived_before, dropping
from benchmark.quality.profiles import same_values, sound_values
from benchmark.tracks.short_term.sampling import rows_of

_RECENT, _CYCLES = 400, 12
_MINUTE = timedelta(minutes=1)
_OVERDUE_CYCLES, _COVERAGE_LOST = 1.5, 0.1


def check_timeliness(evidence: Evidence, snapshot: Snapshot, report: Report) -> None:
    newest, now = evidence.newest.header, snapshot.decision_time
    recent = snapshot.objects_of(evidence.source, evidence.variable)[-_RECENT:]
    alike = [item for item in recent if item.window_hours == newest.window_hours]
    cycles = sorted({made_at(item) for item in alike})[-_CYCLES:]
    report.indicators["age_minutes"] = (now - made_at(newest)) / _MINUTE
    if len(cycles) < 2 or newest.kind == "text" or evidence.source_kind == "report":
        return
    steps = [later - earlier for earlier, later in pairwise(cycles)]
    cadence = median_low(steps)
    lags = [item.available_time - made_at(item) for item in alike if item.available_time]
    usual = snapshot.card(evidence.source).latency or median_low(lags)
    overdue = max((now - made_at(newest) - usual) / cadence, 0)
    report.indicators |= {
        "cycles_overdue": overdue,
        "cycles_missing": sum(max(round(step / cadence) - 1, 0) for step in steps),
    }
    if overdue >= _OVERDUE_CYCLES:
        report.suspect("staleness", f"the newest object is {overdue:.1f} cycles older than it should be")


def check_duplicates(evidence: Evidence, report: Report) -> None:
    firsts: dict[object, int] = {}
    again = [n for n, p in enumerate(evidence.pieces) if firsts.setdefault(p.header.identity, n) != n]
    report.indicators["duplicates"] = len(again)
    if again:
        report.suspect("duplicate", f"{len(again)} of its objects came twice", dropping(again))


def _missing_share(piece: Piece) -> float:
    values = sound_values(piece)
    return float(np.isnan(values).mean()) if values.size else 1.0


def check_coverage(evidence: Evidence, snapshot: Snapshot, report: Report) -> None:
    newest = evidence.newest
    earlier = arrived_before(snapshot.objects_of(evidence.source, evidence.variable), newest.header, 30)
    missing = _missing_share(newest)
    lost = missing - _missing_share(Piece.of(snapshot, earlier[0])) if earlier else 0.0
    report.indicators |= {"missing_share": missing, "coverage_lost": lost}
    if newest.header.kind == "table" and rows_of(newest).suspect.size:
        report.indicators["flagged_share"] = float(rows_of(newest).suspect.mean())
    if lost > _COVERAGE_LOST and not evidence.corrections:
        report.suspect(
            "coverage", f"{missing:.0%} of the newest values are missing, which is more than before"
        )


def predecessor(series: Sequence[SourceObject], item: SourceObject) -> SourceObject | None:
    """The same member, window and lead in the cycle before."""

    def slot(one: SourceObject) -> object:
        return one.kind, one.part, one.window_hours, one.valid_time - made_at(one)

    return next(
        (one for one in reversed(arrived_before(series, item, _RECENT)) if slot(one) == slot(item)), None
    )


def frozen_objects(evidence: Evidence, snapshot: Snapshot) -> Iterator[Problem]:
    """Weather never gives the same varied values twice running."""
    series = snapshot.objects_of(evidence.source, evidence.variable)
    frozen = [
        position
        for position, piece in enumerate(evidence.pieces)
        if (before := predecessor(series, piece.header))
        and before.identity != piece.header.identity
        and same_values(piece, Piece.of(snapshot, before), distinct=8)
    ]
    if frozen:
        message = f"{len(frozen)} objects of {evidence.source} repeat the values of the cycle before"
        yield Problem("frozen", "corrupt", message, dropping(frozen))
