"""Where the largest storms of the newest frame will be."""

from collections.abc import Iterable, Iterator

import numpy as np

from benchmark.contracts.base import iso
from benchmark.contracts.grid import Grid
from benchmark.contracts.snapshot import Truth
from benchmark.contracts.task import Task
from benchmark.forecasting import cells
from benchmark.forecasting.history import RadarHistory
from benchmark.tracks.contract import Setting
from benchmark.tracks.nowcast.gridded import Field, GridContract
from benchmark.tracks.nowcast.probabilities import AskedEvent, GridQuestion
from benchmark.tracks.nowcast.radar import minutes_after, rate_frames
from benchmark.tracks.nowcast.rain import frequency, fresh_radar, rate_on
from benchmark.tracks.nowcast.timing import verifying_frames

MOST_STORMS = 8
LEADS_MINUTES = (30, 60)
_STEP_MINUTES = 9
# Round figures, not fitted: a track's error grows by a third of a km a minute, and half the storms end in an hour.
_ERROR_KM_A_MINUTE, _HALF_LIFE_MINUTES = 1 / 3, 60


def _distance_km(grid: Grid, centre: cells.Position) -> Field:
    down, across = (
        (np.arange(n, dtype=np.float32) - at) * km
        for n, at, km in zip(grid.shape, centre, grid.cell_km, strict=True)
    )
    return np.asarray(np.hypot(down[:, None], across), np.float32)


def _near(grid: Grid, centres: Iterable[cells.Position], radius_km: float) -> Field:
    reached = np.zeros(grid.shape, bool)
    for centre in centres:
        reached |= _distance_km(grid, centre) <= radius_km
    return reached.astype(np.float32)


class StormTracks(GridContract):
    name, title = "storm-tracks", "Storm tracks"

    def pose(self, setting: Setting) -> Iterator[Task]:
        if not (radar := fresh_radar(setting)):
            return
        series, newest = radar[0], radar[1][-1]
        grid, origin = Grid.of(setting.snapshot.grid(newest)), newest.valid_time
        later, radius = rate_frames(setting.truth, series), setting.protocol.nowcast.radius_km
        leads = [lead for lead in LEADS_MINUTES if verifying_frames(later, origin, 0, lead)]
        storms = cells.find_storms(rate_on(grid, setting.snapshot, newest), cell_km=grid.cell_km)[
            :MOST_STORMS
        ]
        if not leads or not storms:
            return
        shared = {"threshold": cells.THRESHOLD, "radius_km": radius}
        shared["floor"] = frequency([_near(grid, (storm.centroid for storm in storms), radius)])
        question = GridQuestion(
            source=series[0],
            source_variable=series[1],
            variable="storm_centre",
            units="mm h-1",
            origin=origin,
            grid=grid,
            events=tuple(
                AskedEvent(kind="track", start_minutes=lead, end_minutes=lead, **shared) for lead in leads
            ),
        )
        text = (
            f"Track the {len(storms)} largest storms of {cells.THRESHOLD:g} mm/h or more at {iso(origin)}: give the "
            f"probability at every cell that the centre of one of them lies within {radius:g} km at each lead."
        )
        yield self.task(setting, "severe_convection", text, question)

    def observed(self, question: GridQuestion, truth: Truth) -> Iterator[Field]:
        frames, grid = rate_frames(truth, (question.source, question.source_variable)), question.grid
        for asked in question.events:
            window = verifying_frames(frames, question.origin, 0, asked.end_minutes)
            path = verifying_frames(frames, question.origin, 0, 0)
            for frame in window:
                if (
                    frame is window[-1]
                    or minutes_after(path[-1].valid_time, frame.valid_time) >= _STEP_MINUTES
                ):
                    path.append(frame)
            rates = np.stack([rate_on(grid, truth, frame) for frame in path])
            minutes = [minutes_after(question.origin, frame.valid_time) for frame in path]
            lives = cells.follow_storms(rates, minutes, cell_km=grid.cell_km)[:MOST_STORMS]
            near = _near(
                grid, (life[minutes[-1]].centroid for life in lives if minutes[-1] in life), asked.radius_km
            )
            yield np.where(np.isnan(rates[-1]), np.float32(np.nan), near)


def forecast_tracks(history: RadarHistory, question: GridQuestion, method: str) -> Field:
    """Discs about the storms as they stand or as they move; the statistical methods blur and fade them."""
    from scipy.special import ndtr

    grid, layers = question.grid, []
    tracks = cells.track_storms(history, [asked.end_minutes for asked in question.events])[:MOST_STORMS]
    for asked in question.events:
        centres = [
            t.storm.centroid if method == "persistence" else t.forecast[asked.end_minutes] for t in tracks
        ]
        if method in ("persistence", "extrapolation"):
            layers.append(_near(grid, centres, asked.radius_km))
            continue
        lead, missed = asked.end_minutes + history.age_minutes, np.ones(grid.shape, np.float32)
        error = _ERROR_KM_A_MINUTE * lead
        peak = 0.5 ** (lead / _HALF_LIFE_MINUTES) * (1 - np.exp(-((asked.radius_km / error) ** 2) / 2))
        for centre in centres:
            missed *= 1 - peak * ndtr((asked.radius_km - _distance_km(grid, centre)) / error) / ndtr(
                asked.radius_km / error
            )
        layers.append(1 - missed)
    return np.stack(layers)
