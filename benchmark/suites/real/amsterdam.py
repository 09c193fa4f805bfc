"""Amsterdam's citizen gauges, some of them really broken, with gauge-adjusted radar as the truth."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmark.contracts.objects import SourceCard
from benchmark.readers.reading import Provenance, TableReading
from benchmark.tracks.nowcast import gauges

_WET_MM = 0.3
"""Tasks are posed on the hours in which the gauges' median reaches this."""
_GROUP_SIZE, _GROUP_PRICE = 3, 2.0
_RECORD_DAYS = 42
_LEAST_PAIRS = 3


def hourly_gauges(files: Mapping[str, Path]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By hour and gauge: mm, missing if more than one of twelve reports is; and whether an algorithm flagged it."""
    amounts = pd.read_csv(files["AMS_dataset.zip"], index_col="Time", parse_dates=True, dtype="float32")
    flagged = np.zeros(amounts.shape, bool)
    for check in ("FZ", "HI", "SO"):
        flagged |= (
            pd.read_csv(files[f"{check}_flags_AMSdataset.zip"], header=None, dtype="float32").to_numpy() == 1
        )
    hours = pd.DatetimeIndex(amounts.index).ceil("h")
    flags = pd.DataFrame(flagged, columns=amounts.columns).groupby(hours).any()
    return amounts.groupby(hours).sum(min_count=11).astype(float).round(2), flags


def hourly_radar(files: Mapping[str, Path]) -> pd.DataFrame:
    """By the end of the hour, which the file stamps an hour early, and by place."""
    table = pd.read_csv(files["data_Radar_grid_cell_vals.csv"], sep=";", index_col=0, parse_dates=True)
    table = (
        table.where(table >= 0).dropna(axis=1, how="all").rename(columns=lambda cell: f"Site {int(cell) + 1}")
    )
    return table.set_axis(table.index + pd.Timedelta(hours=1))


def _neighbours(places: pd.DataFrame) -> list[list[str]]:
    """Groups of gauges, each made of the one that lies furthest out and those nearest to it."""
    groups = []
    while len(places):
        outermost = _kilometres(places, places.mean()).idxmax()
        groups.append(list(_kilometres(places, places.loc[outermost]).nsmallest(_GROUP_SIZE).index))
        places = places.drop(groups[-1])
    return groups


def _kilometres(places: pd.DataFrame, point: Any) -> "pd.Series[float]":
    distances = gauges.kilometres(
        places["longitude"], places["latitude"], point["longitude"], point["latitude"]
    )
    return pd.Series(distances, places.index)


def _errors(misses: pd.DataFrame, windows: Iterator[Any]) -> pd.DataFrame:
    """For each hour, each gauge's root mean square miss over that hour's window of hours."""
    squares = (misses.clip(-gauges.LARGEST_MISS, gauges.LARGEST_MISS) ** 2).to_numpy()
    weights = np.array(list(windows), float)
    counts = weights @ ~np.isnan(squares)
    means = weights @ np.nan_to_num(squares) / np.where(counts >= _LEAST_PAIRS, counts, np.nan)
    return pd.DataFrame(np.sqrt(means).round(2), misses.index, misses.columns)


def _rows(values: pd.DataFrame, places: pd.DataFrame, variable: str, units: str) -> pd.DataFrame:
    rows = (
        values.rename_axis(index="valid_time", columns="station")
        .melt(ignore_index=False)
        .dropna()
        .reset_index()
    )
    return rows.join(places, on="station").assign(variable=variable, units=units, window_hours=1.0)


def tables(files: Mapping[str, Path]) -> Iterator[TableReading]:
    amounts, flags = hourly_gauges(files)
    amounts = amounts[amounts.median(axis=1) >= _WET_MM]
    hours, names = pd.DatetimeIndex(amounts.index), {"lon": "longitude", "lat": "latitude"}
    radar = hourly_radar(files).reindex(hours)
    places = pd.read_csv(files["AMS_metadata.csv"], index_col="ID").rename(
        index="ams{}".format, columns=names
    )
    cells = pd.read_csv(files["data_selected_radar_grid_lonlat.csv"], index_col=0)[list(names)].rename(
        columns=names
    )
    cells = cells.rename(index=lambda cell: f"Site {cell + 1}").loc[radar.columns].round(4)

    def provenance(
        name: str, title: str, *, retrospective: bool = False, price: float | None = None
    ) -> Provenance:
        card = SourceCard(name=name, kind="station", title=title, latency=timedelta(minutes=5), price=price)
        return Provenance(card=card, retrospective=retrospective)

    for number, group in enumerate(_neighbours(places), start=1):
        rows = _rows(amounts[group], places, gauges.AMOUNT, "mm")
        yield TableReading(rows, provenance(f"gauges-{number:02d}", "Citizens' gauges", price=_GROUP_PRICE))
    truth = provenance(gauges.TRUTH, "KNMI gauge-adjusted radar", retrospective=True)
    yield TableReading(_rows(radar, cells, gauges.AMOUNT, "mm"), truth)

    nearest = [_kilometres(cells, place).idxmin() for _, place in places.loc[amounts.columns].iterrows()]
    misses = np.sqrt(amounts) - np.sqrt(radar[nearest].to_numpy())
    span = pd.Timedelta(days=_RECORD_DAYS)
    past = _errors(misses, ((hours >= hour - span) & (hours <= hour - gauges.TRUTH_DELAY) for hour in hours))
    around = _errors(misses, ((abs(hours - hour) <= span / 2) & (hours != hour) for hour in hours))
    record = provenance(gauges.RECORD, "Each gauge's error against radar in the last six weeks", price=0.6)
    yield TableReading(_rows(past, places, gauges.ERROR, "1"), record)
    hindsight = provenance(gauges.HINDSIGHT, "Errors and flags, as known afterwards", retrospective=True)
    yield TableReading(_rows(around, places, gauges.ERROR, "1"), hindsight)
    yield TableReading(_rows(amounts.where(flags.loc[hours]), places, gauges.FLAGGED, "mm"), hindsight)
