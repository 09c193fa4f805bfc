"""Says what a file holds: one entry a variable and window, or one a text product or layer."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from benchmark.contracts.base import iso
from benchmark.contracts.objects import TIMELESS, ObjectHeader
from benchmark.readers.cf_repairs import RUNNING_TOTAL
from benchmark.readers.fields import split_level
from benchmark.readers.reading import Reading, ReadOptions
from benchmark.readers.registry import read
from benchmark.readers.tables import normalised


def inspect_file(path: str | Path, options: ReadOptions | None = None) -> list[dict[str, Any]]:
    entries: dict[object, dict[str, Any]] = {}
    for header, content in _pieces(path, options):
        if isinstance(content, dict):
            undefined = dict.fromkeys(("min", "max", "missing_fraction", "count"))
            entries[len(entries)] = _describe(header) | undefined | _document(content)
            continue
        totals = {"min": None, "max": None, "count": 0, "missing": 0}
        key = (
            header.variable,
            None if RUNNING_TOTAL in header.flags else header.window_hours,
            header.part == "spread",
        )
        entry = entries.setdefault(key, _describe(header) | totals)
        if header.source not in entry["source"].split(", "):
            entry["source"] += f", {header.source}"
        if header.kind == "grid" and header.part and header.part not in entry.setdefault("parts", []):
            entry["parts"].append(header.part)
        # A row of value 0 says only that the sensor was watching.
        _accumulate(entry, header, content[content > 0] if header.variable == "lightning_flash" else content)
    _name_lone_levels(list(entries.values()))
    for entry in entries.values():
        if "missing" in entry:
            missing = entry.pop("missing")
            entry["missing_fraction"] = (
                missing / (missing + entry["count"]) if missing + entry["count"] else None
            )
    return list(entries.values())


def _name_lone_levels(entries: list[dict[str, Any]]) -> None:
    """A variable that the file holds at one level goes by its plain name, with the level beside it."""
    names = {entry["variable"] for entry in entries}
    for entry in entries:
        plain, level = split_level(entry["variable"])
        if level and sum(split_level(name)[0] == plain for name in names) == 1:
            entry.update(variable=plain, level=level, stored_as=entry["variable"])


def _pieces(path: str | Path, options: ReadOptions | None) -> Iterator[tuple[ObjectHeader, Any]]:
    for reading in read(path, options):
        if isinstance(reading, Reading):
            payload = reading.payload
            if isinstance(payload, dict):
                yield reading.header, payload
            else:
                yield (
                    reading.header,
                    np.asarray(payload["value"] if isinstance(payload, pd.DataFrame) else payload),
                )
            continue
        for key, rows in normalised(reading.rows).groupby(["variable", "units", "window_hours"]):
            variable, units, window = cast("tuple[str, str, float]", key)
            issued = rows["issue_time"].max()
            header = ObjectHeader(
                source=reading.provenance.card.name,
                kind="table",
                variable=variable,
                units=units,
                window_hours=window,
                valid_time=rows["valid_time"].max().tz_localize("UTC"),
                issue_time=None if pd.isna(issued) else issued.tz_localize("UTC"),
            )
            yield header, rows["value"].to_numpy()


def _describe(header: ObjectHeader) -> dict[str, Any]:
    return {
        "source": header.source,
        "kind": header.kind,
        "variable": header.variable,
        "units": header.units,
        "valid_time": None if header.valid_time == TIMELESS else iso(header.valid_time),
        "window_hours": header.window_hours,
        "issue_time": iso(header.issue_time) if header.issue_time else None,
        "flags": list(header.flags),
    }


def _document(payload: dict[str, Any]) -> dict[str, Any]:
    if "features" in payload:
        found = [feature["properties"] for feature in payload["features"]]
        # An aggregate of facilities counts those that it stands for.
        count = sum(about["count"] + about["closed"] if "capacity_unknown" in about else 1 for about in found)
        people = [about["population"] for about in found if isinstance(about.get("population"), int | float)]
        return {"count": count, "min": min(people, default=None), "max": max(people, default=None)}
    segments = payload.get("segments", [])
    return {
        "headline": payload.get("headline", ""),
        "vtec": [code for segment in segments for code in segment["vtec"]],
        "polygons": [segment["polygon"] for segment in segments if segment["polygon"]],
    }


def _accumulate(entry: dict[str, Any], header: ObjectHeader, values: Any) -> None:
    latest = _describe(header)
    if RUNNING_TOTAL in header.flags and latest["valid_time"] >= entry["valid_time"]:
        entry["window_hours"] = header.window_hours
    for key in ("valid_time", "issue_time"):
        entry[key] = max(filter(None, (entry[key], latest[key])), default=None)
    entry["flags"] = sorted({*entry["flags"], *header.flags})
    missing = int(np.isnan(values).sum())
    entry["missing"] += missing
    entry["count"] += values.size - missing
    if missing < values.size:
        # Through text, so that a float32 0.1 is reported as 0.1.
        low, high = float(str(np.nanmin(values))), float(str(np.nanmax(values)))
        entry["min"] = low if entry["min"] is None else min(entry["min"], low)
        entry["max"] = high if entry["max"] is None else max(entry["max"], high)
