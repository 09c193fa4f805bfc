"""The further nowcast events, each asked where the cube has it: 40 dBZ, hourly rain, lightning, severe reports."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.base import iso
from benchmark.contracts.evidence import Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import CANONICAL_UNITS, SourceObject
from benchmark.contracts.rules.nowcast import NowcastRules
from benchmark.contracts.snapshot import Holdings, Series, Truth
from benchmark.contracts.task import Hazard, Task
from benchmark.tracks.contract import Setting
from benchmark.tracks.nowcast.gridded import Field, GridContract
from benchmark.tracks.nowcast.probabilities import AskedEvent, GridQuestion
from benchmark.tracks.nowcast.radar import minutes_after, rate_frames, rate_of_reflectivity, rate_series
from benchmark.tracks.nowcast.rain import frequency, fresh_radar, outcome_of, peak_rate, rate_on, recent
from benchmark.tracks.nowcast.timing import verifying_frames

SEVERE = ("hail", "wind", "tornado")
_MINUTE = timedelta(minutes=1)
_LONGEST_SILENCE = {"lightning_flash": timedelta(minutes=10), "storm_report": timedelta(hours=12)}
"""A feed of points is taken to have been watching if it has a row this near to both ends of a window."""


class WindowContract(GridContract):
    """Something happens within a radius during a window."""

    variable: str
    hazard: Hazard = "severe_convection"

    @abstractmethod
    def events(self, rules: NowcastRules) -> list[AskedEvent]: ...

    @abstractmethod
    def observer(self, setting: Setting, radar: Series) -> Series | None: ...

    @abstractmethod
    def verifiable(self, truth: Truth, series: Series, origin: datetime, asked: AskedEvent) -> bool: ...

    @abstractmethod
    def outcome(
        self, holdings: Holdings, series: Series, grid: Grid, asked: AskedEvent, origin: datetime
    ) -> Field:
        """From whatever the holdings have of the window, which for the floor lies in the past."""

    def pose(self, setting: Setting) -> Iterator[Task]:
        if not (radar := fresh_radar(setting)) or not (series := self.observer(setting, radar[0])):
            return
        origin, grid = radar[1][-1].valid_time, Grid.of(setting.snapshot.grid(radar[1][-1]))
        if self.variable in _LONGEST_SILENCE and not grid.located:
            return
        events = []
        for asked in self.events(setting.protocol.nowcast):
            if self.verifiable(setting.truth, series, origin, asked):
                past = self.outcome(
                    setting.snapshot, series, grid, asked, origin - asked.end_minutes * _MINUTE
                )
                events.append(asked.model_copy(update={"floor": frequency([past])}))
        if events:
            question = GridQuestion(
                source=radar[0][0],
                source_variable=radar[0][1],
                observed_in=series,
                variable=self.variable,
                units=CANONICAL_UNITS[self.variable],
                origin=origin,
                grid=grid,
                events=tuple(events),
            )
            text = f"{self.title}: give the probability of each event at every cell. Leads count from {iso(origin)}."
            yield self.task(setting, self.hazard, text, question)

    def observed(self, question: GridQuestion, truth: Truth) -> Iterator[Field]:
        assert question.observed_in
        for asked in question.events:
            yield self.outcome(truth, question.observed_in, question.grid, asked, question.origin)


def _nearby(threshold: float, windows: Sequence[tuple[int, int]], radius_km: float) -> list[AskedEvent]:
    return [
        AskedEvent(
            kind="neighbourhood",
            threshold=threshold,
            start_minutes=start,
            end_minutes=end,
            radius_km=radius_km,
        )
        for start, end in windows
    ]


class RadarWindow(WindowContract):
    def verifiable(self, truth: Truth, series: Series, origin: datetime, asked: AskedEvent) -> bool:
        return bool(
            verifying_frames(rate_frames(truth, series), origin, asked.start_minutes, asked.end_minutes)
        )

    def frames(
        self, holdings: Holdings, series: Series, asked: AskedEvent, origin: datetime
    ) -> list[SourceObject]:
        frames = rate_frames(holdings, series)
        exact = verifying_frames(frames, origin, asked.start_minutes, asked.end_minutes)
        return exact or recent(frames, asked.end_minutes - asked.start_minutes)


class StrongEcho(RadarWindow):
    name, title, variable = "strong-echo", "A strong echo nearby", "reflectivity"

    def events(self, rules: NowcastRules) -> list[AskedEvent]:
        return _nearby(rules.reflectivity_threshold, rules.windows_minutes, rules.radius_km)

    def observer(self, setting: Setting, radar: Series) -> Series | None:
        return next((series for series in rate_series(setting.snapshot) if series[1] == self.variable), None)

    def outcome(
        self, holdings: Holdings, series: Series, grid: Grid, asked: AskedEvent, origin: datetime
    ) -> Field:
        # The margin keeps a value exactly on the threshold from being lost in the conversion.
        as_rate = asked.model_copy(update={"threshold": float(rate_of_reflectivity(asked.threshold - 1e-4))})
        return outcome_of(
            as_rate, grid, *peak_rate(grid, holdings, self.frames(holdings, series, asked, origin))
        )


class HourlyRain(RadarWindow):
    name, title, variable, hazard = (
        "hourly-rain",
        "An hour's rain nearby",
        "precipitation_amount",
        "heavy_rain",
    )

    def events(self, rules: NowcastRules) -> list[AskedEvent]:
        return _nearby(rules.hourly_threshold, ((0, 60), (60, 120)), rules.radius_km)

    def observer(self, setting: Setting, radar: Series) -> Series | None:
        return radar

    def outcome(
        self, holdings: Holdings, series: Series, grid: Grid, asked: AskedEvent, origin: datetime
    ) -> Field:
        """Each frame's rate holds since the frame before. A past shorter than an hour is scaled up to one."""
        frames = self.frames(holdings, series, asked, origin)
        steps = np.diff([minutes_after(origin, frame.valid_time) for frame in frames])
        minutes = np.concatenate([steps[:1], steps]) if steps.size else np.ones(1)
        total = np.zeros(grid.shape, np.float32)
        for frame, share in zip(frames, (minutes / minutes.sum()).tolist(), strict=True):
            total += rate_on(grid, holdings, frame) * share
        return outcome_of(asked, grid, total, total)


