"""Warning candidates: the chance of heavy rain or a severe storm near a few places in the next hour."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.evidence import Evidence, Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.memo import Memo
from benchmark.contracts.objects import CANONICAL_UNITS, SourceObject
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Series, Snapshot, Truth
from benchmark.contracts.task import MetricSums, Score, Task
from benchmark.forecasting import nowcast
from benchmark.forecasting.events import within_radius
from benchmark.tracks.contract import Setting, Submission
from benchmark.tracks.nowcast import methods
from benchmark.tracks.nowcast.convection import SevereReports, marked_cells
from benchmark.tracks.nowcast.gridded import WARNED
from benchmark.tracks.nowcast.probabilities import AskedEvent, GridQuestion
from benchmark.tracks.nowcast.radar import minutes_after, rate_frames
from benchmark.tracks.nowcast.rain import frequency, fresh_radar, outcome_of, peak_rate, rate_on, recent
from benchmark.tracks.nowcast.timing import verifying_frames
from benchmark.tracks.nowcast.warnings_places import choose, counties_on, sectors_of
from benchmark.tracks.threats import Threat, ThreatAnswer, ThreatContract, ThreatProbabilities, ThreatQuestion

Cell = tuple[int, int]
Onsets = list[datetime | None]
_REPORTS = SevereReports()
_REPORT_STEP_MINUTES = 5

# Each T3 and T4 task of a snapshot asks for these again, in an episode of its own.
_chances: Memo[list[float]] = Memo(256)
_onsets: Memo[Onsets] = Memo(256)


class WarningBasis(GridQuestion):
    """A threat is this question's one event, at the cell of a place's centre."""

    cells: tuple[Cell, ...]


def threat_chances(question: ThreatQuestion, evidence: Evidence) -> list[float]:
    """The frozen probabilistic nowcast at each place."""
    basis = WarningBasis.model_validate(question.basis)

    def forecast() -> list[float]:
        if methods.is_model_rain(evidence):
            [field] = methods.forecast_from_model(evidence, basis)
        else:
            [field] = methods.forecast(evidence, basis, "probabilistic")
        return [round(float(field[cell]) * 200) / 200 for cell in basis.cells]

    return _chances.get((basis, evidence.source_kind, evidence.content()), forecast)


def _near(grid: Grid, cell: Cell, radius_km: float) -> tuple[NDArray[np.intp], ...]:
    """The rows and columns within the radius of a cell."""
    reach = [int(radius_km / km) + 1 for km in grid.cell_km]
    top, left = (max(centre - cells, 0) for centre, cells in zip(cell, reach, strict=True))
    centre = np.zeros(grid.shape, bool)[top : cell[0] + reach[0] + 1, left : cell[1] + reach[1] + 1]
    centre[cell[0] - top, cell[1] - left] = True
    rows, columns = np.nonzero(within_radius(centre, radius_km, grid.cell_km))
    return rows + top, columns + left


def onsets(question: ThreatQuestion, truth: Truth) -> Onsets:
    """When each threat first came true, or None."""
    basis = WarningBasis.model_validate(question.basis)
    grid, origin, [asked] = basis.grid, basis.origin, basis.events
    if basis.observed_in:
        items = list(truth.objects_of(*basis.observed_in))
        pieces = [Piece.of(truth, item) for item in items if item.kind == "table"]
        steps = range(asked.end_minutes, 0, -_REPORT_STEP_MINUTES)[::-1]
        times = (origin + timedelta(minutes=minutes) for minutes in steps)
        sightings = ((time, marked_cells(pieces, grid, origin, time)) for time in times)
    else:
        frames = rate_frames(truth, (basis.source, basis.source_variable))
        items = verifying_frames(frames, origin, 0, asked.end_minutes)
        sightings = ((frame.valid_time, rate_on(grid, truth, frame)) for frame in items)

    def first() -> Onsets:
        discs = [_near(grid, cell, asked.radius_km) for cell in basis.cells]
        found: Onsets = [None] * len(discs)
        for time, field in sightings:
            reached = ((field[disc] >= np.float32(asked.threshold)).any() for disc in discs)
            found = [at or (time if now else None) for at, now in zip(found, reached, strict=True)]
        return found

    return _onsets.get((basis, *((item.valid_time, item.sha256) for item in items)), first)


class WarningCandidates(ThreatContract):
    name, track, title = "warning-candidates", "T1", "Warning candidates"

    def questions(self, setting: Setting) -> Sequence[ThreatQuestion]:
        return setting.remember(self.name, lambda: list(_questions(setting)))

    def reference(self, question: ThreatQuestion, snapshot: Snapshot, protocol: Protocol) -> Sequence[float]:
        frames = rate_frames(snapshot, (question.basis["source"], question.basis["source_variable"]))
        used = frames[-max(len(recent(frames, nowcast.HISTORY_MINUTES + 1)), 2) :]
        return threat_chances(question, Evidence("radar", tuple(Piece.of(snapshot, frame) for frame in used)))

    def happened(self, question: ThreatQuestion, truth: Truth) -> Sequence[bool]:
        return [onset is not None for onset in onsets(question, truth)]

    def score(self, task: Task, submission: Submission[ThreatAnswer] | None, setting: Setting) -> Score:
        """Adds the lead-time value: the mean minutes of notice of the threats that came true, a miss giving none."""
        score, question = super().score(task, submission, setting), task.asked(ThreatQuestion)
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


def _by_reports(
    setting: Setting, radar: Series, grid: Grid, origin: datetime, by_rate: AskedEvent
) -> tuple[Series | None, AskedEvent]:
    """The event of a severe report, where a feed of them covers the period; else the rate's."""
    radius = setting.protocol.nowcast.report_radius_km
    asked = by_rate.model_copy(update={"threshold": 1.0, "radius_km": radius})
    series = _REPORTS.observer(setting, radar) if grid.located else None
    if not series or not _REPORTS.verifiable(setting.truth, series, origin, asked):
        return None, by_rate
    past = _REPORTS.outcome(
        setting.snapshot, series, grid, asked, origin - timedelta(minutes=asked.end_minutes)
    )
    return series, asked.model_copy(update={"floor": frequency([past])})


