"""A ledger as steps: each call with all that it wrote, and the budget spent by then."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

from agentrun.ledger.chain import Entry, Ledger
from agentrun.ledger.events import Event, ListedFinding, OpenEvent, ResultEvent

_SHORT = 110
_DIGEST = re.compile(r"(a-)?[0-9a-f]{12,}")
_POSITIONAL = ("prev", "v", "seq", "call")


@dataclass
class Step:
    entries: list[Entry]
    task: int
    spent: float = 0.0
    share: float = 0.0
    """Of the budget, in percent."""

    def _events(self) -> Iterator[Event]:
        return (entry.event for entry in self.entries)

    @property
    def seq(self) -> int:
        return self.entries[0].event["seq"]

    @property
    def title(self) -> str:
        first = self.entries[0].event
        if first["type"] == "task":
            return f"Task {first['position'] + 1}: {first['task']['track']} {first['task']['contract']}"
        return str(first.get("tool") or first.get("outcome") or first["type"])

    @property
    def is_task(self) -> bool:
        return self.entries[0].event["type"] == "task"

    @property
    def arguments(self) -> str:
        first = self.entries[0].event
        given = first["arguments"] if first["type"] == "call" else {}
        text = ", ".join(
            f"{name} {json.dumps(value, ensure_ascii=False)}"
            for name, value in given.items()
            if value not in (None, [])
        )
        return _shorten(text or (first["reason"] if first["type"] == "stop" else ""))

    @property
    def outcome(self) -> ResultEvent | None:
        return next((event for event in self._events() if event["type"] == "result"), None)

    @property
    def result(self) -> str:
        value = self.outcome.get("value") if self.outcome else None
        return (
            _shorten(
                str(value.get("artifact") or value.get("outcome") or json.dumps(value, ensure_ascii=False))
            )
            if value
            else ""
        )

    @property
    def findings(self) -> list[ListedFinding]:
        return [
            finding for event in self._events() if event["type"] == "verdict" for finding in event["findings"]
        ]

    @property
    def text(self) -> str:
        return "\n".join(
            json.dumps(entry.body, indent=1, ensure_ascii=False)[:20_000] for entry in self.entries
        )

    def content(self) -> list[dict[str, Any]]:
        return [
            {key: value for key, value in entry.body.items() if key not in _POSITIONAL}
            for entry in self.entries
        ]


def _shorten(text: str) -> str:
    return text if len(text) <= _SHORT else f"{text[:_SHORT]}…"


def steps_of(ledger: Ledger) -> list[Step]:
    steps: list[Step] = []
    task, spent, budget = 0, 0.0, next(ledger.events(OpenEvent))["budget"]["cost"] or 1
    for entry in ledger.entries[1:]:
        event = entry.event
        task = event["position"] if event["type"] == "task" else task
        failed = event["type"] == "stop" and event["outcome"] in ("crashed", "timed_out")
        if event["type"] in ("task", "call") or failed:
            steps.append(Step([], task))
        if event["type"] == "result" and "charge" in event:
            spent += event["charge"]["cost"]
        steps[-1].entries.append(entry)
        steps[-1].spent, steps[-1].share = spent, round(100 * spent / budget, 1)
    return steps


def side_by_side(left: list[Step], right: list[Step]) -> list[dict[str, Any]]:
    """Marks the first step at which anything differs, and the first at which the participants act differently."""
    rows, differed, acted = [], False, False
    for pair in zip_longest(left, right):
        differs = None in pair or pair[0].content() != pair[1].content()
        acts = None in pair or _action(pair[0]) != _action(pair[1])
        rows.append(
            {"steps": pair, "first_difference": differs and not differed, "first_action": acts and not acted}
        )
        if differs and not differed and None not in pair:
            rows[-1]["changes"] = list(islice(_changes(pair[0].content(), pair[1].content()), 4))
        differed, acted = differed or differs, acted or acts
    return rows


def _action(step: Step) -> tuple[str, str]:
    """Artifact ids follow the evidence, so a call that differs only in them is the same action."""
    return step.title, re.sub(r"a-[0-9a-f]{12}", "", json.dumps(step.entries[0].body.get("arguments")))


def _changes(left: Any, right: Any, name: str = "") -> Iterator[str]:
    if isinstance(left, dict) and isinstance(right, dict):
        for key in sorted(left.keys() | right.keys()):
            yield from _changes(left.get(key), right.get(key), key)
    elif isinstance(left, list) and isinstance(right, list):
        for one, other in zip_longest(left, right):
            yield from _changes(one, other, name)
    elif left != right and not _DIGEST.fullmatch(str(left or right)):
        yield f"{name}: {_shorten(str(left))} against {_shorten(str(right))}"
