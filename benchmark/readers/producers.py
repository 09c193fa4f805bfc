"""What is known of those who publish data: the signs of their files, and their names, units and codes."""

# ruff: noqa: E501  # A pattern stays on one line.

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

MEAN, HIGH, LOW = "air_temperature", "air_temperature_max", "air_temperature_min"
RAIN, CONVECTIVE = "precipitation_amount", "convective_precipitation_amount"
SEA, WIND, PRESSURE = "sea_surface_temperature", "wind_speed", "air_pressure_at_sea_level"
RATE = "precipitation_rate"
LIMITS = {
    **dict.fromkeys((MEAN, HIGH, LOW, SEA), (-95.0, 65.0)),
    **dict.fromkeys((RAIN, CONVECTIVE, RATE), (-0.1, 30_000.0)),
    WIND: (0.0, 120.0),
    PRESSURE: (850.0, 1100.0),
}
"""What can be, in degC, mm, m s-1 and hPa."""


@dataclass(frozen=True)
class Producer:
    name: str
    sign: str
    """Found in the file's names, a line each, or in the text above them."""
    names: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """A role or a variable, and the units that hold unless the file states others. Keys are in lower case."""
    missing: tuple[float, ...] = ()
    trace: tuple[float, ...] = ()
    """Codes for rain too slight to measure."""
    added: tuple[int, ...] = ()
    """Added to an amount in tenths of a millimetre, to say that it was snow, sleet or dew."""


def _named(units: str, **names: str) -> dict[str, tuple[str, str]]:
    return {name: (role, units) for name, role in names.items()}


def _ignored(names: str) -> dict[str, tuple[str, str]]:
    return dict.fromkeys(names.split(), ("ignore", ""))


_TENTHS = _named("0.1 degC", tg=MEAN, tx=HIGH, tn=LOW) | _named("0.1 m/s", fg=WIND)
TABLES = (
    Producer("ECA&D", r"^souid$", _TENTHS | _named("0.1 mm", rr=RAIN) | _named("0.1 hPa", pp=PRESSURE) | _named("", staid="station"), (-9999,)),
    Producer("KNMI", r"^stn\nyyyymmdd$", _TENTHS | _named("0.1 degC", t=MEAN) | _named("0.1 mm", rh=RAIN) | _named("0.1 hPa", pg=PRESSURE), trace=(-1,)),
    Producer("DWD", r"^mess_datum(_beginn)?$", _named("degC", tmk=MEAN, txk=HIGH, tnk=LOW, tt_tu=MEAN, mo_tt=MEAN, mo_tx=HIGH, mo_tn=LOW) | _named("mm", rsk=RAIN, rs=RAIN, r1=RAIN, mo_rr=RAIN) | _named("m/s", fm=WIND) | _named("", mess_datum="date", mess_datum_beginn="date", stations_id="station"), (-999,)),
    Producer("NASA POWER", r"NASA/POWER|^prectotcorr$", _named("degC", t2m=MEAN, t2m_max=HIGH, t2m_min=LOW) | _named("mm/day", prectotcorr=RAIN) | _named("mm", prectotcorr_sum=RAIN) | _named("m/s", ws10m=WIND), (-999,)),
    Producer("NCEI GSOD", r"^frshtt$", _named("degF", temp=MEAN, max=HIGH, min=LOW) | _named("inch", prcp=RAIN) | _named("knot", wdsp=WIND) | _named("hPa", slp=PRESSURE), (9999.9, 999.9, 99.99)),
    # Climate Data Online writes the units that were ordered, and the archive tenths, under the same names.
    Producer("NCEI GHCN-Daily", r"^station$(?s:.*)^(prcp|tmax|tmin|tavg)$", _ignored("tobs"), (-9999,)),
    Producer("NCEI USCRN", r"^wbanno$", _named("degC", t_daily_mean=MEAN, t_daily_max=HIGH, t_daily_min=LOW, t_monthly_mean=MEAN, t_monthly_max=HIGH, t_monthly_min=LOW) | _named("mm", p_daily_calc=RAIN, p_monthly_calc=RAIN) | _named("", wbanno="station", lst_date="date", lst_yrmo="date"), (-9999, -99)),
    Producer("Open-Meteo", r"utc_offset_seconds|^(temperature_2m|precipitation_sum)", _named("degC", temperature_2m=MEAN, temperature_2m_mean=MEAN, temperature_2m_max=HIGH, temperature_2m_min=LOW) | _named("mm", precipitation_sum=RAIN) | _named("km/h", wind_speed_10m_mean=WIND) | _ignored("precipitation_hours wind_speed_10m_max")),
    Producer("CMA", r"区站号|台站|降水量|^station_id_c$", _named("degC", tem_avg=MEAN, tem_max=HIGH, tem_min=LOW) | _named("mm", pre_time_2020=RAIN) | _named("", station_id_c="station", **{"20_20时累计降水量": RAIN, "20_20时降水量": RAIN}) | _ignored("20_8时降水量 8_20时降水量 20_08时降水量 08_20时降水量"), (32766, 32744, 999999, 999998), (32700, 999990), (30000, 31000, 32000)),
    Producer("Label Studio", r"^annotation_id$(?s:.*)^annotator$|^annotator$(?s:.*)^annotation_id$", _named("", id="item", annotator="rater", annotation_id="entry") | _ignored("created_at updated_at lead_time agreement")),
)  # fmt: skip
GRIDS = (
    Producer("WRF", r"^xlat$", _named("K", t2=MEAN) | _named("mm", rainc=CONVECTIVE) | _ignored("t")),
    Producer("CESM", r"^(trefht|trefhtmx|trefhtmn|prect)$", _named("K", trefht=MEAN, trefhtmx=HIGH, trefhtmn=LOW) | _named("m/s", prect=RATE) | _ignored("u10")),
    Producer("WeatherBench 2", r"^(2m_temperature|10m_(wind_speed|._component_of_wind)|mean_sea_level_pressure|total_precipitation_\d+hr)$", _named("K", **{"2m_temperature": MEAN}) | _named("m/s", **{"10m_wind_speed": WIND, "10m_u_component_of_wind": "eastward_wind", "10m_v_component_of_wind": "northward_wind"}) | _named("Pa", mean_sea_level_pressure=PRESSURE) | _named("m", total_precipitation_6hr=RAIN, total_precipitation_12hr=RAIN, total_precipitation_24hr=RAIN)),
    Producer("ERA5", r"^expver$|era-?5|ecmf", _named("", tp=RAIN)),
)  # fmt: skip
UNKNOWN = Producer("", "")