def marked_cells(pieces: Sequence[Piece], grid: Grid, start: datetime, end: datetime) -> NDArray[np.float32]:
    """How many flashes or severe reports lie in each cell during (start, end]."""
    counts = np.zeros(grid.shape, np.float32)
    for piece in pieces:
        if (
            piece.header.valid_time <= start
            or (piece.header.first_valid_time or piece.header.valid_time) > end
        ):
            continue
        table, (after, until) = piece.table, (np.datetime64(t.replace(tzinfo=None)) for t in (start, end))
        times = table["valid_time"].to_numpy()
        wanted = (times > after) & (times <= until) & (table["value"].to_numpy() > 0)
        if "event" in table:
            wanted &= table["event"].isin(SEVERE).to_numpy()
        points = (table[name].to_numpy(float)[wanted] for name in ("longitude", "latitude"))
        rows, columns, inside = grid.cell_of(*grid.from_lonlat(*points))
        np.add.at(counts, (rows[inside], columns[inside]), 1)
    return counts


class PointWindow(WindowContract):
    def observer(self, setting: Setting, radar: Series) -> Series | None:
        return next((series for series in setting.truth.series() if series[1] == self.variable), None)

    def verifiable(self, truth: Truth, series: Series, origin: datetime, asked: AskedEvent) -> bool:
        items, slack = truth.objects_of(*series), _LONGEST_SILENCE[self.variable]
        first, last = min(i.first_valid_time or i.valid_time for i in items), max(i.valid_time for i in items)
        return (
            first - slack <= origin + asked.start_minutes * _MINUTE
            and origin + asked.end_minutes * _MINUTE <= last + slack
        )

    def outcome(
        self, holdings: Holdings, series: Series, grid: Grid, asked: AskedEvent, origin: datetime
    ) -> Field:
        pieces = [Piece.of(holdings, item) for item in holdings.objects_of(*series) if item.kind == "table"]
        counts = marked_cells(
            pieces, grid, origin + asked.start_minutes * _MINUTE, origin + asked.end_minutes * _MINUTE
        )
        return outcome_of(asked, grid, counts, counts)


class Lightning(PointWindow):
    name, title, variable = "lightning", "Lightning nearby", "lightning_flash"

    def events(self, rules: NowcastRules) -> list[AskedEvent]:
        return _nearby(1, rules.windows_minutes, rules.radius_km)


class SevereReports(PointWindow):
    name, title, variable = "severe-reports", "A report of hail, wind or a tornado nearby", "storm_report"

    def events(self, rules: NowcastRules) -> list[AskedEvent]:
        return _nearby(1, ((0, 60), (60, 120)), rules.report_radius_km)
