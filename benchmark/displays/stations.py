"""Station tables as rows. Only the objects of the period asked for are loaded, so a long record stays quick."""

from collections.abc import Iterable
from datetime import datetime

import numpy as np
import pandas as pd

from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import FORECAST_KINDS, TABLE_COLUMNS, SourceObject
from benchmark.displays.fields import fields_of, times_of
from benchmark.displays.viewing import Viewing

_COLUMNS = [*TABLE_COLUMNS, "source", "variable", "units", "issue_time"]
_LISTED_OBJECTS = 48


def naive(time: datetime) -> datetime:
    return time.replace(tzinfo=None)


def rows_of(viewing: Viewing, items: Iterable[SourceObject], station: str | None = None) -> pd.DataFrame:
    """In the objects' order, each row with its `source`, `variable`, `units` and `issue_time`."""
    items = list(items)
    if not items:
        return pd.DataFrame(columns=_COLUMNS)
    tables = [viewing.snapshot.table(item) for item in items]
    rows = pd.concat(tables, ignore_index=True)
    owners = np.repeat(np.arange(len(items)), [len(table) for table in tables])
    if station is not None:
        kept = (rows["station"] == station).to_numpy()
        rows, owners = rows[kept], owners[kept]
    about = {
        name: np.array([getattr(item, name) for item in items], object)[owners]
        for name in _COLUMNS[len(TABLE_COLUMNS) :]
    }
    return rows.assign(**about)


def station_list(viewing: Viewing) -> pd.DataFrame:
    """`latitude` and `longitude` by name, of the stations in each series' newest objects."""
    series = viewing.series("table", {"station", "reanalysis", *FORECAST_KINDS})
    rows = rows_of(viewing, (o for items in series.values() for o in _newest(items)))
    return rows[rows["station"] != ""].groupby("station")[["latitude", "longitude"]].last()


def _newest(items: list[SourceObject]) -> list[SourceObject]:
    # A run lists its stations at once; reports come in over the hours.
    return items[-2:] if items[-1].issue_time else items[-_LISTED_OBJECTS:]


def record_end(viewing: Viewing) -> datetime:
    """The decision time or, if the tables stop before it, their last time."""
    series = viewing.series("table", {"station", "reanalysis", *FORECAST_KINDS})
    last = max((item.valid_time for items in series.values() for item in items), default=viewing.now)
    return min(last, viewing.now)


def observed(viewing: Viewing, station: str, start: datetime) -> pd.DataFrame:
    series = viewing.series("table", {"station", "reanalysis"})
    rows = rows_of(viewing, (o for items in series.values() for o in items if o.valid_time >= start), station)
    # A correction is a later row.
    rows = rows.drop_duplicates(["source", "variable", "window_hours", "valid_time"], keep="last")
    return rows[rows["valid_time"] >= naive(start)].sort_values("valid_time")


def forecast(
    viewing: Viewing, station: str, place: tuple[float, float], start: datetime, grid_runs: int = 1
) -> pd.DataFrame:
    """Every run in a table, and the newest runs on grids at the cell of `place`, a longitude and latitude."""
    series = viewing.series("table", FORECAST_KINDS)
    recent = (o for items in series.values() for o in items if o.issue_time and o.valid_time >= start)
    tables = [rows_of(viewing, recent, station), _sampled(viewing, place, grid_runs)]
    rows = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
    return rows[rows["valid_time"] >= naive(start)].sort_values("valid_time")


def _sampled(viewing: Viewing, place: tuple[float, float], runs: int) -> pd.DataFrame:
    rows = []
    for field in fields_of(viewing).values() if np.isfinite(place).all() else ():
        ensemble = viewing.snapshot.card(field.items[0].source).kind == "ensemble"
        for item in (item for run in field.runs[:runs] for item in field.run(run)):
            if item.part in ("mean", "spread") or (item.part and not ensemble):
                continue
            values = viewing.snapshot.grid(item)
            if not (grid := Grid.of(values)).located:
                continue
            row, column, inside = grid.cell_of(*grid.from_lonlat(*place))
            members, times = values.indexes.get("member", [item.part]), times_of(viewing, item)
            point = values.values[..., row, column].reshape(len(members), len(times))
            about = item.model_dump(include={"source", "variable", "units", "issue_time", "window_hours"})
            rows += [
                {
                    **about,
                    "member": str(members[m]),
                    "valid_time": naive(times[t]),
                    "value": value,
                    "flag": "",
                }
                for (m, t), value in np.ndenumerate(point)
                if inside
            ]
    return pd.DataFrame(rows)
