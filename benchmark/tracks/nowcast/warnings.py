"""Warning candidates: the chance of heavy rain or a severe storm near a few places in the next hour."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.base import Record, UtcTime
from benchmark.contracts.evidence import Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.memo import Memo
from benchmark.contracts.objects import SourceObject
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Holdings, Snapshot, Truth
from benchmark.contracts.task import MetricSums, Score, Task
from benchmark.forecasting import nowcast
from benchmark.forecasting.events import Event, within_radius
from benchmark.tracks.contract import Setting, Submission
from benchmark.tracks.nowcast.gridded import WARNED
from benchmark.tracks.nowcast.radar import minutes_after, rate_frames, rate_stack
from benchmark.tracks.nowcast.rain import fresh_radar, peak_rate, rate_on, recent
from benchmark.tracks.nowcast.timing import verifying_frames
from benchmark.tracks.nowcast.warnings_places import choose, counties_on, sectors_of
from benchmark.tracks.threats import Threat, ThreatAnswer, ThreatContract, ThreatProbabilities, ThreatQuestion

REPORT = "storm_report"
SEVERE_EVENTS = ("hail", "wind", "tornado")
Cell = tuple[int, int]
Onsets = list[datetime | None]

# Each T3 and T4 task of a snapshot asks for these again, in an episode of its own.
_chances: Memo[list[float]] = Memo(256)
_onsets: Memo[Onsets] = Memo(256)


class WarningBasis(Record):
    source: str
    source_variable: str
    origin: UtcTime
    grid: Grid
    cells: tuple[Cell, ...]
    """The row and column of each place's centre."""
    minutes: int
    rate: float
    radius_km: float
    reported_by: str | None = None
    """Set where the threat is a report from this source, and `rate` only foretells it."""


def threat_chances(question: ThreatQuestion, frames: Sequence[Piece], protocol: Protocol) -> list[float]:
    """The frozen probabilistic nowcast at each place. `frames` give a rain rate, one a time, oldest first."""
    basis, floor = WarningBasis.model_validate(question.basis), question.threats[0].climatology
    newest = frames[-1].header.valid_time
    used = [f for f in frames if minutes_after(f.header.valid_time, newest) <= nowcast.HISTORY_MINUTES + 1]
    used = used if len(used) > 1 else list(frames[-2:])
    share = protocol.warnings.report_share if basis.reported_by else 1.0

    def forecast() -> list[float]:
        minutes = [minutes_after(max(basis.origin, newest), frame.header.valid_time) for frame in used]
        history = nowcast.RadarHistory(rate_stack(used, basis.grid), minutes, basis.grid.cell_km)
        event = Event("neighbourhood", basis.rate, 0, basis.minutes, basis.radius_km)
        [field] = nowcast.probabilistic(history, [event], floor=[min(floor / share, 1)])
        return [round(share * float(field[cell]) * 200) / 200 for cell in basis.cells]

    return _chances.get((basis, floor, share, *(frame.header for frame in used)), forecast)


def _near(grid: Grid, cell: Cell, radius_km: float) -> tuple[NDArray[np.intp], ...]:
    """The rows and columns within the radius of a cell."""
    reach = [int(radius_km / km) + 1 for km in grid.cell_km]
    top, left = (max(centre - cells, 0) for centre, cells in zip(cell, reach, strict=True))
    centre = np.zeros(grid.shape, bool)[top : cell[0] + reach[0] + 1, left : cell[1] + reach[1] + 1]
    centre[cell[0] - top, cell[1] - left] = True
    rows, columns = np.nonzero(within_radius(centre, radius_km, grid.cell_km))
    return rows + top, columns + left


def _reports(
    holdings: Holdings, source: str, grid: Grid, start: datetime, end: datetime
) -> list[tuple[datetime, Cell]]:
    """The severe reports on the grid in (start, end], oldest first."""
    found = []
    for item in holdings.objects_of(source, REPORT):
        if item.valid_time <= start:
            continue
        table = holdings.table(item)
        table = table[(table["value"] > 0) & table["longitude"].notna()]
        table = table[table["event"].isin(SEVERE_EVENTS)] if len(table) else table
        cells = grid.cell_of(*grid.from_lonlat(table["longitude"], table["latitude"]))
        for moment, row, column, inside in zip(table["valid_time"], *cells, strict=True):
            if inside and start < (time := moment.tz_localize("UTC").to_pydatetime()) <= end:
                found.append((time, (int(row), int(column))))
    return sorted(found)


def _marked(grid: Grid, cells: Sequence[Cell]) -> NDArray[np.bool_]:
    marked = np.zeros(grid.shape, bool)
    for cell in cells:
        marked[cell] = True
    return marked


def _reporter(setting: Setting, end: datetime) -> str | None:
    """A source of reports that is already arriving, and goes on to the end of the period."""
    visible = (source for source, variable in setting.snapshot.series() if variable == REPORT)
    return next(
        (s for s in visible if any(item.valid_time >= end for item in setting.truth.objects_of(s, REPORT))),
        None,
    )


