"""Storm objects: where they are, how they move, and where they went.

Positions are (row, column) in cells, with whole numbers at the cells' centres.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from benchmark.contracts.errors import Refusal
from benchmark.forecasting.advection import advect
from benchmark.forecasting.grids import rain_or_zero
from benchmark.forecasting.history import CellSize, Field, RadarHistory, checked_cell_size
from benchmark.forecasting.motion import estimate_motion

Position = tuple[float, float]
Labels = NDArray[np.int32]

THRESHOLD = 8.0  # mm/h, about 37 dBZ
SMALLEST_KM2 = 20.0


@dataclass(frozen=True)
class Storm:
    """Cells at or above a threshold that share sides."""

    centroid: Position  # weighted by rain rate
    area_km2: float
    peak: float  # mm/h
    outline: tuple[Position, ...]  # a closed ring along the cells' edges, with holes filled


@dataclass(frozen=True)
class StormTrack:
    storm: Storm  # as in the newest frame
    velocity_kmh: tuple[float, float] | None  # toward higher rows and columns; None with nothing to track
    forecast: dict[float, Position]  # the centroid at each lead, which may lie beyond the grid

    @property
    def speed_kmh(self) -> float | None:
        return None if self.velocity_kmh is None else math.hypot(*self.velocity_kmh)

    def outline_at(self, lead: float) -> tuple[Position, ...]:
        """The outline moved, unchanged in shape, to one of the forecast's leads."""
        down, across = np.subtract(self.forecast[lead], self.storm.centroid).tolist()
        return tuple((row + down, column + across) for row, column in self.storm.outline)


def find_storms(
    frame: ArrayLike, *, cell_km: CellSize, threshold: float = THRESHOLD, smallest_km2: float = SMALLEST_KM2
) -> list[Storm]:
    """The storms of one (y, x) frame in mm/h, largest first."""
    return _label(np.asarray(frame, np.float32), cell_km, threshold, smallest_km2)[1]


def track_storms(
    history: RadarHistory,
    leads: Sequence[float],
    *,
    threshold: float = THRESHOLD,
    smallest_km2: float = SMALLEST_KM2,
) -> list[StormTrack]:
    """The newest frame's storms, each moved in a straight line with the mean optical flow over it.

    `leads` are minutes after the origin. Without a known motion a storm stays where it is.
    """
    if not all(math.isfinite(lead) and lead >= 0 for lead in leads):
        raise Refusal(f"A storm track's leads must be 0 minutes or more, not {list(leads)}.")
    labels, storms = _label(history.frames[-1], history.cell_km, threshold, smallest_km2)
    motion = estimate_motion(history)
    rows, columns = np.nonzero(labels)
    owners = labels[rows, columns] - 1
    flow = motion.velocity[
        rows * motion.grid.shape[0] // labels.shape[0], columns * motion.grid.shape[1] // labels.shape[1]
    ]
    downs, acrosses = (np.bincount(owners, flow[:, axis]) / np.bincount(owners) for axis in (1, 0))
    tracks = []
    for storm, down, across in zip(storms, downs.tolist(), acrosses.tolist(), strict=True):
        forecast = {
            lead: (
                storm.centroid[0] + down * (lead + history.age_minutes) / history.cell_km[0],
                storm.centroid[1] + across * (lead + history.age_minutes) / history.cell_km[1],
            )
            for lead in leads
        }
        tracks.append(StormTrack(storm, (60 * down, 60 * across) if motion.known else None, forecast))
    return tracks


def follow_storms(
    frames: ArrayLike,
    minutes: Sequence[float],
    *,
    cell_km: CellSize,
    threshold: float = THRESHOLD,
    smallest_km2: float = SMALLEST_KM2,
) -> list[dict[float, Storm]]:
    """What became of each storm of the first frame, in `find_storms` order: the storm by minute, until it ends.

    A storm's successor is the one that it overlaps most after moving with the flow. So a split follows the
    larger part, and storms that merge share a successor.
    """
    observed = RadarHistory(frames, [minute - max(minutes) for minute in minutes], cell_km)
    labels, storms = _label(observed.frames[0], cell_km, threshold, smallest_km2)
    lives = [{minutes[0]: storm} for storm in storms]
    current = {life: life + 1 for life in range(len(lives))}
    for index in range(1, len(minutes)):
        gap = minutes[index] - minutes[index - 1]
        motion = estimate_motion(RadarHistory(observed.frames[index - 1 : index + 1], [-gap, 0], cell_km))
        moved = advect(labels.astype(np.float32), motion, [gap], outside=0)[0].astype(np.int32)
        labels, storms = _label(observed.frames[index], cell_km, threshold, smallest_km2)
        successors = _largest_overlaps(moved, labels)
        current = {life: successors[label] for life, label in current.items() if label in successors}
        for life, label in current.items():
            lives[life][minutes[index]] = storms[label - 1]
    return lives


def _largest_overlaps(earlier: Labels, later: Labels) -> dict[int, int]:
    both = (earlier > 0) & (later > 0)
    pairs, counts = np.unique(np.column_stack([earlier[both], later[both]]), axis=0, return_counts=True)
    return dict(pairs[np.argsort(counts, kind="stable")].tolist())  # the last pair of a key wins


def _label(
    frame: Field, cell_km: CellSize, threshold: float, smallest_km2: float
) -> tuple[Labels, list[Storm]]:
    """The storms, and a grid that holds 1 for the first of them, 2 for the second, and 0 outside."""
    if frame.ndim != 2 or frame.size == 0:
        raise Refusal(f"Storms are found in one frame, as (y, x), not in shape {frame.shape}.")
    if not (threshold > 0 and smallest_km2 >= 0):
        raise Refusal(f"A storm needs a positive threshold and area, not {threshold} and {smallest_km2}.")
    cell_km2 = math.prod(checked_cell_size(cell_km))
    wet = (frame >= np.float32(threshold)).astype(np.uint8)
    count, parts, boxes, _ = cv2.connectedComponentsWithStats(wet, connectivity=4)
    kept = [part for part in range(1, count) if boxes[part, 4] * cell_km2 >= smallest_km2]
    kept.sort(key=lambda part: (-boxes[part, 4], boxes[part, 1], boxes[part, 0]))
    numbers = np.zeros(count, np.int32)
    storms = []
    for number, part in enumerate(kept, start=1):
        numbers[part] = number
        left, top, width, height, cells = boxes[part].tolist()
        box = np.s_[top : top + height, left : left + width]
        inside = parts[box] == part
        rates = frame[box][inside]
        row, column = np.average(np.argwhere(inside), axis=0, weights=rain_or_zero(rates)).tolist()
        outline = _outline(inside, top, left)
        storms.append(Storm((top + row, left + column), cells * cell_km2, float(rates.max()), outline))
    return numbers[np.asarray(parts, np.int32)], storms


def _outline(inside: NDArray[np.bool_], top: int, left: int) -> tuple[Position, ...]:
    rows, edges = np.nonzero(np.diff(inside, axis=1, prepend=False, append=False))
    tops, sides = rows[::2] + top - 0.5, edges + left - 0.5
    runs = shapely.box(tops, sides[::2], tops + 1, sides[1::2])
    return tuple(shapely.union_all(runs).simplify(0).exterior.coords)
