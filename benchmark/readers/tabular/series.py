"""Tables of weather in time, as stations, agencies and spreadsheets keep them: any layout to one long form."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.readers import codes
from benchmark.readers.corrections import IGNORE, Question
from benchmark.readers.producers import CONVECTIVE, RAIN, variable_named
from benchmark.readers.reading import InputFile
from benchmark.readers.tabular import dates, roles
from benchmark.readers.tabular.spellings import UNIT, without_unit
from benchmark.readers.tabular.table import Table, tables_of

if TYPE_CHECKING:
    import pandas as pd

DATED = roles.expected(roles.SERIES, "date", "time", "year", "month")
_WETTEST_MM = 35
_TRACES, _GAPS = ("t", "tr", "tr.", "trace", "微量"), ("m", "*", "**", "***", "****", "x", "/", "缺测")


@dataclass
class Sheet:
    table: Table
    parts: list["pd.DataFrame"] = field(default_factory=list)
    """Rows of `stamp`, `station`, `alias`, position, `model`, `scenario`, `variable`, `units` and `value`."""
    missing: set[float] = field(default_factory=set)
    doubts: dict[str, str] = field(default_factory=dict)
    """By variable, what must be settled before its values are used."""
    fault: Refusal | None = None
    """Why it gives no values at all."""

    def shown(self) -> dict[str, Any]:
        stamps = [stamp for part in self.parts for stamp in (part["stamp"].min(), part["stamp"].max())]
        ranges: dict[tuple[str, str], list[float]] = {}
        for part in self.parts:
            for key, values in part.groupby(["variable", "units"])["value"]:
                ranges.setdefault(key, []).extend([values.min(), values.max()])
        return roles.shown(self.table) | {
            "missing": [f"{code:g}" for code in sorted(self.missing)],
            "period": [
                re.sub(r"(....)(..)(..).*", r"\1-\2-\3", f"{end(stamps):012}") for end in (min, max) if stamps
            ],
            "ranges": [
                {"variable": name, "units": units, "min": float(min(ends)), "max": float(max(ends))}
                for (name, units), ends in ranges.items()
            ],
            "questions": [str(self.fault)] if self.fault else list(self.doubts.values()),
        }


def _in_words(text: str) -> tuple[str | None, str, str]:
    """The variable that some words name, their unit, and the other words: "Rain at Alder (mm)"."""
    name, unit = without_unit(text.strip(" ,;\t#"))
    words = re.split(r"[\s_]+", name)
    for length in range(min(len(words), 4), 0, -1):
        for at in range(len(words) - length + 1):
            own = " ".join(words[at : at + length])
            if len(own) > (3 if own.isascii() else 1) and (variable := variable_named(own)):
                rest = (
                    "_".join(words[:at] + words[at + length :])
                    if "_" in name
                    else " ".join(words[:at] + words[at + length :])
                )
                return variable, unit, re.sub(r"^(at|in|for) ", "", rest)
    return None, unit, ""


def _titled(table: Table, file: InputFile) -> tuple[str | None, str]:
    """The variable and the unit that the title, the sheet's name or the file's name gives the whole table."""
    texts = [*table.preamble, table.found["sheet"], re.sub(r"[-.]", " ", file.name)]
    units = (re.search(rf"(?:[(\[]|\bin |单位: ?)({UNIT})(?!\w)", text, re.I) for text in texts)
    named = (_in_words(re.sub(r"[,;:\t]+", " ", text))[0] for text in texts)
    return next(filter(None, named), None), next((unit[1] for unit in units if unit), "")


def _across(table: Table) -> dict[str, tuple[str, int]]:
    """Columns that are the months of a row's year, or the days of its month."""
    free = {key: heading.casefold().strip(".") for key, heading in table.headings.items()}
    free = {key: name for key, name in free.items() if table.roles.get(key, RAIN) in roles.VARIABLES}
    months = {
        key: ("month", dates.MONTH_NUMBERS[name]) for key, name in free.items() if name in dates.MONTH_NUMBERS
    }
    numbered = {
        key: int(found[1])
        for key, name in free.items()
        if (found := re.fullmatch(r"(?:d|day ?)?(\d\d?)日?", name))
    }
    if len(months) >= 3 and table.find("year"):
        return months
    part = (
        {12: "month", 31: "day"}.get(len(numbered))
        if table.find("year") and table.found["header_row"]
        else None
    )
    return {key: (part, number) for key, number in numbered.items()} if part else {}


