"""A case's regime and threat, from visible evidence alone, and its outcome, from the truth."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from benchmark.contracts.evidence import Piece
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Holdings, Snapshot, Truth
from benchmark.contracts.task import Hazard
from benchmark.labels.rules.levels import Level, area_km2, levels
from benchmark.tracks.nowcast.radar import rate_frames, rate_series
from benchmark.tracks.short_term.posing import recent_runs

_REGIME_OF: dict[Hazard, str] = {
    "severe_convection": "convective",
    "heavy_rain": "wet",
    "high_wind": "windy",
    "heat": "hot",
    "cold": "cold",
}
REGIMES = (*_REGIME_OF.values(), "quiet")
TAGS = ("severe", "near-miss", "null", "ordinary", "conflict")
_WIDESPREAD = (1, 5000)
"""A rain rate in mm/h, and the area in km² that makes a regime wet."""
_JUST_OBSERVED = timedelta(minutes=90)
_SHORTEST_OUTLOOK = timedelta(hours=12)


@dataclass(frozen=True)
class Situation:
    regime: str
    threat: Level
    conflict: bool
    """One forecast source reaches a hazard's threshold, and another does not come near it."""
    model_versions: list[str]
    until: datetime
    """The end of the period that the case is about: a nowcast's if radar is fresh, or else the short term's."""


def situation(snapshot: Snapshot, protocol: Protocol) -> Situation:
    now, frame = snapshot.decision_time, _fresh_radar(snapshot, protocol)
    minutes = max(protocol.nowcast.leads_minutes) if frame else 60 * max(protocol.short_term.leads_hours)
    until = now + timedelta(minutes=minutes)

    runs: dict[str, list[Piece]] = {}
    for variable in sorted(
        {name for rule in protocol.short_term.hazards.values() for name in rule.variables}
    ):
        for source, pieces in recent_runs(snapshot, variable, protocol).items():
            runs.setdefault(source, []).extend(pieces)
    views = [levels(run, now, max(until, now + _SHORTEST_OUTLOOK), protocol) for run in runs.values()]
    conflict = any(
        {Level.NONE, Level.SEVERE} <= {view.get(hazard) for view in views} for hazard in _REGIME_OF
    )

    reports = _observed(snapshot, now - _JUST_OBSERVED, now, kinds={"station"})
    views.append(levels([*reports, *filter(None, [frame])], now - _JUST_OBSERVED, now, protocol))
    threats = {hazard: max(view.get(hazard, Level.NONE) for view in views) for hazard in _REGIME_OF}
    worst = max(threats, key=threats.__getitem__)
    wet = frame is not None and area_km2(frame, _WIDESPREAD[0]) >= _WIDESPREAD[1]
    regime = _REGIME_OF[worst] if threats[worst] else "wet" if wet else "quiet"
    versions = {piece.header.model_version for run in runs.values() for piece in run} - {""}
    return Situation(regime, threats[worst], conflict, sorted(versions), until)


def outcome_tags(seen: Situation, truth: Truth, now: datetime, protocol: Protocol) -> list[str]:
    """A null case is a threat that came to nothing. A case with nothing observed has no outcome."""
    pieces = _observed(truth, now, seen.until, kinds={"radar", "station"})
    worst = max(levels(pieces, now, seen.until, protocol).values(), default=None)
    outcomes = {
        Level.SEVERE: "severe",
        Level.NEAR: "near-miss",
        Level.NONE: "null" if seen.threat else "ordinary",
    }
    return ([] if worst is None else [outcomes[worst]]) + ["conflict"] * seen.conflict


def _fresh_radar(snapshot: Snapshot, protocol: Protocol) -> Piece | None:
    for series in rate_series(snapshot)[:1]:
        newest = rate_frames(snapshot, series)[-1]
        age = snapshot.decision_time - (newest.available_time or newest.valid_time)
        if age <= timedelta(minutes=protocol.nowcast.stale_minutes):
            return Piece.of(snapshot, newest)
    return None


def _observed(holdings: Holdings, start: datetime, end: datetime, kinds: set[str]) -> Iterator[Piece]:
    """Radar gives its rate once, from its most direct series."""
    repeats = [series for series in rate_series(holdings)[1:] if series[1] != "precipitation_amount"]
    for series in holdings.series():
        if series not in repeats and holdings.card(series[0]).kind in kinds:
            for item in holdings.objects_of(*series):
                if start < item.valid_time and (item.first_valid_time or item.valid_time) <= end:
                    yield Piece.of(holdings, item)
