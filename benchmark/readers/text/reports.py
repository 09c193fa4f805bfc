"""Storm reports of any origin as rows of one shape."""

import math
import re
from typing import TYPE_CHECKING, Any

from benchmark.contracts.objects import CANONICAL_UNITS

if TYPE_CHECKING:
    import pandas as pd

_EVENTS = {
    "heat": r"heat",
    "cold": r"cold|chill|frost|freeze",
    "hail": r"hail",
    "tornado": r"tornado|landspout",
    "wind": r"wind|wnd|downburst",
    "flood": r"flood",
    "heavy_rain": r"heavy rain",
}
_CONVERSIONS = {
    "mph": ("m s-1", 0.44704, 0.0),
    **dict.fromkeys(("kt", "kts", "knots"), ("m s-1", 1852 / 3600, 0.0)),
    **dict.fromkeys(("inch", "inches", "in"), ("mm", 25.4, 0.0)),
    "f": ("degC", 5 / 9, -160 / 9),
}


def event_of(reported_as: str) -> str:
    return next((event for event, words in _EVENTS.items() if re.search(words, reported_as, re.I)), "other")


def report(reported_as: str, magnitude: float, units: str, **columns: Any) -> dict[str, Any]:
    """A tornado's magnitude is its rating, with the unit `EF` or `F`."""
    event = event_of(reported_as)
    canonical, factor, offset = _CONVERSIONS.get(
        "" if event == "tornado" else units.lower(), (units, 1.0, 0.0)
    )
    return {
        "value": 1.0,
        "event": event,
        "reported_as": reported_as,
        "magnitude": round(magnitude * factor + offset, 3),
        "magnitude_units": "" if math.isnan(magnitude) else canonical,
        **columns,
    }


def rating(text: str) -> tuple[float, str]:
    found = re.fullmatch(r"(E?F)?([0-5])", text.strip().upper())
    return (float(found[2]), found[1] or "EF") if found else (math.nan, "")


def report_rows(reports: list[dict[str, Any]]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(reports).assign(variable="storm_report", units=CANONICAL_UNITS["storm_report"])
