"""Brings a dataset to the CF conventions: names, units, times, gaps and what its rain totals."""

import re
import warnings
from typing import Any

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.readers import codes
from benchmark.readers.corrections import IGNORE
from benchmark.readers.options import parse_duration
from benchmark.readers.producers import GRIDS, LIMITS, RAIN, RATE, Producer, producer_of, variable_named
from benchmark.readers.reading import InputFile

WINDOW, QUESTION, CODES, RANGE = "wrb_rain_window", "wrb_question", "wrb_missing_codes", "wrb_valid_range"
"""Attributes of a variable. The window is a number of hours, `since-midnight` or `since-start`."""
RUNNING_TOTAL = "running_total"
"""The flag of frames whose windows grow from one start."""
PRODUCER = "wrb_producer"
_UNWRITTEN = {"i2": -32767, "i4": -2147483647, "u2": 65535}
_SAMPLE_VALUES = 200_000
_DRIEST_DAY_M = 2e-4


def masked(values: Any, attributes: dict[str, Any]) -> Any:
    """NaN for the gaps that xarray leaves: unwritten cells, values out of range, and undeclared codes."""
    if values.dtype.kind != "f" and not attributes.keys() & {RANGE, CODES}:
        return values
    low, high = attributes.get(RANGE, (-np.inf, 9e36))
    gaps = (values < low) | (values > high)
    for code in attributes.get(CODES, ()):
        gaps |= abs(values - code) <= abs(code) * 1e-6
    return np.where(gaps, np.nan, values)


def _note_range(array: Any) -> None:
    """In unpacked values, with half a step to spare."""
    attributes = array.attrs
    if not attributes.keys() & {"valid_range", "valid_min", "valid_max"} or array.dtype.kind not in "fiu":
        return
    stated = attributes.get(
        "valid_range", (attributes.get("valid_min", -np.inf), attributes.get("valid_max", np.inf))
    )
    ends = np.ravel(stated)
    if ends.dtype.kind in "fiu" and len(ends) == 2 and "_Unsigned" not in attributes:
        spare = np.array([-0.5, 0.5]) * (array.dtype.kind != "f")
        scale, offset = attributes.get("scale_factor", 1), attributes.get("add_offset", 0)
        attributes[RANGE] = sorted((ends.astype(float) + spare) * scale + offset)


def _decoded(raw: Any) -> Any:
    import xarray as xr

    for array in raw.variables.values():
        if array.ndim > 1:
            _note_range(array)
            if (unwritten := _UNWRITTEN.get(array.dtype.str[1:])) and not array.attrs.keys() & {
                "_FillValue",
                "_Unsigned",
            }:
                array.attrs["_FillValue"] = array.dtype.type(unwritten)
    with warnings.catch_warnings(action="ignore"):
        return xr.decode_cf(raw, decode_times=False, decode_timedelta=False, decode_coords=False)


def _dated(data: Any) -> Any:
    """Times written as YYYYMMDD or as WRF's text get CF's units."""
    for name in ("date", "Times"):
        if name not in data.variables or data[name].ndim != 1 or data[name].attrs.get("units"):
            continue
        if any(" since " in str(array.attrs.get("units")) for array in data.variables.values()):
            break
        digits = [re.sub(r"\D", "", str(value)).ljust(14, "0") for value in data[name].to_numpy().tolist()]
        texts = [re.sub(r"(....)(..)(..)(..)(..)(..)", r"\1-\2-\3T\4:\5:\6", own) for own in digits]
        about = {"units": "seconds since 1970-01-01", "standard_name": "time"}
        data = data.assign({name: (data[name].dims, np.array(texts, "M8[s]").astype(np.int64), about)})
    return data


def _merged(data: Any) -> Any:
    """ERA5 keeps its final and its early release side by side, and WRF its rain in two parts and its map in time."""
    if "expver" in data.dims:
        both = [name for name, array in data.data_vars.items() if "expver" in array.dims]
        merged = {name: data[name].chunk("auto").mean("expver", keep_attrs=True) for name in both}
        data = data.drop_vars("expver", errors="ignore").assign(merged).assign(expver=1)
    for name in ("XLAT", "XLONG"):
        if name in data.variables and data[name].ndim == 3:
            data = data.assign({name: data[name].variable[0]})
    if {"RAINC", "RAINNC"} <= data.variables.keys():
        total = data["RAINC"].chunk("auto") + data["RAINNC"].chunk("auto")
        data = data.assign(RAIN=total.assign_attrs(units="mm", standard_name=RAIN, **{WINDOW: "since-start"}))
        data["RAINC"].attrs[WINDOW] = "since-start"
    return data


def _key(data: Any, name: str) -> str:
    found = next((own for own in data.variables if str(own).casefold() == name.casefold()), None)
    if found is None:
        raise Refusal(
            f"there is no variable {name!r}; the file has {', '.join(map(str, data.variables))[:300]}"
        )
    return str(found)


