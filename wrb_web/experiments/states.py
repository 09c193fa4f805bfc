"""A suite's hidden conditions, as the groups by which one run is reported."""

from typing import TYPE_CHECKING

from benchmark.contracts.task import Conditions

if TYPE_CHECKING:
    import pandas as pd

CLEAN, LOOK_ALIKE, NATURAL = "clean", "look-alike", "natural fault"
DECIDED, UNDECIDED = "injected fault that rules decide", "injected fault that rules cannot decide"
STATES = (CLEAN, LOOK_ALIKE, DECIDED, UNDECIDED, NATURAL)
_PROVED_BY_RULES = ("coordinate-shift",)


def state_of(hidden: Conditions | None) -> str:
    from benchmark.tracks.nowcast import gauges

    if not hidden or not hidden.fault:
        return LOOK_ALIKE if hidden and hidden.state == "look-alike" else CLEAN
    if hidden.fault == gauges.NATURAL:
        return NATURAL
    return DECIDED if hidden.fault in _PROVED_BY_RULES else UNDECIDED


def is_injected(items: "pd.DataFrame") -> "pd.Series":
    """By the run, or by the task's own conditions."""
    asked = items["fault"] != ""
    return asked | items["state"].isin([DECIDED, UNDECIDED]) if "state" in items else asked


def by_state(items: "pd.DataFrame") -> "pd.DataFrame":
    """The rows with their task's state as their condition."""
    ordered = items.sort_values("state", key=lambda states: states.map(STATES.index), kind="stable")
    return ordered.assign(condition=ordered["state"])
