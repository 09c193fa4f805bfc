"""Runs the composed operators: groups of days are listed, ranked, counted, compared or searched."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from agentrun.analyst.engine.query import Query
from agentrun.analyst.language import restating
from agentrun.analyst.language.wording import Json
from benchmark.operators import groups
from benchmark.operators.series import RAIN, UNITS, CannotCompute, Series, Statistic, month_lengths, passes

MOST_LISTED, MOST_BARS = 12, 400
_NEAR = 1e-4


@dataclass(frozen=True)
class Source:
    """A settled query with its data, and thresholds in the operators' units."""

    query: Query
    series: Series
    tests: Sequence[tuple[Series, str, float]] = ()
    threshold: float | None = None
    """On a group's value. One on days is among the tests."""
    chinese: bool = False
    southern: bool = False
    label: str = ""
    """As a side of a comparison."""

    @property
    def statistic(self) -> Statistic:
        return self.query.statistic or ("total" if self.series.variable in RAIN else "mean")

    def rows(self, query: Query | None = None) -> Any:
        query = query or self.query
        return groups.select(self.series, query, self.tests, seasons=query.by == "season")

    def grouped(self, by: Any, query: Query | None = None) -> Any:
        return groups.group(self.rows(query), by, self.statistic, self.query.length)

    def name(self, row: Any, by: str, typical: bool = False) -> str:
        zh, date, query = self.chinese, int(row.date), self.query
        if by in ("day", "days"):
            ends = dict.fromkeys((date, int(row.last)))
            shown = (restating.month_day(end, zh) if typical else restating.iso_date(end) for end in ends)
            return (
                restating.month_day(date, zh)
                if typical and by == "day"
                else ("至" if zh else " to ").join(shown)
            )
        if by == "decade":
            return f"{row.year // 10 * 10}{'年代' if zh else 's'}"
        if by in ("year", "period"):
            return restating.year_label(row.year, query.days or query.months, zh)
        first = {"month": row.month, "season": row.month % 12 // 3 * 3 or 12}.get(
            by, (row.month - 1) // 3 * 3 + 1
        )
        months = [(first + n - 1) % 12 + 1 for n in range(1 if by == "month" else 3)]
        one_year = query.start_year and query.start_year == query.end_year and query.operator == "breakdown"
        year = (
            None
            if typical or (one_year and by != "season")
            else int(row.year)
            if by == "season"
            else date // 10**4
        )
        return restating.period_label(
            {"months": months, "start_year": year, "end_year": year}, zh, self.southern
        )

    def entries(self, found: Any, by: str, typical: bool = False) -> list[Json]:
        return [
            {"label": self.name(row, by, typical), "value": float(row.value)} for row in found.itertuples()
        ]

    def bars(self, found: Any, by: str, marked: Any = (), typical: bool = False) -> list[Any]:
        """Label, value and whether the answer names it. Too many groups are shown by each year's most telling."""
        if len(found) > MOST_BARS:
            low = self.query.focus in ("lowest", "minimum") or (self.tests and "<" in self.tests[0][1])
            values = found.groupby("year")["value"]
            found = found.loc[sorted({*(values.idxmin() if low else values.idxmax()), *marked[:MOST_LISTED]})]
        chosen = set(marked)
        return [
            (self.name(row, by, typical), round(row.value, 4), row.Index in chosen)
            for row in found.itertuples()
        ]


def _complete(found: Any) -> Any:
    if not found["complete"].any():
        raise CannotCompute("", "incomplete")
    return found[found["complete"]]


def _basis(source: Source, found: Any, used: Any) -> Json:
    return {
        "units": "days" if source.statistic == "count" else UNITS[source.series.variable],
        "start_year": int(used["year"].min()),
        "end_year": int(used["year"].max()),
        "years": int(used["year"].nunique()),
        "groups_used": len(used),
        "groups_left_out": len(found) - len(used),
        "days_with_data": int(used["held"].sum()),
        "missing_days": int(used["missing"].sum()),
        "series": [],
    }


def detail(source: Source) -> list[Any]:
    """The chart of one period: its months, or its days if it is short."""
    rows = source.rows()
    by = (
        "day"
        if len(rows) <= 100 and rows["days"].max() == 1
        else "month"
        if rows["days"].max() <= 31
        else "year"
    )
    return source.bars(source.grouped(by), by)


def extremes_chart(source: Source) -> list[Any]:
    """The chart of a highest or lowest single value."""
    by = source.series.daily().step
    found = source.grouped(by)
    at = found["value"].idxmin() if source.query.focus == "minimum" else found["value"].idxmax()
    return source.bars(found, by, [at])


