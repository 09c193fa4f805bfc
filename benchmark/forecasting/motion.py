"""How the rain moves: dense optical flow over several frames, smoothed where there is rain to see."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmark.forecasting.grids import Grid, rain_or_zero
from benchmark.forecasting.history import Field, RadarHistory

FLOW_KM = 4.0
IMAGE_SMOOTHING_KM = 5.0  # small features die young, so their motion says little about the next hour
MOTION_KM = 8.0
SMOOTHING_KM = 12.0
FASTEST_KM_PER_MINUTE = 3.0
LONGEST_GAP_MINUTES = 60.0
_SMALLEST_IMAGE = 64  # the flow's image pyramid needs this many cells a side


@dataclass(frozen=True, eq=False)
class Motion:
    """Velocity in km a minute on a coarse grid, as (y, x, 2): toward higher columns, then higher rows."""

    velocity: Field
    grid: Grid
    known: bool  # false when there was nothing to track, and the velocity is zero for want of better


def estimate_motion(history: RadarHistory) -> Motion:
    """The mean flow between frames about 10 minutes apart. Dry areas take the motion of the nearest rain."""
    native = Grid(history.shape, history.cell_km)
    fine, coarse = native.coarsened(FLOW_KM), native.coarsened(MOTION_KM)
    indices = history.spaced_indices()
    images = {index: _image(history.frames[index], fine) for index in indices}
    weighted = np.zeros((*coarse.shape, 3), np.float32)  # weight x velocity, then the weight
    for earlier, later in pairwise(indices):
        gap = history.minutes[later] - history.minutes[earlier]
        if gap > LONGEST_GAP_MINUTES or not (images[earlier].any() and images[later].any()):
            continue
        km_per_minute = np.array(fine.cell_km[::-1], np.float32) / np.float32(gap)
        velocity = -coarse.average(_flow(images[later], images[earlier])) * km_per_minute
        weight = coarse.average(images[later].astype(np.float32) / np.float32(255)) ** 2 * np.float32(
            min(gap / 10, 1)
        )
        weight *= np.hypot(velocity[..., 0], velocity[..., 1]) <= FASTEST_KM_PER_MINUTE
        weighted += np.dstack([velocity * weight[..., None], weight])
    overall = weighted.mean(axis=(0, 1), dtype=np.float64).astype(np.float32)
    if overall[2] == 0:
        return Motion(np.zeros((*coarse.shape, 2), np.float32), coarse, known=False)
    smooth = (
        coarse.blur(weighted, SMOOTHING_KM) + 0.3 * coarse.blur(weighted, 4 * SMOOTHING_KM) + 0.01 * overall
    )
    return Motion(smooth[..., :2] / smooth[..., 2:], coarse, known=True)


def _image(frame: Field, grid: Grid) -> NDArray[np.uint8]:
    """Rain on a logarithmic grey scale that is white at 64 mm/h."""
    rain = grid.blur(grid.average(rain_or_zero(frame)), IMAGE_SMOOTHING_KM)
    grey = np.log1p(rain / 2) * np.float32(255 / np.log(33))
    return np.minimum(grey, 255).astype(np.uint8)


def _flow(source: NDArray[np.uint8], target: NDArray[np.uint8]) -> Field:
    """For each cell of `source`, the (x, y) offset at which it is found in `target`."""
    rows, columns = source.shape
    padding = ((0, max(0, _SMALLEST_IMAGE - rows)), (0, max(0, _SMALLEST_IMAGE - columns)))
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    solver.setFinestScale(1)
    flow = solver.calc(np.pad(source, padding), np.pad(target, padding), None)  # type: ignore[call-overload]
    return np.ascontiguousarray(flow[:rows, :columns])
