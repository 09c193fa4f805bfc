"""Converts the units that files state to the canonical ones."""

import re
from functools import cache
from typing import Any

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import CANONICAL_UNITS

_SPELLINGS = {
    "mm h-1": {"mm h-1", "mm/h", "mm/hr", "mm hr-1", "mm/hour", "mm hour-1", "mmh-1", "kg m-2 h-1"},
    "K": {"k"},
    "m": {"m", "gpm", "meter", "meters", "metre", "metres"},
    "mm": {"mm", "kg m-2", "kg/m2", "kg/m^2", "kg m**-2", "毫米", "millimeters", "millimetres"},
    "dBZ": {"dbz", "dbze", "db"},
    "degC": {"degc", "deg_c", "deg c", "°c", "c", "celsius", "degree_celsius", "degrees_celsius"}
    | {"degrees c", "degree c", "degrees_c", "degree_c", "degrees celsius", "deg. c", "℃", "摄氏度"},
    "m s-1": {"m s-1", "m/s", "m s**-1", "米/秒"},
    "degree": {"degree", "degrees", "deg", "°", "degree true"},
    "hPa": {"hpa", "mb", "mbar", "百帕"},
}
# Pint would read these as farads, kilotonnes and the like, or not in every letter case.
_OTHER_SPELLINGS = {
    **dict.fromkeys(("f", "°f", "degf", "deg f", "deg_f", "fahrenheit", "℉", "华氏度"), "degF"),
    **dict.fromkeys(("degrees f", "degrees_f", "degree f", "degrees fahrenheit"), "degF"),
    **dict.fromkeys(("k", "kelvin", "degk", "degrees k", "deg k"), "K"),
    **dict.fromkeys(("kt", "kts", "kn", "knot", "knots"), "knot"),
    **dict.fromkeys(("in", "inch", "inches", "英寸"), "inch"),
    **dict.fromkeys(("km/h", "kmh", "kph", "km h-1"), "km/h"),
    **{"mph": "mph", "pa": "Pa", "inhg": "inHg", "cm": "cm"},
}


@cache
def conversion(units: str, variable: str) -> tuple[float, float]:
    """The factor and offset that take `units` to the variable's canonical unit."""
    canonical = CANONICAL_UNITS[variable]
    if scaled := re.fullmatch(r"(0[.,]0*1) ?([^\d\s].*)", units.strip()):  # Tenths or hundredths.
        factor, offset = conversion(scaled[2], variable)
        return (float(f"{factor * float(scaled[1].replace(',', '.')):.12g}"), offset)
    if units.strip().lower() in _SPELLINGS.get(canonical, {canonical}):
        return (1.0, 0.0)
    spelled = _OTHER_SPELLINGS.get(units.strip().lower(), units)
    try:
        zero, one = (_convert(number, spelled, canonical) for number in (0.0, 1.0))
    except Exception as error:  # Pint's parser raises errors of many unrelated types.
        raise Refusal(f"the units {units!r} cannot be converted to {canonical}") from error
    return (float(f"{one - zero:.12g}"), float(f"{zero:.12g}"))


def _convert(number: float, units: str, canonical: str) -> float:
    registry = _registry()
    quantity = registry.Quantity(number, _pint_spelling(units))
    if canonical.startswith("mm") and "[mass]" in quantity.dimensionality:
        quantity = quantity / registry.Quantity(1000, "kg / m**3")
    return float(quantity.to(_pint_spelling(canonical)).magnitude)


def _pint_spelling(units: str) -> str:
    """UDUNITS writes `kg.m-2` where Pint wants `kg m**-2`."""
    return re.sub(r"(?<=[A-Za-z])(-?\d+)", r"**\1", re.sub(r"(?<=\w)\.(?=[A-Za-z])", " ", units.strip()))


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
