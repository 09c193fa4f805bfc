"""What is drawn over the fields: stations, flashes, reports, warnings and exposure.

A mark has a `shape`, a place (`at`) or `paths` in the map's cells, and the text that the readout gives (`about`).
With a `time`, it is left off earlier frames.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd

from benchmark.contracts.base import iso
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import SourceObject
from benchmark.contracts.snapshot import NoSuchObject
from benchmark.displays import outlines
from benchmark.displays.colours import POPULATION
from benchmark.displays.frames import count_points
from benchmark.displays.lines import cells_of
from benchmark.displays.scene import Frame, Layer
from benchmark.displays.stations import naive, rows_of
from benchmark.displays.viewing import UrlMaker, Viewing, title_of, units_of
from benchmark.official.reports import storm_reports

Mark = dict[str, Any]

KNOTS = 1.943844
"""In a metre a second."""
_PERIODS = {"stations": timedelta(hours=1), "flashes": timedelta(minutes=10)}
_REPORT_PERIOD = timedelta(hours=24)
_CARRIED_OVER = timedelta(hours=24)
_MOST_APART = 3
"""More numbered sources of one name than this, such as groups of gauges, are one layer."""
_DENSE_FLASHES = 5000
"""More than this many in a frame are counted by Datashader, and drawn at the centres of their bins."""
_FLASH_BINS = 400
_REPORTS = {
    "tornado": ("T", "#d7191c"),
    "hail": ("H", "#137a3a"),
    "wind": ("W", "#1f5fbf"),
    "flood": ("F", "#00787a"),
    "heavy_rain": ("R", "#00787a"),
}
# The station model: the first of each corner's variables that the station has.
_CORNERS = {
    "nw": ("air_temperature", "air_temperature_max"),
    "sw": ("dew_point_temperature", "air_temperature_min"),
    "ne": ("air_pressure_at_sea_level",),
    "se": ("precipitation_amount",),
}


def _tables(viewing: Viewing, what: str) -> dict[str, list[SourceObject]]:
    found: dict[str, list[SourceObject]] = {}
    kind = {"stations": "station", "flashes": "lightning", "reports": "report"}[what]
    for (source, _), items in viewing.series("table", [kind]).items():
        found.setdefault(source, []).extend(items)
    return found


def _networks(viewing: Viewing, what: str) -> dict[str, list[SourceObject]]:
    """As `_tables`, with `gauges-01` to `gauges-45` together as `gauges`."""
    tables = _tables(viewing, what)
    stems = {source: re.sub(r"-\d+$", "", source) for source in tables}
    counts = Counter(stems.values())
    found: dict[str, list[SourceObject]] = {}
    for source, stem in stems.items():
        found.setdefault(stem if counts[stem] > _MOST_APART else source, []).extend(tables[source])
    return found


def _ends(viewing: Viewing, items: list[SourceObject], period: timedelta) -> list[datetime]:
    """The ends of the periods that have data, oldest first. The last may be cut short by the decision time."""
    step, last = period.total_seconds(), viewing.now.timestamp()
    numbers = {
        number
        for item in items
        for number in range(
            math.ceil((item.first_valid_time or item.valid_time).timestamp() / step),
            math.ceil(min(item.valid_time.timestamp(), last) / step) + 1,
        )
    }
    return [datetime.fromtimestamp(number * step, viewing.now.tzinfo) for number in sorted(numbers)]


def mark_layers(viewing: Viewing, url: UrlMaker, on: str, count: int) -> list[Layer]:
    def frame(what: str, source: str, time: datetime, note: str, back: int = 0, **more: str) -> Frame:
        query = {"marks": what, "source": source, "back": str(back), "on": on, **more}
        return Frame(url=url(query), valid_time=viewing.shown(min(time, viewing.now)), note=note)

    def fixed(name: str, what: str, source: str, note: str, **style: Any) -> Layer:
        frames = [frame(what, source, viewing.now, note)]
        return Layer(name=name, frames=frames, marks=True, timing="fixed", **style)

    layers = []
    for what, note in (("stations", "°C, hPa, mm; barbs in knots"), ("flashes", "over 10 min")):
        for source, items in _networks(viewing, what).items():
            ends = _ends(viewing, items, _PERIODS[what])[: -count - 1 : -1]
            # Browsers keep a frame by its URL, which must therefore change when a further group is bought.
            groups = str(len({item.source for item in items}))
            frames = [frame(what, source, end, note, back, groups=groups) for back, end in enumerate(ends)]
            name = source if source == what else f"{source} {what}"
            depth = 5 if what == "stations" else 3
            layers.append(Layer(name=name, frames=frames, marks=True, group="Observations", depth=depth))
    for source in _tables(viewing, "reports"):
        name = "storm reports" if source == "reports" else f"{source} storm reports"
        layers.append(fixed(name, "reports", source, "of the last 24 h", group="Observations", depth=6))
    texts = {variable for _, variable in viewing.series("text")}
    if texts & {"warning", "watch"}:
        layers.append(
            fixed("warnings", "warnings", "", outlines.count_in_force(viewing), group="Official", depth=4)
        )
    if "outlook" in texts:
        layers.append(fixed("outlooks", "outlooks", "", "the newest unexpired", group="Official", depth=3))
    for (source, variable), items in viewing.series("layer").items():
        people = variable == "population"
        name = variable if all(layer.name != variable for layer in layers) else f"{source} {variable}"
        note = f"version {items[-1].revision}" if items[-1].revision and not viewing.hide_dates else ""
        style = {"group": "Exposure", "depth": 1 if people else 3, "scale": POPULATION if people else None}
        layers.append(fixed(name, "layer", f"{source}/{variable}", note, **style))
    return layers


def marks_of(viewing: Viewing, grid: Grid, query: Mapping[str, Any]) -> list[Mark]:
    """What the URL of one of `mark_layers`' frames names."""
    what, source, back = (str(query.get(key, "")) for key in ("marks", "source", "back"))
    if what in _PERIODS and (items := _networks(viewing, what).get(source)):
        ends = {str(n): end for n, end in enumerate(reversed(_ends(viewing, items, _PERIODS[what])))}
        if back in ends:
            return list((_stations if what == "stations" else _flashes)(viewing, grid, items, ends[back]))
    if what == "reports" and source in _tables(viewing, what):
        return list(_reports(viewing, grid, source))
    if what in ("warnings", "outlooks"):
        return list((outlines.warnings if what == "warnings" else outlines.outlooks)(viewing, grid))
    for series, items in viewing.series("layer").items():
        if what == "layer" and "/".join(series) == source:
            newest = {item.part: item for item in sorted(items, key=lambda item: item.revision)}
            features = [f for item in newest.values() for f in viewing.snapshot.document(item)["features"]]
            return list(outlines.exposure(features, series[1], grid))
    raise NoSuchObject("there is no such layer")


