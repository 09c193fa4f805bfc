"""A CSV or Excel table as fields. `benchmark.readers.tabular.series` reads its layout."""

from collections.abc import Iterator
from typing import Any

from agentrun.analyst.data.fields import MAX_VALUES, Field, columns_of, scenario_named
from benchmark.contracts.errors import Refusal
from benchmark.readers.reading import InputFile
from benchmark.readers.tabular.series import sound_sheets


def read(file: InputFile) -> Iterator[Field]:
    import pandas as pd

    sheets = sound_sheets(file)
    doubts = {variable: doubt for sheet in sheets for variable, doubt in sheet.doubts.items()}
    if parts := [part for sheet in sheets for part in sheet.parts]:
        for (variable, *_), group in pd.concat(parts).groupby(["variable", "units", "model", "scenario"]):
            yield _field(group, doubts.get(str(variable), ""))


def _field(group: Any, question: str) -> Field:
    if group["stamp"].nunique() * group["station"].nunique() > MAX_VALUES:
        raise Refusal(f"its dates times its stations are over the limit of {MAX_VALUES:,}; split the file")
    values = group.groupby(["stamp", "station"])["value"]
    if (values.nunique() > 1).any():
        raise Refusal("two sheets hold one date with different values; choose one with --sheet")
    wide, first = values.first().unstack(), group.iloc[0]
    sites = group.groupby("station")[["longitude", "latitude", "alias"]].first()
    return Field(
        variable=first["variable"],
        units=first["units"],
        stamps=wide.index.to_numpy(),
        load=columns_of(wide.to_numpy(float)),
        longitude=(sites["longitude"].to_numpy(float) + 180) % 360 - 180,
        latitude=sites["latitude"].to_numpy(float),
        names=tuple(wide.columns) if any(wide.columns) else (),
        aliases=tuple((alias, name) for name, alias in sites["alias"].items() if alias),
        model=first["model"],
        scenario=scenario_named(first["scenario"]),
        question=question,
    )