def _banner(table: Table) -> dict[str, str]:
    """Names in the line above the header, each standing over its columns."""
    cells = next(csv.reader(table.preamble[-1:]), [])
    if sum(map(bool, cells)) < 2 or len(cells) < len(table.columns) - 1:
        return {}
    names, last = {}, ""
    for key, cell in zip(table.columns, [*cells, ""], strict=False):
        names[key] = last = cell.strip() or last
    return names


def _sites(table: Table, doubts: dict[str, str]) -> tuple[Table, dict[str, tuple[str, str]]]:
    """Where several columns hold one variable, the station or the model of each."""
    found, across = dict(table.roles), _across(table)
    labels: dict[str, tuple[str, str]] = {}
    stated = {table.key_of(name) for name in table.corrections.columns}
    loose = {key: _in_words(heading) for key, heading in table.headings.items() if key not in found}
    for variable in roles.VARIABLES:
        own = [key for key, role in found.items() if role == variable and key not in across]
        alike = {key: rest for key, (name, unit, rest) in loose.items() if name == variable and unit and rest}
        if not own and len(alike) > 1 and len({*alike.values()}) == len(alike):
            kind = "model" if roles.producer(table).name == "Open-Meteo" else "station"
            found |= dict.fromkeys(alike, variable)
            labels |= {key: (kind, rest) for key, rest in alike.items()}
        if len(own) < 2:
            continue
        banner = _banner(table)
        # Beside precipitation, "rain" is its liquid part.
        best = [key for key in own if key in stated] or [key for key in own if "rain" not in key] or own
        if len({banner.get(key) for key in own} - {None, ""}) == len(own):
            labels |= {key: ("station", banner[key]) for key in own}
        elif len(best) == 1 or best[0] in stated:
            found |= {key: IGNORE for key in own if key not in best}
            labels |= {key: ("station", without_unit(table.headings[key])[0]) for key in best if best[1:]}
        else:
            names = " and ".join(repr(table.headings[key]) for key in own)
            doubts[variable] = f"{names} all hold {variable}; choose with --column NUMBER=ignore"
            found |= dict.fromkeys(own[1:], IGNORE)
    return replace(table, roles=found), labels


