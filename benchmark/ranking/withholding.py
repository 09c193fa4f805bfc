"""What is kept back of hidden tasks. One task's utility, floor, oracle or weight tells how its weather turned out."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

from benchmark.contracts.base import canonical_json

Json = dict[str, Any]
BLANK = "blank"
"""A version's `hidden_means`, if `blank_means` was applied to its boards."""
_STAND_INS = {"utility": 0.0, "floor": 0.0, "oracle": 1.0, "weight": 1.0}
# Without its salt, nobody can try figures against an item's seal until they fit.
_WITHHELD = (*_STAND_INS, "unrated_utility", "excerpt_utilities", "ratings", "salt")
_COMPARED_ACROSS = ("mode", "model", "memory")
"""A board shows figures of those that differ from it on these axes alone: the mode gap, and people."""


def without_figures(item: Mapping[str, Any]) -> Json:
    """A hidden item as it is given out until its answer is released."""
    return {**{key: value for key, value in item.items() if key not in _WITHHELD}, "withheld": True}


def with_stand_ins(item: Any) -> Any:
    """An item that boards can be built from. If it is withheld, only their counts and costs are then true."""
    return {**item, **_STAND_INS} if item.get("withheld") else item


def blank_means(boards: Iterable[Any], pooled: Iterable[Any], entries: Mapping[str, Any]) -> None:
    """Clears the contracts' means on the boards with hidden tasks. Over few tasks, a mean is a task's own."""
    hidden = {canonical_json(group["board"]) for group in pooled if not entries[group["entry"]]["person"]}
    rows = (row for board in boards if canonical_json(board["axes"]) in hidden for row in board["rows"])
    for track in (track for row in rows for track in row["tracks"].values()):
        for contract in track["contracts"].values():
            contract.update(utility=None, floor=None, oracle=None)


def linked_boards(axes: Mapping[str, str]) -> str:
    """A key that is the same for the boards whose figures draw on each other's items."""
    return canonical_json({axis: value for axis, value in axes.items() if axis not in _COMPARED_ACROSS})


def checkable_part(board: Json, unchecked: Container[str]) -> Json:
    """All of a board; or only its counts and costs, if its `linked_boards` are among those with withheld items."""
    if linked_boards(board["axes"]) not in unchecked:
        return board
    rows = {
        row["entry"]: {
            "costs": row["costs"],
            "violations": row["violations"],
            "outcomes": {name: track["outcomes"] for name, track in row["tracks"].items()},
        }
        for row in board["rows"]
    }
    return {**{key: board[key] for key in ("axes", "families", "decision_times", "tasks")}, "rows": rows}
