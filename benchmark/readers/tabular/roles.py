"""The one place that says what each column of a table is: the user first, then its producer, then its name."""

# ruff: noqa: E501  # A pattern stays on one line.

import html
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from benchmark.contracts.errors import Refusal
from benchmark.readers.corrections import IGNORE
from benchmark.readers.producers import LIMITS, RATE, TABLES, Producer, producer_of, variable_named
from benchmark.readers.tabular.layout import column_key
from benchmark.readers.tabular.spellings import UNIT, without_unit
from benchmark.readers.tabular.table import Table

Roles = Mapping[str, str]
"""Each role's names, best first, with a bar between them."""
VARIABLES = tuple(name for name in LIMITS if name != RATE)
_STATION = "station|station_id|stn|staid|site|site_id|wmo_id|区站号|站号|台站号|站点|台站"
_VALUES = {
    "variable": "variable|element|parameter|变量|要素",
    "value": "value|数值|值",
    "units": "units|unit|单位",
}
_POSITION = {"latitude": "latitude|lat|纬度", "longitude": "longitude|lon|long|lng|经度"}
SERIES: Roles = {
    "date": "date|datetime|date_time|timestamp|local_date|obs_date|observation_date|valid_date|valid_time|yyyymmdd|yyyymm|year_month|datum|mess_datum|mess_datum_beginn|lst_date|lst_yrmo|fecha|日期|年月日|年月",
    "time": "time|local_time|obs_time|observation_time|时间|观测时间|时刻",
    "year": "year|yr|yyyy|jahr|年|年份",
    "month": "month|mo|mon|monat|月|月份",
    "day": "day|dy|dd|tag|日",
    "day_of_year": "doy|day_of_year|julian_day",
    "hour": "hour|hr|hh|时|时次",
    "station": _STATION,
    "station_name": "station_name|name|site_name|location|city|place|town|站名|台站名称|站点名称|城市|地点",
    **_POSITION,
    **_VALUES,
    "model": "model|模式",
    "scenario": "scenario|情景",
}
FORECASTS: Roles = {
    "station": _STATION,
    "valid_time": "valid_time|validtime",
    "issue_time": "issue_time|issuetime|init_time",
    **_POSITION,
    **_VALUES,
    "source": "source|model",
    **{
        name: name
        for name in ("window_hours", "member", "model_version", "available_time", "revision", "flag")
    },
}
_NUMBERED = "|".join(["{0}", "{0}s", "{0}_id", "{0}id", "{0}_no", "{0}_number", "{0}_name"])


def _numbered(words: str) -> str:
    return "|".join(_NUMBERED.format(word) for word in words.split())


RATINGS: Roles = {
    "item": _numbered("item unit subject target case patient episode document doc task sample id text message claim event no name index row 编号 序号 题号 样本 条目"),
    "rater": _numbered("rater annotator coder judge expert observer reviewer worker labeller labeler 评分者 标注者 标注员 专家"),
    "value": _numbered("value rating label score answer category code response judgement judgment grade annotation choice 评分 标签 分数"),
    "entry": "annotation_id|rating_id",
    **{name: name for name in ("question", "role", "stratum", "institution")},
}  # fmt: skip


def expected(roles: Roles, *names: str) -> str:
    """Any name of these roles, as `find_layout` takes it."""
    return "|".join([*(roles[name] for name in names), *names])


def producer(table: Table) -> Producer:
    names = (column_key(without_unit(heading)[0]) for heading in table.headings.values())
    return producer_of(TABLES, names, "\n".join(table.preamble))


def _unit_above(table: Table, name: str) -> str:
    """From a line such as "TX : maximum temperature in 0.1 °C"."""
    for line in map(html.unescape, table.preamble):
        described = re.match(rf"[#\s\d-]*{re.escape(name)}\b(.*)", line)
        if described and (unit := re.search(rf"(?:\(|\bin )(?:in )?({UNIT})(?![\w/])", described[1], re.I)):
            return unit[1]
    return ""


def _stated(table: Table, roles: Roles, measured: bool) -> dict[str, str]:
    found = {}
    for key, role in table.roles.items():
        variable = measured and (role if role in VARIABLES else variable_named(role))
        if not (variable or role in roles or role == IGNORE):
            known = ", ".join([*roles, *(VARIABLES if measured else ()), IGNORE])
            raise Refusal(f"{table.origin}{role!r} is no role of a column here; the roles are {known}")
        found[key] = role if role in roles else variable or role
    return found


def with_roles(table: Table, roles: Roles, *, measured: bool = False) -> Table:
    """Gives each role to one column. With `measured`, a column may also be a variable, and gets its unit."""
    found, maker = _stated(table, roles, measured), producer(table)
    parts = {key: without_unit(heading.lstrip("# ")) for key, heading in table.headings.items()}
    names = {key: column_key(name) for key, (name, _) in parts.items()}
    for key, name in names.items():
        role = maker.names.get(name, ("", ""))[0]
        if (
            role == IGNORE
            or (role in roles and role not in found.values())
            or (measured and role in VARIABLES)
        ):
            found.setdefault(key, role)
    for role, choices in roles.items():
        free = (key for choice in choices.split("|") for key in names if choice in (key, names[key]))
        if role not in found.values() and (chosen := next((key for key in free if key not in found), None)):
            found[chosen] = role
    units = dict(table.units)
    for key, (name, unit) in parts.items() if measured else ():
        if variable := found.get(key) or variable_named(name):
            found[key] = variable
        usual = maker.names.get(names[key], ("", ""))[1]
        units[key] = units.get(key) or unit or _unit_above(table, name) or usual
    return replace(table, roles={key: found[key] for key in table.columns if key in found}, units=units)


def shown(table: Table) -> dict[str, Any]:
    """What was read, for a person to check."""
    columns = [
        {
            "name": heading,
            "key": key,
            "role": table.roles.get(key, IGNORE),
            "unit": table.units.get(key, "") if table.roles.get(key) in (*VARIABLES, "value") else "",
            "first": next(filter(None, table.cells[key][:50]), "")[:40],
        }
        for key, heading in table.headings.items()
    ]
    return table.found | {"producer": producer(table).name, "rows": len(table.cells), "columns": columns}
