"""Fields from the CF reader's datasets, on any calendar: runs, by times, by points."""

import math
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from agentrun.analyst.data.fields import MAX_VALUES, Field, columns_of, scenario_named, variable_named
from benchmark.contracts.errors import Refusal
from benchmark.operators.series import RAIN, Integers, stamps_of
from benchmark.readers.cf_repairs import QUESTION, WINDOW, masked
from benchmark.readers.files import opened
from benchmark.readers.netcdf import as_damage, open_cf
from benchmark.readers.reading import InputFile

EAGER_VALUES = 5_000_000
MAX_AXIS, MAX_POINTS, MAX_RUNS = 1_000_000, 10_000_000, 5_000
_ROLES = {
    "model": r"models?|source(_id)?|gcm",
    "scenario": r"scen(ario)?s?|experiment(_id)?|rcp|ssp",
    "run": r"runs?|member(_id)?|reali[sz]ation|number|ensemble",
}
_ATTRIBUTES = {
    "model": ("driving_model_id", "driving_model", "source_id", "model_id", "model"),
    "scenario": ("driving_experiment_id", "experiment_id", "scenario", "Model scenario"),
    "run": ("variant_label", "realization"),
}
_WINDS = (("uas", "vas"), ("u10", "v10"), ("10m_u_component_of_wind", "10m_v_component_of_wind"))


def _check_sizes(dataset: Any, lazy: bool) -> None:
    for name, size in dataset.sizes.items():
        if size > MAX_AXIS:
            raise Refusal(f"the axis {name} is longer than the limit of {MAX_AXIS:,}")
    for name, variable in dataset.variables.items():
        if not lazy and variable.size > MAX_VALUES:
            raise Refusal(f"{name} is over the limit of {MAX_VALUES:,} values for a packed file; unpack it")
        if math.prod(variable.encoding.get("preferred_chunks", {}).values()) > MAX_VALUES:
            raise Refusal(f"a chunk of {name} is over the limit of {MAX_VALUES:,} values")


def read(path: Path, *, lazy: bool) -> Iterator[Field]:
    with opened(path) as file:
        yield from fields_of(file, lazy=lazy)


def fields_of(file: InputFile, *, lazy: bool) -> Iterator[Field]:
    view = open_cf(file)
    with as_damage():
        large = yield from _variables(view.data, lazy)
    if not large:
        view.close()


def _variables(dataset: Any, lazy: bool) -> Generator[Field, None, bool]:
    """Says whether the fields still read from the file."""
    _check_sizes(dataset, lazy)
    large = lazy and any(array.size > EAGER_VALUES for array in dataset.data_vars.values())
    dataset = dataset.chunk("auto") if large else dataset
    time = next((n for n, v in dataset.variables.items() if _is_time(str(n), v)), None)
    if time is None:
        raise Refusal("there is no time axis")
    stamps, calendar = _stamps(dataset, dataset[time])
    named = {name: _variable(str(name), array) for name, array in dataset.data_vars.items()}
    for east, north in _WINDS:
        if east in dataset and north in dataset and "wind_speed" not in named.values():
            dataset["speed"] = np.hypot(dataset[east], dataset[north])
            dataset["speed"].attrs, named["speed"] = dataset[east].attrs, "wind_speed"
    seen = set()
    for name in sorted(named, key=lambda name: variable_named(str(name)) is None):
        variable, array = named[name], dataset[name]
        if variable and variable not in seen and dataset[time].dims[0] in array.dims:
            array = array.transpose(dataset[time].dims[0], ...)
            array = array.copy(data=masked((array if large else array.compute()).data, array.attrs))
            own, array = _per_step(stamps, array) if variable in RAIN else (stamps, array)
            for field in _fields(dataset, array, variable=variable, stamps=own, calendar=calendar):
                seen.add(variable)
                yield field
    return large


def _per_step(stamps: Integers, array: Any) -> tuple[Integers, Any]:
    """Rain whose window is known, as a rate. A running total gives its increases, each dated by its start."""
    import pandas as pd

    if not (window := array.attrs.get(WINDOW)):
        return stamps, array
    values, hours = array.data, window
    if isinstance(window, str):
        ends = pd.to_datetime(stamps.astype(str), format="%Y%m%d%H%M").to_numpy()
        starts = np.concatenate([ends[:1], ends[:-1]])
        midnight = (ends - np.timedelta64(1, "m")).astype("M8[D]").astype(ends.dtype)
        anew = ((midnight >= starts) | (ends == starts)) & (window == "since-midnight")
        starts, shape = np.where(anew, midnight, starts), (-1, *[1] * (array.ndim - 1))
        values = np.where(anew.reshape(shape), values, values - np.concatenate([values[:1], values[:-1]]))
        hours = ((ends - starts) / np.timedelta64(1, "h")).reshape(shape)
        # Among hours, a first value that totals the day before is of another step.
        kept = slice(int(not hours.flat[0] or hours.flat[0] > np.median(hours)), None)
        stamps, values, hours, array = stamps_of(starts)[kept], values[kept], hours[kept], array[kept]
    units = array.attrs.get("units", "")
    return stamps, array.copy(data=values / hours).assign_attrs(units=units and f"{units} hour-1")


