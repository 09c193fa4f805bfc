"""Where stations are: from a station list if there is one, else from the airports' own positions."""

import math
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from benchmark.contracts.errors import Refusal
from benchmark.readers.documents import opening, text_of
from benchmark.readers.files import opened
from benchmark.readers.reading import InputFile, ReadOptions
from benchmark.readers.tabular import Table, has_columns, table_of

if TYPE_CHECKING:
    import pandas as pd

_ID, _LATITUDE, _LONGITUDE = "ghcn_id|usaf|station|station_id|stid|id", "latitude|lat", "longitude|lon"
_LIST_NAMES = re.compile(r"(.*station[-_]list|isd-history|ghcnd-stations|stations)\.(csv|txt)(\.gz)?", re.I)
_FIXED_WIDTH = re.compile(r"^([A-Z]{2}[\w-]{9}) +(-?\d+\.\d+) +(-?\d+\.\d+) +\S+ .. (.{0,30})", re.M)


class Station(NamedTuple):
    id: str
    latitude: float
    longitude: float
    name: str = ""
    icao: str = ""
    wmo: str = ""


def checked_positions(
    table: Table, latitude: str = _LATITUDE, longitude: str = _LONGITUDE, *, required: bool = False
) -> tuple["pd.Series", "pd.Series"]:
    """Latitudes and longitudes; the latter within -180..180."""
    north, east = (table.numbers(name, ["M"], required=required) for name in (latitude, longitude))
    if (outside := north.abs() > 90).any():
        table.refuse(latitude, outside, "is not a latitude")
    if (outside := (east < -180) | (east > 360)).any():
        table.refuse(longitude, outside, "is not a longitude")
    return north, east.mask(east > 180, (east - 360).round(6))


def is_station_list(file: InputFile) -> bool:
    if _FIXED_WIDTH.match(opening(file)):
        return True
    return has_columns(file, _ID, _LATITUDE, _LONGITUDE) and not has_columns(
        file, "valid|valid_time|date|year|time|observation_time|value"
    )


def stations_of(file: InputFile) -> list[Station]:
    """NCEI's lists for GHCNh, GHCN-Daily and ISD, or any table of station, latitude and longitude."""
    if _FIXED_WIDTH.match(opening(file)):
        found = _FIXED_WIDTH.findall(text_of(file))
        return [Station(code, float(north), float(east), name.strip()) for code, north, east, name in found]
    table = table_of(file, (_ID, _LATITUDE, _LONGITUDE))
    codes = table.raw(_ID)
    if table.find("usaf"):
        codes = codes.str.zfill(6) + "-" + table.raw("wban").str.zfill(5)
    more = (
        table.texts(name).tolist() if table.find(name) else [""] * len(codes)
        for name in ("name|station_name", "icao", "wmo_id")
    )
    rows = zip(codes.tolist(), table.numbers(_LATITUDE), table.numbers(_LONGITUDE), *more, strict=True)
    return [Station(*row) for row in rows if abs(row[1]) <= 90 and abs(row[2]) <= 180]


def locate(stations: "pd.Series", file: InputFile, options: ReadOptions) -> dict[str, "pd.Series"]:
    """The columns `latitude` and `longitude`, NaN where nothing knows the station."""
    path = options.stations or _list_beside(file)
    if path and not path.is_file():
        raise Refusal(f"there is no station list {path}")
    listed = _index(path, path.stat().st_mtime_ns) if path else {}
    found = {code: _position(code, listed) for code in stations.unique()}
    return {
        name: stations.map({code: position[axis] for code, position in found.items()}).astype(float)
        for axis, name in enumerate(("latitude", "longitude"))
    }


def _list_beside(file: InputFile) -> Path | None:
    for folder in (file.folder, file.folder.parent) if file.folder else ():
        for path in sorted(folder.glob("*[sS]t[ao]*")):
            if _LIST_NAMES.fullmatch(path.name) and path.is_file() and path.stat().st_size:
                with opened(path) as candidate:
                    if is_station_list(candidate):
                        return path
    return None


@lru_cache(maxsize=2)
def _index(path: Path, modified: int) -> dict[str, Station]:
    try:
        with opened(path) as file:
            stations = stations_of(file)
    except Refusal as refusal:
        raise Refusal(f"the station list {path}: {refusal}") from refusal
    stations = [station for station in stations if station.latitude or station.longitude]  # 0, 0 is unknown.
    return {key: station for field in (5, 4, 0) for station in stations if (key := str(station[field]))}


def _position(code: str, listed: dict[str, Station]) -> tuple[float, float]:
    names = [code]
    if isd := re.fullmatch(r"(\w{6})-(\d{5})", code):
        names += [f"USW000{isd[2]}", *([isd[1][:5]] if isd[1].endswith("0") else [])]
    # A list can give one ICAO code to several sites, so the airport itself comes first.
    if (airport := airport_position(code)) and (code not in listed or listed[code].id != code):
        return airport
    station = next((listed[name] for name in names if name in listed), None)
    return (station.latitude, station.longitude) if station else (math.nan, math.nan)


def airport_position(code: str) -> tuple[float, float] | None:
    """Latitude and longitude, by ICAO code or by the FAA's."""
    airport = _airports("ICAO").get(code) or _airports("LID").get(code)
    return (airport["lat"], airport["lon"]) if airport else None


@cache
def _airports(code: Any) -> dict[str, Any]:
    import airportsdata

    return dict(airportsdata.load(code))
