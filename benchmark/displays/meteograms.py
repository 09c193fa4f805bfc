"""One station through time: its reports with every source's forecast, and a source's members and runs."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmark.displays import stations
from benchmark.displays.charts import TimeChart, path, round_ticks, tag
from benchmark.displays.fields import mean_of
from benchmark.displays.viewing import Viewing, title_of, units_of

EARLIER_RUNS = 3
_ORDER = ("air_temperature", "dew_point", "precipitation", "wind", "air_pressure")
_SOUND = ("", "trace", "corrected")
_GAP = 6
"""A line of reports breaks where they are this many times further apart than usual."""


class Figure(NamedTuple):
    title: str
    svg: str
    key: list[tuple[str, str]]
    """Each line's CSS classes and name."""


class _Plot:
    def __init__(self, viewing: Viewing, rows: pd.DataFrame, start: datetime, end: datetime) -> None:
        first = rows.iloc[0]
        self.viewing, self.variable, self.units = viewing, first["variable"], units_of(first["units"])
        self.title = f"{title_of(self.variable, first['window_hours']).capitalize()} ({self.units})"
        self.key: list[tuple[str, str]] = []
        self.chart = TimeChart(viewing, start, end)
        self.circular = self.variable == "wind_from_direction"
        # A flagged spike would flatten the rest, so it is drawn at the edge.
        sound = rows["value"][rows["flag"].isin(_SOUND)]
        values = sound if len(sound) else rows["value"]
        low = min(0, values.min()) if self.variable.startswith(("precipitation", "wind")) else values.min()
        self.chart.value_axis([0, 90, 180, 270, 360] if self.circular else round_ticks(low, values.max()))

    def line(self, values: "pd.Series[float]", style: str, name: str, radius: float = 2.2) -> None:
        chart, parts = self.chart, self.chart.parts
        if not self.circular:
            parts.append(path(chart.points(values), f"line {style}", name))
        known = values.dropna()
        for (x, y), (time, value) in zip(chart.points(known), known.items(), strict=True):
            if radius or len(known) == 1:
                tip = f"{name}: {value:.4g} {self.units} at {self.viewing.label(pd.Timestamp(str(time)))}"
                parts.append(tag("circle", tip=tip, cx=x, cy=y, r=radius or 2.0, class_=f"dot {style}"))

    def reports(self, rows: pd.DataFrame) -> None:
        for source, own in rows.groupby("source"):
            sound = own["flag"].isin(_SOUND)
            values = own[sound].set_index("valid_time")["value"]
            steps = values.index.to_series().diff()
            breaks = (
                values.index[steps > _GAP * steps.median()] - timedelta(seconds=1) if len(values) > 2 else []
            )
            values = values.reindex(values.index.union(breaks))
            self.line(values, "observed", f"{source}, observed", 2.4 if len(values) < 100 else 1.2)
            self.key.append(("observed", f"{source}, observed"))
            for row in own[~sound].to_dict("records"):
                y = float(np.clip(self.chart.y(row["value"]), self.chart.top, self.chart.bottom))
                tip = f"{row['value']:.4g} {self.units}: {row['flag'].replace('_', ' ')}"
                x = self.chart.x(row["valid_time"])
                self.chart.parts.append(tag("circle", tip=tip, cx=x, cy=y, r=4, class_="suspect"))
            if not sound.all():
                self.key.append(("suspect", "flagged"))

    def mean(self, members: pd.DataFrame) -> "pd.Series[float]":
        """Of the members that each time has."""
        return members.apply(lambda row: float(mean_of(row.dropna().to_numpy(float), self.variable)), axis=1)

    def figure(self) -> Figure:
        return Figure(self.title, self.chart.markup(self.title), self.key)


def _members(rows: pd.DataFrame) -> pd.DataFrame:
    """Valid times by members."""
    rows = rows.drop_duplicates(["valid_time", "member"], keep="last")
    table = rows.pivot(index="valid_time", columns="member", values="value")
    named = table.drop(columns=["mean", "spread"], errors="ignore")
    return (named if len(named.columns) else table.drop(columns="spread", errors="ignore")).dropna(how="all")


def _count(members: pd.DataFrame) -> str:
    low, high = members.count(axis=1).min(), len(members.columns)
    return f"{high} members" if low == high else f"{low} to {high} members"


def _plots(viewing: Viewing, seen: pd.DataFrame, ahead: pd.DataFrame, start: datetime) -> Any:
    """Each variable and window's plot, with its reports and forecasts, on one time axis."""
    tables = [t.assign(ahead=t is ahead) for t in (seen, ahead) if len(t)]
    if not tables or (rows := pd.concat(tables, ignore_index=True).dropna(subset="value")).empty:
        return
    end = max(rows["valid_time"].max(), stations.naive(stations.record_end(viewing)))
    start = max(stations.naive(start), rows["valid_time"].min())
    groups = [group for _, group in rows.groupby(["variable", "window_hours", "units"])]
    for group in sorted(
        groups, key=lambda g: [not g["variable"].iloc[0].startswith(name) for name in _ORDER]
    ):
        yield _Plot(viewing, group, start, end), group[~group["ahead"]], group[group["ahead"]]


def meteogram(viewing: Viewing, station: str, place: tuple[float, float], past: timedelta) -> list[Figure]:
    """A forecast's line takes each valid time from the newest run that has it."""
    start = stations.record_end(viewing) - past
    ahead, figures = stations.forecast(viewing, station, place, start), []
    styles = {source: f"series-{n % 6 + 1}" for n, source in enumerate(sorted(set(ahead["source"])))}
    for plot, seen, forecasts in _plots(viewing, stations.observed(viewing, station, start), ahead, start):
        for source, rows in forecasts.groupby("source"):
            newest = rows["issue_time"] == rows.groupby("valid_time")["issue_time"].transform("max")
            if (members := _members(rows[newest])).empty:
                continue
            name = source if len(members.columns) == 1 else f"{source}, mean and range of {_count(members)}"
            if len(members.columns) > 1 and not plot.circular:
                edge = plot.chart.points(members.max(axis=1)) + plot.chart.points(members.min(axis=1))[::-1]
                plot.chart.parts.append(path(edge, f"band {styles[source]}"))
            plot.line(plot.mean(members), styles[source], name)
            plot.key.append((styles[source], name))
        plot.reports(seen)
        figures.append(plot.figure())
    return figures


def plumes(
    viewing: Viewing, station: str, place: tuple[float, float], past: timedelta, source: str
) -> list[Figure]:
    """The members of one source's newest run, with the means of the runs before it."""
    start = stations.record_end(viewing) - past
    ahead, figures = stations.forecast(viewing, station, place, start, EARLIER_RUNS + 1), []
    seen, ahead = stations.observed(viewing, station, start), ahead[ahead["source"] == source]
    for plot, reports, rows in _plots(viewing, seen, ahead, start):
        runs = sorted(set(rows["issue_time"]))[-EARLIER_RUNS - 1 :]
        for age, run in zip(range(len(runs) - 1, -1, -1), runs, strict=True):
            if (members := _members(rows[rows["issue_time"] == run])).empty:
                continue
            style, name = f"series-{age + 1} {'earlier' if age else 'strong'}", f"run of {viewing.label(run)}"
            if len(members.columns) > 1:
                name += f", mean of {_count(members)}"
                for member in members.columns if not age else ():
                    plot.line(
                        members[member], "series-1 member", f"member {member}", 2.0 if plot.circular else 0
                    )
            plot.line(plot.mean(members), style, name)
            plot.key.insert(0, (style, name))
        if runs:
            plot.reports(reports)
            figures.append(plot.figure())
    return figures