def _ask_about_tenths(sheet: Sheet, table: Table, key: str, variable: str, mean: float) -> None:
    stamps, name = dates.stamps(table).dropna(), table.headings[str(table.raw(key).name)]
    daily = (stamps // 10**4).nunique() > 20 * (stamps // 10**6).nunique()
    if daily and not table.corrections.units:
        sheet.doubts[variable] = (
            f"{name!r} averages {mean:.0f} mm a day, more than the wettest places get; "
            "if it is in tenths, say so with --unit NAME='0.1 mm', or confirm it with --unit NAME=mm"
        )


def _numbers(sheet: Sheet, table: Table, key: str, variable: str, units: str) -> "pd.Series":
    maker, stated = roles.producer(table), table.corrections.missing
    rain = variable in (RAIN, CONVECTIVE)
    try:
        values = table.numbers(key, missing=(*_GAPS, *(_TRACES if rain else ())))
    except Refusal as refusal:
        hint = "; if it stands for a missing value, name it with --missing" * str(refusal).endswith(
            "a number"
        )
        raise type(refusal)(f"{refusal}{hint}") from None
    if rain:
        values = values.mask(table.raw(key).str.casefold().isin(_TRACES) | values.isin(maker.trace), 0.0)
    known = [*maker.missing, *codes.stated_codes(stated)]
    sure, doubtful = codes.suspect_codes(values.mask(values.isin(known)).to_numpy(), variable, units)
    absent = values.isin(known if "none" in stated else [*known, *sure])
    sheet.missing |= set(values[absent].unique())
    if doubtful and not stated:
        sheet.doubts[variable] = codes.ask_about(doubtful[0], table.headings[str(table.raw(key).name)])
    values = values.mask(absent)
    if (
        rain
        and units.lower() == "mm"
        and len(values) >= 300
        and not _across(table)
        and values.mean() > _WETTEST_MM
    ):
        _ask_about_tenths(sheet, table, key, variable, values.mean())
    for added in maker.added if rain and units.startswith("0.1") else ():
        values = values.mask(values.between(added, added + 999), values - added)
    return values


def _units_from_cells(table: Table) -> Table:
    """For a column that is written like "3.5 mm" throughout."""
    for key in (key for key, role in table.roles.items() if role in roles.VARIABLES):
        if re.search(r"\d ?[^\d\s.,]+$", next(filter(None, table.cells[key]), "")):
            parts = table.cells[key].str.extract(rf"^(.*?\d) ?({UNIT})$", flags=re.I)
            if parts[1].nunique() == 1:
                cells = table.cells.assign(**{key: parts[0].fillna(table.cells[key])})
                table = replace(table, cells=cells, units=table.units | {key: parts[1].dropna().iloc[0]})
    return table


def _keys(table: Table, station: str) -> "pd.DataFrame":
    import pandas as pd

    have = set(table.roles.values())
    rows = pd.DataFrame(index=table.cells.index)
    for role in ("station", "station_name", "model", "scenario", "units"):
        rows[role] = table.labels(role) if role in have else ""
    for role in ("longitude", "latitude"):
        rows[role] = table.numbers(role) if role in have else np.nan
    code, name = rows["station"], rows.pop("station_name")
    named = name.ne("").all() and name.nunique() >= code.nunique()
    rows = rows.assign(station=name, alias=code) if named else rows.assign(alias=name)
    if (rows["station"] == "").all():
        positions = rows["latitude"].astype(str) + " " + rows["longitude"].astype(str)
        rows["station"] = positions if positions.nunique() > 1 else station
    return rows


def _stamped(rows: "pd.DataFrame", table: Table, stamps: "pd.Series") -> "pd.DataFrame":
    """Sheets with 31 rows for every month leave the days that do not exist blank."""
    if (wrong := stamps.isna() & rows["value"].fillna(0).ne(0)).any():
        table.refuse("day" if table.find("day") else "date|year|time", wrong, "is not a date")
    return rows.assign(stamp=stamps).dropna(subset=["stamp", "value", "variable"]).astype({"stamp": np.int64})


def _fill(sheet: Sheet, file: InputFile, station: str) -> None:
    table = sheet.table
    if table.cells.empty:
        raise Refusal("the table has no rows")
    for role in ("year", "month", "station", "station_name"):
        table = dates.written_once(table, role)
    if _across(table) and table.find("variable"):
        _fill_each_variable(sheet, table, file, station)
        return
    table, labels = _sites(_units_from_cells(table), sheet.doubts)
    across, (variable, unit) = _across(table), _titled(table, file)
    if across and (variable := next((table.roles[key] for key in across if key in table.roles), variable)):
        unit = next(filter(None, map(table.units.get, across)), unit)
        table = replace(table, roles=table.roles | dict.fromkeys(across, variable))
    measured = {key: role for key, role in table.roles.items() if role in roles.VARIABLES}
    titled = {key: unit for key, role in measured.items() if role == variable and not table.units.get(key)}
    sheet.table = table = replace(table, units=table.units | titled)
    rows, stamps = _keys(table, station), None if across else dates.stamps(table)
    for key, name in measured.items():
        own, units = table, table.units[key]
        if key in across:
            part, number = across[key]
            added = {
                "cells": table.cells.assign(across=str(number)),
                "headings": table.headings | {"across": part},
            }
            own = replace(table, roles=table.roles | {"across": part}, **added)
        values = {
            "variable": name,
            "units": units or rows["units"],
            "value": _numbers(sheet, table, key, name, units),
        }
        labelled = rows.assign(**values, **dict([labels[key]] if key in labels else []))
        sheet.parts.append(_stamped(labelled, own, dates.stamps(own) if stamps is None else stamps))
    if {"variable", "value"} <= {*table.roles.values()} and stamps is not None:
        units = table.units.get(str(table.find("value")), "")
        for name, lines in rows.groupby(table.raw("variable").map(variable_named)):
            own = table.where(table.cells.index.isin(lines.index))
            values = {
                "variable": name,
                "units": units or lines["units"],
                "value": _numbers(sheet, own, "value", name, units),
            }
            sheet.parts.append(_stamped(lines.assign(**values), own, stamps[lines.index]))
    if not sheet.parts:
        raise Question(
            "no column is known to hold temperature, rain, wind speed or sea-level pressure; name one as in "
            f"--column NAME=precipitation. The header has {', '.join(table.headings.values())[:200]}"
        )
    sheet.parts = [part for part in sheet.parts if len(part)]
    for part in sheet.parts:
        keys = ["stamp", "station", "model", "scenario", "variable"]
        if (twice := part.drop_duplicates([*keys, "value"]).duplicated(keys)).any():
            raise Question(
                f"line {twice.idxmax()}: this date is there twice, with different values; if a column tells the rows "
                "apart, name it as in --column NAME=station or --column NAME=time"
            )


def _fill_each_variable(sheet: Sheet, table: Table, file: InputFile, station: str) -> None:
    """Months or days run across, and a column says which variable each row is."""
    known, across = roles.producer(table).names, _across(table)
    others = {key: IGNORE if role == "variable" else role for key, role in table.roles.items()}
    for name in table.raw("variable").unique():
        variable, unit = known.get(name.casefold(), (variable_named(name), ""))
        if variable in roles.VARIABLES:
            units = table.units | {key: table.units.get(key) or unit for key in across}
            rows = table.where(table.raw("variable") == name)
            own = Sheet(
                replace(rows, roles=others | dict.fromkeys(across, str(variable)), units=units),
                [],
                sheet.missing,
                sheet.doubts,
            )
            _fill(own, file, station)
            sheet.parts += own.parts


def read_sheets(file: InputFile) -> Iterator[Sheet]:
    """Of several sheets without stations, each is the station that it is named after, unless that is a year."""
    tables = [roles.with_roles(table, roles.SERIES, measured=True) for table in tables_of(file, [DATED])]
    for table in tables:
        name = table.found["sheet"]
        unnamed = (
            len(tables) < 2 or variable_named(name) or re.fullmatch(r"(sheet|table)? ?[-\d 年]+", name, re.I)
        )
        sheet = Sheet(table)
        try:
            _fill(sheet, file, "" if unnamed else name)
        except Refusal as refusal:
            sheet.parts, sheet.fault = (
                [],
                type(refusal)(f"sheet {name!r}: {refusal}") if tables[1:] else refusal,
            )
        yield sheet


def sound_sheets(file: InputFile) -> list[Sheet]:
    """Refuses if a sheet cannot be read. One with dates and no weather, such as a log, is passed over."""
    sheets = list(read_sheets(file))
    weather = [own for own in sheets if {*own.table.roles.values()} & {*roles.VARIABLES, "value"}] or sheets
    if fault := next((own.fault for own in weather if own.fault), None):
        raise fault
    return weather
