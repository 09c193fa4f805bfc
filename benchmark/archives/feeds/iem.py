"""Airport reports and NWS text from the Iowa Environmental Mesonet."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, timedelta

from benchmark.archives.client import MAX_ANSWER_BYTES, Unavailable
from benchmark.archives.plan import Plan, Wanted

PRODUCTS = {
    **dict.fromkeys(("TOR", "SVR", "SVS"), 2),
    **dict.fromkeys(("FFW", "FFS", "WCN", "SEL", "AFD"), 12),
    **dict.fromkeys(("FFA", "FLW", "FLS", "NPW", "WSW", "SWO", "PTS"), 24),
    "LSR": 0,
}
"""With the hours before a period in which one that is still in force may have been issued."""
PAGE_SIZE = 9999
_COLUMNS = ("tmpf", "dwpf", "drct", "sknt", "gust", "p01i", "mslp", "metar")
_NATIONAL = {"KWNS", "KWNH"}
_OFFICE = re.compile(rb"^\W*[A-Z]{4}\d\d ([A-Z]{4}) \d{6}", re.M)
_ZONE_STATE = re.compile(rb"\b([A-Z]{2})[CZ](?:\d{3}|ALL)[->]")
_MINUTE = timedelta(minutes=1)
_NEAR = 0.5
"""In degrees."""


def _states(plan: Plan) -> list[str]:
    import shapely

    from benchmark.geography.boundaries import counties_touching

    states = sorted({county.state for county in counties_touching(shapely.box(*plan.request.bbox))})
    if not states:
        plan.gaps.append(f"the box {plan.request.box} touches no US state")
    return states


def _networks(plan: Plan) -> list[str]:
    """Washington's airports are in Virginia's network. Asked for a network that it lacks, the service gives all."""
    return sorted({"VA" if state == "DC" else state for state in _states(plan)})


def offices_of(plan: Plan) -> set[str]:
    """The forecast offices that serve the airports in and around the box, whatever the weather."""
    west, south, east, north = plan.request.bbox
    found = set()
    for state in _networks(plan):
        with plan.looking_for(f"the forecast offices of {state}"):
            content = plan.client.get(
                f"{plan.client.base('iem')}/geojson/network.py", {"network": f"{state}_ASOS"}
            )
            try:
                sites = [
                    (*one["geometry"]["coordinates"][:2], one["properties"]["wfo"])
                    for one in json.loads(content)["features"]
                ]
            except (ValueError, KeyError, TypeError) as error:
                raise Unavailable(f"the list of stations cannot be read ({error})") from error
            found |= {
                f"K{office}"
                for x, y, office in sites
                if office and west - _NEAR <= x <= east + _NEAR and south - _NEAR <= y <= north + _NEAR
            }
    return found


def _stamp(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M}Z"


def plan_asos(plan: Plan) -> None:
    start, end = plan.request.start, plan.request.end
    query = {"data": _COLUMNS, "sts": _stamp(start), "ets": _stamp(end + _MINUTE), "report_type": ("3", "4")}
    layout = {"tz": "Etc/UTC", "format": "onlycomma", "latlon": "yes", "missing": "M", "trace": "T"}
    for state in _networks(plan):
        with plan.looking_for(f"ASOS reports of {state}"):
            url = f"{plan.client.base('iem')}/cgi-bin/request/asos.py"
            content = plan.client.get(url, {"network": f"{state}_ASOS", **query, **layout})
            if content.strip().count(b"\n") == 0:
                raise Unavailable("there are none in the period")
            plan.wanted.append(Wanted(f"asos_{state}_{start:%Y%m%d%H%M}.csv", content=content))


def plan_nws(plan: Plan) -> None:
    """The service has no box, so products are kept by the states of their zones, or else by their office."""
    states, start = {state.encode() for state in _states(plan)}, plan.request.start
    found: list[tuple[str, bytes]] = []
    for product, hours in PRODUCTS.items() if states else ():
        with plan.looking_for(f"{product} products"):
            found += products(plan, product, start - timedelta(hours=hours), plan.request.end)
    offices = _NATIONAL | offices_of(plan) if states else set()
    for number, (name, text) in enumerate(dict.fromkeys(found)):
        zones = {*_ZONE_STATE.findall(text)}
        if zones & states if zones else office_of(text) in offices:
            plan.wanted.append(Wanted(f"{number}.{name}", content=text))


def office_of(text: bytes) -> str:
    return found[1].decode() if (found := _OFFICE.search(text)) else ""


def products(plan: Plan, product: str, start: datetime, end: datetime) -> Iterator[tuple[str, bytes]]:
    """A full page may have been cut short, so its period is asked for again in halves."""
    query = {"pil": product, "sdate": _stamp(start), "edate": _stamp(end + _MINUTE), "order": "asc"}
    url = f"{plan.client.base('iem')}/cgi-bin/afos/retrieve.py"
    content = plan.client.get(url, {**query, "fmt": "zip", "limit": str(PAGE_SIZE)})
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = archive.infolist()
            if sum(member.file_size for member in members) > MAX_ANSWER_BYTES:
                raise Unavailable(f"the answer expands beyond the limit of {MAX_ANSWER_BYTES // 2**20} MiB")
            page = [(re.sub(r"[^\w.]", "", member.filename), archive.read(member)) for member in members]
    except (zipfile.BadZipFile, zlib.error) as error:
        raise Unavailable(f"the answer is not a zip archive ({error})") from error
    if len(page) < PAGE_SIZE or end - start < _MINUTE:
        yield from page
    else:
        middle = start + (end - start) // _MINUTE // 2 * _MINUTE
        yield from products(plan, product, start, middle)
        yield from products(plan, product, middle + _MINUTE, end)