def value(source: Source) -> Json:
    """The mean of the complete groups. A lone incomplete group is given as far as it goes."""
    query = source.query
    by = query.by or "year"
    found = source.grouped(by)
    if found.empty:
        raise CannotCompute("", "no_values")
    used = found if len(found) == 1 else _complete(found)
    mean = float(used["value"].mean())
    return _basis(source, found, used) | {
        "value": mean,
        "mean": mean,
        "lowest": float(used["value"].min()),
        "highest": float(used["value"].max()),
        "complete": bool(used["complete"].all()),
        "bars": detail(source) if len(used) == 1 else source.bars(used, by),
    }


def breakdown(source: Source) -> Json:
    query = source.query
    found = source.grouped(query.by)
    shown = groups.typical(_complete(found)) if query.typical else _complete(found)
    by = str(query.by)
    ends = shown.loc[[shown["value"].idxmin(), shown["value"].idxmax()]]
    return _basis(source, found, _complete(found)) | {
        "groups": source.entries(shown[:MOST_BARS], by, query.typical),
        "ends": source.entries(ends, by, query.typical),
        "mean": float(shown["value"].mean()),
        "bars": source.bars(shown, by, typical=query.typical),
    }


def _ordered(found: Any, query: Query) -> Any:
    return found.loc[
        found["value"].round(4).sort_values(ascending=query.focus == "lowest", kind="stable").index
    ]


def _apart(ordered: Any, wanted: int) -> Any:
    """Running windows that share no day."""
    kept: list[Any] = []
    for row in ordered.itertuples():
        if all(row.date > other.last or row.last < other.date for other in kept):
            kept.append(row)
        if len(kept) == wanted:
            break
    return ordered.loc[[row.Index for row in kept]]


def rank(source: Source) -> Json:
    """A single year that is ranked by year is placed among all years."""
    query, by = source.query, str(source.query.by)
    subject = query.start_year if by == "year" and query.start_year == query.end_year else None
    found = source.grouped(
        by, query.model_copy(update={"start_year": None, "end_year": None}) if subject else query
    )
    used = _complete(found)
    shown = groups.typical(used) if query.typical else used
    ordered = _ordered(shown, query)
    first, last = query.ranks[0], min(query.ranks[1], query.ranks[0] + 49)
    chosen = (_apart(ordered, last) if by == "days" else ordered)[first - 1 : last]
    if chosen.empty:
        raise CannotCompute("", "too_few", found=len(ordered))
    best = chosen["value"].iloc[0]
    tied = ordered[(abs(ordered["value"] - best) < _NEAR) & ~ordered.index.isin(chosen.index)]
    entries = source.entries(chosen, by, query.typical)
    result = _basis(source, found, used) | entries[0]
    result |= {"groups": entries, "first_rank": first, "tie_count": len(tied) * (len(chosen) == 1)}
    result["ties"] = source.entries(tied[:3], by, query.typical) if result["tie_count"] else []
    result["bars"] = source.bars(shown, by, list(chosen.index), query.typical)
    if by in ("month", "season", "quarter") and len(groups.typical(used)) not in (1, len(used)):
        other = used if query.typical else groups.typical(used)
        result["other"] = source.entries(_ordered(other, query)[:1], by, not query.typical)[0]
    if subject:
        if subject not in used.index:
            raise CannotCompute("", "no_year", year=subject)
        own = used.loc[[subject]]
        ahead = (ordered["value"] - own["value"].iloc[0]) * (-1 if query.focus == "lowest" else 1) > _NEAR
        result |= {"subject": source.entries(own, by)[0], "rank": int(ahead.sum()) + 1}
    return result


def _passing(source: Source, used: Any) -> tuple[Any, float]:
    query = source.query
    comparison, limit = query.day_count or (query.comparison, source.threshold or 0.0)
    limit = float(used["value"].mean()) if query.against_mean else limit
    return used[passes(used["value"].to_numpy(), limit, comparison)], limit


def _yearly_counts(source: Source, rows: Any) -> tuple[Any, list[Any]]:
    years = groups.group(rows, "year", "count")
    by = "year" if len(years) > 1 else "month"
    return years[years["complete"]], source.bars(groups.group(rows, by, "count"), by)  # type: ignore[arg-type]


def group_count(source: Source) -> Json:
    by = str(source.query.by)
    if by == "day":
        rows = source.rows()
        found = used = groups.group(rows, "day", "count")
        passed = groups.group(rows, "day", "mean")
        years, bars = _yearly_counts(source, rows)
        more = {"per_year": float(years["value"].mean()) if len(years) > 1 else None, "bars_units": "days"}
    else:
        found = source.grouped(by)
        used = _complete(found)
        passed, limit = _passing(source, used)
        bars, more = source.bars(used, by, list(passed.index)), {"level": limit}
    return (
        _basis(source, found, used)
        | more
        | {
            "count": len(passed),
            "share_percent": 100 * len(passed) / len(used),
            "groups": source.entries(passed[:MOST_BARS], by),
            "bars": bars,
        }
    )


