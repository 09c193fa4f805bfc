"""Rain rate at a cell, and near a cell."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta

import numpy as np

from benchmark.contracts.base import iso
from benchmark.contracts.evidence import Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import SourceObject
from benchmark.contracts.rules.nowcast import NowcastRules
from benchmark.contracts.snapshot import Holdings, Series, Truth
from benchmark.contracts.task import MetricSums, Task
from benchmark.forecasting.events import within_radius
from benchmark.metrics.brier import BrierSums
from benchmark.metrics.crps import crps_from_brier
from benchmark.tracks.contract import Setting
from benchmark.tracks.nowcast.gridded import Field, GridContract
from benchmark.tracks.nowcast.probabilities import AskedEvent, GridQuestion
from benchmark.tracks.nowcast.radar import as_rate, rate_frames, rate_series, resample
from benchmark.tracks.nowcast.timing import verifying_frames


def fresh_radar(setting: Setting) -> tuple[Series, list[SourceObject]] | None:
    """The most direct rain-rate series that is still arriving, with its visible frames."""
    oldest = setting.snapshot.decision_time - timedelta(minutes=setting.protocol.nowcast.stale_minutes)
    for series in rate_series(setting.snapshot):
        frames = rate_frames(setting.snapshot, series)
        if (arrived := frames[-1].available_time) and arrived >= oldest:
            return series, frames
    return None


def rate_on(grid: Grid, holdings: Holdings, frame: SourceObject) -> Field:
    piece = Piece.of(holdings, frame)
    return resample(as_rate(piece), Grid.of(piece.grid), grid)


def peak_rate(grid: Grid, holdings: Holdings, frames: Sequence[SourceObject]) -> tuple[Field, Field]:
    """The highest rate seen at each cell, and the same with NaN where any frame is missing."""
    if not frames:  # On the Frontier a promised frame may never come.
        return (np.full(grid.shape, np.nan, np.float32),) * 2
    seen = complete = rate_on(grid, holdings, frames[0])
    for frame in frames[1:]:
        rate = rate_on(grid, holdings, frame)
        seen, complete = np.fmax(seen, rate), np.maximum(complete, rate)
    return seen, complete


def outcome_of(asked: AskedEvent, grid: Grid, seen: Field, complete: Field) -> Field:
    reached = within_radius(seen >= np.float32(asked.threshold), asked.radius_km, grid.cell_km)
    return np.where(np.isnan(complete), np.float32(np.nan), reached)


def frequency(outcomes: Iterable[Field]) -> float:
    counts = [(np.count_nonzero(outcome == 1), np.count_nonzero(outcome >= 0)) for outcome in outcomes]
    return round(sum(events for events, _ in counts) / max(sum(cells for _, cells in counts), 1), 6)


def recent(frames: Sequence[SourceObject], minutes: float) -> list[SourceObject]:
    since = frames[-1].valid_time - timedelta(minutes=minutes)
    return [frame for frame in frames if frame.valid_time > since]


class RainContract(GridContract):
    @abstractmethod
    def events(self, rules: NowcastRules) -> list[AskedEvent]:
        """Ordered by time, so that events of one window share its frames."""

    @abstractmethod
    def samples(
        self, asked: AskedEvent, frames: Sequence[SourceObject], rules: NowcastRules
    ) -> list[list[SourceObject]]:
        """The sets of visible frames in which the floor counts the event."""

    def pose(self, setting: Setting) -> Iterator[Task]:
        if not (radar := fresh_radar(setting)):
            return
        series, frames = radar
        rules, origin = setting.protocol.nowcast, frames[-1].valid_time
        later = rate_frames(setting.truth, series)
        grid = Grid.of(setting.snapshot.grid(frames[-1]))
        peaks: dict[int, list[tuple[Field, Field]]] = {}
        events = []
        for asked in self.events(rules):
            if not verifying_frames(later, origin, asked.start_minutes, asked.end_minutes):
                continue
            if (length := asked.end_minutes - asked.start_minutes) not in peaks:
                peaks[length] = [
                    peak_rate(grid, setting.snapshot, s) for s in self.samples(asked, frames, rules)
                ]
            floor = frequency(outcome_of(asked, grid, *peak) for peak in peaks[length])
            events.append(asked.model_copy(update={"floor": floor}))
        if events:
            question = GridQuestion(
                source=series[0],
                source_variable=series[1],
                variable="precipitation_rate",
                units="mm h-1",
                origin=origin,
                grid=grid,
                events=tuple(events),
            )
            text = f"{self.title}: give the probability of each event at every cell. Leads count from {iso(origin)}."
            yield self.task(setting, "heavy_rain", text, question)

    def observed(self, question: GridQuestion, truth: Truth) -> Iterator[Field]:
        frames = rate_frames(truth, (question.source, question.source_variable))
        window = None
        for asked in question.events:
            if window != (asked.start_minutes, asked.end_minutes):
                window = (asked.start_minutes, asked.end_minutes)
                peak = peak_rate(question.grid, truth, verifying_frames(frames, question.origin, *window))
            yield outcome_of(asked, question.grid, *peak)


class PointRain(RainContract):
    name = "point-rain"
    title = "Rain rate at the cell"

    def events(self, rules: NowcastRules) -> list[AskedEvent]:
        return [
            AskedEvent(kind="point", threshold=threshold, start_minutes=lead, end_minutes=lead)
            for lead in rules.leads_minutes
            for threshold in sorted(rules.rate_thresholds)
        ]

    def samples(
        self, asked: AskedEvent, frames: Sequence[SourceObject], rules: NowcastRules
    ) -> list[list[SourceObject]]:
        past = recent(frames, rules.climatology_minutes)
        return [[frame] for frame in past[:: -max(len(past) // 6, 1)]]

    def more_metrics(self, question: GridQuestion, briers: list[BrierSums]) -> Iterator[MetricSums]:
        for lead in dict.fromkeys(asked.end_minutes for asked in question.events):
            rows = [
                (a.threshold, b)
                for a, b in zip(question.events, briers, strict=True)
                if a.end_minutes == lead
            ]
            total = float(
                crps_from_brier([threshold for threshold, _ in rows], [b.squared_error for _, b in rows])
            )
            sums = {"total": total, "count": rows[0][1].count}
            yield MetricSums.of("crps", sums, event="point", variable=question.variable, lead_minutes=lead)


class NeighbourhoodRain(RainContract):
    name = "neighbourhood-rain"
    title = "Rain rate nearby"

    def events(self, rules: NowcastRules) -> list[AskedEvent]:
        return [
            AskedEvent(
                kind="neighbourhood",
                threshold=threshold,
                start_minutes=start,
                end_minutes=end,
                radius_km=rules.radius_km,
            )
            for start, end in rules.windows_minutes
            for threshold in sorted(rules.rate_thresholds)
        ]

    def samples(
        self, asked: AskedEvent, frames: Sequence[SourceObject], rules: NowcastRules
    ) -> list[list[SourceObject]]:
        return [recent(frames, asked.end_minutes - asked.start_minutes)]
