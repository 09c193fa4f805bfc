"""Puts a T0 question's steps into words. The wordings are model-written, and each split keeps some to itself."""

import random
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from benchmark.tracks.grounding.questions import Lookup
from benchmark.tracks.grounding.steps import Steps
from benchmark.tracks.wordings import wording

_ZONES = ("America/Chicago", "America/Los_Angeles", "Europe/Berlin", "Asia/Shanghai", "Australia/Brisbane")
_VARIABLES = {
    "air_temperature": ("air temperature", "temperature", "temperature of the air"),
    "wind_speed": ("wind speed", "speed of the wind"),
    "precipitation_rate": ("rain rate", "rate of rainfall"),
    "precipitation_amount": ("rainfall", "amount of rain"),
    "reflectivity": ("reflectivity",),
    "air_temperature_max": ("daily high",),
    "air_temperature_min": ("daily low",),
}
_STATISTICS = {
    "max": ("highest", "largest", "greatest", "peak", "maximum", "top"),
    "min": ("lowest", "smallest", "least", "bottom", "minimum", "very lowest"),
    "mean": ("mean", "average", "average", "mean", "mean", "arithmetic mean of the"),
    "sum": ("total", "summed", "total", "accumulated", "total", "combined"),
}
UNITS = {
    "degC": "degrees Celsius",
    "degF": "degrees Fahrenheit",
    "K": "kelvins",
    "m s-1": "metres a second",
    "knot": "knots",
    "km/h": "kilometres an hour",
    "mph": "miles an hour",
    "mm": "millimetres",
    "inch": "inches",
    "mm h-1": "millimetres an hour",
    "inch/hour": "inches an hour",
}
_MEASUREMENTS = (
    "the {what} {where} {when}, according to {source}",
    "the {what} that {source} has {where} {when}",
    "the {what} {when} {where}, as given by {source}",
    "what {source} shows as the {what} {where} {when}",
    "the {what} from {source}, {where} {when}",
    "going by {source}, {when}, the {what} {where}",
)
_SINGLES = (
    "Find {a}.",
    "I need {a}.",
    "Work out {a}.",
    "A colleague asks for {a}.",
    "Look up {a}.",
    "Tell the desk {a}.",
)
_PAIRS = {
    "difference": (
        "Start from {a}; take away {b}.",
        "Find {a}; then subtract {b}.",
        "Subtract {b}; take it from {a}.",
        "Begin with {b}; say how much must be added to reach {a}.",
        "Work out {a}; minus {b}.",
        "By how much does {b} fall short of {a}?",
    ),
    "ratio": ("Divide {a} by {b}.", "How many times {b} is {a}?"),
    "sum": ("Add up {a} and {b}.", "What do {a} and {b} come to together?"),
}


@dataclass(frozen=True)
class Asker:
    now: datetime
    split: str
    draw: random.Random

    def question(self, steps: Steps) -> str:
        a, *b = map(self._measurement, steps.lookups)
        text = (
            self._one_of(_PAIRS[steps.operation]).format(a=a, b=b[0])
            if b
            else self._one_of(_SINGLES).format(a=a)
        )
        units = UNITS.get(steps.lookups[0].units, steps.lookups[0].units)
        told = (
            f"Measure both in {units}."
            if b
            else f"Answer in {units}, or with no value if it is not known yet."
        )
        return f"{text} {told}"

    def _one_of(self, choices: tuple[str, ...]) -> str:
        return wording(choices, self.split, self.draw)

    def _measurement(self, lookup: Lookup) -> str:
        query, what = lookup.query, self.draw.choice(_VARIABLES[lookup.variable])
        if lookup.variable == "precipitation_amount":
            hours = lookup.window_hours
            what = f"{hours:g}-hour {what}" if hours >= 1 else f"{hours * 60:.0f}-minute {what}"
        if query.station:
            where = f"at station {query.station}"
        elif area := query.within:
            north, east = (
                f"{abs(area.latitude)}°{'NS'[area.latitude < 0]}",
                f"{abs(area.longitude)}°{'EW'[area.longitude < 0]}",
            )
            where = f"within {area.radius_km:g} km of {north} {east}"
        else:
            where = self.draw.choice(("over the whole area", "across all its places"))
        assert query.time
        when = self._moment(query.time)
        if query.hours:
            when = f"from {self._moment(query.time - timedelta(hours=query.hours))} through {when}, both included"
        else:
            when = f"at {when}"
        what = f"{self._one_of(_STATISTICS[query.statistic])} {what}"
        return self._one_of(_MEASUREMENTS).format(
            what=what, where=where, when=when, source=f'"{lookup.source}"'
        )

    def _moment(self, time: datetime) -> str:
        style, zone = self.draw.choice(("local", "local", "utc", "relative")), self.draw.choice(_ZONES)
        local, seconds = time.astimezone(ZoneInfo(zone)), (self.now - time).total_seconds()
        if style == "relative" and not seconds % 60 and 0 < abs(seconds) <= 6 * 3600:
            return f"{abs(seconds) / 60:.0f} minutes {'before' if seconds > 0 else 'after'} the decision time"
        twice = local.utcoffset() != local.replace(fold=1 - local.fold).utcoffset()
        if style == "utc" or twice or time.second:
            return f"{time:%H:%M:%S} UTC on {time.day} {time:%B %Y}".replace(":00 UTC", " UTC")
        clock = f"{local.hour % 12 or 12}:{local:%M} {'am' if local.hour < 12 else 'pm'}"
        return f"{clock} {zone.partition('/')[2].replace('_', ' ')} time on {local.day} {local:%B %Y}"
