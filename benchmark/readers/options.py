"""Times and durations as people type them."""

import re
from datetime import UTC, datetime, timedelta

from benchmark.contracts.errors import Refusal

_UNITS = {
    "seconds": r"s|secs?|seconds?",
    "minutes": r"m|mins?|minutes?",
    "hours": r"h|hrs?|hours?",
    "days": r"d|days?",
}
_TERM = re.compile(r"(\d{1,6}(?:\.\d+)?)\s*([a-z]+)\s*")


def parse_duration(text: str) -> timedelta:
    """`5min`, `7h`, `1h30min`, `90 s`, `2d`, or `0`."""
    cleaned = text.strip().lower()
    if cleaned == "0":
        return timedelta()
    terms = [
        timedelta(**{unit: float(number)})
        for number, word in _TERM.findall(cleaned)
        for unit, spellings in _UNITS.items()
        if re.fullmatch(spellings, word)
    ]
    rest, count = _TERM.subn("", cleaned)
    if rest or not terms or len(terms) != count:
        raise Refusal(f"{text!r} is not a duration; write one such as 0min, 5min, 7h or 2d")
    return sum(terms, timedelta())


def parse_month(text: str) -> datetime:
    found = re.fullmatch(r"((?:19|20)\d\d)[-/]?(0?[1-9]|1[0-2])", text.strip())
    if not found:
        raise Refusal(f"{text!r} is not a month; write one such as 2019-06")
    return datetime(int(found[1]), int(found[2]), 1, tzinfo=UTC)


def parse_time(text: str) -> datetime:
    """ISO 8601. A time without a zone is UTC."""
    try:
        moment = datetime.fromisoformat(text.strip().upper().removesuffix("UTC").strip())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise Refusal(f"{text!r} is not a time; write one such as 2019-06-10T00:30Z") from None
