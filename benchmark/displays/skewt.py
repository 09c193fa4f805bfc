"""A sounding on a skew-T log-p diagram."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from benchmark.displays.figures import Chart, Mark
from benchmark.displays.marks import KNOTS

_SIDE, _BARB_COLUMN = 460, 70
_BOTTOM_HPA, _TOP_HPA = 1050, 100
_COLDEST, _DEGREES = -40, 90
_ISOBARS = (1000, 850, 700, 500, 400, 300, 250, 200, 150, 100)
_BARB_SPACING, _STAFF = 16, 28
_FEATHERS = ((10, [(0, 0), (10, -2), (0, -4)], 7), (2, [(0, 0), (10, 3)], 4), (1, [(0, 0), (5, 1.5)], 4))
"""A pennant, a barb and half a barb: how many times five knots, the stroke, and the room that it takes."""
_GAP = (np.nan, np.nan)


def position(temperature: Any, pressure: Any) -> Any:
    """Pixels from the lower left. Isotherms lean at 45 degrees."""
    rise = _SIDE * np.log(_BOTTOM_HPA / np.asarray(pressure, float)) / np.log(_BOTTOM_HPA / _TOP_HPA)
    x = (np.asarray(temperature, float) - _COLDEST) / _DEGREES * _SIDE + rise
    return np.stack(np.broadcast_arrays(x, rise), axis=-1)


def _joined(strokes: Iterable[Any]) -> list[tuple[float, float]]:
    """As one line that breaks between them."""
    return [(float(x), float(y)) for stroke in strokes for x, y in (*stroke, _GAP)]


def _beside_the_barbs(curves: Iterable[Any]) -> list[tuple[float, float]]:
    return _joined(curve[curve[:, 0] <= _SIDE] for curve in curves)


@cache
def _background() -> tuple[Mark, ...]:
    from metpy import calc
    from metpy.units import units

    levels = np.geomspace(_BOTTOM_HPA, _TOP_HPA, 47)
    isobars = ([(0, y), (_SIDE, y)] for y in position(0, _ISOBARS)[:, 1])
    isotherms = (position(degrees, levels) for degrees in range(-120, 51, 10) if degrees)
    marks = [
        Mark("line", _joined(isobars) + _beside_the_barbs(isotherms), "border", size=1),
        Mark("line", _beside_the_barbs([position(0, levels)]), "border-strong", "0 °C", size=1, dashed=True),
    ]
    for lapse, starts, colour, name in (
        (calc.dry_lapse, range(-30, 171, 20), "series-2", "dry adiabats"),
        (calc.moist_lapse, range(0, 37, 6), "series-1", "moist adiabats"),
    ):
        curves = (
            lapse(levels * units.hPa, units.Quantity(start + 273.15, "K"), 1000 * units.hPa)
            for start in starts
        )
        points = _beside_the_barbs(position(curve.m_as("degC"), levels) for curve in curves)
        marks.append(Mark("line", points, colour, name, size=0.9, opacity=0.45))
    return tuple(marks)


def barb(direction: float, knots: float) -> list[Any]:
    """Its strokes, in pixels from its foot: the staff, which points into the wind, and then each feather."""
    if not (fives := round(knots / 5)):
        return []
    strokes, along = [np.array([(0, 0), (0, _STAFF)], float)], _STAFF - 4 * (fives == 1)
    for size, shape, room in _FEATHERS:
        for _ in range(fives // size):
            strokes.append(np.add(shape, (0, along)))
            along -= room
        fives %= size
    cosine, sine = np.cos(np.radians(direction)), np.sin(np.radians(direction))
    return [stroke @ np.array([(cosine, -sine), (sine, cosine)]) for stroke in strokes]


def _winds(levels: pd.DataFrame) -> list[Mark]:
    feet: list[tuple[float, float]] = []
    strokes, tips = [], []
    for row in levels.dropna(subset=["wind_speed", "wind_from_direction"]).to_dict("records"):
        y = float(position(0, row["pressure_hpa"])[1])
        if not feet or y > feet[-1][1] + _BARB_SPACING:
            direction, knots = row["wind_from_direction"], row["wind_speed"] * KNOTS
            feet.append((_SIDE + _BARB_COLUMN / 2, y))
            strokes += [stroke + feet[-1] for stroke in barb(direction, knots)]
            tips.append(f"{direction:.0f}° at {knots:.0f} kt, at {row['pressure_hpa']:.0f} hPa")
    name = "wind, in knots" if feet else ""
    return [Mark("line", _joined(strokes), "text", size=1.2), Mark("dots", feet, "text", name, tips, size=4)]


def _parcel(levels: pd.DataFrame) -> tuple[list[Mark], dict[str, str]]:
    from metpy import calc
    from metpy.units import units

    moist = levels.dropna(subset=["value", "dew_point_temperature"])
    if len(moist) < 5 or moist["pressure_hpa"].min() > 400 or moist["pressure_hpa"].max() < 600:
        return [], {}
    pressure = moist["pressure_hpa"].to_numpy(float) * units.hPa
    air, dew = (
        units.Quantity(moist[name].to_numpy(float), "degC") for name in ("value", "dew_point_temperature")
    )
    parcel = calc.parcel_profile(pressure, air[0], dew[0])
    cape, inhibition = calc.cape_cin(pressure, air, dew, parcel)
    points = _joined([position(parcel.m_as("degC"), pressure.m)])
    return [Mark("line", points, "text", "surface parcel", dashed=True)], {
        "Surface-based CAPE": f"{cape.m:.0f} J/kg",
        "Inhibition": f"{inhibition.m:.0f} J/kg",
        "Condensation level": f"{calc.lcl(pressure[0], air[0], dew[0])[0].m:.0f} hPa",
        "Precipitable water": f"{calc.precipitable_water(pressure, dew).m_as('mm'):.1f} mm",
    }


def _profile(levels: pd.DataFrame, column: str, colour: str, name: str) -> list[Mark]:
    known = levels.dropna(subset=column)
    line = _joined([position(known[column], known["pressure_hpa"])])
    every = max(1, len(known) // 100)
    pairs = zip(known[column], known["pressure_hpa"], strict=True)
    tips = [f"{name} {value:.1f} °C at {hpa:.0f} hPa" for value, hpa in pairs]
    return [
        Mark("line", line, colour, name, size=2.5),
        Mark("dots", line[:-1:every], colour, tips=tips[::every], size=10, opacity=0),
    ]


def skew_t_chart(sounding: pd.DataFrame) -> tuple[Chart, dict[str, str]]:
    """The diagram, and the figures that the profile is deep enough for."""
    levels = sounding[sounding["pressure_hpa"].between(_TOP_HPA, 1100)].drop_duplicates("pressure_hpa")
    levels = levels.sort_values("pressure_hpa", ascending=False)
    parcel, figures = _parcel(levels)
    marks = [
        *_background(),
        *parcel,
        *_profile(levels, "value", "danger", "temperature"),
        *_profile(levels, "dew_point_temperature", "series-3", "dew point"),
        *_winds(levels),
    ]
    degrees = [(float(position(t, _BOTTOM_HPA)[0]), str(t)) for t in range(-30, 51, 10)]
    pressures = [(float(position(0, hpa)[1]), str(hpa)) for hpa in _ISOBARS]
    size = {"height": _SIDE + _STAFF, "width": _SIDE + _BARB_COLUMN}
    return Chart("", marks, "Temperature (°C)", "Pressure (hPa)", degrees, pressures, **size), figures


def skew_t(sounding: pd.DataFrame) -> tuple[str, dict[str, str]]:
    """The same, as SVG."""
    chart, figures = skew_t_chart(sounding)
    return chart.svg(), figures