def _named(data: Any, maker: Producer, file: InputFile) -> Any:
    stated = {_key(data, name): role for name, role in file.corrections.columns.items()}
    units = {_key(data, name): unit for name, unit in file.corrections.units.items()}
    for name, array in list(data.variables.items()):
        role, usual = maker.names.get(str(name).lower(), ("", ""))
        if name in stated:
            role = stated[name] if stated[name] in (*LIMITS, IGNORE) else variable_named(stated[name]) or ""
            if not role:
                raise Refusal(
                    f"{stated[name]!r} is no role of a variable; the roles are {', '.join(LIMITS)}, {IGNORE}"
                )
        if role == IGNORE:
            data = data.drop_vars(name)
            continue
        if role and (name in stated or array.attrs.get("standard_name", "unknown") == "unknown"):
            array.attrs["standard_name"] = role
        if unit := units.get(name) or (not array.attrs.get("units") and usual):
            array.attrs["units"] = unit
        if (
            array.attrs.get("standard_name") == RAIN
            and re.search(r"/|s-1|h-1|d(ay)?-1", str(unit))
            and name in stated
        ):
            array.attrs["standard_name"] = RATE
    return data


def _sample(array: Any, whole: Any = None) -> Any:
    """The start of each dimension, and all of `whole`."""
    sizes = dict(array.sizes)
    while np.prod(list(sizes.values()), dtype=float) > _SAMPLE_VALUES and len(sizes) > (whole is not None):
        longest = max((name for name in sizes if name != whole), key=lambda name: sizes[name])
        if sizes[longest] == 1:
            break
        sizes[longest] = (sizes[longest] + 1) // 2
    part = array.isel({name: slice(size) for name, size in sizes.items()})
    return masked((part.transpose(whole, ...) if whole else part).to_numpy(), array.attrs)


def _note_codes(name: str, array: Any, missing: tuple[str, ...]) -> None:
    """Only a variable that declares no code of its own is searched for one."""
    found = codes.stated_codes(missing)
    variable = variable_named(name) or variable_named(str(array.attrs.get("standard_name", "")))
    declared = np.isfinite(array.encoding.get("_FillValue", np.nan)) or "missing_value" in array.encoding
    if variable and not declared and "none" not in missing and array.chunks is None:
        sure, doubtful = codes.suspect_codes(_sample(array), variable, str(array.attrs.get("units", "")))
        found += sure
        if doubtful and not missing:
            array.attrs[QUESTION] = codes.ask_about(doubtful[0], name)
    if found:
        array.attrs[CODES] = found


def _era5_window(data: Any, array: Any) -> float | str | None:
    """ERA5 totals an hour, ERA5-Land the day so far, and daily sums and monthly means a day. None if unclear."""
    import cftime

    clock = next(
        v
        for v in data.variables.values()
        if " since " in str(v.attrs.get("units")) and v.dims == array.dims[:1]
    )
    times = np.array(
        cftime.num2date(clock[:2000].to_numpy(), clock.attrs["units"], only_use_cftime_datetimes=False),
        "M8[h]",
    )
    step = np.median(np.diff(times).astype(float)) if len(times) > 1 else 0
    hours, values = times.astype(np.int64) % 24, _sample(array[:2000], array.dims[0]).reshape(len(times), -1)
    if step > 27 * 24:
        return 24.0
    if step < 24:
        rises = np.diff(values, axis=0)[
            (hours[:-1] > 0) & (np.diff((times - 1).astype("M8[D]")).astype(int) == 0)
        ]
        grows = ((rises > 1e-6).any(axis=1).sum() > 5) and not (rises < -1e-6).any()
        return "since-midnight" if grows else 1.0
    if hours.any():
        return 1.0
    return 24.0 if "expver" not in data.variables and np.nanmean(values) > _DRIEST_DAY_M else None


def _note_window(data: Any, name: str, maker: Producer, stated: str) -> None:
    array = data.variables[name]
    if stated:
        array.attrs[WINDOW] = (
            stated if stated.startswith("since") else parse_duration(stated).total_seconds() / 3600
        )
        return
    timed = any(
        " since " in str(v.attrs.get("units")) and v.dims == array.dims[:1] for v in data.variables.values()
    )
    plain = timed and array.attrs.get("units") == "m" and "step" not in data.variables and array.size
    if (
        plain
        and name in ("tp", "cp")
        and not any("bounds" in v.attrs and v.dims == array.dims[:1] for v in data.variables.values())
    ):
        if window := _era5_window(data, array):
            array.attrs |= {WINDOW: window} if maker.name == "ERA5" or window != 1.0 else {}
        else:
            array.attrs[QUESTION] = (
                f"{name!r} has one value a day, which could total an hour or the day; "
                "say which with --rain-window 1h, 24h, or since-midnight for ERA5-Land"
            )


def repaired(raw: Any, file: InputFile) -> Any:
    about = " ".join(
        [file.name, *(str(raw.attrs.get(key, "")) for key in ("title", "source", "GRIB_centre"))]
    )
    maker = producer_of(GRIDS, map(str, raw.variables), about)
    data = _named(_merged(_dated(_decoded(raw))), maker, file).assign_attrs({PRODUCER: maker.name})
    for name, array in data.variables.items():
        if array.ndim and name not in data.dims and array.dtype.kind in "fiu":
            _note_codes(str(name), array, file.corrections.missing)
            if "precipitation" in (variable_named(str(name)) or str(array.attrs.get("standard_name"))):
                _note_window(data, str(name), maker, file.corrections.rain_window)
    return data
