"""Station forecasts or observations with one value a row: the layout in which users bring their own."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import CANONICAL_UNITS, SourceCard
from benchmark.readers.codes import stated_codes
from benchmark.readers.reading import InputFile, Provenance, ReadOptions, TableReading
from benchmark.readers.stations.positions import checked_positions
from benchmark.readers.tabular import Table, column_key, has_columns, table_of
from benchmark.readers.tabular.roles import FORECASTS, expected, with_roles
from benchmark.readers.tabular.series import DATED
from benchmark.readers.units import conversion

if TYPE_CHECKING:
    import pandas as pd

NAME = "tidy station table"
ORDER = 70

_STATION, _VALID, _ISSUE, _UNITS = "station", "valid_time", "issue_time", "units"
_WINDOWED = ("precipitation_amount", "air_temperature_max", "air_temperature_min")


def recognises(file: InputFile) -> bool:
    """Loosely, so that a table that lacks a column is told which."""
    if has_columns(file, expected(FORECASTS, _STATION), expected(FORECASTS, _VALID)):
        return True
    return has_columns(file, "variable", "value") and not has_columns(file, DATED.replace("|valid_time", ""))


def table_in(file: InputFile) -> Table:
    expect = (expected(FORECASTS, "variable", _STATION), expected(FORECASTS, "value", _VALID))
    return with_roles(table_of(file, expect), FORECASTS)


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    import pandas as pd

    from benchmark.readers.stations.limits import flag_suspects

    table = table_in(file)
    if table.cells.empty:
        raise Refusal("the table has a header and no rows")
    rows = pd.DataFrame(
        {"station": table.labels(_STATION, required=True), "valid_time": table.times(_VALID, required=True)}
    )
    rows = rows.assign(**_values(table))
    if table.find("latitude|lat") or table.find("longitude|lon"):
        rows["latitude"], rows["longitude"] = checked_positions(table)
    rows["window_hours"] = _windows(table, rows["variable"])
    for name in ("member", "model_version"):
        rows[name] = table.labels(name) if table.find(name) else ""
    rows["source"] = table.labels("source|model") if table.find("source|model") else ""
    if table.find("available_time"):
        rows["available_time"] = table.times("available_time")
    if table.find("revision"):
        revision = table.numbers("revision").fillna(0)
        if (faulty := (revision % 1 != 0) | ~revision.between(0, 999)).any():
            table.refuse("revision", faulty, "is not a whole number from 0 to 999")
        rows["revision"] = revision.astype(int)
    forecast = bool(table.find(_ISSUE) and (table.texts(_ISSUE) != "").any())
    if forecast:
        rows["issue_time"] = table.times(_ISSUE, required=True)
        if (late := rows["issue_time"] > rows["valid_time"]).any():
            table.refuse(_ISSUE, late, "is after the row's valid time")
    elif (rows["member"] != "").any() or (table.find("member") and table.find("source")):
        raise Refusal("the table has the columns of a forecast, but no 'issue_time'")
    earliest = rows["issue_time" if forecast else "valid_time"]
    if "available_time" in rows and (early := rows["available_time"] < earliest).any():
        table.refuse("available_time", early, "is before the value can have existed")
    for source, part in flag_suspects(rows).groupby("source"):
        yield TableReading(part.drop(columns="source"), Provenance(card=_card(str(source), part, forecast)))


def _card(source: str, rows: "pd.DataFrame", forecast: bool) -> SourceCard:
    if not forecast:
        return SourceCard(name=source or "stations", kind="station", description="Observations from a table.")
    return SourceCard(
        name=source or "forecast",
        kind="ensemble" if (rows["member"] != "").any() else "model",
        description="Station forecasts from a table.",
    )


def _units(table: Table) -> "pd.Series":
    """A unit given for the column of values holds for every row."""
    stated = {table.key_of(name): unit for name, unit in table.corrections.units.items()}.get(
        str(table.find("value"))
    )
    return table.raw("value").map(lambda _: stated) if stated else table.texts(_UNITS)


def _values(table: Table) -> dict[str, "pd.Series"]:
    names, units = table.labels("variable", required=True), _units(table)
    variables = names.map({name: column_key(name) for name in names.unique()})
    trace = table.raw("value").str.lower().isin(("t", "trace")) & (variables == "precipitation_amount")
    values = table.where(~trace).numbers("value").reindex(names.index).mask(trace, 0.0)
    values = values.mask(values.isin((-9999, -999, -999.9, -9999.9)) & variables.isin(list(CANONICAL_UNITS)))
    values = values.mask(values.isin(stated_codes(table.corrections.missing)))
    for (variable, unit), lines in values.groupby([variables, units]).groups.items():
        if variable not in CANONICAL_UNITS:
            continue
        if not unit and values[lines].isna().all():
            factor, offset = 1.0, 0.0
        else:
            try:
                factor, offset = conversion(unit, variable)
            except Refusal:
                cause = f"cannot be converted to {CANONICAL_UNITS[variable]}, the unit of {variable}"
                table.refuse(f"{_UNITS}|variable", (units == unit) & (variables == variable), cause)
        values[lines] = (values[lines] * factor + offset).round(6)
    canonical = variables.map(CANONICAL_UNITS).fillna(units)
    flags = table.texts("flag") if table.find("flag") else trace.map({True: "trace", False: ""})
    return {"variable": variables, "units": canonical, "value": values, "flag": flags.mask(trace, "trace")}


def _windows(table: Table, variables: "pd.Series") -> "pd.Series | float":
    windowed = variables.isin(_WINDOWED)
    if not table.find("window_hours") and not windowed.any():
        return 0.0
    hours = table.numbers("window_hours")
    if (faulty := (hours < 0) | (windowed & ~(hours > 0))).any():
        table.refuse("window_hours", faulty, "is not the length of the period that the value covers")
    return hours.fillna(0.0)
