"""T0 under protocol 2: reads the question by keywords, and carries out its steps.

The patterns cover the training split's wordings only. Any other wording is misread or declined.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from agentrun.agents.hand import Hand
from agentrun.agents.plays import Play
from agentrun.episode.interface import Json

_VARIABLES = {
    "rain rate|rate of rain": "precipitation_rate",
    "rain": "precipitation_amount",
    "wind": "wind_speed",
    "daily high": "air_temperature_max",
    "daily low": "air_temperature_min",
    "temperature": "air_temperature",
}
_STATISTICS = {
    "highest|largest|greatest|maximum": "max",
    "lowest|smallest|least|minimum": "min",
    "mean|average": "mean",
    "total|summed": "sum",
}
_UNITS = {
    "Celsius": "degC",
    "Fahrenheit": "degF",
    "kelvins": "K",
    "metres a second": "m s-1",
    "knots": "knot",
    "kilometres an hour": "km/h",
    "miles an hour": "mph",
    "millimetres an hour": "mm h-1",
    "inches an hour": "inch/hour",
    "millimetres": "mm",
    "inches": "inch",
}
_ZONES = ("America/Chicago", "America/Los_Angeles", "Europe/Berlin", "Asia/Shanghai", "Australia/Brisbane")
_MOMENT = re.compile(
    r"(\d+) minutes (before|after)|([\d:]+(?: [ap]m)?) (UTC|[A-Z][\w ]+? time) on (\d+ \w+ \d{4})"
)


def _first(words: dict[str, str], text: str) -> str:
    return [value for pattern, value in words.items() if re.search(rf"\b(?:{pattern})", text)][0]  # noqa: RUF015


def _moment(found: re.Match[str], now: datetime) -> datetime:
    if found[1]:
        return now + timedelta(minutes=int(found[1]) * (-1 if found[2] == "before" else 1))
    city = found[4].removesuffix(" time").replace(" ", "_")
    zone = next((ZoneInfo(name) for name in _ZONES if name.endswith(city)), UTC)
    clock = "%I:%M %p" if found[3].endswith("m") else "%H:%M:%S"[: 3 * found[3].count(":") + 2]
    return (
        datetime.strptime(f"{found[5]} {found[3]}", f"%d %B %Y {clock}").replace(tzinfo=zone).astimezone(UTC)
    )


def _lookup(clause: str, units: str, now: datetime) -> Json:
    [source], words = re.findall(r'"(.+?)"', clause), re.sub(r'".+?"', "", clause)
    times = [_moment(found, now) for found in _MOMENT.finditer(words)]
    query: Json = {"statistic": _first(_STATISTICS, words), "time": times[-1].isoformat()}
    query["hours"] = (times[-1] - times[0]) / timedelta(hours=1)
    if station := re.search(r"at station (.+?)(?:,|$| at | from )", words):
        query["station"] = station[1]
    if area := re.search(r"within (\d+) km of ([\d.]+)°([NS]) ([\d.]+)°([EW])", words):
        north, east = (float(area[n]) * (-1 if area[n + 1] in "SW" else 1) for n in (2, 4))
        query["within"] = {"latitude": north, "longitude": east, "radius_km": int(area[1])}
    window = re.search(r"([\d.]+)-(hour|minute)", words)
    hours = window and float(window[1]) / (60 if window[2] == "minute" else 1)
    return {
        "source": source,
        "variable": _first(_VARIABLES, words),
        "window_hours": hours,
        "query": query,
        "units": units,
    }


def read_question(text: str, now: datetime) -> Json | None:
    """The steps that a question seems to ask for; None if it cannot be read."""
    try:
        asked, told = re.split(r"[.?] (?=Answer in|Measure both)", text)
        lookups = [_lookup(clause, _first(_UNITS, told), now) for clause in asked.split("; ")]
    except (ValueError, IndexError):
        return None
    return {"lookups": lookups[::-1] if asked.startswith("Subtract") else lookups, "operation": "difference"}


@dataclass(frozen=True)
class FollowSteps(Play):
    steps: Json | None = None
    """Given only to an agent that is told them."""

    def _steps(self, hand: Hand) -> Json | None:
        return self.steps or read_question(
            hand.task["question"], datetime.fromisoformat(hand.task["decision_time"])
        )

    def relevant(self, hand: Hand) -> list[str]:
        steps = self._steps(hand)
        return list(dict.fromkeys(lookup["source"] for lookup in steps["lookups"])) if steps else []

    def routine(self, hand: Hand) -> list[str]:
        return self.relevant(hand)

    def answer(self, hand: Hand, sources: Sequence[str]) -> None:
        steps = self._steps(hand) or {"lookups": ()}
        found = [self._measure(hand, lookup) for lookup in steps["lookups"] if lookup["source"] in sources]
        measured = [one for one in found if one]
        result = measured[0] if measured and len(measured) == len(steps["lookups"]) else None
        if result and len(measured) > 1:
            pair = {"first": measured[0]["artifact"], "second": measured[1]["artifact"]}
            result = hand.attempt("combine", operation=steps["operation"], **pair)
        if result:
            hand.submit({key: result[key] for key in ("value", "units", "artifact")})
        else:
            hand.abstain("The question could not be read, or its evidence not had within the budget.")

    def _measure(self, hand: Hand, lookup: Json) -> Json | None:
        source, variable, query = lookup["source"], lookup["variable"], lookup["query"]
        if not (listed := hand.variables(source).get(variable)):
            return None
        back = datetime.fromisoformat(listed["valid_time"]) - datetime.fromisoformat(query["time"])
        hours = 0 if listed["issue_time"] else max(back / timedelta(hours=1), 0) + query["hours"] + 1
        evidence = hand.fetch(source, variable, hours=hours, window_hours=lookup["window_hours"])
        found = evidence and hand.attempt("statistics", evidence=evidence["artifact"], **query)
        if found and found["units"] != lookup["units"]:
            return hand.attempt("convert_units", measurement=found["artifact"], units=lookup["units"])
        return found


PLAYS = {"T0/2": FollowSteps()}