def _placed(rows: pd.DataFrame, grid: Grid) -> pd.DataFrame:
    cells = cells_of(rows[["longitude", "latitude"]].to_numpy(float), grid)
    inside = ((cells >= 0) & (cells <= [grid.nx, grid.ny])).all(axis=1)
    return rows.assign(column=cells[:, 0], row=cells[:, 1])[inside]


def _between(viewing: Viewing, items: list[SourceObject], start: datetime, end: datetime) -> pd.DataFrame:
    rows = rows_of(
        viewing, (o for o in items if o.valid_time > start and (o.first_valid_time or o.valid_time) <= end)
    )
    return rows[(rows["valid_time"] > naive(start)) & (rows["valid_time"] <= naive(min(end, viewing.now)))]


def _stations(viewing: Viewing, grid: Grid, items: list[SourceObject], end: datetime) -> Iterator[Mark]:
    # A day's high or rain stays on the plot until the next; anything else must be from the last hour or so.
    daily = [item for item in items if item.window_hours >= 12]
    hourly = [item for item in items if item.window_hours < 12]
    start = min(end, viewing.now) - _PERIODS["stations"] * (1.5 if end > viewing.now else 1)
    parts = [_between(viewing, daily, end - _CARRIED_OVER, end), _between(viewing, hourly, start, end)]
    rows = _placed(pd.concat([part for part in parts if len(part)] or parts[:1]), grid)
    rows = rows.dropna(subset="value").sort_values("valid_time", kind="stable")
    rows = rows.drop_duplicates(["source", "station", "variable", "window_hours"], keep="last")
    north = cells_of(rows[["longitude", "latitude"]].to_numpy(float) + np.array([0, 0.1]), grid)
    rows["north"] = np.degrees(
        np.arctan2(north[:, 0] - rows["column"], rows["row"] - north[:, 1]).astype(float)
    )
    stations: dict[tuple[str, str], list[Any]] = {}
    for row in rows.sort_values("window_hours", ascending=False, kind="stable").itertuples():
        stations.setdefault((str(row.station), str(row.source)), []).append(row)
    several = len({item.source for item in items}) > 1
    for (name, source), held in sorted(stations.items()):
        by_variable, last = {row.variable: row for row in held}, max(row.valid_time for row in held)
        labels = {
            corner: _plotted(by_variable[variable])
            for corner, variables in _CORNERS.items()
            for variable in reversed(variables)
            if variable in by_variable
        }
        speed, direction = (by_variable.get(v) for v in ("wind_speed", "wind_from_direction"))
        values = ", ".join(
            f"{title_of(row.variable, row.window_hours)} {row.value:.5g} {units_of(row.units)}"
            + (f" ({row.flag.replace('_', ' ')})" if row.flag else "")
            + (f" at {viewing.shown(row.valid_time):%H:%M}" if row.valid_time != last else "")
            for row in reversed(held)
        )
        yield {
            "shape": "station",
            "station": name,
            "at": [held[-1].column, held[-1].row],
            "labels": {corner: text for corner, text in labels.items() if text},
            "wind": [direction.value + np.nan_to_num(direction.north), speed.value * KNOTS]
            if speed and direction
            else None,
            "about": f"{name}{f' ({source})' * several} {viewing.shown(last):%H:%M} UTC: {values}",
        }


