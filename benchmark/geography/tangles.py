"""Keeps polygons that people send from costing more to overlay than any honest outline does."""

from collections.abc import Sequence

import numpy as np
import shapely

MOST_CROSSINGS, MOST_NEAR_PAIRS = 10_000, 1_500_000
_EDGES_AT_ONCE = 32


def is_tangled(polygons: Sequence[shapely.Geometry]) -> bool:
    """Whether too many edges cross, or come near each other. It stops counting at the limit."""
    points, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(polygons)), return_index=True)
    joined = (ring[1:] == ring[:-1]) & (points[1:] != points[:-1]).any(axis=1)
    edges = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1)[joined])
    tree, near, crossings = shapely.STRtree(edges), 0, 0
    for start in range(0, len(edges), _EDGES_AT_ONCE):
        one, other = tree.query(edges[start : start + _EDGES_AT_ONCE])
        if (near := near + len(one)) > MOST_NEAR_PAIRS:
            return True
        apart = other > one + start + 1
        crossings += int(shapely.crosses(edges[one[apart] + start], edges[other[apart]]).sum())
        if crossings > MOST_CROSSINGS:
            return True
    return False
