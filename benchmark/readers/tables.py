"""Cuts tidy rows into source objects: one run's variable, or one hour's reports from all stations."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from benchmark.contracts.base import iso
from benchmark.contracts.objects import TABLE_COLUMNS, ObjectHeader
from benchmark.readers.reading import Box

_DEFAULTS: dict[str, Any] = {
    "station": "",
    "member": "",
    "flag": "",
    "model_version": "",
    "part": "",
    "latitude": np.nan,
    "longitude": np.nan,
    "window_hours": 0.0,
    "value": np.nan,
    "revision": 0,
}
_TIMES = ("valid_time", "issue_time", "available_time")
_OBJECT_KEY = ["issue_time", "hour", "window_hours", "revision", "model_version", "part", "available_time"]
_HEADER_COLUMNS = {"source", "variable", "units", *_OBJECT_KEY} - set(TABLE_COLUMNS)


@dataclass(frozen=True)
class RowRange:
    header: ObjectHeader
    start: int
    stop: int
    available_time: datetime | None


def normalised(rows: pd.DataFrame) -> pd.DataFrame:
    """With every optional column present, and each in its one type."""
    columns: dict[str, Any] = {}
    for name, default in _DEFAULTS.items():
        if name not in rows:
            columns[name] = default
        elif isinstance(default, str):
            columns[name] = rows[name].astype("str").fillna("")
        else:
            columns[name] = rows[name].fillna(default).astype(type(default))
    for name in _TIMES:
        given = rows[name] if name in rows else pd.Series(pd.NaT, index=rows.index)
        columns[name] = pd.to_datetime(given, utc=True).dt.tz_localize(None).dt.as_unit("us")
    categories = {name: "str" for name in rows if isinstance(rows[name].dtype, pd.CategoricalDtype)}
    return rows.astype(categories).assign(**columns)


def within(rows: pd.DataFrame, box: Box) -> pd.DataFrame:
    """Rows with no position stay: a forecast table may name only its stations."""
    longitude, latitude = rows["longitude"], rows["latitude"]
    return rows[
        ~((longitude < box.west) | (longitude > box.east) | (latitude < box.south) | (latitude > box.north))
    ]


def during(rows: pd.DataFrame, start: datetime | None, end: datetime | None) -> pd.DataFrame:
    if start:
        rows = rows[rows["valid_time"] >= start.replace(tzinfo=None)]
    return rows[rows["valid_time"] <= end.replace(tzinfo=None)] if end else rows


def payload_columns(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[[*TABLE_COLUMNS, *sorted(set(rows.columns) - set(TABLE_COLUMNS) - _HEADER_COLUMNS)]]


def cut(rows: pd.DataFrame, source: str) -> tuple[pd.DataFrame, list[RowRange]]:
    """Sorts one variable's normalised rows, drops exact repeats, and finds each object's range of them."""
    rows = rows.assign(hour=rows["valid_time"].dt.ceil("h").where(rows["issue_time"].isna()))
    place = ["station", "member", *(["level"] if "level" in rows else []), "latitude", "longitude"]
    order = [*_OBJECT_KEY, "valid_time", *place, "value", "flag"]
    rows = rows.drop_duplicates().sort_values(order, kind="stable", ignore_index=True)
    groups = rows.groupby(_OBJECT_KEY, sort=False, dropna=False).ngroup().to_numpy()
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    return payload_columns(rows), list(_ranges(rows, source, starts, np.append(starts[1:], len(rows))))


def _ranges(rows: pd.DataFrame, source: str, starts: Any, stops: Any) -> Iterator[RowRange]:
    heads = rows.iloc[starts]
    columns = (
        heads[name].tolist()
        for name in ("variable", "units", "window_hours", "revision", "model_version", "part")
    )
    times = (_moments(heads[name]) for name in _TIMES)
    lasts = _moments(rows["valid_time"].iloc[stops - 1])
    for start, stop, last, *fields in zip(
        starts.tolist(), stops.tolist(), lasts, *times, *columns, strict=True
    ):
        first, issued, stamped, variable, units, window, revision, version, part = fields
        header = ObjectHeader(
            source=source,
            kind="table",
            variable=variable,
            units=units,
            valid_time=last,
            first_valid_time=first if first != last else None,
            window_hours=window,
            issue_time=issued,
            revision=revision,
            model_version=version,
            # First reports that arrive apart are separate objects; a later revision replaces them by `part`.
            part=part or (iso(stamped) if stamped and not revision and issued is None else ""),
        )
        yield RowRange(header, start, stop, stamped)


def _moments(column: pd.Series) -> list[Any]:
    return [moment and moment.replace(tzinfo=UTC) for moment in column.to_numpy().tolist()]