def _plotted(row: Any) -> str:
    doubt = "?" if row.flag not in ("", "trace", "corrected") else ""
    if row.variable == "precipitation_amount":
        return "T" if row.flag == "trace" else f"{row.value:.1f}{doubt}" if row.value else ""
    # Marked, or a low would be read as a dew point.
    extreme = {"air_temperature_max": "↑", "air_temperature_min": "↓"}.get(row.variable, "")
    return f"{extreme}{round(row.value)}{doubt}"


def _flashes(viewing: Viewing, grid: Grid, items: list[SourceObject], end: datetime) -> Iterator[Mark]:
    rows = _between(viewing, items, end - _PERIODS["flashes"], end)
    rows, size = _placed(rows[rows["value"] > 0], grid), max(grid.shape) / _FLASH_BINS
    if len(rows) > _DENSE_FLASHES:
        counts = count_points(rows["column"], rows["row"], grid.shape, size)
        for down, across in np.argwhere(counts).tolist():
            at = [round((across + 0.5) * size, 2), round((down + 0.5) * size, 2)]
            yield {"shape": "flash", "at": at, "count": int(counts[down, across])}
        return
    bins = rows.groupby([rows["column"] // size, rows["row"] // size])
    for (column, row), count in zip(bins[["column", "row"]].mean().to_numpy(), bins.size(), strict=True):
        yield {"shape": "flash", "at": [round(column, 2), round(row, 2)], "count": int(count)}


def _reports(viewing: Viewing, grid: Grid, source: str) -> Iterator[Mark]:
    rows = storm_reports(viewing.snapshot, source)
    rows = rows[rows["valid_time"].between(naive(viewing.now - _REPORT_PERIOD), naive(viewing.now))]
    for row in _placed(rows, grid).to_dict("records"):
        letter, colour = _REPORTS.get(row["event"], ("•", "#53626f"))
        size = (
            f" {row['magnitude']:.3g} {units_of(row['magnitude_units'])}"
            if pd.notna(row["magnitude"])
            else ""
        )
        remarks = viewing.masked(row["remarks"])[:100] if isinstance(row["remarks"], str) else ""
        time = viewing.shown(row["valid_time"])
        yield {
            "shape": "letter",
            "at": [row["column"], row["row"]],
            "text": letter,
            "colour": colour,
            "time": iso(time),
            "about": f"{row['event'].replace('_', ' ')}{size} at {time:%H:%M} UTC {remarks}".strip(),
        }
