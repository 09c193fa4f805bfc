"""Which variable a GRIB message holds."""

from typing import NamedTuple

from benchmark.readers.fields import STANDARD_GRAVITY, at_level, slug
from benchmark.readers.grib import Message
from benchmark.readers.grib_place import NOAA_CENTRES

# By ecCodes' short name. Its own CF names fill in the rest.
_NAMES = {
    short: name
    for name, shorts in {
        "precipitation_amount": "tp",
        "precipitation_rate": "prate tprate avg_tprate",
        "convective_precipitation_amount": "acpcp",
        "reflectivity": "refc refd",
        "air_temperature": "2t t",
        "air_temperature_max": "tmax mx2t mx2t3 mx2t6 mx2t24 max_2t",
        "air_temperature_min": "tmin mn2t mn2t3 mn2t6 mn2t24 min_2t",
        "dew_point_temperature": "2d dpt",
        "wind_speed": "10si si10 ws max_10si",
        "wind_from_direction": "10wdir wdir",
        "wind_speed_of_gust": "gust 10fg 10fg3 i10fg max_i10fg",
        "eastward_wind": "10u u 100u",
        "northward_wind": "10v v 100v",
        "air_pressure_at_sea_level": "prmsl msl mslma",
        "surface_altitude": "orog",
        "visibility_in_air": "vis",
        "air_potential_temperature": "pt",
        "cloud_area_fraction": "tcc",
        "low_type_cloud_area_fraction": "lcc",
        "medium_type_cloud_area_fraction": "mcc",
        "high_type_cloud_area_fraction": "hcc",
        "surface_downwelling_shortwave_flux_in_air": "sdswrf dswrf",
        "surface_downwelling_longwave_flux_in_air": "sdlwrf dlwrf",
        "surface_upwelling_shortwave_flux_in_air": "suswrf",
        "surface_upwelling_longwave_flux_in_air": "sulwrf",
        "surface_snow_thickness": "sde",
        "atmosphere_convective_available_potential_energy": "cape",
        "atmosphere_convective_inhibition": "cin",
        "atmosphere_boundary_layer_thickness": "blh",
        "atmosphere_mass_content_of_water_vapor": "pwat",
    }.items()
    for short in shorts.split()
}
# ecCodes looks NOAA's local GRIB1 numbers up in ECMWF's tables, and so takes reflectivity for radiation.
_NOAA_LOCAL = {(129, 211): ("reflectivity", "dBZ"), (129, 212): ("reflectivity", "dBZ")}
_COMPOSITE_REFLECTIVITY = ((0, 16, 5), (0, 16, 196))
_GRID_RELATIVE = {"eastward_wind": "x_wind", "northward_wind": "y_wind"}
_UNSTATED_LEVELS = {
    *("surface", "meanSea", "entireAtmosphere", "atmosphere", "atmosphereSingleLayer"),
    *("lowCloudLayer", "middleCloudLayer", "highCloudLayer"),
}
_LEVEL_UNITS = {"isobaricInhPa": "hPa", "isobaricInPa": "Pa", "heightAboveGround": "m"}
_SCREEN_METRES = 10
_STATISTICS = {5: "probability", 9: "probability", 6: "percentile", 10: "percentile"}


class Parameter(NamedTuple):
    variable: str
    units: str
    factor: float = 1.0


def parameter_of(message: Message) -> Parameter:
    name, units = _name_and_units(message)
    surface, factor = message.find("typeOfLevel", str, "unknown"), 1.0
    if surface == "surface" and message.find("shortName") == "t":
        name = "surface_temperature"
    elif surface == "surface" and name in ("geopotential", "geopotential_height"):
        name, units, factor = "surface_altitude", "m", 1 / STANDARD_GRAVITY if name == "geopotential" else 1.0
    if message.get("gridType") not in ("regular_ll", "regular_gg", "mercator") and _grid_relative(message):
        name = _GRID_RELATIVE.get(name, name)
        name = "wind_from_direction_on_grid" if name == "wind_from_direction" else name
    extreme = message.find("stepType")
    if extreme in ("max", "min") and not name.endswith(("_max", "_min", "_gust")):
        name = f"{name}_{extreme}"
    template = message.get("productDefinitionTemplateNumber", int) if message.get("edition", int) == 2 else 0
    if statistic := _STATISTICS.get(template):
        name, units = f"{statistic}_of_{name}", "%" if statistic == "probability" else units
    return Parameter(at_level(name, _level(message, surface)), units.replace("**", ""), factor)


def _grid_relative(message: Message) -> bool:
    return bool(message.get("resolutionAndComponentFlags", int) & 8)


def _name_and_units(message: Message) -> tuple[str, str]:
    first_edition = message.get("edition", int) == 1
    keys = (
        ("table2Version", "indicatorOfParameter")
        if first_edition
        else ("discipline", "parameterCategory", "parameterNumber")
    )
    code = tuple(message.get(key, int) for key in keys)
    nameless = ("parameter_" + "_".join(map(str, code)), "unknown")
    if first_edition and max(code) >= 128 and message.get("centre", int) in NOAA_CENTRES:
        return _NOAA_LOCAL.get((code[0], code[1]), nameless)
    if code in _COMPOSITE_REFLECTIVITY:
        return ("reflectivity", "dBZ")
    short, standard = message.find("shortName", str, "unknown"), message.find("cfName", str, "unknown")
    if short in ("unknown", "~"):
        return nameless
    name = _NAMES.get(short) or (standard if standard != "unknown" else slug(message.get("name")))
    return name, message.get("units")


def _level(message: Message, surface: str) -> str:
    """Empty at or near the surface, and for the whole column."""
    top, bottom = (message.find(key, float, 0.0) for key in ("topLevel", "bottomLevel"))
    if surface in _UNSTATED_LEVELS or (surface == "heightAboveGround" and top <= _SCREEN_METRES):
        return ""
    if surface in _LEVEL_UNITS:
        return f"{top:g}{_LEVEL_UNITS[surface]}"
    if surface == "unknown":
        code = message.find("typeOfFirstFixedSurface", int) or message.find("indicatorOfTypeOfLevel", int)
        if code in (10, 200):
            return ""
        surface = f"surface{code}"
    values = [f"{value:g}" for value in dict.fromkeys((top, bottom))] if top or bottom else []
    return "-".join([surface, *values])