def _day_of_year(dates: Any, start: int) -> Any:
    """Days since the first of the month `start`, in a year without a leap day."""
    before = np.cumsum([0, *month_lengths("noleap", 1, np.arange(1, 13))])
    return (before[dates // 100 % 100 - 1] + dates % 100 - 1 - before[start - 1]) % 365


def _typical_date(source: Source, query: Query) -> Json:
    rows = source.rows(query)
    years = groups.group(rows, "year", "count")
    days = groups.group(rows[rows["year"].isin(_complete(years).index)], "day", "mean")
    if days.empty:
        return _basis(source, years, _complete(years)) | {"groups": []}
    each = days.groupby("year").nth(0 if query.focus == "first" else -1)
    start = query.days[0] // 100 if query.days else query.months[0]
    each = each.assign(value=_day_of_year(each["date"].to_numpy(), start))
    mean = np.datetime64(f"2001-{start:02}-01") + round(each["value"].mean())
    ends = each.loc[[each["value"].idxmin(), each["value"].idxmax()]]
    earliest, latest = (restating.iso_date(date) for date in ends["date"])
    return _basis(source, years, each) | {
        "groups": [{"label": restating.month_day(int(str(mean)[5:].replace("-", "")), source.chinese)}],
        "earliest_date": earliest,
        "latest_date": latest,
        "bars": source.bars(each, "day", list(ends.index)),
        "bars_units": "days",
    }


def find_date(source: Source) -> Json:
    """The cold season runs from July to June in the north: its first frost is autumn's, and its last spring's."""
    query, at = source.query, slice(0, 1) if source.query.focus == "first" else slice(-1, None)
    _, comparison, _ = source.tests[0] if source.tests else (None, "", 0)
    wintry = "temperature" in source.series.variable and "<" in comparison and not source.southern
    wintry = wintry and len(query.months) == 12 and not (query.days or query.dates)
    half = query.model_copy(update={"months": tuple(range(7, 13) if query.focus == "first" else range(1, 7))})
    if query.typical:
        winter = query.model_copy(update={"months": (*range(7, 13), *range(1, 7))})
        return _typical_date(source, winter if wintry else query)
    if query.by:
        found = source.grouped(query.by)
        used = shown = _complete(found)
        hits = _passing(source, used)[0][at]
    else:
        rows = source.rows()
        found = used = groups.group(rows, "day", "count")
        hits = groups.group(rows, "day", "mean")[at]
        shown = used.assign(value=rows["value"])
        shown = shown[shown["year"] == hits["year"].iloc[0]] if len(hits) else shown
    by = query.by or "day"
    result = _basis(source, found, used) | {"groups": source.entries(hits, by)}
    result |= {"bars": source.bars(shown, by, list(hits.index)), **next(iter(result["groups"]), {})}
    if wintry and not query.by and query.start_year and query.start_year == query.end_year:
        rows = rows[rows["month"].isin(half.months)]
        own = groups.group(rows, "day", "mean")[at] if len(rows) else rows
        if len(own) and own.index[0] != hits.index[0]:
            result["other"] = source.entries(own, "day")[0]
    return result


def spell(source: Source) -> Json:
    query, rows = source.query, source.rows()
    days, runs = groups.group(rows, "day", "count"), groups.spells(rows)
    if query.day_count:
        runs = runs[passes(runs["value"].to_numpy(), query.day_count[1], query.day_count[0])]
    chosen = _ordered(runs, query)[query.ranks[0] - 1 : query.ranks[1]]
    entries = source.entries(chosen, "days")
    result = _basis(source, days, days) | {"units": "days", "count": len(runs), "groups": entries}
    longest = Source(query, source.series, chinese=source.chinese)
    return result | next(iter(entries), {}) | {"bars": longest.bars(runs, "days", list(chosen.index))}


def compare(sides: Sequence[Source]) -> Json:
    """A side of several years is the mean of its complete years, or their extreme."""
    results = [value(side) for side in sides]
    key = {"max": "highest", "min": "lowest"}.get(sides[0].statistic, "value")
    if not all(result["complete"] for result in results):
        raise CannotCompute("", "incomplete")
    entries = [{"label": side.label, "value": own[key]} for side, own in zip(sides, results, strict=True)]
    low, *_, high = sorted(entries, key=lambda entry: entry["value"])
    summed = ("groups_used", "groups_left_out", "days_with_data", "missing_days")
    return {
        **{name: sum(result[name] for result in results) for name in summed},
        **{name: max(result[name] for result in results) for name in ("units", "end_year", "years")},
        "start_year": min(result["start_year"] for result in results),
        "groups": entries,
        "ends": [low, high],
        "difference": high["value"] - low["value"],
        "series": [],
        "bars": [(entry["label"], round(entry["value"], 4), entry is high) for entry in entries],
    }


OPERATORS: dict[str, Callable[[Source], Json]] = {
    function.__name__: function for function in (value, breakdown, rank, group_count, find_date, spell)
}
