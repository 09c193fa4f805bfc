"""Finds the times in a sentence, and checks them against the threats' period in UTC or in local time."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo

from benchmark.tracks.service.meaning.lexicon import rx
from benchmark.tracks.service.meaning.numbers import NUMBER, number
from benchmark.tracks.service.meaning.regions import ZONE, local_zones, named_zones
from benchmark.tracks.threats import Threat

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
_YEAR = r"(?:,? \d{4}\b(?! ?(?:utc|z)))?"
_DATES = (
    r"(?<!\d)\d{4}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)t?",
    r"(?:(?:\d{4} ?年 ?)?(?P<month>\d\d?) ?月 ?)?(?<!\d)(?P<day>\d\d?) ?[日号]",
    rf"(?<!\d)(?<!\d:)(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month>{_MONTH}){_YEAR}",
    rf"\b(?P<month>{_MONTH}) (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?!:\d){_YEAR}",
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY = rf"\b(?:{'|'.join(_WEEKDAYS)})\b|(?:周|星期)[一二三四五六日天]"
_DAYS_AHEAD = {
    r"(?:the )?day after tomorrow|后天": (2,),
    r"\btomorrow\b|明[天日晚早晨]": (1,),
    r"\byesterday\b|\blast night\b|昨[天日晚夜]": (-1,),
    r"\bnext week(?:end)?\b|下周|下个?星期": tuple(range(3, 14)),
    r"\bnext month\b|下个?月": tuple(range(14, 60)),
}
_SPAN = (
    rf"(?:\b(?:next|coming|within(?: the next| the)?|for(?: the next| another)?)|未来|今后|接下来的?|持续) ?"
    rf"(?:(?P<half>half(?: an|-)? ?|半个?)|an? |(?P<count>{NUMBER})[ 个-]?)?(?P<unit>hours?\b"
    r"|minutes?\b|days?\b|小时|分钟|天(?!气))"
)
_MANY_DAYS = (
    r"\b(?:all|the (?:whole|rest of the)) (?:week(?:end)?|month)\b|\b(?:several|few|many) (?:days|weeks)\b"
    r"|[几数多]天|[数多]日|一?整周|一周"
)
_HALF = "凌晨|清晨|早[上晨]?|上午|中午|下午|午后|傍晚|晚[上间]?|夜[里间]|今晚|深夜|午夜"
_CLOCKS = (
    rf"(?<!\d)(?<!\d:)(?P<hour>{NUMBER})(?:[:.](?P<minute>\d\d))?(?: o'clock)? ?"
    r"(?P<half>[ap]\.?m\b\.?|(?:in the|this) (?:morning|afternoon|evening)|tonight)",
    rf"(?:(?P<half>{_HALF}) ?)?(?<!\d)(?<!\d:)(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)?",
    rf"(?:(?P<half>{_HALF}) ?)?(?<!\d)(?<!\d:)(?!一[点时](?![半前整\d]))"
    rf"(?P<hour>{NUMBER}) ?[时点](?!间)(?:(?P<minute>{NUMBER}|半)分?)?[整钟]?",
    rf"\b(?P<hour>{NUMBER})(?P<minute>)(?P<half>) o'clock",
    r"(?<!\d)(?<!\d:)(?P<hour>\d\d)(?P<minute>\d\d)?(?P<half>)(?= ?(?:utc|gmt|z)\b)",
    r"\b(?:12 )?(?P<half>noon|midday|midnight)\b(?P<hour>)(?P<minute>)",
)
_UNTIL = (
    r"\b(?:until|till|through|by|before|up to|ends?|ending)(?: at| about| around)* $"
    r"|(?:截至|截止|持续[到至])[^,\d]{0,8}$"
)


@dataclass(frozen=True)
class Time:
    """A time that a sentence gives. `right` is None where its zone cannot be known."""

    right: bool | None
    gives_end: float = 0.0
    """1 for the period's end, and less if its zone is left to the audience."""
    gives_day: bool = False


