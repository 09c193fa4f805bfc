"""What a forecast office writes: it knows the models and the radar so far, and never the future."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

import cv2
import numpy as np
import shapely

from benchmark.contracts.base import iso
from benchmark.contracts.objects import ObjectHeader
from benchmark.geography.boundaries import Region, counties_touching
from benchmark.readers.reading import Reading
from benchmark.simulator.remote import Period
from benchmark.simulator.sources import provenance
from benchmark.simulator.weather import Weather

OFFICE = "SIM"
_WARNING_MINUTES = 45
_MOST_WARNINGS = 3
_PATTERNS = {
    "quiet": "High pressure keeps the weather settled.",
    "convective": "An unstable air mass lies ahead of a cold front, and thunderstorms may form this afternoon.",
    "frontal": "Moist air rides over a slow front, and rain may pass repeatedly over the same places.",
    "hot": "A ridge aloft brings dry weather, warmer than normal.",
    "cold": "A trough aloft brings dry weather, colder than normal.",
    "windy": "A deep low to the north tightens the pressure gradient.",
}
_PROCEDURE = """WARNING PROCEDURE
1. Check the age and coverage of radar before using it.
2. Compare radar totals with gauges, and models with their recent errors.
3. State the place, the period and the uncertainty in every message.
4. Drafts need the approval of the duty forecaster before issue.
This procedure expires {:%Y-%m-%d %H:%M} UTC."""


def procedure(weather: Weather) -> Reading:
    expires = weather.plan.time(weather.plan.days + 90)
    text = _PROCEDURE.format(expires)
    return _product("procedure", "SOP", "Warning procedure", text, weather.plan.time(0), expires)


def outlook_texts(weather: Weather, day: int) -> Iterator[Reading]:
    """The morning's discussion, and a warning of heat, cold or wind if one is expected."""
    plan, today, hours = weather.plan, weather.days[day], slice(24 * day, 24 * day + 24)
    expected, miss = weather.expected_surface, plan.rng("office", day).normal(0, 0.8)
    high = float(np.median(expected.temperature[hours].max(axis=0))) + miss
    low = float(np.median(expected.temperature[hours].min(axis=0))) + miss
    wind = float(np.median(expected.wind[hours].max(axis=0))) + miss
    rain = float(np.quantile(weather.total(today.expected.storm), 0.95))
    text = (
        f"AREA FORECAST DISCUSSION\n{_PATTERNS[today.regime]}\nHighs near {high:.0f} C and lows near {low:.0f} C. "
        f"Winds up to {wind:.0f} m/s. "
        + (f"Rain of {rain:.0f} mm in places." if rain >= 1 else "Mostly dry.")
    )
    issued, expires = plan.time(day, 8), plan.time(day + 1)
    yield _product("discussion", "AFD", "Area forecast discussion", text, issued, expires)
    for due, code, headline, detail in (
        (high >= 34, "HT.Y", "Heat advisory", f"Highs near {high:.0f} C."),
        (low <= -9, "CW.Y", "Cold weather advisory", f"Lows near {low:.0f} C."),
        (wind >= 14, "HW.W", "High wind warning", f"Winds up to {wind:.0f} m/s."),
    ):
        if due:
            area = shapely.box(*plan.grid.extent)
            yield _warning("NPW", code, day + 1, headline, detail, issued, expires, area, weather.counties)


def storm_warnings(weather: Weather, period: Period) -> Iterator[Reading]:
    """Every half hour, a polygon downstream of each of the strongest cores that no warning covers."""
    grid, storm = weather.plan.grid, weather.days[period.day].actual.storm
    height, width = grid.cell_km
    travel = np.array(storm.velocity) * _WARNING_MINUTES / 60 * (grid.dx / width, -grid.dy / height)
    standing: list[tuple[datetime, Any]] = []
    for step in range(1, len(period.times), 3):
        issued = period.times[step] + timedelta(minutes=7)
        hour = period.rain[max(step - 5, 0) : step + 1].sum(axis=0) / 6
        for product, code, headline, field, limit, detail in (
            ("SVR", "SV.W", "Severe thunderstorm warning", period.convective[step], 55, "Hail of 25 mm"),
            ("FFW", "FF.W", "Flash flood warning", hour, 40, "Rain of 40 mm in an hour"),
        ):
            smooth = cv2.blur(field, (3, 3))
            for _ in range(_MOST_WARNINGS if product == "SVR" else 1):
                row, column = (int(index) for index in np.unravel_index(smooth.argmax(), smooth.shape))
                if smooth[row, column] < limit:
                    break
                smooth[max(row - 15, 0) : row + 16, max(column - 15, 0) : column + 16] = 0
                core = np.array([grid.x[column], grid.y[row]])
                if any(end > issued and area.contains(shapely.Point(core)) for end, area in standing):
                    continue
                area = shapely.LineString([core, core + travel]).buffer(0.16, cap_style="square")
                expires = issued + timedelta(minutes=_WARNING_MINUTES)
                standing.append((expires, area))
                number, counties = (period.day * 40 + len(standing)) % 9999 + 1, counties_touching(area)
                words = f"{detail} is possible. Moving at {storm.speed:.0f} km/h."
                yield _warning(product, code, number, headline, words, issued, expires, area, counties)


def _warning(
    product: str,
    code: str,
    number: int,
    headline: str,
    detail: str,
    issued: datetime,
    expires: datetime,
    area: Any,
    counties: Sequence[Region],
) -> Reading:
    vtec = f"/O.NEW.K{OFFICE}.{code}.{number:04d}.{issued:%y%m%dT%H%MZ}-{expires:%y%m%dT%H%MZ}/"
    segment = {
        "vtec": [vtec],
        "ugc": [f"{county.state}C{county.id[2:]}" for county in counties],
        "polygon": np.round(area.exterior.coords, 2).tolist(),
        "label": headline,
    }
    names = ", ".join(county.name for county in counties[:8]) + (" and others" if len(counties) > 8 else "")
    text = f"{vtec}\n{headline.upper()} until {expires:%H:%M} UTC for these counties: {names}.\n{detail}"
    return _product("warning", product, headline, text, issued, expires, [segment], f"{code}.{number:04d}")


def _product(
    variable: str,
    product: str,
    headline: str,
    text: str,
    issued: datetime,
    expires: datetime,
    segments: Sequence[dict[str, Any]] = (),
    part: str = "",
) -> Reading:
    header = ObjectHeader(
        source="office",
        kind="text",
        variable=variable,
        units="",
        valid_time=issued,
        issue_time=issued,
        part=part,
    )
    document = {
        "text": f"SIMULATED PRODUCT\n{text}\n",
        "product": product,
        "office": OFFICE,
        "headline": headline,
        "expires": iso(expires),
        "segments": list(segments),
    }
    return Reading(header, document, provenance("office"))
