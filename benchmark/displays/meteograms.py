"""One station through time: its reports with every source's forecast, and a source's members and runs."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd

from benchmark.displays import stations
from benchmark.displays.fields import mean_of
from benchmark.displays.figures import Chart, Mark, Position, series_colour
from benchmark.displays.viewing import Viewing, title_of, units_of

EARLIER_RUNS = 3
_ORDER = ("air_temperature", "dew_point", "precipitation", "wind", "air_pressure")
_SOUND = ("", "trace", "corrected")
_GAP = 6
"""A line of reports breaks where they are this many times further apart than usual."""
_COMPASS = [(0, "N"), (90, "E"), (180, "S"), (270, "W"), (360, "N")]

Figure = Chart


class TimeAxis:
    """Where dates are hidden, it counts hours from the decision."""

    def __init__(self, viewing: Viewing) -> None:
        self.viewing = viewing
        self.label = "Hours from the decision" if viewing.hide_dates else "UTC"

    def at(self, time: datetime) -> Position:
        if self.viewing.hide_dates:
            return (stations.naive(time) - stations.naive(self.viewing.now)) / timedelta(hours=1)
        return stations.naive(self.viewing.shown(time))

    def decision(self, low: float, high: float) -> Mark:
        now = self.at(self.viewing.now)
        return Mark("line", [(now, low), (now, high)], "border-strong", "decision time", size=1, dashed=True)


class _Plot:
    def __init__(self, viewing: Viewing, rows: pd.DataFrame, start: datetime, end: datetime) -> None:
        first = rows.iloc[0]
        self.viewing, self.variable, self.units = viewing, first["variable"], units_of(first["units"])
        self.title = f"{title_of(self.variable, first['window_hours']).capitalize()} ({self.units})"
        self.axis, self.circular = TimeAxis(viewing), self.variable == "wind_from_direction"
        # A flagged spike would flatten the rest, so it is drawn at the edge.
        sound = rows["value"][rows["flag"].isin(_SOUND)]
        values = sound if len(sound) else rows["value"]
        low = min(0, values.min()) if self.variable.startswith(("precipitation", "wind")) else values.min()
        self.range = (0.0, 360.0) if self.circular else (float(low), float(values.max()))
        within = start <= stations.naive(viewing.now) <= end
        self.marks: list[Mark] = [self.axis.decision(*self.range)] if within else []

    def points(self, values: "pd.Series[float]") -> list[tuple[Position, float]]:
        return [(self.axis.at(time), float(value)) for time, value in zip(values.index, values, strict=True)]

    def line(self, values: "pd.Series[float]", colour: str, name: str, *, dashed: bool = False) -> None:
        if not self.circular:
            self.marks.append(Mark("line", self.points(values), colour, name, dashed=dashed))
        known = values.dropna()
        tips = [
            f"{name}: {value:.4g} {self.units} at {self.viewing.label(time)}"
            for time, value in zip(known.index, known, strict=True)
        ]
        self.marks.append(
            Mark("dots", self.points(known), colour, name, tips, size=5 if len(known) < 100 else 3)
        )

    def members(self, members: pd.DataFrame) -> None:
        """As one thin line that breaks between them."""
        ended = ([*own, (own[-1][0], np.nan)] for own in (self.points(members[name]) for name in members))
        points: Sequence[tuple[Position, float]] = [point for own in ended for point in own]
        thin = (
            Mark("dots", points, size=3, opacity=0.45)
            if self.circular
            else Mark("line", points, size=0.9, opacity=0.45)
        )
        self.marks.append(thin)

    def reports(self, rows: pd.DataFrame) -> None:
        for source, own in rows.groupby("source"):
            sound = own["flag"].isin(_SOUND)
            values = own[sound].set_index("valid_time")["value"]
            steps = values.index.to_series().diff()
            breaks = (
                values.index[steps > _GAP * steps.median()] - timedelta(seconds=1) if len(values) > 2 else []
            )
            self.line(values.reindex(values.index.union(breaks)), "text", f"{source}, observed")
            if len(flagged := own[~sound].set_index("valid_time")):
                pairs = zip(flagged["value"], flagged["flag"], strict=True)
                tips = [f"{value:.4g} {self.units}: {flag.replace('_', ' ')}" for value, flag in pairs]
                points = self.points(flagged["value"].clip(*self.range))
                self.marks.append(Mark("dots", points, "danger", "flagged", tips, size=9, shape="diamond"))

    def mean(self, members: pd.DataFrame) -> "pd.Series[float]":
        """Of the members that each time has."""
        return members.apply(lambda row: float(mean_of(row.dropna().to_numpy(float), self.variable)), axis=1)

    def figure(self) -> Chart:
        return Chart(
            self.title, self.marks, self.axis.label, y_ticks=_COMPASS if self.circular else (), height=220
        )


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


def meteogram(viewing: Viewing, station: str, place: tuple[float, float], past: timedelta) -> list[Chart]:
    """A forecast's line takes each valid time from the newest run that has it."""
    start = stations.record_end(viewing) - past
    ahead, figures = stations.forecast(viewing, station, place, start), []
    styles = {source: series_colour(n) for n, source in enumerate(sorted(set(ahead["source"])))}
    for plot, seen, forecasts in _plots(viewing, stations.observed(viewing, station, start), ahead, start):
        for source, rows in forecasts.groupby("source"):
            newest = rows["issue_time"] == rows.groupby("valid_time")["issue_time"].transform("max")
            if (members := _members(rows[newest])).empty:
                continue
            name = source if len(members.columns) == 1 else f"{source}, mean and range of {_count(members)}"
            if len(members.columns) > 1 and not plot.circular:
                edge = plot.points(members.max(axis=1)) + plot.points(members.min(axis=1))[::-1]
                plot.marks.append(Mark("area", edge, styles[source], opacity=0.16))
            plot.line(plot.mean(members), styles[source], name)
        plot.reports(seen)
        figures.append(plot.figure())
    return figures


def plumes(
    viewing: Viewing, station: str, place: tuple[float, float], past: timedelta, source: str
) -> list[Chart]:
    """The members of one source's newest run, with the means of the runs before it."""
    start = stations.record_end(viewing) - past
    ahead, figures = stations.forecast(viewing, station, place, start, EARLIER_RUNS + 1), []
    seen, ahead = stations.observed(viewing, station, start), ahead[ahead["source"] == source]
    for plot, reports, rows in _plots(viewing, seen, ahead, start):
        runs = sorted(set(rows["issue_time"]))[-EARLIER_RUNS - 1 :]
        for age, run in zip(range(len(runs) - 1, -1, -1), runs, strict=True):
            if (members := _members(rows[rows["issue_time"] == run])).empty:
                continue
            name = f"run of {viewing.label(run)}"
            if len(members.columns) > 1:
                name += f", mean of {_count(members)}"
                if not age:
                    plot.members(members)
            plot.line(plot.mean(members), series_colour(age), name, dashed=bool(age))
        if runs:
            plot.reports(reports)
            figures.append(plot.figure())
    return figures