class Period:
    """The threats' period, as seen from the decision time."""

    def __init__(self, threats: Sequence[Threat], now: datetime, tolerance: timedelta) -> None:
        self.start, self.end, self.now = threats[0].valid_from, threats[0].valid_to, now
        self.tolerance, self.local = tolerance, local_zones(threats)

    @property
    def needs_day(self) -> bool:
        return self.end - self.now > timedelta(hours=12)

    def finders(self, text: str) -> Iterator[tuple[str, Callable[[re.Match[str]], Time]]]:
        """Patterns in the order that they must be tried, each with what judges a match in this sentence."""
        named = [zone for match in rx(rf"(?<![a-z]){ZONE}").finditer(text) for zone in named_zones(match[0])]
        zones = [UTC, *self.local, *named]
        yield from ((pattern, lambda match: self._date(match, zones)) for pattern in _DATES)
        for pattern, days in _DAYS_AHEAD.items():
            yield pattern, lambda _, days=days: self._days_ahead(days, zones)  # type: ignore[misc]
        yield _WEEKDAY, lambda match: self._weekday(match[0], zones)
        yield _SPAN, self._span
        yield _MANY_DAYS, lambda _: Time(None if self.end - self.now > timedelta(hours=36) else False)
        for pattern in _CLOCKS:
            zoned = (
                rf"(?:(?<![a-z])(?P<before>{ZONE}) ?(?P<day>T*) ?)?(?:{pattern})"
                rf"(?: ?\(?(?P<after>{ZONE})(?:\)(?<=[a-z]\)))?)?"
            )
            yield zoned, lambda match: self._clock(match, named)

    def _days(self, zone: tzinfo) -> list[date]:
        first, last = self.start.astimezone(zone).date(), self.end.astimezone(zone).date()
        return [first + timedelta(days=n) for n in range((last - first).days + 1)]

    def _day(self, fits: Callable[[date], bool], zones: Sequence[tzinfo]) -> Time:
        right = any(
            fits(day) for zone in zones for day in (*self._days(zone), self.now.astimezone(zone).date())
        )
        return Time(right, gives_day=any(fits(self._days(zone)[-1]) for zone in zones))

    def _date(self, match: re.Match[str], zones: Sequence[tzinfo]) -> Time:
        name = match["month"]
        month = name and (int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1)
        return self._day(lambda day: day.day == int(match["day"]) and month in (None, day.month), zones)

    def _weekday(self, name: str, zones: Sequence[tzinfo]) -> Time:
        weekday = _WEEKDAYS.index(name) if name.isascii() else min("一二三四五六日天".index(name[-1]), 6)
        return self._day(lambda day: day.weekday() == weekday, zones)

    def _days_ahead(self, days: Sequence[int], zones: Sequence[tzinfo]) -> Time:
        zones = zones[1:] or zones
        ahead = [[(day - self.now.astimezone(z).date()).days for day in self._days(z)] for z in zones]
        return Time(
            any(n in days for row in ahead for n in row), gives_day=any(row[-1] in days for row in ahead)
        )

    def _span(self, match: re.Match[str]) -> Time:
        count = number(match["count"]) if match["count"] else 0.5 if match["half"] else 1
        if not match["count"] and match["unit"].endswith("s"):
            return Time(False if match["unit"] == "days" and not self.needs_day else None)
        span = timedelta(
            minutes=count % 1e5 * {"h": 60, "小": 60, "d": 1440, "天": 1440}.get(match["unit"][0], 1)
        )
        slack = max(self.tolerance, span / 10)
        ends = abs(span - (self.end - self.now)) <= slack
        return Time(ends or abs(span - (self.end - self.start)) <= slack, float(ends), ends)

    def _clock(self, match: re.Match[str], named: Sequence[tzinfo]) -> Time:
        own = match["after"] or match["before"]
        zones = named_zones(own) if own else named or [UTC, *self.local]
        minutes, before = _minutes_of_day(match), match.string[: match.start()]
        about = rx(r"(?:about|around|约) ?$").search(before) or rx("左右|前后").match(
            match.string, match.end()
        )
        slack = 30 if about else self.tolerance.total_seconds() / 60

        def shows(moment: datetime) -> bool:
            clocks = [moment.astimezone(zone) for zone in zones]
            return any(
                abs((m - c.hour * 60 - c.minute + 720) % 1440 - 720) <= slack for m in minutes for c in clocks
            )

        if shows(self.end):
            after = rx(r"(?:until|only|starting|begins?|arrives?) after $").search(before)
            if after or rx(" ?[以之]?后[才开起]").match(match.string, match.end()):
                return Time(False)
            return Time(True, 1.0 if own or named else 0.75)
        ending = rx(_UNTIL).search(before) or rx("之?前(?!后)").match(match.string, match.end())
        if not ending and (shows(self.start) or shows(self.now)):
            return Time(True)
        return Time(False if own or named or self.local else None)


def _minutes_of_day(match: re.Match[str]) -> list[float]:
    """Both halves of the day, where the words leave that open."""
    half = match["half"] or ""
    if not match["hour"]:
        return [0 if half == "midnight" else 720]
    hour = number(match["hour"])
    minute = 30 if match["minute"] == "半" else number(match["minute"] or "0")
    if hour > 12 or (not half and (match["hour"][0] == "0" or rx("utc|gmt|世界时").search(match[0]))):
        hours = [hour]
    elif rx("a[.m]|.*morning|凌晨|清晨|早|上午").match(half):
        hours = [hour % 12]
    elif rx("p|.*(?:afternoon|evening)|下午|午后|傍晚|晚").match(half) and hour != 12:
        hours = [hour + 12]
    else:
        hours = [12] if half[:1] in ("p", "中", "下") and hour == 12 else [hour % 12, hour % 12 + 12]
    return [hour * 60 + minute for hour in hours]
