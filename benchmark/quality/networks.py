"""Indicators for stations, judged by their neighbours and their past, and for runs, judged by earlier runs."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

import numpy as np

from benchmark.contracts.evidence import Evidence, Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.snapshot import Snapshot
from benchmark.quality.edits import Numbers, made_at
from benchmark.quality.problems import Correction, Report, arrived_before
from benchmark.tracks.short_term.sampling import mean_of, rows_of, sample, stations_in, valid_times
from benchmark.tracks.short_term.targets import Sites

_BUDDIES, _SAMPLED, _HISTORY = 5, 12, 1500
_SMALLEST_SCALE = 0.3
_JUMP, _COLLAPSED = 6.0, 0.35
_RECENT, _BEFORE, _BASELINE = timedelta(days=3), timedelta(days=5), timedelta(days=14)
_MOST_POINTS = 1600


def working_scale(values: Numbers, variable: str) -> Numbers:
    """Rain and wind err in proportion, so they are compared in square roots."""
    if variable.startswith("wind_speed"):
        return np.asarray(4 * np.sqrt(np.maximum(values, 0)))
    return np.sqrt(np.maximum(values, 0)) if variable.startswith("precipitation") else values


def _scores(departures: Numbers) -> Numbers:
    """In robust standard deviations."""
    centred = departures - np.median(departures)
    return np.asarray(np.abs(centred) / max(1.4826 * float(np.median(np.abs(centred))), _SMALLEST_SCALE))


def _by_station(piece: Piece) -> dict[str, float]:
    rows = rows_of(piece)
    values = working_scale(rows.value, piece.header.variable)
    sound = np.flatnonzero(~rows.suspect & np.isfinite(values)).tolist()
    return {rows.station[row]: float(values[row]) for row in sound}


def _anomalies(pieces: Sequence[Piece]) -> dict[str, float]:
    """Each station's mean departure from the network's median."""
    found = defaultdict(list)
    for values in map(_by_station, pieces[:: -(-len(pieces) // _SAMPLED) or 1]):
        middle = float(np.median(list(values.values()))) if values else 0
        for name, value in values.items():
            found[name].append(value - middle)
    return {name: sum(values) / len(values) for name, values in found.items() if len(values) > 1}


def check_stations(evidence: Evidence, snapshot: Snapshot, report: Report) -> None:
    newest = evidence.newest
    values = _by_station(newest)
    _buddies(values, stations_in([newest]), report)
    series = snapshot.objects_of(evidence.source, evidence.variable)
    ages = [
        (newest.header.valid_time - item.valid_time, Piece.of(snapshot, item))
        for item in arrived_before(series, newest.header, _HISTORY)
        if (item.kind, item.window_hours) == ("table", newest.header.window_hours)
    ]
    now = _anomalies([newest, *(piece for age, piece in reversed(ages) if age <= _RECENT)])
    then = _anomalies([piece for age, piece in ages if _BEFORE <= age <= _BASELINE])
    if len(names := sorted(values.keys() & now.keys() & then.keys())) < _BUDDIES:
        return
    scores = _scores(np.array([now[name] - then[name] for name in names]))
    report.indicators |= {"jump_score": float(scores.max()), "jump_share": float((scores > _JUMP).mean())}
    jumped = tuple(names[row] for row in np.flatnonzero(scores > _JUMP).tolist())
    if jumped and not evidence.variable.startswith("precipitation"):
        mend = Correction(action="mask_stations", stations=jumped[:2000])
        report.suspect("jump", f"{len(jumped)} stations have stepped away from the network", mend)


def _buddies(values: dict[str, float], sites: Sites, report: Report) -> None:
    from scipy.spatial import KDTree

    points = np.array([sites.longitude * np.cos(np.radians(sites.latitude)), sites.latitude]).T
    own = np.array([values.get(name, np.nan) for name in sites.names])
    known = ~np.isnan(own) & np.isfinite(points).all(axis=1)
    if np.count_nonzero(known) > _BUDDIES:
        nearest = np.asarray(KDTree(points[known]).query(points[known], _BUDDIES + 1)[1])[:, 1:]
        departures = own[known] - np.median(own[known][nearest], axis=1)
        report.indicators |= {
            "buddy_departure": float(np.abs(departures).mean()),
            "buddy_score": float(_scores(departures).max()),
        }


def sites_of(piece: Piece) -> Sites | None:
    """A table's stations, or points spread over a grid whose place is known."""
    if piece.header.kind == "table":
        return stations_in([piece])
    if not (grid := Grid.of(piece.grid)).located:
        return None
    step = max(int((grid.nx * grid.ny / _MOST_POINTS) ** 0.5), 1)
    longitude, latitude = grid.to_lonlat(*np.meshgrid(grid.x[::step], grid.y[::step]))
    return Sites((), longitude.ravel(), latitude.ravel())


def _finite_mean(values: Numbers) -> float:
    return float(values[np.isfinite(values)].mean()) if np.isfinite(values).any() else np.nan


def _shape_of(run: Sequence[Piece], sites: Sites) -> tuple[float, float]:
    """At its first time: the spread between members, and that of their mean between places."""
    header = run[0].header
    members = sample(run, sites, valid_times(run[0])[0], header.window_hours)
    if members is None:
        return np.nan, np.nan
    members = working_scale(members, header.variable)
    mean = mean_of(members)
    spread = _finite_mean((members - mean[:, None]) ** 2) ** 0.5 if members.shape[1] > 1 else np.nan
    return spread, _finite_mean((mean - _finite_mean(mean)) ** 2) ** 0.5


def check_run(evidence: Evidence, snapshot: Snapshot, report: Report) -> None:
    header = evidence.newest.header
    run = [piece for piece in evidence.pieces if piece.header.issue_time == header.issue_time]
    runs = defaultdict(list)
    for item in arrived_before(snapshot.objects_of(evidence.source, evidence.variable), header, _HISTORY):
        if timedelta(0) < made_at(header) - made_at(item) <= _BASELINE and item.kind == header.kind:
            runs[made_at(item)].append(item)
    versions = {header.model_version, *(item.model_version for items in runs.values() for item in items)}
    report.indicators["version_changed"] = len(versions) > 1
    if not (sites := sites_of(evidence.newest)):
        return
    spread, contrast = _shape_of(run, sites)
    report.indicators |= {"spread": spread, "contrast": contrast}
    if not runs:
        return
    oldest, previous = ([Piece.of(snapshot, item) for item in runs[pick(runs)]] for pick in (min, max))
    usual_spread, usual_contrast = _shape_of(oldest, sites)
    ratio = spread / usual_spread if usual_spread else np.nan
    report.indicators |= {"spread_ratio": ratio, "contrast_ratio": contrast / (usual_contrast or np.nan)}
    if ratio < _COLLAPSED and not evidence.variable.startswith("precipitation"):
        report.suspect("spread", f"the members' spread is {ratio:.0%} of what it was")
    changes = [np.empty(0)]
    for time in sorted({time for piece in run for time in valid_times(piece)})[:_SAMPLED]:
        now, then = (sample(pieces, sites, time, header.window_hours) for pieces in (run, previous))
        if now is not None and then is not None:
            new, old = (mean_of(working_scale(members, header.variable)) for members in (now, then))
            changes.append(new - old)
    change = np.concatenate(changes)
    report.indicators |= {"run_change": _finite_mean(change), "run_jump": _finite_mean(change**2) ** 0.5}
