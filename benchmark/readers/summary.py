"""What was read, as lines for a terminal."""

from collections.abc import Iterator
from typing import Any

_FACTS = (
    "format",
    "producer",
    "sheet",
    "header_row",
    "encoding",
    "layout",
    "rows",
    "skipped_lines",
    "missing",
    "rain_window",
)


def summary(shown: dict[str, Any]) -> Iterator[str]:
    for key in _FACTS:
        if (value := shown.get(key)) not in (None, "", []):
            yield f"{key.replace('_', ' '):<14}{', '.join(map(str, value)) if isinstance(value, list) else value}"
    for column in shown.get("columns", ())[:60]:
        yield f"{'column':<14}{column['name']}: {', '.join(filter(None, (column['role'], column['unit'])))}"
    if shown.get("period"):
        yield f"{'period':<14}{' to '.join(shown['period'])}"
    for own in (own for own in shown.get("ranges", ()) if own["min"] is not None):
        yield f"{'range':<14}{own['variable']}: {own['min']:g} to {own['max']:g} ({own['units'] or 'no unit stated'})"
    yield from (f"{'question':<14}{question}" for question in shown.get("questions", ()))
