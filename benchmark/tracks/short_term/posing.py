"""Finds what a snapshot's newest run forecasts and the cube can verify."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from benchmark.contracts.evidence import Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import CANONICAL_UNITS, FORECAST_KINDS, SourceObject
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Cube, Holdings, Snapshot
from benchmark.tracks.contract import Setting
from benchmark.tracks.nowcast import timing
from benchmark.tracks.short_term import methods
from benchmark.tracks.short_term.distribution import Distribution
from benchmark.tracks.short_term.observations import climatology, observed
from benchmark.tracks.short_term.sampling import stations_in, valid_times
from benchmark.tracks.short_term.targets import QUANTITIES, Targets, Values

LONGEST_WINDOW_HOURS = 24
_HOUR = timedelta(hours=1)
_RECENT_REPORTS = 48
_LEVELS = (np.arange(9) + 0.5) / 9


@dataclass(frozen=True)
class Outlook:
    """One variable's targets, with the plain blend of all sources and where there is truth."""

    targets: Targets
    raw: Distribution
    outcomes: Values


def _sources(holdings: Holdings, variable: str, *, forecasts: bool) -> list[str]:
    having = (source for source, name in holdings.series() if name == variable)
    return [source for source in having if (holdings.card(source).kind in FORECAST_KINDS) == forecasts]


def _reaches(item: SourceObject, protocol: Protocol) -> bool:
    shortest = min(protocol.short_term.leads_hours) * _HOUR
    return item.issue_time is not None and item.valid_time - item.issue_time >= shortest


def decision_times(cube: Cube, protocol: Protocol) -> list[datetime]:
    """When all of a cycle has arrived. In a cube with radar, the runs of earlier days are only its history."""
    truth = cube.truth()
    complete: dict[datetime | None, datetime] = {}
    for variable in QUANTITIES:
        for source in _sources(truth, variable, forecasts=True):
            for item in truth.objects_of(source, variable):
                if item.available_time and _reaches(item, protocol):
                    complete[item.issue_time] = max(
                        item.available_time, complete.get(item.issue_time, item.available_time)
                    )
    radar = timing.decision_times(cube, protocol)
    times = sorted(set(complete.values()))
    return [
        time for time in times if not radar or time >= radar[0] - protocol.short_term.stale_hours * _HOUR
    ] or times


def recent_runs(snapshot: Snapshot, variable: str, protocol: Protocol) -> dict[str, list[Piece]]:
    """Each forecast source's objects that arrived lately."""
    since = snapshot.decision_time - protocol.short_term.stale_hours * _HOUR
    found = {}
    for source in _sources(snapshot, variable, forecasts=True):
        items = snapshot.objects_of(source, variable)
        fresh = items[bisect_left(items, since, key=lambda item: item.available_time or since) :]
        if pieces := [Piece.of(snapshot, item) for item in fresh if item.issue_time]:
            found[source] = pieces
    return found


def outlooks(setting: Setting) -> list[Outlook]:
    return setting.remember(
        "outlooks", lambda: [o for variable in QUANTITIES for o in _outlooks(setting, variable)]
    )


def _outlooks(setting: Setting, variable: str) -> Iterator[Outlook]:
    """At most one at stations and one on a grid."""
    runs = recent_runs(setting.snapshot, variable, setting.protocol)
    pieces = [piece for run in runs.values() for piece in run]
    issues = [piece.header.issue_time for piece in pieces if _reaches(piece.header, setting.protocol)]
    if not (origin := max(filter(None, issues), default=None)):
        return
    newest = [piece for piece in pieces if piece.header.issue_time == origin]
    posed = set()
    for source in _sources(setting.truth, variable, forecasts=False):
        form = setting.truth.objects_of(source, variable)[0].kind
        if form in posed or not (places := _places(setting, source, form, newest, pieces)):
            continue
        for window, times in _leads(newest, origin, setting):
            fixed = {
                "variable": variable,
                "units": CANONICAL_UNITS[variable],
                "origin": origin,
                "observed_by": source,
            }
            targets = Targets.model_validate({**fixed, **places, "window_hours": window, "times": times})
            outcomes = observed(targets, setting.truth)
            if (verified := ~np.isnan(outcomes).all(axis=1)).any():
                targets = targets.model_copy(
                    update={"times": tuple(t for t, ok in zip(times, np.ravel(verified), strict=True) if ok)}
                )
                pooled = climatology(
                    targets, targets.times[0], setting.snapshot, setting.protocol.short_term
                ).pooled
                targets = targets.model_copy(
                    update={"climatology": tuple(np.quantile(pooled, _LEVELS).round(2).tolist())}
                )
                yield Outlook(
                    targets,
                    methods.blend(list(runs.values()), [1.0] * len(runs), targets),
                    outcomes[verified],
                )
                posed.add(form)
                break


def _leads(
    run: Sequence[Piece], origin: datetime, setting: Setting
) -> Iterator[tuple[float, list[datetime]]]:
    """For each window, the longest first, the valid times that stand for the protocol's leads."""
    wanted = [origin + hours * _HOUR for hours in setting.protocol.short_term.leads_hours]
    offered: dict[float, set[datetime]] = defaultdict(set)
    for piece in run:
        if (window := piece.header.window_hours) <= LONGEST_WINDOW_HOURS:
            ahead = (time for time in valid_times(piece) if time > setting.snapshot.decision_time)
            offered[window].update(time for time in ahead if min(wanted) <= time <= max(wanted))
    for window, times in sorted(offered.items(), reverse=True):
        if times:
            yield window, sorted({min(times, key=lambda time: (abs(time - aim), time)) for aim in wanted})


def _places(
    setting: Setting, source: str, form: str, newest: Sequence[Piece], pieces: Sequence[Piece]
) -> dict[str, object]:
    """From visible data alone: the run's own grid, or the stations that it or recent reports name."""
    grids = [Grid.of(piece.grid) for piece in newest[:1] if piece.header.kind == "grid"]
    if form == "grid":
        if not grids or not (grid := grids[0]).located:
            return {}
        step = math.ceil(math.sqrt(grid.nx * grid.ny / setting.protocol.short_term.most_cells))
        thinned = {
            "dx": grid.dx * step,
            "dy": grid.dy * step,
            "nx": -(-grid.nx // step),
            "ny": -(-grid.ny // step),
        }
        return {"grid": grid.model_copy(update=thinned)}
    names = set(stations_in([piece for piece in newest if piece.header.kind == "table"]).names)
    if all(piece.header.kind == "table" for piece in pieces):
        return {"stations": sorted(names)} if names else {}
    reports = setting.snapshot.objects_of(source, newest[0].header.variable)[-_RECENT_REPORTS:]
    seen = stations_in([Piece.of(setting.snapshot, item) for item in reports])
    located = zip(seen.names, seen.longitude.tolist(), seen.latitude.tolist(), strict=True)
    positions = {name: (x, y) for name, x, y in located if math.isfinite(x + y)}
    stations = sorted(names | positions.keys())
    return {"stations": stations, "positions": [positions.get(name) for name in stations]} if stations else {}