def _is_time(name: str, axis: Any) -> bool:
    dated = " since " in str(axis.attrs.get("units")) and "reference" not in name
    return axis.ndim == 1 and (dated or (name in ("year", "time") and axis.dims == (name,)))


def _variable(name: str, array: Any) -> str | None:
    found = variable_named(str(array.attrs.get("standard_name", "")))
    named = variable_named(name)
    found = named if named and (not found or named.startswith(found)) else found
    extreme = re.search(r"time: (max|min)imum", str(array.attrs.get("cell_methods", "")))
    return f"{found}_{extreme[1]}" if found == "air_temperature" and extreme and name != "tas" else found


def _stamps(dataset: Any, axis: Any) -> tuple[Integers, str]:
    import cftime

    units, calendar = str(axis.attrs.get("units", "")), str(axis.attrs.get("calendar", "standard")).lower()
    numbers = axis.to_numpy().astype(float)
    if not len(numbers) or not np.isfinite(numbers).all():
        raise Refusal("the time axis is empty or has gaps in it")
    if " since " not in units:
        if not ((numbers > 1000) & (numbers < 3000)).all():
            raise Refusal("the time axis has no units")
        return numbers.astype(np.int64) * 10**8 + 1010000, calendar
    if axis.attrs.get("bounds") in dataset.variables:
        numbers = dataset[axis.attrs["bounds"]].to_numpy().mean(axis=-1)
    if origin := re.match(r"(month|year)s? since (\d+)-(\d+)", units):
        months = np.floor(numbers * (1 if origin[1] == "month" else 12)).astype(np.int64) + int(origin[3]) - 1
        return (int(origin[2]) + months // 12) * 10**8 + (months % 12 + 1) * 10**6 + 10**4, calendar
    times = cftime.num2date(numbers, units, calendar)
    stamps = [((t.year * 100 + t.month) * 100 + t.day) * 10**4 + t.hour * 100 + t.minute for t in times]
    return np.array(stamps, np.int64), calendar


def _text(value: Any) -> str:
    return (value.decode() if isinstance(value, bytes) else str(value)).strip()


def _coordinate(dataset: Any, plane: Any, pattern: str) -> Any:
    for name, axis in dataset.variables.items():
        if re.fullmatch(pattern, str(name).lower()) and set(axis.dims) <= set(plane):
            return axis.set_dims(plane).transpose(*plane).to_numpy().ravel()
    return None


def _fields(dataset: Any, array: Any, **about: Any) -> Iterator[Field]:
    roles = {d: role for d in array.dims for role, names in _ROLES.items() if re.fullmatch(names, d.lower())}
    for level in (
        d for d in array.dims if re.search("lev|depth|height|pressure|bottom_top|timedelta|step|lead", d)
    ):
        if array.sizes[level] > 1:
            return
        array = array.squeeze(level)
    plane = {d: array.sizes[d] for d in array.dims[1:] if d not in roles}
    count = math.prod(plane.values())
    if count > MAX_POINTS or math.prod(array.sizes[d] for d in roles) > MAX_RUNS:
        raise Refusal(f"{array.name} is over the limit of {MAX_POINTS:,} points or of {MAX_RUNS:,} runs")
    longitude, latitude = (
        _coordinate(dataset, plane, f"(nav_|x)?{n}") for n in ("lon(g|gitude)?", "lat(itude)?")
    )
    if longitude is None or latitude is None:
        longitude = latitude = np.full(count, np.nan)
    about |= {"longitude": (longitude.astype(float) + 180) % 360 - 180, "latitude": latitude.astype(float)}
    if len(plane) > 1:
        regular = any(d.lower() in ("lat", "latitude") for d in plane)
        areas = _coordinate(dataset, plane, "areacell[ao]|cell_area")
        about["areas"] = np.cos(np.radians(about["latitude"])).clip(1e-12) if regular else np.ones(count)
        about |= {"shape": tuple(plane.values())} | ({} if areas is None else {"areas": np.nan_to_num(areas)})
    else:
        found = (
            _coordinate(dataset, plane, p) for p in (r"\w*name", "location|station(_id)?|site|city|region")
        )
        about["names"] = tuple(map(_text, next((names for names in found if names is not None), ())))
    units = str(array.attrs.get("units", "")).strip()
    about["question"] = array.attrs.get(QUESTION, "")
    attributes = dataset.attrs | array.attrs
    stated = {
        r: next((_text(attributes[k]) for k in keys if k in attributes), "")
        for r, keys in _ATTRIBUTES.items()
    }
    values = array.transpose(*roles, array.dims[0], *plane).data
    labels = {d: [_text(label) for label in array[d].to_numpy()] for d in roles}
    for index in np.ndindex(*(array.sizes[d] for d in roles)):
        part = values[index].reshape(len(about["stamps"]), count)
        if roles and isinstance(part, np.ndarray) and np.isnan(part).all():
            continue
        own: dict[str, Any] = stated | {roles[d]: labels[d][i] for d, i in zip(roles, index, strict=True)}
        own["scenario"] = scenario_named(own["scenario"])
        own["model"] = own["model"] or ("model" if own["scenario"] else "")
        yield Field(units=units, load=columns_of(part), **about, **own)
