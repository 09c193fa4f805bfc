"""From how a task ended to its score."""

from typing import Any

from benchmark.contracts.task import FAILED, Outcome, Score, Task
from benchmark.tracks.contract import Setting, Submission
from benchmark.tracks.registry import contracts


def score_task(task: Task, outcome: Outcome, submission: Submission[Any] | None, setting: Setting) -> Score:
    """A failure keeps the floor's metrics, so that failing on hard cases does not take them out of the pool."""
    contract = contracts()[task.contract]
    score = contract.score(task, submission if outcome == "answered" else None, setting)
    if outcome in FAILED:
        return score.model_copy(update={"utility": contract.worst(task, score, setting)})
    return score
