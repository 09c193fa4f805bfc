"""How near some evidence comes to each hazard."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from enum import IntEnum

import numpy as np

from benchmark.contracts.evidence import Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import Hazard
from benchmark.tracks.nowcast.radar import as_rate, gives_rate
from benchmark.tracks.short_term.sampling import rows_of
from benchmark.tracks.short_term.targets import Values

_SEVERE_CORES, _NEAR_CORES = (50, 200), (16, 50)
"""A rain rate in mm/h, and the area in km² that must reach it."""
_PERCENTILE = 90
_LONGEST_WINDOW_HOURS = 24


class Level(IntEnum):
    NONE = 0
    NEAR = 1
    SEVERE = 2


def area_km2(piece: Piece, rate: float) -> float:
    height, width = Grid.of(piece.grid).cell_km
    return float(np.count_nonzero(as_rate(piece) >= rate) * height * width)


def levels(
    pieces: Iterable[Piece], start: datetime, end: datetime, protocol: Protocol
) -> dict[Hazard, Level]:
    """From values valid in (start, end]. A hazard that they say nothing of is absent."""
    found: dict[Hazard, Level] = {}
    for piece in pieces:
        header = piece.header
        if header.valid_time <= start or (header.first_valid_time or header.valid_time) > end:
            continue
        if gives_rate(header):
            reached = sum(area_km2(piece, rate) >= area for rate, area in (_NEAR_CORES, _SEVERE_CORES))
            found["severe_convection"] = max(Level(reached), found.get("severe_convection", Level.NONE))
            continue
        for hazard, rule in protocol.short_term.hazards.items():
            if header.variable not in rule.variables or header.window_hours > _LONGEST_WINDOW_HOURS:
                continue
            for values in _by_time(piece, start, end):
                beyond = (values - rule.threshold) * (1 if rule.direction == "above" else -1)
                top = float(np.percentile(beyond, _PERCENTILE))
                level = Level((top >= 0) + (top >= -rule.margin / 2))
                found[hazard] = max(level, found.get(hazard, Level.NONE))
    return found


def _by_time(piece: Piece, start: datetime, end: datetime) -> list[Values]:
    """The sound values of each hour, with all places and members pooled."""
    if piece.header.part == "spread":
        return []
    if piece.header.kind == "table":
        rows = rows_of(piece)
        within = (rows.seconds > start.timestamp()) & (rows.seconds <= end.timestamp()) & ~rows.suspect
        hours = -(-rows.seconds // int(timedelta(hours=1).total_seconds()))
        groups = [rows.value[within & (hours == hour)] for hour in np.unique(hours[within])]
    elif "time" in piece.grid.dims:
        seconds = piece.grid["time"].to_numpy().astype("datetime64[s]").astype(np.int64)
        steps = np.flatnonzero((seconds > start.timestamp()) & (seconds <= end.timestamp()))
        groups = [piece.grid.to_numpy()[..., step, :, :] for step in steps]
    else:
        groups = [piece.grid.to_numpy()]
    return [sound for group in groups if (sound := group[~np.isnan(group)]).size]
