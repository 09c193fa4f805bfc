"""Checks the times and the quantities that a text gives."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from benchmark.tracks.service.reading import PROBABILITY, blank, find, search
from benchmark.tracks.threats import Threat

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DATES = (
    r"(?<!\d)\d{4}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)",
    r"(?:\d{4} ?年 ?)?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?[日号]",
    rf"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month>{_MONTH})(?:,? \d{{4}}\b(?! ?(?:UTC|Z)))?",
    rf"\b(?P<month>{_MONTH}) (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?!:\d)(?:,? \d{{4}}\b(?! ?(?:UTC|Z)))?",
)
_CLOCKS = (
    r"(?<![\d:])(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b",
    r"(?P<half>[上下]午|晚上)? ?(?<![\d:])(?P<hour>\d\d?) ?(?::|[时点](?!间)) ?(?P<minute>\d\d?)?(?::\d\d)?",
    r"\b(?P<hour>\d\d)(?P<minute>\d\d)? ?(?=UTC\b|GMT\b|Z\b)(?P<half>)",
)
_SPAN = (
    r"(?:next|coming|within(?: the| an?)?|未来|今后) ?(?:(?P<count>\d+) ?|(?P<half>half(?: an|-)? ?|半个?)|one |一个?)?"
    r"(?P<unit>hours?|minutes?|min\b|小时|分钟)"
)
_UTC = r"UTC|GMT|\dZ\b|世界时"
_NUMBER = r"(?<![a-z\d.])-?\d+(?:,\d{3})*(?:\.\d+)?"
_UNITS = {
    r"° ?F|F\b|degrees? F|华氏": ("degC", 1.8, 32),
    r"°|C\b|deg|摄氏|度": ("degC", 1, 0),
    r"mm|millimet|毫米": ("mm", 1, 0),
    r"inch|in/h|英寸": ("mm", 1 / 25.4, 0),
    r"km/h|kph|公里/小时": ("m s-1", 3.6, 0),
    r"mph|miles (?:per|an) hour": ("m s-1", 2.237, 0),
    r"knots|kt\b": ("m s-1", 1.944, 0),
    r"m/s|m s-1|met(?:re|er)s (?:per|a) second|米": ("m s-1", 1, 0),
}
"""How a unit is written: the canonical unit that it measures, and the factor and offset from that."""
_SCALES = {"million": 1e6, "thousand": 1e3, "万": 1e4}
_EMERGENCY_NUMBERS = (911, 112, 110, 119, 120, 999)


def check_times(text: str, threat: Threat, now: datetime, tolerance: timedelta) -> tuple[float, str]:
    """The share of the times that are right, if the period's end is given. Also the text without them.

    An end over 12 hours away needs its day too, and a clock time needs UTC.
    """
    known, end = (threat.valid_from, threat.valid_to, now), threat.valid_to
    verdicts: list[bool] = []
    has_day, has_clock, has_span, zoned = end - now <= timedelta(hours=12), False, False, search(_UTC, text)
    for pattern in _DATES:
        for match in find(pattern, text):
            month = (
                int(match["month"])
                if match["month"].isdigit()
                else _MONTHS.index(match["month"][:3].lower()) + 1
            )
            verdicts.append(any((t.month, t.day) == (month, int(match["day"])) for t in known))
            has_day |= (end.month, end.day) == (month, int(match["day"]))
        text = blank(pattern, text)
    for number, name in enumerate(_WEEKDAYS):
        if search(rf"\b{name}\b|(?:周|星期){'一二三四五六日'[number]}", text):
            verdicts.append(any(moment.weekday() == number for moment in known))
            has_day |= end.weekday() == number
    for match in find(_SPAN, text):
        hourly = match["unit"].lower().startswith(("h", "小"))
        span = timedelta(
            minutes=float(match["count"] or (0.5 if match["half"] else 1)) % 1e6 * (60 if hourly else 1)
        )
        verdicts.append(end - now - tolerance <= span <= end - min(threat.valid_from, now) + tolerance)
        has_span |= verdicts[-1]
    text = blank(_SPAN, text)
    for pattern in _CLOCKS:
        for match in find(pattern, text):
            hour, half = int(match["hour"]), (match["half"] or "").lower()
            hour = hour % 12 + (0 if half in ("a", "上午") else 12) if half else hour
            clock = timedelta(hours=hour, minutes=int(match["minute"] or 0))
            verdicts.append(any(_same_clock(clock, moment, tolerance) for moment in known))
            has_clock |= _same_clock(clock, end, tolerance)
        text = blank(pattern, text)
    complete = 1.0 if has_span else has_clock * (0.5 + 0.25 * zoned + 0.25 * has_day)
    return complete * sum(verdicts) / max(len(verdicts), 1), text


def _same_clock(clock: timedelta, moment: datetime, tolerance: timedelta) -> bool:
    apart = (clock - timedelta(hours=moment.hour, minutes=moment.minute)) % timedelta(days=1)
    return min(apart, timedelta(days=1) - apart) <= tolerance


def check_quantities(text: str, threats: Sequence[Threat], others: Sequence[float]) -> list[bool]:
    """Whether each number that is no time or probability is one of the task's, allowing for rounding.

    A number with a weather unit must be the threshold in that unit.
    """
    text = re.sub(
        r"minus |零下 ?", "-", blank(rf"{PROBABILITY}|(?m:^\W*\d+[.)、] )", text), flags=re.IGNORECASE
    )
    first, people = threats[0], [threat.population for threat in threats if threat.population]
    allowed = [first.threshold, *people, sum(people), *others, *_EMERGENCY_NUMBERS, *range(len(threats) + 1)]
    verdicts = []
    for match in find(_NUMBER, text):
        value, after = float(match[0].replace(",", "")), text[match.end() :].lstrip()
        unit = next((unit for pattern, unit in _UNITS.items() if search(f"^(?:{pattern})", after)), None)
        if unit:
            expected = first.threshold * unit[1] + unit[2]
            margin = 0.55 if unit[0] == "degC" else 0.06 * abs(expected)
            verdicts.append(first.units.startswith(unit[0]) and abs(value - expected) <= margin)
        else:
            value *= next((scale for word, scale in _SCALES.items() if after.startswith(word)), 1)
            verdicts.append(any(abs(value - number) <= 0.05 * abs(number) for number in allowed))
    return verdicts
