"""The gazetteer. Built-in regions are coarse outlines, and the source layer says so."""

# ruff: noqa: E501  # Patterns and outlines stay on one line each.

import json
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import shapely
from shapely.geometry import shape

from agentrun.analyst.data.fields import Field
from benchmark.contracts.errors import Refusal
from benchmark.geography.tangles import is_tangled
from benchmark.operators.series import Integers

STATION_REACH_DEGREES = 0.4
MAX_VERTICES = 200_000

# Names, then west south east north, a longer ring of longitudes and latitudes, or one point.
_BUILT_IN = """
North China|华北|Northern China|华北平原: 110 34 120 42
Northeast China|东北|中国东北: 118 40 135 54
South China|华南|Southern China: 105 18 120 26
East China|华东|Eastern China: 114 24 123 38
Central China|华中: 108 25 117 36
Northwest China|西北|中国西北: 74 32 111 49
Southwest China|西南|中国西南: 97 21 110 34
Tibetan Plateau|青藏高原|Tibet: 78 27 104 38
Yangtze basin|长江流域|Yangtze|长江: 90.5 33 92 35.7 97 34.5 103 34 111 34 114 32 119 33 122 31.5 118 29 116 25 111 25 106 26 101 25 98.5 30
Yellow River basin|黄河流域|Yellow River|黄河: 96 35 101 38 104 37.5 107 41.5 112 41 113.5 36 119 38 117 35.5 111 33.7 104 34.5 102 32.3
China|中国|全国: 74 39 80 45 87 49 96 43 111 43 120 53 126 53 135 48 130 42 122 39 122 29 117 23 109 18 106 23 98 23 97 28 86 28 79 32
North Atlantic|北大西洋: -80 25 -75 35 -55 47 -60 60 -8 60 -10 36 -18 15 -8 0 -50 0 -62 12
Nino 3.4|尼诺3.4区|Nino3.4: -170 -5 -120 5
Tropics|热带: -180 -23.5 180 23.5
Arctic|北极: -180 66.5 180 90
Antarctic|南极|Antarctica: -180 -90 180 -60
Northern Hemisphere|北半球: -180 0 180 90
Southern Hemisphere|南半球: -180 -90 180 0
Globe|全球|global|globally|worldwide|the world: -180 -90 180 90
Europe|欧洲: -11 35 40 71
North America|北美|北美洲: -170 10 -50 75
Pacific Northwest|太平洋西北地区|PNW: -125 42 -111 49
United Kingdom|英国|UK|Britain: -8.2 49.9 1.8 60.9
Australia|澳大利亚: 113 -44 154 -10
Beijing|北京: 116.4 39.9
Shanghai|上海: 121.5 31.2
Guangzhou|广州: 113.3 23.1
Wuhan|武汉: 114.3 30.6
Chengdu|成都: 104.1 30.7
Tokyo|东京: 139.7 35.7
London|伦敦: -0.1 51.5
Paris|巴黎: 2.35 48.9
Chicago|芝加哥: -87.6 41.9
Seattle|西雅图: -122.3 47.6
Toronto|多伦多: -79.4 43.7
Vancouver|温哥华: -123.1 49.25
Montreal|蒙特利尔: -73.6 45.5
Halifax|哈利法克斯: -63.6 44.65
Saskatoon|萨斯卡通: -106.65 52.1
Iqaluit|伊卡卢伊特|伊魁特: -68.5 63.75
Victoria|维多利亚: -123.4 48.4
Amos|阿莫斯: -78.1 48.6
Kugluktuk|库格鲁克图克|库格卢克图克: -115.1 67.8
"""
_STATES_IN_CHINESE = (
    "AL阿拉巴马 AK阿拉斯加 AZ亚利桑那 AR阿肯色 CA加利福尼亚 CA加州 CO科罗拉多 CT康涅狄格 DE特拉华 FL佛罗里达 GA佐治亚 HI夏威夷 "
    "ID爱达荷 IL伊利诺伊 IN印第安纳 IA艾奥瓦 KS堪萨斯 KY肯塔基 LA路易斯安那 ME缅因 MD马里兰 MA马萨诸塞 MI密歇根 MN明尼苏达 "
    "MS密西西比 MO密苏里 MT蒙大拿 NE内布拉斯加 NV内华达 NH新罕布什尔 NJ新泽西 NM新墨西哥 NY纽约 NC北卡罗来纳 ND北达科他 "
    "OH俄亥俄 OK俄克拉何马 OR俄勒冈 PA宾夕法尼亚 RI罗得岛 SC南卡罗来纳 SD南达科他 TN田纳西 TX得克萨斯 TX德克萨斯 TX德州 "
    "UT犹他 VT佛蒙特 VA弗吉尼亚 WA华盛顿 WV西弗吉尼亚 WI威斯康星 WY怀俄明"
)
_STATES = (
    "Alabama AL,Alaska AK,Arizona AZ,Arkansas AR,California CA,Colorado CO,Connecticut CT,Delaware DE,Florida FL,"
    "Georgia GA,Hawaii HI,Idaho ID,Illinois IL,Indiana IN,Iowa IA,Kansas KS,Kentucky KY,Louisiana LA,Maine ME,"
    "Maryland MD,Massachusetts MA,Michigan MI,Minnesota MN,Mississippi MS,Missouri MO,Montana MT,Nebraska NE,"
    "Nevada NV,New Hampshire NH,New Jersey NJ,New Mexico NM,New York NY,North Carolina NC,North Dakota ND,Ohio OH,"
    "Oklahoma OK,Oregon OR,Pennsylvania PA,Rhode Island RI,South Carolina SC,South Dakota SD,Tennessee TN,Texas TX,"
    "Utah UT,Vermont VT,Virginia VA,Washington WA,West Virginia WV,Wisconsin WI,Wyoming WY"
)


