"""Hides a case's date by moving every date that leaves the server, and moving back those that come in."""

import json
import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, Self

_SHOWN_DAY = date(2000, 1, 15)
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d-\d\d-\d\d(?!\d)")


@dataclass(frozen=True)
class Calendar:
    shift: timedelta

    @classmethod
    def of(cls, decision_time: datetime, *, hidden: bool) -> Self:
        return cls(_SHOWN_DAY - decision_time.date() if hidden else timedelta())

    def outward(self, value: Any) -> Any:
        return _moved(value, self.shift)

    def inward(self, value: Any) -> Any:
        return _moved(value, -self.shift)


def _moved(value: Any, shift: timedelta) -> Any:
    def move(match: re.Match[str]) -> str:
        try:
            day = date.fromisoformat(match[0])
        except ValueError:
            return match[0]
        # A layer with no known release is dated 1900, and moving that fixed day would give the shift away.
        return match[0] if day.year == 1900 else (day + shift).isoformat()

    return json.loads(_DATE.sub(move, json.dumps(value))) if shift else value
