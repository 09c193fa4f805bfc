"""Times, quantities and the protocol's codes, as a forecaster would say them."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from benchmark.displays.viewing import title_of, units_of

_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|\+00:00)?")
_WRITTEN_DAY = re.compile(r"\bon (\d\d? [A-Z][a-z]+ \d{4})\b")
_BULLETIN_TIME = re.compile(r"\b\d\d [A-Z][a-z]{2} \d\d:\d\d UTC")
_CODE = re.compile(r"(?<![\w/-])[a-z]+(?:_[a-z0-9]+)+\b")
_ARTIFACT = re.compile(r"'?\ba-[0-9a-f]{12}\b'?")
_UNITS = {"mm h-1": "mm/h", "m s-1": "m/s", "degC": "°C", "degF": "°F", "km2": "km²"}
_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}


def plain(text: str) -> str:
    """A text of the protocol's without its stamps, codes and ids."""
    text = _STAMP.sub(lambda found: f"{found[0][:10]} {found[0][11:16]}{' UTC' * bool(found[1])}", text)
    text = _CODE.sub(lambda found: title_of(found[0]), _ARTIFACT.sub("an earlier result", text))
    for code, symbol in _UNITS.items():
        text = re.sub(rf"\b{code}\b", symbol, text)
    return text.replace("`", "")


def words(code: str) -> str:
    return re.sub("[_-]", " ", code)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


def amount(value: float | None, units: str = "", *, figures: int = 3) -> str:
    if value is None or not math.isfinite(value):
        return "not known"
    whole = abs(value) >= 10 ** (figures - 1)
    number = f"{value:z,.0f}" if whole else f"{round(value, figures):z.{figures}g}"
    return f"{number} {_UNITS.get(units) or units_of(units)}".strip()


def event(variable: str, threshold: float, units: str, direction: str = "above", hours: float = 0) -> str:
    """Such as "rain of 16 mm/h or more"."""
    if counted := {"lightning_flash": "lightning", "storm_report": "hail, damaging wind or a tornado"}.get(
        variable
    ):
        return counted
    name = "rain" if variable == "precipitation_rate" else title_of(variable, hours)
    name = f"a daily {name}" if variable.endswith(("_max", "_min")) and not hours else name
    return f"{name} of {amount(threshold, units)} or {'more' if direction == 'above' else 'less'}"


@dataclass(frozen=True)
class Clock:
    """Writes times as seen from a decision time. With `hide_dates`, days count from its day in UTC."""

    now: datetime
    hide_dates: bool = False

    def day(self, day: date) -> str:
        if not self.hide_dates:
            return f"on {day.day} {day:%B %Y}"
        ahead = (day - self.now.date()).days
        return _NEAR_DAYS.get(ahead) or (f"in {ahead} days" if ahead > 0 else f"{-ahead} days ago")

    def time(self, moment: datetime) -> str:
        moment = moment.astimezone(UTC)
        day = "" if moment.date() == self.now.date() else f" {self.day(moment.date())}"
        return f"{_time_of_day(moment)} UTC{day}"

    def period(self, start: datetime, end: datetime) -> str:
        if start == end:
            return f"at {self.time(end)}"
        first = _time_of_day(start)
        if start.date() != end.date():
            # Even today is named, or the end's day would read as the start's too.
            first += f" UTC {self.day(start.date())}"
        return f"from {first} to {self.time(end)}"

    def plain(self, text: str) -> str:
        def stamp(found: re.Match[str]) -> str:
            try:
                moment = datetime.fromisoformat(found[0])
            except ValueError:
                return found[0]
            return self.time(moment) if found[1] else f"{_time_of_day(moment)} {self.day(moment.date())}"

        def written_day(found: re.Match[str]) -> str:
            try:
                return self.day(datetime.strptime(found[1], "%d %B %Y").replace(tzinfo=UTC).date())
            except ValueError:
                return found[0]

        def bulletin_time(found: re.Match[str]) -> str:
            """It has no year, and lies within a few days."""
            near = (self.now + timedelta(days=days) for days in range(-30, 31))
            day = next((day.date() for day in near if found[0].startswith(f"{day:%d %b}")), None)
            return f"{found[0][7:]} {self.day(day)}" if day else found[0]

        text = _BULLETIN_TIME.sub(bulletin_time, _WRITTEN_DAY.sub(written_day, text))
        return plain(_STAMP.sub(stamp, text))


def _time_of_day(moment: datetime) -> str:
    return f"{moment:%H:%M:%S}" if moment.second else f"{moment:%H:%M}"