def folded(text: str) -> str:
    """Without accents and full-width forms."""
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


@dataclass(frozen=True)
class Place:
    names: tuple[str, ...]
    """The first is what questions store."""
    outline: tuple[float, ...] = ()
    geojson: str = ""
    census: str = ""
    """A state's postal code or a county's FIPS code. With none of the three, the place is a station."""

    def geometry(self) -> Any:
        if self.census:
            from benchmark.geography import boundaries

            return (boundaries.find_state(self.census) or boundaries.counties()[self.census]).shape
        if len(self.outline) == 4:
            west, south, east, north = self.outline
            spans = [(west, east)] if west <= east else [(west, 180), (-180, east)]
            return shapely.MultiPolygon([shapely.box(left, south, right, north) for left, right in spans])
        if self.outline:
            points = np.reshape(self.outline, (-1, 2))
            return shapely.Polygon(points) if len(points) > 1 else shapely.Point(points[0])
        return shapely.from_geojson(self.geojson) if self.geojson else None

    def points_of(self, field: Field) -> Integers:
        """A station by name; else the points inside; else the one cell or station that the place lies at."""
        known = {folded(name).casefold() for name in self.names}
        named = [n for n, name in enumerate(field.names) if folded(name).casefold() in known]
        area, located = None if named else self.geometry(), np.isfinite(field.latitude + field.longitude)
        if area is None or not located.any():
            return np.array(named, np.int64)
        inside = np.flatnonzero(shapely.intersects_xy(area, field.longitude, field.latitude))
        if len(inside):
            return inside
        centre = area.representative_point()
        across = ((field.longitude - centre.x + 180) % 360 - 180) * np.cos(np.radians(centre.y))
        distance = np.where(located, np.hypot(across, field.latitude - centre.y), np.inf)
        reach = STATION_REACH_DEGREES
        if field.shape:
            reach = min(4.0, float(np.nanmax(field.latitude) - np.nanmin(field.latitude)) / min(field.shape))
        return np.flatnonzero((distance == distance.min()) & (distance <= reach))[:1]


@cache
def built_in() -> list[Place]:
    lines = (line.split(": ") for line in _BUILT_IN.strip().splitlines())
    places = [Place(tuple(names.split("|")), tuple(map(float, ring.split()))) for names, ring in lines]
    for name, code in (entry.rsplit(" ", 1) for entry in _STATES.split(",")):
        chinese = [entry[2:] for entry in _STATES_IN_CHINESE.split() if entry[:2] == code]
        places.append(Place((name, *chinese), census=code))
    return places


def read_outline(content: bytes, name: str) -> str:
    """The polygons of a GeoJSON file as one geometry."""
    try:
        document = json.loads(content)
        parts = [shape(item.get("geometry", item)) for item in document.get("features", [document])]
    except (
        ValueError,
        AttributeError,
        KeyError,
        TypeError,
        RecursionError,
        shapely.errors.ShapelyError,
    ) as error:
        raise Refusal(f"{name}: this is not GeoJSON ({str(error)[:100]})") from error
    parts = [part for part in parts if part.geom_type in ("Polygon", "MultiPolygon") and not part.is_empty]
    if not parts or shapely.get_num_coordinates(parts).sum() > MAX_VERTICES:
        raise Refusal(f"{name}: it must hold polygons, with at most {MAX_VERTICES:,} vertices")
    if not (abs(shapely.get_coordinates(parts)) <= (180, 90)).all():
        raise Refusal(f"{name}: coordinates must be longitudes within -180..180 and latitudes within -90..90")
    if is_tangled(parts):
        raise Refusal(f"{name}: its edges cross or crowd each other too often; simplify it")
    return str(shapely.to_geojson(shapely.union_all(shapely.make_valid(parts))))
