"""Statistics of fetched evidence. The same function is T0's tool and, on the clean snapshot, its oracle."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

import numpy as np
from pydantic import Field

from benchmark.contracts.base import Record, UtcTime
from benchmark.contracts.claims import Name
from benchmark.contracts.errors import Refusal
from benchmark.contracts.evidence import Piece
from benchmark.contracts.grid import KM_PER_DEGREE, Grid
from benchmark.tracks.grounding.results import Reading
from benchmark.tracks.short_term.sampling import rows_of, valid_times

Statistic = Literal["max", "min", "mean", "sum", "count_at_least", "area_at_least", "highest", "lowest"]
RANKED = 3
_REDUCE: dict[str, Any] = {"max": np.max, "min": np.min, "mean": np.mean, "sum": np.sum}


class Circle(Record):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=360)
    radius_km: float = Field(gt=0, le=20_000)

    def holds(self, longitude: Any, latitude: Any) -> Any:
        """On a plane that touches the earth at the centre."""
        east = (longitude - self.longitude + 180) % 360 - 180
        degrees = np.hypot(east * np.cos(np.radians(self.latitude)), latitude - self.latitude)
        return degrees * KM_PER_DEGREE <= self.radius_km


class Query(Record):
    statistic: Statistic = Field(description=f"highest and lowest rank {RANKED} stations; an area is in km2.")
    time: UtcTime | None = Field(None, description="The valid time; by default the newest.")
    hours: float = Field(0, ge=0, le=1e6, description="Also take what is valid up to this long before.")
    station: Name | None = None
    threshold: float | None = Field(None, description="In the evidence's own units.")
    within: Circle | None = Field(None, description="Only this area.", exclude_if=lambda area: area is None)


def measure(pieces: Sequence[Piece], query: Query) -> Reading:
    """Pools cells or reports, members and times. Missing and flagged values are left out."""
    header = pieces[-1].header
    if header.kind not in ("grid", "table"):
        raise Refusal(f"statistics need a grid or a table, not a {header.kind}")
    counting = query.statistic in ("count_at_least", "area_at_least")
    if counting and query.threshold is None:
        raise Refusal(f"{query.statistic} needs a threshold")
    end = query.time or max(piece.header.valid_time for piece in pieces)
    start = end - timedelta(hours=query.hours)
    near = [
        p
        for p in pieces
        if p.header.valid_time >= start and (p.header.first_valid_time or p.header.valid_time) <= end
    ]
    names, values = (_cells if header.kind == "grid" else _reports)(near, query, start, end)
    described: dict[str, Any] = {"variable": header.variable, "units": header.units, "time": end}
    if counting:
        described |= (
            {"variable": "area", "units": "km2"}
            if query.statistic == "area_at_least"
            else {"variable": "count", "units": "1"}
        )
    if not values.size:
        return Reading(**described)
    if query.statistic in _REDUCE:
        return Reading(**described, value=round(float(_REDUCE[query.statistic](values.astype(float))), 6))
    if counting:
        count = np.count_nonzero(values >= values.dtype.type(query.threshold))
        if query.statistic == "area_at_least" and header.kind != "grid":
            raise Refusal("an area needs a grid")
        size = np.prod(Grid.of(near[-1].grid).cell_km) if query.statistic == "area_at_least" else 1
        return Reading(**described, value=round(float(count * size), 3))
    if not names:
        raise Refusal("a ranking needs a table of stations")
    sign = -1 if query.statistic == "highest" else 1
    ranked: dict[str, float] = {}
    for _, name, value in sorted(zip((sign * values).tolist(), names, values.tolist(), strict=True)):
        if len(ranked) < RANKED:
            ranked.setdefault(name, round(value, 6))
    return Reading(**described, rows=tuple(ranked.items()))


def _cells(pieces: Sequence[Piece], query: Query, start: datetime, end: datetime) -> tuple[list[str], Any]:
    if query.station:
        raise Refusal("a grid has no stations")
    blocks = [np.empty(0, np.float32)]
    for piece in pieces:
        values = piece.grid.to_numpy()
        if "time" in piece.grid.dims:
            values = values[..., [start <= time <= end for time in valid_times(piece)], :, :]
        if query.within:
            if not (grid := Grid.of(piece.grid)).located:
                raise Refusal("this grid has no projection, so no area can be found on it")
            values = values[..., query.within.holds(*grid.to_lonlat(*np.meshgrid(grid.x, grid.y)))]
        blocks.append(values[~np.isnan(values)])
    return [], np.concatenate(blocks)


def _reports(pieces: Sequence[Piece], query: Query, start: datetime, end: datetime) -> tuple[list[str], Any]:
    names: list[str] = []
    blocks = [np.empty(0)]
    for rows in map(rows_of, pieces):
        wanted = (rows.seconds >= int(start.timestamp())) & (rows.seconds <= end.timestamp())
        wanted &= ~rows.suspect & ~np.isnan(rows.value)
        if query.within:
            wanted &= query.within.holds(rows.longitude, rows.latitude)
        if query.station is not None:
            wanted &= np.array([name == query.station for name in rows.station], bool)
        names += [rows.station[index] for index in np.flatnonzero(wanted).tolist()]
        blocks.append(rows.value[wanted])
    return names, np.concatenate(blocks)


def report_time(piece: Piece, row: int) -> datetime:
    return datetime.fromtimestamp(int(rows_of(piece).seconds[row]), UTC)
