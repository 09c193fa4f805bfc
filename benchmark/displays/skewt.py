"""A sounding on a skew-T log-p diagram."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from benchmark.displays.charts import path, svg, tag, text
from benchmark.displays.marks import KNOTS

_LEFT, _TOP, _SIDE = 44, 12, 480
_BOTTOM_HPA, _TOP_HPA = 1050, 100
_COLDEST, _DEGREES = -40, 90
_BARB_SPACING = 16


def position(temperature: Any, pressure: Any) -> Any:
    """Pixels. Isotherms lean at 45 degrees."""
    rise = _SIDE * np.log(_BOTTOM_HPA / np.asarray(pressure, float)) / np.log(_BOTTOM_HPA / _TOP_HPA)
    x = _LEFT + (np.asarray(temperature, float) - _COLDEST) / _DEGREES * _SIDE + rise
    return np.stack(np.broadcast_arrays(x, _TOP + _SIDE - rise), axis=-1)


@cache
def _background() -> str:
    from metpy import calc
    from metpy.units import units

    levels = np.geomspace(_BOTTOM_HPA, _TOP_HPA, 30)
    parts = [path(position(t, levels[[0, -1]]), "rule" if t else "now") for t in range(-120, 51, 10)]
    for lapse, starts, style in (
        (calc.dry_lapse, range(-30, 171, 20), "series-2"),
        (calc.moist_lapse, range(0, 37, 6), "series-3"),
    ):
        for start in starts:
            curve = lapse(levels * units.hPa, units.Quantity(start + 273.15, "K"), 1000 * units.hPa)
            parts.append(path(position(curve.m_as("degC"), levels), f"line member {style}"))
    return "".join(parts)


def _barb(x: float, y: float, direction: float, knots: float) -> str:
    fives = round(knots / 5)
    if not fives:
        return tag("circle", cx=x, cy=y, r=3, class_="barb calm")
    steps, along = "M0 0V-28", -28 + 4 * (fives == 1)
    for size, shape, room in ((10, "l10 2l-10 4z", 7), (2, "l10 -3", 4), (1, "l5 -1.5", 4)):
        for _ in range(fives // size):
            steps, along = f"{steps}M0 {along}{shape}", along + room
        fives %= size
    turned = f"translate({x:.1f} {y:.1f}) rotate({direction:.0f})"
    return tag("path", tip=f"{direction:.0f}° at {knots:.0f} kt", d=steps, transform=turned, class_="barb")


def _parcel(levels: pd.DataFrame) -> tuple[str, dict[str, str]]:
    from metpy import calc
    from metpy.units import units

    moist = levels.dropna(subset=["value", "dew_point_temperature"])
    if len(moist) < 5 or moist["pressure_hpa"].min() > 400 or moist["pressure_hpa"].max() < 600:
        return "", {}
    pressure = moist["pressure_hpa"].to_numpy(float) * units.hPa
    air, dew = (
        units.Quantity(moist[name].to_numpy(float), "degC") for name in ("value", "dew_point_temperature")
    )
    parcel = calc.parcel_profile(pressure, air[0], dew[0])
    cape, inhibition = calc.cape_cin(pressure, air, dew, parcel)
    return path(position(parcel.m_as("degC"), pressure.m), "line observed earlier", "surface parcel"), {
        "Surface-based CAPE": f"{cape.m:.0f} J/kg",
        "Inhibition": f"{inhibition.m:.0f} J/kg",
        "Condensation level": f"{calc.lcl(pressure[0], air[0], dew[0])[0].m:.0f} hPa",
        "Precipitable water": f"{calc.precipitable_water(pressure, dew).m_as('mm'):.1f} mm",
    }


def skew_t(sounding: pd.DataFrame) -> tuple[str, dict[str, str]]:
    """The drawing, and the figures that the profile is deep enough for."""
    levels = sounding[sounding["pressure_hpa"].between(_TOP_HPA, 1100)].drop_duplicates("pressure_hpa")
    levels = levels.sort_values("pressure_hpa", ascending=False)
    parcel, figures = _parcel(levels)
    inside, outside = [_background(), parcel], []
    for column, style, name in (
        ("value", "warm", "temperature"),
        ("dew_point_temperature", "series-3", "dew point"),
    ):
        known = levels.dropna(subset=column)
        points = position(known[column], known["pressure_hpa"])
        inside.append(path(points, f"line strong {style}", name))
        every = max(1, len(known) // 100)
        for (x, y), value, hpa in list(zip(points, known[column], known["pressure_hpa"], strict=True))[
            ::every
        ]:
            inside.append(
                tag("circle", tip=f"{name} {value:.1f} °C at {hpa:.0f} hPa", cx=x, cy=y, r=5, class_="target")
            )
    for pressure in (1000, 850, 700, 500, 400, 300, 250, 200, 150, 100):
        y = position(0, pressure)[1]
        outside += [
            path([(_LEFT, y), (_LEFT + _SIDE, y)], "rule"),
            text(_LEFT - 6, y + 4, str(pressure), "end"),
        ]
    outside += [text(position(t, _BOTTOM_HPA)[0], _TOP + _SIDE + 16, str(t)) for t in range(-30, 51, 10)]
    outside += [
        text(2, _TOP + _SIDE + 16, "hPa \\ °C", "start"),
        text(_LEFT + _SIDE + 40, _TOP + _SIDE + 32, "knots"),
    ]
    last = np.inf
    for row in levels.dropna(subset=["wind_speed", "wind_from_direction"]).to_dict("records"):
        if (y := position(0, row["pressure_hpa"])[1]) < last - _BARB_SPACING:
            outside.append(
                _barb(_LEFT + _SIDE + 40, y, row["wind_from_direction"], row["wind_speed"] * KNOTS)
            )
            last = y
    box = {"x": _LEFT, "y": _TOP, "width": _SIDE, "height": _SIDE}
    # A nested picture clips the lines to the diagram.
    clipped = tag("svg", "".join(inside), "", viewBox=f"{_LEFT} {_TOP} {_SIDE} {_SIDE}", **box)
    return svg(
        [*outside, clipped, tag("rect", "", "", class_="rule", **box)], 600, 530, "Skew-T diagram"
    ), figures