def onsets(question: ThreatQuestion, truth: Truth) -> Onsets:
    """When each threat first came true, or None."""
    basis, end = WarningBasis.model_validate(question.basis), question.threats[0].valid_to
    grid = basis.grid

    def first(sightings: Iterator[tuple[datetime, NDArray[np.bool_]]]) -> Onsets:
        discs = [_near(grid, cell, basis.radius_km) for cell in basis.cells]
        found: Onsets = [None] * len(discs)
        for time, marked in sightings:
            found = [
                at or (time if marked[disc].any() else None) for at, disc in zip(found, discs, strict=True)
            ]
        return found

    if basis.reported_by:
        reports = _reports(truth, basis.reported_by, grid, basis.origin, end)
        return first((time, _marked(grid, [cell])) for time, cell in reports)
    frames = verifying_frames(
        rate_frames(truth, (basis.source, basis.source_variable)), basis.origin, 0, basis.minutes
    )
    rain = ((frame.valid_time, rate_on(grid, truth, frame) >= np.float32(basis.rate)) for frame in frames)
    return _onsets.get((basis, *frames), lambda: first(rain))


class WarningCandidates(ThreatContract):
    name, track, title = "warning-candidates", "T1", "Warning candidates"

    def questions(self, setting: Setting) -> Sequence[ThreatQuestion]:
        return setting.remember(self.name, lambda: list(_questions(setting)))

    def reference(self, question: ThreatQuestion, snapshot: Snapshot, protocol: Protocol) -> Sequence[float]:
        frames = rate_frames(snapshot, (question.basis["source"], question.basis["source_variable"]))
        return threat_chances(question, [Piece.of(snapshot, frame) for frame in frames], protocol)

    def happened(self, question: ThreatQuestion, truth: Truth) -> Sequence[bool]:
        return [onset is not None for onset in onsets(question, truth)]

    def score(self, task: Task, submission: Submission[ThreatAnswer] | None, setting: Setting) -> Score:
        """Adds the lead-time value: the mean minutes of notice of the threats that came true, a miss giving none."""
        score, question = super().score(task, submission, setting), ThreatQuestion.model_validate(task.params)
        chances = tuple(threat.climatology for threat in question.threats)
        if submission:
            chances = submission.product(submission.answer.forecast, ThreatProbabilities).probabilities
        notice = [
            max(minutes_after(task.decision_time, onset), 0) * (chance >= WARNED)
            for chance, onset in zip(chances, onsets(question, setting.truth), strict=True)
            if onset
        ]
        sums = {"total": sum(notice), "count": len(notice)}
        value = MetricSums.of("lead_time_value", sums, event=f"{task.hazard} threat")
        return score.model_copy(update={"metrics": (*score.metrics, value)})


def _period(
    setting: Setting, later: Sequence[SourceObject], origin: datetime
) -> tuple[int, list[SourceObject]]:
    for minutes in setting.protocol.warnings.windows_minutes:
        open_still = origin + timedelta(minutes=minutes) > setting.snapshot.decision_time
        if open_still and (frames := verifying_frames(later, origin, 0, minutes)):
            return minutes, frames
    return 0, []


def _questions(setting: Setting) -> Iterator[ThreatQuestion]:
    if not (radar := fresh_radar(setting)):
        return
    (series, frames), snapshot, rules = radar, setting.snapshot, setting.protocol.warnings
    origin, grid = frames[-1].valid_time, Grid.of(snapshot.grid(frames[-1]))
    minutes, verifying = _period(setting, rate_frames(setting.truth, series), origin)
    if not verifying:
        return
    length, newest = timedelta(minutes=minutes), rate_on(grid, snapshot, frames[-1])
    covered = ~np.isnan(peak_rate(grid, setting.truth, verifying)[1] + newest)
    places = [place for place in counties_on(grid, snapshot) if covered[place.cell]]
    places = places or [place for place in sectors_of(grid, rules.sector_km) if covered[place.cell]]
    past = peak_rate(grid, snapshot, recent(frames, minutes))[0]
    for hazard, rate in rules.rates.items() if places else ():
        reporter = (
            _reporter(setting, origin + length) if hazard == "severe_convection" and grid.located else None
        )
        radius = rules.report_radius_km if reporter else setting.protocol.nowcast.radius_km
        lately = past >= np.float32(rate)
        if reporter:
            lately = _marked(
                grid, [c for _, c in _reports(snapshot, reporter, grid, origin - length, origin)]
            )
        climatology = round(float(within_radius(lately, radius, grid.cell_km)[~np.isnan(past)].mean()), 4)
        chosen = choose(places, newest, rate, grid, rules.distances_km)
        threats = tuple(
            Threat(
                hazard=hazard,
                place=place.name,
                longitude=place.longitude,
                latitude=place.latitude,
                population=place.population,
                variable=REPORT if reporter else "precipitation_rate",
                threshold=1 if reporter else rate,
                units="1" if reporter else "mm h-1",
                valid_from=origin,
                valid_to=origin + length,
                climatology=climatology,
            )
            for place in chosen
        )
        basis = WarningBasis(
            source=series[0],
            source_variable=series[1],
            origin=origin,
            grid=grid,
            cells=tuple(place.cell for place in chosen),
            minutes=minutes,
            rate=rate,
            radius_km=radius,
            reported_by=reporter,
        )
        yield ThreatQuestion(threats=threats, basis=basis.model_dump(mode="json"))
