"""Reads the steps that a T0 question asks for. Written from the training split alone.

Each slot is found wherever it stands, and cut out so that its words are not read twice.
"""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil.parser import parse

from agentrun.episode.interface import Json

_DAILY = r"(?:daily|day's|24-hour|daytime|overnight|night's|night-?time) (?:air )?(?:temperature )?"
_OF_DAY = r"(?: air)?(?: temperature)? (?:of|for) (?:the|each|a) (?:day|night)"
_QUALIFIED = "(?:(?<=mean )|(?<=age )|(?<=[ea]st )|(?<=mum ))"
_VARIABLES = {
    rf"{_DAILY}(?:high|max|peak|top|warm)\w*|(?:high|max)\w*{_OF_DAY}|\bhighs?\b"
    rf"|{_QUALIFIED}max\w* temp": "air_temperature_max",
    rf"{_DAILY}(?:low|min|cold)\w*|(?:low|min)\w*{_OF_DAY}|\blows?\b|{_QUALIFIED}min\w* temp": "air_temperature_min",
    r"\brates?\b|intensity|how (?:hard|fast) .*rain": "precipitation_rate",
    r"rain|precip": "precipitation_amount",
    r"\bwinds?\b|windspeed": "wind_speed",
    r"temperature|warm|how (?:hot|cold)": "air_temperature",
}
_STATISTICS = {
    r"\b(?:mean|averag|typical)": "mean",
    r"\b(?:highest|largest|greatest|biggest|max|peak|top\b|strongest|heaviest|fastest|warmest|hottest|wettest)": "max",
    r"\b(?:lowest|smallest|least|minim|min\b|weakest|lightest|slowest|coldest|coolest|calmest|bottom)": "min",
    r"\b(?:total|sum|accumulated|cumulative|combined|aggregate|add|overall)": "sum",
}
_HOURLY = r"(?: an | per | each |/| )(?:hour|hr?\b)"
_INCHES, _MILLIMETRES = r"\binch(?:es)?", r"(?:millimet\w+|\bmm\b)"
_UNITS = {
    "air_temperature": {
        r"celsius|centigrade|(?:°|deg\w* ?)c\b": "degC",
        r"fahrenheit|(?:°|deg\w* ?)f\b": "degF",
        r"kelvin|in k\b": "K",
    },
    "wind_speed": {
        r"knot|\bkts?\b|nautical": "knot",
        rf"(?:kilomet\w+|km){_HOURLY}|kph": "km/h",
        "miles|mph": "mph",
        r"\bmet(?:re|er)s|m/s|m s-1": "m s-1",
    },
    "precipitation_rate": {rf"{_INCHES}|in/h": "inch/hour", _MILLIMETRES: "mm h-1"},
    "precipitation_amount": {_INCHES: "inch", _MILLIMETRES: "mm", r"centimet|\bcm\b": "cm"},
}
_COUNTS = {
    "a": 1,
    "an": 1,
    "one": 1,
    "two": 2,
    "three": 3,
    "six": 6,
    "ten": 10,
    "twelve": 12,
    "twenty-four": 24,
}
_HOURS = {"min": 1 / 60, "h": 1, "day": 24}
_SPAN = rf"\b([\d.]+|{'|'.join(_COUNTS)})[ -](min|h|day)(?:ute|our)?s?\b"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = rf"\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH},? \d{{4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|\d{{4}}-\d\d-\d\d"
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?|\d\d? ?[ap]m\b|\bnoon|midnight"
_RELATIVE = (
    rf"{_SPAN} (before|after|ago|earlier|later|prior|ahead of|past|from now)(?: (?:than "
    r"|to )?(?:the )?decision time)?|(?:through|to|until|and) (?:the )?decision time"
)
_AREA = r"([\d.]+) ?°? ?([ns])\w*,? (?:and )?([\d.]+) ?°? ?([ew])"
_RADIUS = r"([\d.]+)[ -]?(?:km|kilomet\w+)"
_SUBTRACT = r"subtract|deduct|take away|take off|remove|knock off"
# Where one measurement may end and the next begin, the surest first.
_JOINTS = (
    ";",
    r"[.?] ",
    rf"\b(?:then|minus|plus|less|divided?|add|added|exceeds?|{_SUBTRACT})\b",
    r"\b(?:and|from|to|by|over|than|with|into|of|above|below) (?=the )",
)
_BACKWARDS = (
    rf"^(?:please |first,? )?(?:{_SUBTRACT})|(?:{_SUBTRACT}|take|taken)\w* (?:it|that|this|the first"
    rf"|the former)(?: \w+){{0,2}} (?:from|off)(?! @)"
    r"|(?:away|subtracted|deducted|taken) from(?! @| it| that| this)|exceeded by|\b(?:divide\w*|go|goes"
    r"|fits?)(?: it| that| this)? into|short of|below|(?:less|lower|smaller) than"
    r"|(?:second|latter)(?: \w+){0,2} (?:minus|less|by|over|exceeds?|than|to) the (?:first|former)"
    r"|(?:change|rise|increase) from|divide .* by (?:it|that|this)\b(?! \w)"
)


@cache
def _cities() -> dict[str, str]:
    names = sorted(
        name
        for name in available_timezones()
        if re.match("A[fms]|Eu|Pa|Australia/(?!North|South|West)", name)
    )
    return {name.split("/")[-1].replace("_", " ").lower(): name for name in names}


def _zones(text: str) -> list[tzinfo]:
    found = re.findall(rf"(?<![a-z])(utc|gmt|(?<=\d)z|{'|'.join(_cities())})\b", text.replace("_", " "))
    return [ZoneInfo(_cities()[name]) if name in _cities() else UTC for name in found]


