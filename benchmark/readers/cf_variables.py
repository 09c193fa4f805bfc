"""Which variable each array of a CF file is."""

import re
from collections.abc import Iterable
from typing import Any

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import CANONICAL_UNITS
from benchmark.readers.cf import text
from benchmark.readers.fields import slug
from benchmark.readers.units import conversion

RATE, AMOUNT, REFLECTIVITY = "precipitation_rate", "precipitation_amount", "reflectivity"
RADAR_QUANTITIES = (RATE, AMOUNT, REFLECTIVITY)
TERRAIN = "surface_altitude"


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: name for name, words in table.items() for word in words.split()}


_STANDARD_NAMES = _by_word(
    {
        RATE: "lwe_precipitation_rate precipitation_flux rainfall_rate rainfall_flux radar_estimated_rain_rate",
        AMOUNT: "lwe_thickness_of_precipitation_amount rainfall_amount thickness_of_rainfall_amount",
        REFLECTIVITY: "equivalent_reflectivity_factor radar_equivalent_reflectivity_factor "
        "radar_equivalent_reflectivity_factor_h",
        TERRAIN: "height_above_mean_sea_level height_above_reference_ellipsoid surface_elevation",
        "air_pressure_at_sea_level": "air_pressure_at_mean_sea_level",
        "brightness_temperature": "toa_brightness_temperature",
        "wind_from_direction": "wind_speed_from_direction",
    }
)
_USUAL_NAMES = _by_word(
    {
        "air_temperature": "t2m t2 2t tas qtf tmp_2maboveground 2m_temperature temperature_2m temperature t",
        "air_temperature_max": "tasmax tmax mx2t maximum_temperature_2m",
        "air_temperature_min": "tasmin tmin mn2t minimum_temperature_2m",
        "dew_point_temperature": "d2m 2d dpt_2maboveground 2m_dewpoint_temperature",
        "wind_speed": "si10 10si sfcwind wind_10maboveground 10m_wind_speed",
        "wind_speed_of_gust": "gust i10fg fg10 gust_surface",
        "eastward_wind": "u10 10u uas ugrd_10maboveground 10m_u_component_of_wind wind_u_10m",
        "northward_wind": "v10 10v vas vgrd_10maboveground 10m_v_component_of_wind wind_v_10m",
        "air_pressure_at_sea_level": "msl prmsl psl mslp mean_sea_level_pressure",
        TERRAIN: "orog elevation elev topo topography terrain dem hgt hgt_surface altitude z",
        "cloud_area_fraction": "tcdc tcc",
        "surface_downwelling_shortwave_flux_in_air": "dswrf sdswrf",
        "surface_direct_along_beam_shortwave_flux_in_air": "vbdsf",
        "surface_diffuse_downwelling_shortwave_flux_in_air": "vddsf",
    }
)
_RAIN_WORDS = re.compile(r"precip|rain|prcp|qp[ef]|^(pr|tp|rr|rate|prate|apcp\w*)\b")
_OTHER_RAIN = re.compile(r"convective|large.scale|probab|freezing|frozen|solid|categor|\btype|terrain")
_ECHO_WORDS = re.compile(r"refl|dbz")
_NOT_DATA = re.compile(r"^(latitude|longitude|time|projection_._coordinate|cell_area)$|flag|\s")


def named_variables(arrays: Iterable[Any]) -> list[tuple[str, Any]]:
    """By standard name, or failing that by name and units. A name can repeat."""
    arrays = [array for array in arrays if "flag_meanings" not in array.ncattrs()]
    stated = [(name, array) for array in arrays if (name := _stated(array))]
    taken = {name for name, _ in stated}
    if taken & {*RADAR_QUANTITIES}:
        taken |= {*RADAR_QUANTITIES}
    unnamed = (array for array in arrays if text(array, "standard_name") in ("", "unknown"))
    return stated + [(name, array) for array in unnamed if (name := _guessed(array)) and name not in taken]


def distinct(named: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """Of two arrays with one name and shape, the later goes by its name in the file."""
    seen: dict[object, Any] = {}
    return [
        (
            name
            if seen.setdefault((name, array.dimensions), array) is array
            else f"{name}_{slug(array.name)}",
            array,
        )
        for name, array in named
    ]


def usual_name(array: Any) -> str:
    """What an array of this name usually holds, or nothing."""
    return _USUAL_NAMES.get(array.name.lower(), "")


def units_of(variable: Any, name: str) -> str:
    units = text(variable, "units")
    if not units and name in CANONICAL_UNITS:
        raise Refusal(f"it has no units attribute (such as {CANONICAL_UNITS[name]!r}); give it with --unit")
    return units.replace("**", "") or "1"


def _stated(array: Any) -> str | None:
    standard = text(array, "standard_name")
    if standard in ("", "unknown") or _NOT_DATA.search(standard):
        return None
    if standard == "air_temperature" and (
        found := re.search(r"time: (max|min)", text(array, "cell_methods"))
    ):
        return f"air_temperature_{found[1]}"
    if standard == "air_temperature" and (usual := _USUAL_NAMES.get(array.name.lower(), "")).startswith(
        standard
    ):
        return usual
    return _STANDARD_NAMES.get(standard, standard)


def _guessed(array: Any) -> str | None:
    own, units = array.name.lower(), text(array, "units")
    if name := own if own in CANONICAL_UNITS else _USUAL_NAMES.get(own):
        return name if name == own or name not in CANONICAL_UNITS or _converts(units, name) else None
    words = f"{own} {text(array, 'long_name')}".lower()
    if units.lower() == "dbz" or (not units and _ECHO_WORDS.search(words)):
        return REFLECTIVITY
    if not _RAIN_WORDS.search(words) or _OTHER_RAIN.search(words):
        return None
    # One without units is refused for that, by name.
    return next((name for name in (RATE, AMOUNT) if not units or _converts(units, name)), None)


def _converts(units: str, name: str) -> bool:
    try:
        conversion(units, name)
    except Refusal:
        return False
    return True
