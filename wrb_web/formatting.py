"""Times and numbers as people read them, for pages and commands."""

import math
from datetime import UTC, datetime
from typing import Any

MISSING = "–"


def utc(value: datetime | str | None, precision: str = "minutes") -> str:
    """`2019-06-10 21:04 UTC`. `utc:"seconds"` adds the seconds."""
    if not value:
        return MISSING
    try:
        moment = datetime.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        return str(value)
    if moment.tzinfo:
        moment = moment.astimezone(UTC)
    return moment.strftime("%Y-%m-%d %H:%M:%S UTC" if precision == "seconds" else "%Y-%m-%d %H:%M UTC")


def number(value: Any, decimals: int | None = None) -> str:
    """Thousands separated, to `decimals` places or else three significant figures. Undefined is a dash."""
    try:
        amount = float(value)
    except (TypeError, ValueError):
        return MISSING
    if not math.isfinite(amount):
        return MISSING
    if decimals is not None:
        return f"{amount:z,.{int(decimals)}f}"
    return f"{amount:z,.0f}" if amount.is_integer() or abs(amount) >= 100 else f"{amount:.3g}"
