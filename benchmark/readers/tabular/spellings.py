"""Numbers and times as people write them. Each function takes one cell."""

import re
import warnings
from datetime import UTC, datetime, timedelta

from dateutil import parser

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "#na", "nan", "nat", "<na>", "null", "none", "nil", "missing", "\\n"}
    | {"-", "--", "---", "–", "—", ".", "?"}
)
ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "UT": 0, "Z": 0, "CET": 1, "CEST": 2, "AST": -4, "ADT": -3, "EST": -5, "EDT": -4},
    **{"CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8},
    **{"HST": -10, "HDT": -9, "SST": -11, "CHST": 10, "GST": 10},
}
UNIT = (
    r"(?:0\.0?1 ?)?(?:(?:°|deg(?:rees?)?)?[ _]?(?:celsius|fahrenheit|kelvin|[CFK])|℃|℉|"
    r"mm(?:[/_](?:day|hour|month))?|cm|"
    r"inch(?:es)?|in|m/?s|mph|km/?h|knots|kt|h?Pa|mb|毫米|摄氏度)"
)
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
_EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def without_unit(heading: str) -> tuple[str, str]:
    """`Tmax (°F)` and `tmax_f` are a name and a unit."""
    bracketed = re.fullmatch(r"(.+?)\s*[(\[]\s*(?:in )?(.+?)\s*[)\]]", heading)
    parts = bracketed or re.fullmatch(rf"(.+?)(?:[\s_,/]+(?:in )?|(?=[℃℉°]))({UNIT})", heading, re.I)
    return (parts[1], parts[2].replace("_day", "/day")) if parts else (heading, "")


def _tidy(cell: str) -> str:
    return re.sub(r"(?<=\d)[\s'’](?=\d{3}(?!\d))", "", cell.replace("−", "-"))


def number(cell: str, decimal: str) -> float | None:
    cell, group = _tidy(cell), "," if decimal == "." else "."
    if group in cell:
        if not re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{decimal}]\d*)?", cell):
            return None
        cell = cell.replace(group, "")
    cell = cell.replace(",", ".")
    return float(cell) if _PLAIN.fullmatch(cell) and abs(float(cell)) < float("inf") else None


def count(cell: str) -> int | None:
    readings = (number(cell, mark) for mark in ".,")
    return max(
        (int(n) for n in readings if n is not None and 0 <= n < 2**53 and n.is_integer()), default=None
    )


def decimal_mark(cell: str) -> str | None:
    """The mark under which alone the cell is a number."""
    marks = [mark for mark in ".," if number(cell, mark) is not None]
    return marks[0] if len(marks) == 1 else None


def needs_order(cell: str) -> bool:
    """Whether the day and the month could be each other. With dots, the day always comes first."""
    found = _DAY_AND_MONTH.match(cell)
    return bool(found and found[2] != "." and 12 >= int(found[1]) != int(found[3]) <= 12)


def shows_day_first(cell: str) -> bool | None:
    found = _DAY_AND_MONTH.match(cell)
    if not found or found[2] == "." or max(int(found[1]), int(found[3])) <= 12:
        return None
    return int(found[1]) > 12


def moment(cell: str, day_first: bool) -> datetime | None:
    """UTC where the cell names no zone. Nothing is filled in from today's date."""
    try:
        found = _parse(cell.upper(), day_first)
        found = found.astimezone(UTC) if found.tzinfo else found
    except (ValueError, OverflowError, Warning):
        return None
    return found.replace(tzinfo=None) if 1600 < found.year < 2260 else None


def _parse(cell: str, day_first: bool) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
        return _EXCEL_EPOCH + timedelta(seconds=round(float(cell.replace(",", ".")) * 86400))
    if re.fullmatch(r"(18|19|20|21)\d{8}(\d\d){0,2}Z?", cell):
        return datetime.strptime(cell.rstrip("Z").ljust(14, "0") + "Z", "%Y%m%d%H%M%S%z")
    if re.fullmatch(r"\d{9,10}(\d{3})?", cell):
        return datetime.fromtimestamp(int(cell[:10]), UTC)
    if re.search(r"[T ]24:00(:00)?(?![:\d])", cell):
        return _parse(re.sub(r"(?<=[T ])24:00", "00:00", cell), day_first) + timedelta(days=1)
    if found := _DAY_AND_MONTH.match(cell):
        day, month = (found[1], found[3]) if day_first or found[2] == "." else (found[3], found[1])
        year = found[4] if len(found[4]) == 4 else ("19" if int(found[4]) >= 69 else "20") + found[4]
        cell = f"{year}-{month:0>2}-{day:0>2}{cell[found.end() :]}"
    cell = re.sub(r"(\d{4})\s*年\s*(\d+)\s*月\s*(\d+)\s*日", r"\1-\2-\3 ", cell)
    # dateutil reads UTC+1 as POSIX does, an hour behind.
    cell = re.sub(r"(UTC|GMT)\s*(?=[+-]\d)", "", cell)
    if (parts := re.match(r"\d{4}[/.-](\d\d?)[/.-]", cell)) and int(parts[1]) > 12:
        raise ValueError("no such month")
    zones = {name: hours * 3600 for name, hours in ZONE_HOURS.items()}
    with warnings.catch_warnings(action="error"):  # An unknown zone is only a warning there.
        first, second = (
            parser.parse(cell, default=datetime(year, n, n), tzinfos=zones)  # noqa: DTZ001
            for year, n in ((2000, 1), (2004, 3))
        )
    if first != second:
        raise ValueError("the date is incomplete")
    return first