def _hours(count: str, unit: str) -> float:
    return (_COUNTS.get(count) or float(count)) * _HOURS[unit]


def _times(text: str, now: datetime) -> list[datetime]:
    """Clocks, dates and zones are paired in their order. A lone date or zone serves every clock."""
    clocks, dates, zones = re.findall(_CLOCK, text), re.findall(_DATE, text), _zones(text)
    dates, zones = (
        dates * len(clocks) if len(dates) == 1 else dates,
        zones * len(clocks) if len(zones) == 1 else zones,
    )
    times = [
        parse(f"{date} {clock.replace('noon', '12:00').replace('midnight', '0:00')}").replace(tzinfo=zone)
        for clock, date, zone in zip(clocks, dates, zones, strict=True)
    ]
    for count, unit, way in re.findall(_RELATIVE, text):
        ahead = _hours(count, unit) if count else 0
        times.append(
            now
            + timedelta(hours=-ahead if way in ("before", "ago", "earlier", "prior", "ahead of") else ahead)
        )
    return sorted(time.astimezone(UTC) for time in times) or [now] * ("decision time" in text)


def _find(meanings: dict[str, str], text: str) -> tuple[str, str]:
    """The first meaning whose words occur, and the text without them."""
    for pattern, meaning in meanings.items():
        if re.search(pattern, text):
            return meaning, re.sub(pattern, "", text, count=1)
    raise ValueError(f"none of {list(meanings.values())} is named")


def _lookup(clause: str, question: str, now: datetime) -> Json:
    [source], words = re.findall(r'"(.+?)"', clause), re.sub(r'".+?"', "", clause)
    station = re.search(r"(?<=station )[A-Z\d][\w.-]*\w|\b[A-Z]+\d+[A-Z]*\b", words)
    words = (words.replace(station[0], "") if station else words).lower()
    times = _times(words, now)
    if len(times) not in (1, 2):
        raise ValueError("a measurement has one time or two")
    words = re.sub(
        f"{_RELATIVE}|{_DATE}|{_CLOCK}|(?:{_INCHES}|{_MILLIMETRES}|miles|kilomet\\w+){_HOURLY}", "", words
    )
    hours = (times[-1] - times[0]) / timedelta(hours=1)
    period = rf"{_SPAN} (?:up to|ending|to|until|leading up to)\b"
    if (
        len(times) == 1
        and len(re.findall(_SPAN, words)) > ("rain" in words)
        and (back := re.search(period, words))
    ):
        hours, words = _hours(*back.groups()), words.replace(back[0], "")
    variable, rest = _find(_VARIABLES, words)
    # One station at one time has one value, so no statistic need be named.
    statistic, _ = _find(_STATISTICS | ({"": "mean"} if station and not hours else {}), rest)
    query: Json = {"statistic": statistic, "time": f"{times[-1]:%Y-%m-%dT%H:%M:%SZ}", "hours": hours}
    query |= {"station": station and station[0], "threshold": None}
    if area := re.search(_AREA, words):
        north, east = (float(area[n]) * (-1 if area[n + 1] in "sw" else 1) for n in (1, 3))
        [radius] = re.findall(_RADIUS, words)
        query["within"] = {"latitude": north, "longitude": east, "radius_km": float(radius)}
    window = None  # Stations differ in the hours over which they take a daily high or low.
    if variable == "precipitation_amount":
        [span, *_] = re.findall(_SPAN, words.replace("hourly", "1-hour").replace("daily", "1-day"))
        window = float(_hours(*span))
    names, asked = _UNITS[re.sub("_max|_min", "", variable)], re.sub(r'".+?"', "", question).lower()
    # A ratio needs no units, but one of temperatures means nothing except in kelvins.
    any_units = {"": "K" if "K" in names.values() else next(iter(names.values()))}
    units, _ = _find(names | any_units if _operation(asked) == "ratio" else names, asked)
    lookup = {"source": source, "variable": variable, "window_hours": window, "query": query, "units": units}
    return lookup | {"local_time": None, "zone": None}


def _operation(words: str) -> str:
    if re.search(
        r"ratio\b|divi[ds]|quotient|how many times|multiple of|factor|fraction|proportion|share of"
        r"|; over the (?!whole|entire)",
        words,
    ):
        return "ratio"
    if re.search(rf"{_SUBTRACT}|minus|\bless\b|differ|exceed", words):
        return "difference"
    return (
        "sum"
        if re.search(
            r"\b(?:add|added|adding|plus|together|sum|combined?|total of|increased? (?:it )?by)\b", words
        )
        else "difference"
    )


def read_question(text: str, now: datetime) -> Json | None:
    """The steps that `FollowSteps` carries out; None if the question cannot be read."""
    text = re.sub(r"\b([ap])\.m\.", r"\1m", re.sub("[\u201c\u201d]", '"', " ".join(text.split())))
    sources = list(re.finditer(r'".+?"', text))
    readings = [[text]]
    if len(sources) == 2:
        cuts = [
            found.start()
            for joint in _JOINTS
            for found in re.compile(joint).finditer(text, sources[0].end(), sources[1].start())
        ]
        readings = [[text[:cut], text[cut:]] for cut in cuts]
    for clauses in readings:
        try:
            lookups = [_lookup(clause, text, now) for clause in clauses]
        except (ValueError, OverflowError):
            continue
        words = re.sub(r'".+?"|(?:no )?(?:less|more) than [\d.]+ k', "@", text).lower()
        operation = _operation(words) if len(lookups) == 2 else "difference"
        return {"lookups": lookups[::-1] if re.search(_BACKWARDS, words) else lookups, "operation": operation}
    return None
