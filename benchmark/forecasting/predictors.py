"""What the probabilistic tools see: how much rain is heading for each place, at several scales.

Training and forecasting share this code. Changing it means fitting again, under a new tool version.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from benchmark.forecasting.advection import Trajectories, sample, window_times
from benchmark.forecasting.events import Event, within_radius
from benchmark.forecasting.grids import Grid
from benchmark.forecasting.history import Field, RadarHistory
from benchmark.forecasting.motion import estimate_motion

LEVELS = (1.0, 1 / 3, 2.5)  # times the threshold: the event, the rain around it, and its cores
SCALES = (0.6, 1.6, 4.5)  # times the expected error of position
RARE = 0.002  # keeps the log-odds of an empty or full area finite
_BAND_CELLS = 2048
_VAST_CELLS = (
    2_000_000  # on a larger grid, layers are made one by one and not kept: slower, in half the memory
)


@dataclass(frozen=True, eq=False)
class Predictors:
    grid: Grid
    fields: Field  # (y, x, predictor) on `grid`, as log-odds; 0 where there is no rain
    setting: Field  # a constant, then what is the same at every cell: the lead, the radius and so on


@dataclass(frozen=True, eq=False)
class _Window:
    """What all thresholds of one time window and radius share."""

    grid: Grid
    error_km: float
    sources: list[Field]
    scales_km: list[float]
    coverage: list[Field]  # at each scale, how much of the surroundings the radar saw


class Outlook:
    """One history's motion and exceedance fields, computed once for all events."""

    def __init__(self, history: RadarHistory) -> None:
        self.history = history
        self.grid = Grid(history.shape, history.cell_km)
        self._motion = estimate_motion(history)
        self._paths = Trajectories(self._motion)
        self._covered = ~np.isnan(history.frames[-1])
        self._layers: dict[tuple[float, Grid], Field] = {}
        self._windows: dict[tuple[float, float, float], _Window] = {}

    def seen(self, minutes: float, grid: Grid) -> Field:
        """1 where the air that arrives `minutes` after the origin was in the newest frame's coverage."""
        sources = self._paths.sources(minutes + self.history.age_minutes, grid)
        return sample(grid.share(self._covered), sources, outside=0, nearest=True)

    def predictors(self, event: Event) -> Predictors:
        window = self._window(event)
        grid, shares = window.grid, self._shares(event, window)
        if not _is_vast(grid):
            return Predictors(grid, _log_odds(list(shares)), self._setting(event))
        count = 4 * (len(SCALES) + 2 * (event.kind == "neighbourhood")) + 1
        fields, filled = np.empty((*grid.shape, count), np.float32), 0
        for share in shares:
            depth = share.size // math.prod(grid.shape)
            _log_odds([share], fields[..., filled : filled + depth])
            filled += depth
            del share  # before the next is made
        return Predictors(grid, fields, self._setting(event))

    def _shares(self, event: Event, window: _Window) -> Iterator[Field]:
        """The predictors as shares of an area, four layers or one at a time."""
        grid, layers = window.grid, self._exceedance(event.threshold, window.grid)
        arriving = _sweep(layers, window.sources)
        for km, covered in zip(window.scales_km, window.coverage, strict=True):
            yield np.divide(share := grid.blur(arriving, km), covered, out=share)
            del share
        # Storms that keep forming in one place do not follow the flow.
        yield grid.blur(np.ascontiguousarray(layers[..., 0]), window.scales_km[1])
        if event.kind == "neighbourhood":
            discs = [within_radius(arriving[..., k] > 0.05, event.radius_km, grid.cell_km) for k in range(4)]
            del arriving
            reached = _stack([disc.astype(np.float32) for disc in discs])
            yield from (grid.blur(reached, scale * window.error_km) for scale in SCALES[:2])

    def _lead(self, event: Event) -> float:
        return (event.start_minutes + event.end_minutes) / 2 + self.history.age_minutes

    def _setting(self, event: Event) -> Field:
        """Each term is held to the range that training covered."""
        terms = [
            1.0,
            math.log((min(self._lead(event), 150) + 10) / 60),
            float(not self._motion.known),
        ]
        if event.kind == "neighbourhood":
            duration = np.clip(event.end_minutes - event.start_minutes, 10, 120)
            terms += [math.log(duration / 45), min(event.radius_km, 40) / 20 - 1]
        return np.array(terms, np.float32)

    def _window(self, event: Event) -> _Window:
        key = event.start_minutes, event.end_minutes, event.radius_km
        if key not in self._windows:
            self._windows = {}
            error_km = 1 + self._lead(event) * (0.15 if self._motion.known else 0.4)
            # Detail finer than the error is smoothed away, so longer leads work on coarser grids.
            grid = self.grid.coarsened(min(8, 2 ** math.floor(math.log2(error_km / 1.3))))
            times = window_times(event.start_minutes, event.end_minutes, step_minutes=10)
            sources = [self._paths.sources(time + self.history.age_minutes, grid) for time in times]
            scales_km = [math.hypot(scale * error_km, event.radius_km / 2) for scale in SCALES]
            covered = _sweep(grid.share(self._covered), sources)
            seen = (np.maximum(grid.blur(covered, km), 0.2) for km in scales_km)
            coverage = [share[..., None] if _is_vast(grid) else _stack([share] * 4) for share in seen]
            self._windows = {key: _Window(grid, error_km, sources, scales_km, coverage)}
        return self._windows[key]

    def _exceedance(self, threshold: float, grid: Grid) -> Field:
        """Each cell's share above each level, and last its share above the threshold in earlier frames."""
        if (threshold, grid) not in self._layers:
            if _is_vast(grid):
                self._layers.clear()
            frames, minutes = self.history.frames, self.history.minutes
            layers = [grid.share(frames[-1] >= np.float32(level * threshold)) for level in LEVELS]
            earlier = []
            for index in self.history.spaced_indices()[:-1] if self._motion.known else []:
                sources = self._paths.sources(minutes[-1] - minutes[index], grid)
                wet = sample(grid.share(frames[index] >= np.float32(threshold)), sources, outside=0)
                unseen = sample(grid.share(np.isnan(frames[index])), sources, outside=1)
                earlier.append(wet + unseen * layers[0])  # a gap in an old frame is no sign of growth
            layers.append(np.mean(earlier, axis=0) if earlier else layers[0])
            self._layers[threshold, grid] = _stack(layers)
        return self._layers[threshold, grid]


