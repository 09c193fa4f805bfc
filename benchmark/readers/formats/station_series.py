"""Observations with a row a time and a column a variable, as agencies and spreadsheets keep them.

Like GHCN-Daily's, their days are local. So `local_date` is the day, and `valid_time` is 00 UTC after it.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import CANONICAL_UNITS, SourceCard
from benchmark.readers.corrections import Question
from benchmark.readers.producers import HIGH, LOW, RAIN, RATE
from benchmark.readers.reading import InputFile, Provenance, ReadOptions, TableReading
from benchmark.readers.tabular import has_columns
from benchmark.readers.tabular.series import DATED, sound_sheets
from benchmark.readers.units import conversion

if TYPE_CHECKING:
    import pandas as pd

NAME = "table of dated observations"
ORDER = 95
_CARD = SourceCard(name="stations", kind="station", description="Observations from a table.")


def recognises(file: InputFile) -> bool:
    return has_columns(file, DATED) or (file.corrections.header_row is not None and file.path.is_file())


def _scale(units: str, variable: str, hours: "pd.Series") -> tuple["pd.Series | float", float]:
    if not units:
        raise Question(
            f"the table states no unit for {variable}; give it as in --unit NAME={CANONICAL_UNITS[variable]}"
        )
    try:
        return conversion(units.removesuffix("/month"), variable)
    except Refusal:
        if variable != RAIN:
            raise
        return conversion(units, RATE)[0] * hours, 0.0


def _rows(part: "pd.DataFrame", variable: str, units: str) -> "pd.DataFrame":
    import pandas as pd

    start = pd.to_datetime(part["stamp"].astype(str).str.zfill(12), format="%Y%m%d%H%M")
    step = start.drop_duplicates().sort_values().diff().median()
    if step < pd.Timedelta(days=1):
        windowed = variable in (RAIN, HIGH, LOW)
        end, hours = start, pd.Series(step / pd.Timedelta(hours=1) * windowed, part.index)
    else:
        days = 1 if pd.isna(step) else step.days
        end = start + pd.DateOffset(**{"years" if days > 300 else "months" if days > 27 else "days": 1})
        part, hours = part.assign(local_date=start), (end - start) / pd.Timedelta(hours=1)
    factor, offset = _scale(units, variable, hours)
    values = (part["value"] * factor + offset).round(6)
    part = part.assign(valid_time=end, window_hours=hours, value=values, units=CANONICAL_UNITS[variable])
    return part.drop(columns=["stamp", "alias", "model", "scenario"])


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    import pandas as pd

    from benchmark.readers.stations.limits import flag_suspects

    for sheet in sound_sheets(file):
        for doubt in sheet.doubts.values():
            raise Question(doubt)
        rows = pd.concat(
            sheet.parts or [pd.DataFrame(columns=["model", "station", "variable", "units"])],
            ignore_index=True,
        )
        if (rows["model"] != "").any():
            raise Refusal(
                "it holds models' values with no issue time; they can be asked about, but are no evidence"
            )
        rows["station"] = rows["station"].replace("", Path(file.name).stem)
        for (variable, units), part in rows.groupby(["variable", "units"]):
            if variable in CANONICAL_UNITS:
                yield TableReading(
                    flag_suspects(_rows(part, str(variable), str(units))), Provenance(card=_CARD)
                )
