"""The time of each row of a series, from whichever columns hold its parts."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from benchmark.readers.corrections import Question
from benchmark.readers.tabular.table import Table

if TYPE_CHECKING:
    import pandas as pd

_NAMES = "january february march april may june july august september october november december".split()  # noqa: SIM905
_CHINESE = "一 二 三 四 五 六 七 八 九 十 十一 十二".split()  # noqa: SIM905
MONTH_NUMBERS = {
    name: number
    for number, (english, chinese) in enumerate(zip(_NAMES, _CHINESE, strict=True), 1)
    for name in (english, english[:3], english[:4], f"{chinese}月", f"{number}月")
}
_PARTS = r"^(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?))?)?[年月日]?$"
_LOCAL_MIDNIGHT = r"(?<=\d{4}-\d\d-\d\d)[T ]00:00(?::00)?[+-]\d\d:?\d\d$"
"""It dates a local day, which UTC would move."""
_PACKED = r"^(1[6-9]\d\d|2[0-2]\d\d)(\d\d)(\d\d)?(?:\.0+)?$"


def written_once(table: Table, role: str) -> Table:
    """A blank under a merged cell repeats it."""
    if (key := table.find(role)) is None or not (blank := table.cells[key] == "").any() or blank.iloc[0]:
        return table
    return replace(table, cells=table.cells.assign(**{key: table.cells[key].mask(blank).ffill()}))


def _months(table: Table) -> "pd.Series":
    named = table.raw("month").str.casefold().str.rstrip(".").map(MONTH_NUMBERS)
    return named if named.notna().all() else table.counts("month")


def _split(times: "pd.Series") -> "pd.DataFrame":
    import pandas as pd

    clock = times.dt.hour * 60 + times.dt.minute
    return pd.DataFrame({0: times.dt.year, 1: times.dt.month, 2: times.dt.day, "minute": clock})


def _minutes(table: Table, role: str) -> "pd.Series":
    text = table.raw(role)
    found = text.str.extract(
        r"^(?:\S+T)?(\d\d?):?(\d\d)?(?::\d\d)? ?(?:([ap])\.?m\.?)?(?:z| utc)?$", flags=re.I
    )
    hour, minute = found[0].astype(float), found[1].astype(float).fillna(0)
    if (faulty := ~(hour <= 24) | (minute > 59)).any():
        table.refuse(role, faulty, "is not a time of day")
    hour = hour.where(found[2].isna(), hour % 12 + 12 * (found[2].str.lower() == "p"))
    # Hours numbered 1 to 24 name each hour by its end.
    return (hour - (hour.max() == 24 and hour.min() > 0)) * 60 + minute


def stamps(table: Table) -> "pd.Series":
    """YYYYMMDDhhmm. A date that does not exist, such as 30 February, is NaN."""
    import pandas as pd

    roles = set(table.roles.values())
    first = next((role for role in ("date", "year", "time", "month", "day") if role in roles), None)
    if first is None:
        header = ", ".join(table.headings.values())[:200]
        if (
            all(re.fullmatch(r"[-\d.,/]+", heading) for heading in table.headings.values())
            and table.found["header_row"]
        ):
            raise Question(
                "there is no header; give --header-row 0, and each column's role as in --column 1=year"
            )
        raise Question(
            f"no column is known to hold the date; name it with --column NAME=date. The header has {header}"
        )
    text = table.raw(first)
    text = (
        text.str.replace(_LOCAL_MIDNIGHT, "", regex=True)
        if text.str.contains(_LOCAL_MIDNIGHT).all()
        else text
    )
    parts = text.str.extract(_PARTS).astype(float)
    if parts[0].isna().any():
        parts = text.str.extract(_PACKED).astype(float)
    if parts[0].isna().any() and first == "year":
        parts[0] = table.counts(first)
    elif parts[0].isna().any():
        named = text.str.extract(r"^([A-Za-z]+)\.?[- /](\d{4})$")
        months = named[0].str.casefold().map(MONTH_NUMBERS)
        by_month = pd.DataFrame({0: named[1].astype(float), 1: months, 2: np.nan})
        parts = by_month if months.notna().all() else _split(table.times(first, required=True))
    if "month" in roles - {first} and parts[1].isna().all():
        parts[1] = _months(table)
    if "day" in roles - {first} and parts[2].isna().all():
        parts[2] = table.counts("day")
    day_of_year = table.counts("day_of_year") if "day_of_year" in roles and parts[1].isna().all() else None
    minute = parts.get("minute", 0)
    if (clock := next((role for role in ("time", "hour") if role in roles - {first}), None)) and not np.any(
        minute
    ):
        minute = _minutes(table, clock)
    year, month, day = (parts[n].fillna(1) for n in range(3))
    if (faulty := ~year.between(1, 9999) | ~month.between(1, 12) | ~day.between(1, 31)).any():
        table.refuse(first, faulty, "is not a date")
    start = ((year - 1970) * 12 + month - 1).to_numpy(np.int64).astype("M8[M]")
    days = start + ((day if day_of_year is None else day_of_year) - 1).to_numpy(np.int64).astype("m8[D]")
    span = "M8[M]" if day_of_year is None else "M8[Y]"
    exists = days.astype(span) == start.astype(span)
    moments = _split(
        pd.Series((days + np.asarray(minute, np.int64).astype("m8[m]")).astype("M8[s]"), text.index)
    )
    date = (moments[0].astype(np.int64) * 100 + moments[1]) * 100 + moments[2]
    return (date * 10**4 + moments["minute"] // 60 * 100 + moments["minute"] % 60).where(exists)
