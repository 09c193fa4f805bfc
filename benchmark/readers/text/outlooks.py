"""The areas of convective and excessive rainfall outlooks. Each lies to the right of its lines."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from shapely.ops import nearest_points

from benchmark.geography.boundaries import contiguous_states
from benchmark.readers.stations.positions import airport_position
from benchmark.readers.text.segments import Point, Segment, packed_point, segment

_BREAK = "99999999"
_COMPASS = (
    "N",
    "NNE",
    "NE",
    "ENE",
    "E",
    "ESE",
    "SE",
    "SSE",
    "S",
    "SSW",
    "SW",
    "WSW",
    "W",
    "WNW",
    "NW",
    "NNW",
)
_WORDED_LINE = re.compile(
    r"(\w+) RISK OF [A-Z ]+? TO THE RIGHT OF A LINE FROM\s((?:\.\.\.CONT\.\.\.|[^.])+)\."
)
_PLACE = re.compile(rf"(?:(\d+) ({'|'.join(_COMPASS)}) )?(\w{{3,4}})\b")
_CATEGORIES = {"MARGINAL": "MRGL", "SLIGHT": "SLGT", "MODERATE": "MDT"}
_METRES_A_MILE = 1609.344
_NUDGE_DEGREES = 1e-4
_SMALLEST_SQUARE_DEGREES = 1e-3


def outlook_segments(text: str) -> tuple[list[Segment], bool]:
    """One segment a polygon, and whether they are approximate, as those placed from airports' names are."""
    worded = "OUTLOOK POINTS" not in text
    found = []
    for (day, hazard, category), lines in (_worded_lines(text) if worded else _coded_lines(text)).items():
        label = " ".join(filter(None, (f"Day {day}" if day > 3 else "", hazard, category)))
        for polygon in right_of(lines):
            outer, *holes = (
                np.round(ring.coords, 3).tolist() for ring in (polygon.exterior, *polygon.interiors)
            )
            found.append(
                segment(polygon=outer, label=label, holes=holes, day=day, hazard=hazard, category=category)
            )
    return found, worded


def _coded_lines(text: str) -> dict[tuple[int, str, str], list[list[Point]]]:
    areas: dict[tuple[int, str, str], list[list[Point]]] = defaultdict(list)
    day, hazard = 1, ""
    lines: list[list[Point]] = [[]]
    for row in text.split("\n"):
        if found := re.search(r"OUTLOOK POINTS DAY (\d)", row):
            day = int(found[1])
        elif found := re.fullmatch(r"\.\.\. (.+) \.\.\.\s*", row):
            hazard = "" if found[1] == "CATEGORICAL" else found[1].lower()
        elif found := re.fullmatch(r"([\w.-]{2,6})?((?: +\d{8})+)\s*", row):
            if found[1]:
                lines = areas[day, hazard, found[1]]
                lines.append([])
            for group in found[2].split():
                if group == _BREAK:
                    lines.append([])
                else:
                    lines[-1].append(packed_point(group))
    return areas


def _worded_lines(text: str) -> dict[tuple[int, str, str], list[list[Point]]]:
    day = re.search(r"DAY (\d)", text, re.I)
    areas: dict[tuple[int, str, str], list[list[Point]]] = defaultdict(list)
    for category, words in _WORDED_LINE.findall(" ".join(text.split())):
        for stretch in words.split("...CONT..."):
            places = _PLACE.findall(stretch)
            line = list(filter(None, (_point(*place) for place in places)))
            key = (int(day[1]) if day else 1, "", _CATEGORIES.get(category, category))
            areas[key].append(line + line[:1] if places[:1] == places[-1:] else line)
    return areas


def _point(miles: str, direction: str, station: str) -> Point | None:
    from pyproj import Geod

    position = airport_position(station)
    if position is None or not (20 < position[0] < 55 and -130 < position[1] < -60):
        return None
    bearing = _COMPASS.index(direction or "N") * 22.5
    east, north, _ = Geod(ellps="WGS84").fwd(
        position[1], position[0], bearing, int(miles or 0) * _METRES_A_MILE
    )
    return (round(east, 2), round(north, 2))


def right_of(lines: list[list[Point]]) -> list[Any]:
    """Shapely polygons. Open lines are closed along the border; an anticlockwise ring inside an area is a hole."""
    rings = [shapely.LinearRing(line) for line in lines if len(set(line)) > 2 and line[0] == line[-1]]
    area = _closed_along_border([line for line in lines if len(line) > 1 and line[0] != line[-1]])
    for ring in sorted(rings, key=lambda ring: -shapely.Polygon(ring).area):
        inside = shapely.make_valid(shapely.Polygon(ring), method="structure", keep_collapsed=False)
        hole = ring.is_ccw and area.intersection(inside).area > inside.area / 2
        area = area.difference(inside) if hole else area.union(inside)
    return [part for part in shapely.get_parts(area) if part.area > _SMALLEST_SQUARE_DEGREES]


@cache
def _mainland() -> Any:
    largest = max(shapely.get_parts(contiguous_states()), key=lambda part: part.area)
    return shapely.Polygon(largest.exterior).simplify(0.05)


def _closed_along_border(lines: list[list[Point]]) -> Any:
    """The lines cut the country into faces, and each face goes by the side on which its lines have it."""
    if not lines:
        return shapely.Polygon()
    cuts = [shapely.LineString([*_past_border(line[0]), *line, *_past_border(line[-1])]) for line in lines]
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all([_mainland().exterior, *cuts])]))
    steps = np.array(
        [pair for line in lines for pair in pairwise(shapely.LineString(line).segmentize(0.1).coords)]
    )
    middles, along = steps.mean(axis=1), steps[:, 1] - steps[:, 0]
    right = along[:, ::-1] * (1, -1) * _NUDGE_DEGREES
    return shapely.union_all(
        [
            face
            for face in faces
            if _mainland().contains(face.representative_point())
            and shapely.contains_xy(face, middles + right).sum()
            > shapely.contains_xy(face, middles - right).sum()
        ]
        or [shapely.Polygon()]
    )


def _past_border(end: Point) -> Iterator[Point]:
    """A line that stops short of the border is carried just across it."""
    if _mainland().contains(point := shapely.Point(end)):
        border = nearest_points(_mainland().exterior, point)[0]
        stretch = 1 + _NUDGE_DEGREES / point.distance(border)
        yield (end[0] + (border.x - end[0]) * stretch, end[1] + (border.y - end[1]) * stretch)
