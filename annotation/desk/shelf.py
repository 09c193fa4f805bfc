"""The evidence shelf: every series with its price and age, and those that bear on the task first."""

from collections.abc import Sequence
from datetime import timedelta

from agentrun.episode.engine import Episode
from agentrun.episode.interface import Json
from agentrun.episode.view import variables_of
from agentrun.ledger.events import HealthEvent
from benchmark.displays.viewing import span_of, title_of
from benchmark.presentation.base import Presentation
from benchmark.presentation.words import plain, sentence

_LOOK_BACK_HOURS = {
    "radar": 1,
    "satellite": 1,
    "lightning": 1,
    "station": 73,
    "sounding": 12,
    "text": 24,
    "report": 6,
}
"""By kind of source: enough for a loop or a meteogram."""
_UNDATED_MINUTES = 5e6
_TITLES = {
    "bulletin": "Status of the sources",
    "notice": "Notices",
    "log": "Duty log",
    "claim_record": "Record of past chances",
    "gauge_error": "Each gauge's past error",
}


def series_title(variable: str, hours: float = 0) -> str:
    return _TITLES.get(variable) or sentence(title_of(variable, hours))


def windows_of(source: Json, variable: str) -> list[float]:
    """Protocol 1 lists only that of the newest object."""
    listed = [newest["variables"].get(variable, []) for newest in source.get("newest", ())]
    newest = [one["window_hours"] for one in variables_of(source) if one["variable"] == variable]
    return list(dict.fromkeys([*newest, *(hours for windows in listed for hours in windows)]))


def _bears(presentation: Presentation, source: str, variable: str) -> bool:
    """From the task's words and parameters alone, so that it says nothing of a fault."""
    task = presentation.task
    match presentation.form:
        case "reading" if not task.params:
            return f'"{source}"' in task.question
        case "reading":
            return (source, variable) == (task.params["source"], task.params["variable"])
        case "gauges":
            return source in task.params["groups"] or variable == "gauge_error"
        case "cards":
            return variable in ("notice", "log", "claim_record")
        case "message":
            return False
    return variable in (*presentation.variables(), "bulletin")


def _verdict(check: Json) -> str:
    unusual = [check["meanings"][name].lower() for name in check.get("unusual", ())]
    findings = [plain(finding["message"]) for finding in check["findings"]]
    found = "; ".join([*findings, *(f"unusual: {meaning}" for meaning in unusual)])
    return sentence(found) if found else "The checks find nothing wrong"


def shelf_of(
    episode: Episode, presentation: Presentation, sources: Sequence[Json], log: Sequence[Json]
) -> list[Json]:
    health = {entry["source"]: entry["status"] for entry in episode.ledger.events(HealthEvent)}
    checks = {
        (step["result"]["source"], step["result"]["variable"]): _verdict(step["result"])
        for step in log
        if step["tool"] == "check_quality"
    }
    params = presentation.task.params
    asked = params.get("basis", params)

    def line(source: Json, listed: Json) -> Json:
        name, variable, minutes = source["source"], listed["variable"], listed["age_minutes"]
        windows = windows_of(source, variable)
        arguments = {"hours": 0 if presentation.form == "gauges" else _LOOK_BACK_HOURS.get(source["kind"], 0)}
        if variable == asked.get("variable") and len(windows) > 1 and asked.get("window_hours") in windows:
            arguments["window_hours"] = asked["window_hours"]
        return {
            **listed,
            "title": series_title(variable),
            "age": "undated" if minutes > _UNDATED_MINUTES else f"{span_of(timedelta(minutes=minutes))} old",
            "bears": _bears(presentation, name, variable),
            "fetch": {"source": name, "variable": variable, **arguments},
            "checked": checks.get((name, variable)),
        }

    shelf = [
        {
            **{key: source[key] for key in ("source", "kind", "price")},
            "variables": [line(source, listed) for listed in variables_of(source)],
            "bought": source["source"] in episode.work.account.bought,
            "health": health.get(source["source"]),
        }
        for source in sources
    ]
    first = [asked.get("source"), *params.get("groups", ())]
    return sorted(shelf, key=lambda one: (one["source"] not in first, one["kind"] not in ("radar", "text")))
