"""Nested probability polygons, as people draw them."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import shapely
from pydantic import Field

from benchmark.contracts.base import Record
from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import Grid
from benchmark.geography.tangles import is_tangled
from benchmark.tracks.nowcast import radar

Coordinate = Annotated[float, Field(ge=-1e8, le=1e8)]
_NESTING_SLACK = 0.02
"""The share of an inner contour that may stick out, since hands are not exact."""


class Contour(Record):
    event: int = Field(ge=0, description="Its place among the task's events.")
    probability: float = Field(description="One of the protocol's contours, or 0 to clear an area.")
    ring: tuple[tuple[Coordinate, Coordinate], ...] = Field(
        min_length=3, max_length=500, description="Vertices as x and y in the coordinates of the task's grid."
    )


def _polygon(number: int, contour: Contour, events: int, levels: Sequence[float]) -> shapely.Polygon:
    if contour.event >= events:
        raise Refusal(
            f"contour {number} is for event {contour.event}, and the task has events 0 to {events - 1}"
        )
    if contour.probability not in (0, *levels):
        raise Refusal(
            f"contour {number} has the probability {contour.probability:g}; the steps are {list(levels)}"
        )
    polygon = shapely.Polygon(np.array(contour.ring))  # From tuples, Shapely loops in Python.
    if not polygon.is_valid or not polygon.area:
        raise Refusal(f"contour {number} crosses itself or has no area: {shapely.is_valid_reason(polygon)}")
    return polygon


def _covered(shapes: Sequence[tuple[Contour, shapely.Polygon]]) -> dict[int, dict[float, shapely.Geometry]]:
    """By event and probability."""
    found = {}
    for event in {contour.event for contour, _ in shapes}:
        own = [(contour.probability, polygon) for contour, polygon in shapes if contour.event == event]
        if is_tangled([polygon for _, polygon in own]):
            raise Refusal(f"the contours of event {event} cross or crowd each other too often; draw fewer")
        found[event] = {
            level: shapely.union_all([polygon for other, polygon in own if other == level])
            for level in dict(own)
        }
    return found


def draw(
    contours: Sequence[Contour], grid: Grid, canvas: radar.Field, levels: Sequence[float]
) -> radar.Field:
    """Paints over `canvas` from the lowest probability up. A cell belongs to a contour if its centre does.

    A contour that meets one of lower probability must lie inside it.
    """
    shapes = [(n, c, _polygon(n, c, len(canvas), levels)) for n, c in enumerate(contours, 1)]
    shapes.sort(key=lambda shape: shape[1].probability)
    painted, covered = canvas.copy(), _covered([shape[1:] for shape in shapes])
    for number, contour, polygon in shapes:
        for level, around in covered[contour.event].items():
            lower = 0 < level < contour.probability and around.intersects(polygon)
            if lower and polygon.difference(around).area > _NESTING_SLACK * polygon.area:
                raise Refusal(
                    f"contour {number} ({contour.probability:.0%}) must lie inside the {level:.0%} contour it meets"
                )
        left, bottom, right, top = polygon.bounds
        rows, columns = (
            np.flatnonzero((grid.y >= bottom) & (grid.y <= top)),
            np.flatnonzero((grid.x >= left) & (grid.x <= right)),
        )
        inside = np.nonzero(shapely.intersects_xy(polygon, *np.meshgrid(grid.x[columns], grid.y[rows])))
        painted[contour.event, rows[inside[0]], columns[inside[1]]] = contour.probability
    return painted


def to_steps(probabilities: radar.Field, levels: Sequence[float]) -> radar.Field:
    """The nearest of zero and the contours, as when an agent is compared with people."""
    steps = np.array([0, *sorted(levels)], np.float32)
    return np.asarray(steps[np.searchsorted((steps[1:] + steps[:-1]) / 2, probabilities, side="right")])
