"""A CSV or Excel table: a date, or year, month and day, and variables with their units in the headings."""

# ruff: noqa: E501  # Patterns and outlines stay on one line each.

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from agentrun.analyst.data.fields import MAX_VALUES, Field, columns_of, scenario_named, variable_named
from benchmark.contracts.errors import Refusal
from benchmark.operators.series import Integers, month_lengths, stamps_of
from benchmark.readers.reading import InputFile
from benchmark.readers.tabular import Table, table_of

_COLUMNS = {
    "date": r"(local |valid |obs\w* )?(date|time|date ?time|timestamp)|日期|时间",
    "year": r"year|yr|年份?",
    "month": r"month|mo|月份?",
    "day": r"day|日",
    "station": r"station( name| id)?|site|location|city|place|name|站点|站名|台站|城市|地点",
    "latitude": r"lat(itude)?|纬度",
    "longitude": r"lon(g|gitude)?|经度",
    "variable": r"variable|element|变量|要素",
    "value": r"value|数?值",
    "units": r"units?|单位",
    "model": r"model|模式",
    "scenario": r"scenario|情景",
}
_BRACKETS = r"(.*?)\s*[(\[（]\s*(.+?)\s*[)\]）]"
_UNIT = r"°? ?[CFK]|deg ?_?[CF]|celsius|fahrenheit|kelvin|℃|℉|mm(?:[/_]day)?|cm|in|inch(?:es)?|m/?s|mph|km/?h|kt|knots|h?Pa|mb"


def _heading(text: str) -> tuple[str | None, str]:
    if plain := variable_named(text):
        return plain, ""
    parts = re.fullmatch(_BRACKETS, text) or re.fullmatch(rf"(.*?)[\s_,/]+({_UNIT})", text, re.I)
    return (variable_named(parts[1]), parts[2].replace("_day", "/day")) if parts else (None, "")


def _stamps(table: Table, keys: dict[str, str]) -> Integers:
    first = keys.get("date") or keys.get("year") or keys.get("month") or keys.get("day")
    if first is None:
        raise Refusal(f"there is no date column; the header has {', '.join(table.headings.values())[:200]}")
    text = table.raw(first)
    parts = text.str.extract(r"^(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?))?)?[年月日]?$").astype(float)
    if parts[0].isna().any():
        if first != keys.get("year"):
            return stamps_of(table.times(first, required=True))
        parts[0] = table.counts(first)
    for position, name in ((1, "month"), (2, "day")):
        if name in keys and keys[name] != first and parts[position].isna().all():
            parts[position] = table.counts(keys[name])
    year, month, day = parts.fillna(1).to_numpy(np.int64).T
    wrong = (
        (month < 1) | (month > 12) | (day < 1) | (day > month_lengths("standard", year, month.clip(1, 12)))
    )
    if wrong.any():
        table.refuse(first, (text == text) & wrong, "is not a date")
    return np.asarray(((year * 100 + month) * 100 + day) * 10**4)


def read(file: InputFile) -> Iterator[Field]:
    import pandas as pd

    table = table_of(file, ("date", "year", "time", "日期"))
    keys: dict[str, str] = {}
    for key, heading in table.headings.items():
        bare = re.sub(r"\s*[(\[（].*", "", heading.casefold().replace("_", " ")).strip()
        keys |= {
            role: key for role, names in _COLUMNS.items() if role not in keys and re.fullmatch(names, bare)
        }
    measured = {key: _heading(heading) for key, heading in table.headings.items() if key not in keys.values()}
    measured = {key: found for key, found in measured.items() if found[0]}
    if table.cells.empty:
        raise Refusal("the table has no rows")
    top = table.cells.iloc[0]
    if measured and all(re.fullmatch(_UNIT, top[key].strip("()[]"), re.I) for key in measured):
        measured = {key: (variable, top[key].strip("()[]")) for key, (variable, _) in measured.items()}
        table = table.where(table.cells.index != top.name)
    rows = pd.DataFrame({"stamp": _stamps(table, keys)}, table.cells.index)
    for role in ("station", "model", "scenario", "units"):
        rows[role] = table.labels(keys[role]) if role in keys else ""
    for role in ("longitude", "latitude"):
        rows[role] = table.numbers(keys[role]) if role in keys else np.nan
    parts = []
    for key, (variable, units) in measured.items():
        trace = table.raw(key).str.casefold().isin(["t", "trace", "微量"])
        values = table.numbers(key, missing=("t", "trace", "微量", "m")).mask(trace, 0.0)
        parts.append(rows.assign(variable=variable, value=values, units=units or rows["units"]))
    if "variable" in keys and "value" in keys:
        named = table.raw(keys["variable"]).map(variable_named)
        parts.append(rows.assign(variable=named, value=table.numbers(keys["value"])))
    for part in parts:
        for _, group in part.groupby(["variable", "units", "model", "scenario"]):
            distinct = group.dropna(subset="value").drop_duplicates(["stamp", "station", "value"])
            if (twice := distinct.duplicated(["stamp", "station"])).any():
                raise Refusal(f"line {twice.idxmax()}: this date is there twice, with different values")
            yield _field(group)


def _field(group: Any) -> Field:
    if group["stamp"].nunique() * group["station"].nunique() > MAX_VALUES:
        raise Refusal(f"its dates times its stations are over the limit of {MAX_VALUES:,}; split the file")
    wide = group.groupby(["stamp", "station"])["value"].first().unstack()
    sites, first = group.groupby("station")[["longitude", "latitude"]].first(), group.iloc[0]
    return Field(
        variable=first["variable"],
        units=first["units"],
        stamps=wide.index.to_numpy(),
        load=columns_of(wide.to_numpy(float)),
        longitude=(sites["longitude"].to_numpy(float) + 180) % 360 - 180,
        latitude=sites["latitude"].to_numpy(float),
        names=tuple(wide.columns) if any(wide.columns) else (),
        model=first["model"],
        scenario=scenario_named(first["scenario"]),
    )
