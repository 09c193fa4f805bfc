"""The adapter for model, ensemble and AI output and for observations: values at sites, from tables or grids."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.evidence import Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.memo import Memo
from benchmark.contracts.objects import ObjectHeader
from benchmark.tracks.short_term.targets import Sites, Values

TOLERANCE = timedelta(minutes=15)
"""Stations report some minutes off the hour."""
_NOT_MEMBERS = ("mean", "spread")
_OVER_WINDOWS: dict[str, Any] = {
    "precipitation_amount": np.add,
    "air_temperature_max": np.maximum,
    "air_temperature_min": np.minimum,
}


@dataclass(frozen=True)
class Rows:
    """A table's columns as arrays, since pandas takes longer to hand them out than they take to use."""

    station: list[str]
    member: NDArray[np.intp]
    seconds: NDArray[np.int64]
    value: Values
    suspect: NDArray[np.bool_]
    longitude: Values
    latitude: Values


_rows: Memo[Rows] = Memo(20_000)


def rows_of(piece: Piece) -> Rows:
    def parse() -> Rows:
        table = piece.table
        members, flags = table["member"].tolist(), table["flag"].tolist()
        codes = {name: code for code, name in enumerate(sorted(set(members)))}
        return Rows(
            station=table["station"].tolist(),
            member=np.array([codes[name] for name in members], np.intp),
            seconds=table["valid_time"].to_numpy().astype("datetime64[s]").astype(np.int64),
            suspect=np.array([flag not in ("", "trace") for flag in flags], bool),
            **{name: table[name].to_numpy(float) for name in ("value", "longitude", "latitude")},
        )

    return _rows.get(piece.header.sha256, parse)


def spans(header: ObjectHeader, start: datetime, end: datetime) -> bool:
    return (
        header.valid_time >= start - TOLERANCE
        and (header.first_valid_time or header.valid_time) <= end + TOLERANCE
    )


def valid_times(piece: Piece) -> list[datetime]:
    header = piece.header
    if header.first_valid_time is None:
        return [header.valid_time]
    seconds = rows_of(piece).seconds if header.kind == "table" else _grid_seconds(piece)
    return [
        datetime.fromtimestamp(second, header.valid_time.tzinfo) for second in np.unique(seconds).tolist()
    ]


def sample(
    pieces: Sequence[Piece], sites: Sites, time: datetime, window_hours: float, *, keep_suspect: bool = False
) -> Values | None:
    """Shaped (site, member) with NaN for gaps, from the pieces of one run or of one observed series.

    A window that no piece has is put together from shorter ones.
    """
    by_window: dict[float, list[Piece]] = defaultdict(list)
    for piece in pieces:
        if spans(piece.header, time - timedelta(hours=window_hours), time):
            by_window[round(piece.header.window_hours, 4)].append(piece)
    found = _at(by_window.get(round(window_hours, 4), ()), sites, time, keep_suspect)
    combine = _OVER_WINDOWS.get(pieces[0].header.variable) if pieces else None
    if found is not None or combine is None:
        return found
    for shorter in sorted((hours for hours in by_window if 0 < hours < window_hours), reverse=True):
        last = _at(by_window[shorter], sites, time, keep_suspect)
        if last is not None:
            start = time - timedelta(hours=shorter)
            rest = sample(pieces, sites, start, window_hours - shorter, keep_suspect=keep_suspect)
            return combine(last, rest) if rest is not None and rest.shape == last.shape else None
    return None


def _at(pieces: Sequence[Piece], sites: Sites, time: datetime, keep_suspect: bool) -> Values | None:
    near = [piece for piece in pieces if spans(piece.header, time, time) and piece.header.part != "spread"]
    near = [piece for piece in near if piece.header.part not in _NOT_MEMBERS] or near
    if near and near[0].header.kind == "table":
        return _from_tables([rows_of(piece) for piece in near], sites, time, keep_suspect)
    closest = [piece for piece in near if piece.header.first_valid_time or piece.header.valid_time == time]
    blocks = [block for piece in closest if (block := _from_grid(piece, sites, time)) is not None]
    return np.hstack(blocks) if blocks else None


def _from_tables(tables: Sequence[Rows], sites: Sites, time: datetime, keep_suspect: bool) -> Values | None:
    values = np.full((len(sites), max(int(rows.member.max(initial=0)) for rows in tables) + 1), np.nan)
    nearest = np.full(values.shape, TOLERANCE.total_seconds() + 1)
    for rows in tables:
        site = np.array([sites.index.get(name, -1) for name in rows.station], np.intp)
        offset = np.abs(rows.seconds - int(time.timestamp()))
        usable = (site >= 0) & ~np.isnan(rows.value) & (keep_suspect | ~rows.suspect)
        chosen = np.flatnonzero(usable & (offset < nearest[site, rows.member]))
        chosen = chosen[
            np.argsort(-offset[chosen], kind="stable")
        ]  # Of several reports, the nearest is written last.
        values[site[chosen], rows.member[chosen]] = rows.value[chosen]
        nearest[site[chosen], rows.member[chosen]] = offset[chosen]
    return None if np.isnan(values).all() else values


def _grid_seconds(piece: Piece) -> NDArray[np.int64]:
    return np.asarray(piece.grid["time"].to_numpy().astype("datetime64[s]").astype(np.int64))


def _from_grid(piece: Piece, sites: Sites, time: datetime) -> Values | None:
    """The nearest cell's value."""
    grid, values = Grid.of(piece.grid), piece.grid.to_numpy()
    if "time" in piece.grid.dims:
        steps = np.flatnonzero(_grid_seconds(piece) == int(time.timestamp()))
        if not steps.size:
            return None
        values = values[..., steps[0], :, :]
    if not grid.located:
        return None
    rows, columns, inside = grid.cell_of(*grid.from_lonlat(sites.longitude, sites.latitude))
    return np.where(inside[:, None], values.reshape(-1, *grid.shape)[:, rows, columns].T, np.nan).astype(
        float
    )


def stations_in(pieces: Sequence[Piece]) -> Sites:
    positions: dict[str, tuple[float, float]] = {}
    for piece in pieces:
        rows = rows_of(piece)
        positions.update(
            zip(rows.station, zip(rows.longitude.tolist(), rows.latitude.tolist(), strict=True), strict=True)
        )
    names = tuple(sorted(positions))
    known = np.array([positions[name] for name in names], float).reshape(-1, 2)
    return Sites(names, known[:, 0], known[:, 1])


def mean_of(members: Values) -> Values:
    """Over the last axis, skipping gaps; NaN where there is nothing."""
    count = np.count_nonzero(~np.isnan(members), axis=-1)
    return np.asarray(np.where(count > 0, np.nansum(members, axis=-1) / np.maximum(count, 1), np.nan))
