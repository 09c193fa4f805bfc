"""The six cases of station forecasts, as tidy rows in canonical units."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd

from benchmark.contracts.objects import CANONICAL_UNITS, SourceCard
from benchmark.readers.reading import Provenance, TableReading

Files = Mapping[str, Path]
Tables = Iterator[TableReading]
_HOUR = pd.Timedelta(hours=1)
_ZERO_CELSIUS = 273.15
_NWS_ISSUES = {"2_prev_PM": -24, "prev_AM": -12, "prev_PM": 0, "current_AM": 12, "current_PM": 24}
"""In hours from the start of the forecast's date. The files give no clock times, so these are assumed."""


def _r_frame(path: Path) -> pd.DataFrame:
    import rdata

    with warnings.catch_warnings(action="ignore"):  # Of text without a stated encoding, and of R's dates.
        [frame] = rdata.read_rda(path).values()
    return pd.DataFrame(frame).rename(columns=str)


def _observed(about: pd.DataFrame, values: Any) -> TableReading:
    card = SourceCard(name="stations", kind="station", title="Station reports", latency=timedelta(hours=1))
    return _reading(about.assign(value=values), card)


def _forecast(about: pd.DataFrame, members: pd.DataFrame, source: str, lead_hours: Any) -> TableReading:
    """One column is a single run, and several are an ensemble's members."""
    issued = about.drop(columns=["latitude", "longitude"]).assign(
        issue_time=about["valid_time"] - lead_hours * _HOUR
    )
    several = members.shape[1] > 1
    rows = pd.concat(
        issued.assign(value=members[name], member=str(number) if several else "")
        for number, name in enumerate(members)
    )
    card = SourceCard(name=source, kind="ensemble" if several else "model", latency=timedelta(hours=7))
    return _reading(rows, card)


def _reading(rows: pd.DataFrame, card: SourceCard) -> TableReading:
    rows = rows.dropna(subset="value").astype({"value": float}).round({"value": 2}).reset_index(drop=True)
    return TableReading(rows.assign(units=rows["variable"].map(CANONICAL_UNITS)), Provenance(card=card))


def _about(
    valid_time: Any, variable: str, window_hours: float, station: Any, latitude: Any, longitude: Any
) -> pd.DataFrame:
    places = {"station": station, "latitude": latitude, "longitude": longitude}
    return pd.DataFrame(
        {"valid_time": valid_time, "variable": variable, "window_hours": window_hours, **places}
    )


def uw_temperature(files: Files) -> Tables:
    frame = _r_frame(files["srft.rda"])
    times = pd.to_datetime(frame["date"].astype(str), format="%Y%m%d%H")
    about = _about(
        times,
        "air_temperature",
        0,
        frame["station"].astype(str).str.strip(),
        frame["latitude"],
        frame["longitude"],
    )
    yield _observed(about, frame["observation"] - _ZERO_CELSIUS)
    for model in frame.columns[:8]:
        yield _forecast(about, frame[[model]] - _ZERO_CELSIUS, f"uw-{model.lower()}", 48)


def uw_precipitation(files: Files) -> Tables:
    """In hundredths of an inch. Only a latitude names a station, so two at one latitude are both left out."""
    frame = _r_frame(files["prcpDJdata.rda"])
    times = pd.to_datetime(frame["dates"].astype(str).str[:8], format="%Y%m%d")
    about = _about(
        times,
        "precipitation_amount",
        24,
        frame["latitude"].map("N{:.3f}".format),
        frame["latitude"],
        float("nan"),
    )
    about = about.drop_duplicates(["station", "valid_time"], keep=False)
    yield _observed(about, frame["observations"] * 0.254)
    for model in frame.columns[:9]:
        yield _forecast(about, frame[[model]] * 0.254, f"uw-{model.removeprefix('avn/')}", 48)


def frankfurt(files: Files) -> Tables:
    frame = _r_frame(files["rain.rda"])
    times = pd.to_datetime(frame["date"], unit="D") + 6 * _HOUR
    about = _about(times, "precipitation_amount", 24, "10637", 50.05, 8.6)
    yield _observed(about, frame["obs"])
    yield _forecast(about, frame[["HRES"]], "ecmwf-hres", 30)
    yield _forecast(about, frame[["CTR", *(f"P{n}" for n in range(1, 51))]], "ecmwf-ens", 30)


def magdeburg(files: Files) -> Tables:
    """Both files hold the observations, and the second has two that the first lacks."""
    reports = []
    for name, lead in (("Magdeburg.rda", 24), ("Magdeburg48.rda", 48)):
        frame = _r_frame(files[name])
        times = pd.to_datetime(frame["date"].astype(int).astype(str), format="%Y%m%d") + 12 * _HOUR
        about = _about(times, "air_temperature", 0, "10361", frame["lat"], frame["lon"])
        reports.append(about.assign(value=frame["obs"]).dropna(subset="value"))
        yield _forecast(about, frame[["forc.HRES"]], "ecmwf-hres", lead)
        yield _forecast(about, frame[[f"forc.{n}" for n in ("CTRL", *range(1, 51))]], "ecmwf-ens", lead)
    observed = pd.concat(reports).drop_duplicates("valid_time").reset_index(drop=True)
    yield _observed(observed, observed["value"])


def innsbruck(files: Files) -> Tables:
    for name, variable in (("rain", "precipitation_amount"), ("temp", "air_temperature_min")):
        frame = _r_frame(files[f"{name}.rda"])
        about = _about(pd.to_datetime(frame.index.to_series()), variable, 12, "11120", 47.26, 11.357)
        yield _observed(about, frame[name])
        yield _forecast(about, frame.drop(columns=name), "gefs-reforecast", 30)


def nws_cities(files: Files) -> Tables:
    cities = pd.read_csv(files["cities.csv"], usecols=["city", "state", "lon", "lat"]).drop_duplicates(
        ["city", "state"]
    )
    frame = pd.read_csv(files["email_data_reorganized_one_year.csv"], parse_dates=["date"]).merge(cities)
    celsius = (frame.filter(regex="^(forecast|actual)_") - 32) / 1.8
    for extreme, variable, end in (("hi", "air_temperature_max", 27), ("lo", "air_temperature_min", 39)):
        names = frame["city"] + "_" + frame["state"]
        about = _about(frame["date"] + end * _HOUR, variable, 15, names, frame["lat"], frame["lon"])
        yield _observed(about, celsius[f"actual_{extreme}_next_AM"])
        for issue, hours in _NWS_ISSUES.items():
            if (column := f"forecast_{extreme}_{issue}") in celsius:
                yield _forecast(about, celsius[[column]], "nws-official", end - hours)


CASES: dict[str, tuple[str, Callable[[Files], Tables], int]] = {
    "uw_temperature": ("uw", uw_temperature, 4),
    "uw_precipitation": ("uw", uw_precipitation, 4),
    "nws_city_temperature": ("nws_city_temperature", nws_cities, 7),
    "frankfurt_precipitation": ("frankfurt_precipitation", frankfurt, 30),
    "magdeburg_temperature": ("magdeburg_temperature", magdeburg, 30),
    "innsbruck": ("innsbruck", innsbruck, 30),
}
"""Each with the folder of its files, its converter, and the days in one of its families."""