def _is_vast(grid: Grid) -> bool:
    return math.prod(grid.shape) > _VAST_CELLS


def _stack(layers: list[Field]) -> Field:
    """As `np.dstack`, several times faster."""
    return np.asarray(cv2.merge(layers))


def _log_odds(shares: list[Field], fields: Field | None = None) -> Field:
    """All layers, scaled to run from 0 to about 3. A band of rows at a time stays in the processor's cache."""
    rows, columns = shares[0].shape[:2]
    if fields is None:
        fields = np.empty(
            (rows, columns, sum(layer.size for layer in shares) // (rows * columns)), np.float32
        )
    step = max(1, _BAND_CELLS // columns)
    for top in range(0, rows, step):
        share = np.minimum(_stack([layer[top : top + step] for layer in shares]), np.float32(1))
        share = share.reshape(*share.shape[:2], -1)
        odds = (share * np.float32(1 / RARE + 1) + np.float32(1 + RARE)) / (np.float32(1 + RARE) - share)
        np.multiply(np.log(odds), np.float32(0.25), out=fields[top : top + step])
    return fields


def _sweep(field: Field, sources: list[Field]) -> Field:
    """The most that passes over each cell."""
    peak = sample(field, sources[0], outside=0)
    for positions in sources[1:]:
        np.maximum(peak, sample(field, positions, outside=0), out=peak)
    return peak
