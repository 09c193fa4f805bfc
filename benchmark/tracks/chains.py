"""Protocol 2's chains: at most one task a track, each told what the later ones will need."""

from collections.abc import Sequence

from benchmark.contracts.task import Task

_NEEDS = {
    "T1": "a probability for each threat: call claim_threats on your forecast before you submit",
    "T3": "the action for each place: call claim_actions on your cards before you submit",
}


def needed_later(tasks: Sequence[Task], position: int) -> str:
    """What the chain's later tasks will need from this one; empty if nothing."""
    task = tasks[position]
    later = [one.track for one in tasks[position + 1 :] if one.track in ("T3", "T4")]
    if not later or "threats" not in task.params or task.track == "T4":
        return ""
    return (
        f"{' and '.join(later)} will read only your claims, and need {_NEEDS.get(task.track, _NEEDS['T1'])}."
    )