def _questions(setting: Setting) -> Iterator[ThreatQuestion]:
    if not (radar := fresh_radar(setting)):
        return
    (series, frames), snapshot, rules = radar, setting.snapshot, setting.protocol.warnings
    origin, grid = frames[-1].valid_time, Grid.of(snapshot.grid(frames[-1]))
    minutes, verifying = _period(setting, rate_frames(setting.truth, series), origin)
    if not verifying:
        return
    newest = rate_on(grid, snapshot, frames[-1])
    covered = ~np.isnan(peak_rate(grid, setting.truth, verifying)[1] + newest)
    places = [place for place in counties_on(grid, snapshot) if covered[place.cell]]
    places = places or [place for place in sectors_of(grid, rules.sector_km) if covered[place.cell]]
    past, radius = peak_rate(grid, snapshot, recent(frames, minutes)), setting.protocol.nowcast.radius_km
    for hazard, rate in rules.rates.items() if places else ():
        asked = AskedEvent(
            kind="neighbourhood", threshold=rate, start_minutes=0, end_minutes=minutes, radius_km=radius
        )
        reports, asked = None, asked.model_copy(update={"floor": frequency([outcome_of(asked, grid, *past)])})
        if hazard == _REPORTS.hazard:
            reports, asked = _by_reports(setting, series, grid, origin, asked)
        variable = _REPORTS.variable if reports else "precipitation_rate"
        chosen = choose(places, newest, rate, grid, rules.distances_km)
        basis = WarningBasis(
            source=series[0],
            source_variable=series[1],
            observed_in=reports,
            variable=variable,
            units=CANONICAL_UNITS[variable],
            origin=origin,
            grid=grid,
            events=(asked,),
            cells=tuple(place.cell for place in chosen),
        )
        threats = tuple(
            Threat(
                hazard=hazard,
                place=place.name,
                longitude=place.longitude,
                latitude=place.latitude,
                population=place.population,
                variable=variable,
                threshold=asked.threshold,
                units=basis.units,
                valid_from=origin,
                valid_to=origin + timedelta(minutes=minutes),
                climatology=asked.floor,
            )
            for place in chosen
        )
        yield ThreatQuestion(threats=threats, basis=basis.model_dump(mode="json"))