_USUAL_NAMES = {
    SEA: r"tos|sst|sea surface temp\w*|海表温度|海温",
    HIGH: r"tasmax|t ?max|tx|mx2t\d*|max\w* (air )?temp\w*|(air )?temp\w*( 2m)? (max\w*|high)|high( temp\w*)?|最高[气]?温度?|高温",
    LOW: r"tasmin|t ?min|tn|mn2t\d*|min\w* (air )?temp\w*|(air )?temp\w*( 2m)? (min\w*|low)|low( temp\w*)?|最低[气]?温度?|低温",
    MEAN: r"tas|t2m|2t|t|tg|tavg|t ?mean|air|(air |surface |2m )?temp(erature)?( 2m)?|气温|温度",
    CONVECTIVE: r"prc|cp|convective (precip|rain)\w*( flux| amount)?|对流性?降[水雨]量?",
    RAIN: r"pr|tp|prcp|prcptot|ppt|rr|prate|pre|prec(ip\w*)?( flux| amount| rate)?|rain(fall)?( amount)?|(累计)?降[水雨]量?|雨量",
    WIND: r"sfcwind|si10|ws|wspd|awnd|wind( ?speed)?( 10m)?|风速",
    PRESSURE: r"psl|m?slp?|prmsl|sea level pressure|(air )?pressure( at sea level| msl)?|(海平面)?气压",
}
_QUALIFIERS = r"\b(daily|monthly|annual|yearly|mean|average|avg|total|sum)\b|^[日月年]|平均|总"


def producer_of(producers: Iterable[Producer], names: Iterable[str], about: str = "") -> Producer:
    text = "\n".join([*names, about])
    return next((own for own in producers if re.search(own.sign, text, re.I | re.M)), UNKNOWN)


def variable_named(name: str) -> str | None:
    """By the names that anybody might use."""
    spaced = re.sub(r"[\s_.\-]+", " ", re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2,})", " ", name)).casefold()
    texts = (name.casefold(), " ".join(re.sub(_QUALIFIERS, " ", spaced).split()))
    return next(
        (key for key, known in _USUAL_NAMES.items() if any(re.fullmatch(known, t) for t in texts)), None
    )
