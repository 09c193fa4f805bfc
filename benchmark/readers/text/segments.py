"""A product's segments, each with its own zones, event codes and polygon."""

import re
from collections.abc import Iterable
from typing import Any

from benchmark.contracts.errors import Refusal
from benchmark.official.vtec import VTEC, parse_vtec

Segment = dict[str, Any]
Point = tuple[float, float]

_UGC = re.compile(r"^([A-Z]{2}[CZ](?:\d{3}|ALL)[->][A-Z\d>\s-]*?)(?<!\d)(\d{6})-", re.M)
_POLYGON = re.compile(r"LAT\.\.\.LON((?:[ \t]+\d{3,9}\b)+(?: *\n(?:[ \t]*\d{3,9}\b)+(?= *$))*)", re.M)
_EMERGENCY = re.compile(r"(TORNADO|FLASH\s+FLOOD)\s+EMERGENCY|DAMAGE THREAT\.\.\.CATASTROPHIC", re.I)
_EASTERN_OFFICES = {"PGUM", "PTKK", "PTYA", "PTRO", "PTPN", "PKMJ"}
_SOUTHERN_OFFICES = {"NSTU"}


def segment(
    vtec: Iterable[str] = (),
    ugc: Iterable[str] = (),
    polygon: list[Point] | None = None,
    label: str = "",
    **more: Any,
) -> Segment:
    codes = list(vtec)
    for code in codes:
        try:
            parse_vtec(code)
        except ValueError:
            raise Refusal(f"the VTEC {code} has a time that does not exist") from None
    ring = [list(point) for point in polygon or ()]
    if ring[:1] != ring[-1:]:
        ring.append(ring[0])
    return {"vtec": codes, "ugc": list(ugc), "polygon": ring or None, "label": label, **more}


def segments_of(text: str, office: str) -> list[Segment]:
    found = []
    for part in re.split(r"^ *\$\$", text, flags=re.M):
        codes, zones, corners = [m[0] for m in VTEC.finditer(part)], _UGC.search(part), _POLYGON.search(part)
        if codes or zones or corners:
            found.append(
                segment(
                    codes,
                    _zones(zones[1]) if zones else (),
                    _polygon(corners[1].split(), office) if corners else None,
                    emergency=bool(_EMERGENCY.search(part)),
                )
            )
    return found


def lost_polygons(text: str, segments: list[Segment]) -> bool:
    return text.count("LAT...LON") > sum(bool(part["polygon"]) for part in segments)


def expiry_stamps(text: str) -> list[str]:
    return [found[2] for found in _UGC.finditer(text)]


def _zones(text: str) -> list[str]:
    """`VAZ010>012-016` is VAZ010, VAZ011, VAZ012 and VAZ016."""
    zones, prefix = [], ""
    for named, first, last in re.findall(r"([A-Z]{2}[CZ])?(\d{3}|ALL)(?:>(\d{3}))?-", "".join(text.split())):
        prefix = named or prefix
        numbers = (
            [f"{n:03}" for n in range(int(first), int(last) + 1)] if last and first != "ALL" else [first]
        )
        zones += [prefix + number for number in numbers]
    return zones


def packed_point(digits: str) -> Point:
    """The national centres drop the leading 1 of a longitude: 31440068 is 31.44 N, 100.68 W."""
    west = int(digits[4:])
    return (-(west + 10000 if west < 4000 else west) / 100, int(digits[:4]) / 100)


def _polygon(groups: list[str], office: str) -> list[Point] | None:
    if all(len(group) == 8 for group in groups):
        points = list(map(packed_point, groups))
    else:
        # Two numbers can run together.
        numbers = [
            int(n) for group in groups for n in ((group[:4], group[4:]) if len(group) > 7 else (group,))
        ]
        if len(numbers) % 2:
            return None
        east, north = (1 if office in _EASTERN_OFFICES else -1), (-1 if office in _SOUTHERN_OFFICES else 1)
        points = [
            (((east * lon + 18000) % 36000 - 18000) / 100, north * lat / 100)
            for lat, lon in zip(numbers[::2], numbers[1::2], strict=True)
        ]
    return points if len(set(points)) > 2 and all(abs(lat) <= 90 for _, lat in points) else None
