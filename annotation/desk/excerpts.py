"""Cuts a task down to the events that a person can draw in the time. The task itself stays as it is."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from benchmark.contracts.task import Outcome, Task
from benchmark.tasks.models import FIRST_EXCERPT, StoredTask

if TYPE_CHECKING:
    from benchmark.tracks.contract import Setting, Submission

_USUAL_LEAD_MINUTES = 60
_SHARED = ("cube_id", "cube_version", "protocol_id", "decision_time", "track")
_COPIED = ("family_id", "split", "contract", "hazard")


def excerpt_of(stored: StoredTask, most_events: int) -> StoredTask:
    """A task of its own with the events that end nearest to one hour ahead, whatever their outcome. 0 keeps all."""
    task = stored.task
    events = task.params.get("events", [])
    if not 0 < most_events < len(events):
        return stored
    nearest = sorted(events, key=lambda event: abs(event["end_minutes"] - _USUAL_LEAD_MINUTES))[:most_events]
    cut = task.model_copy(update={"params": {**task.params, "events": [e for e in events if e in nearest]}})
    return StoredTask.objects.get_or_create(
        order=FIRST_EXCERPT * most_events + stored.order,
        **{name: getattr(stored, name) for name in _SHARED},
        defaults={
            "document": StoredTask.document_of(cut),
            **{name: getattr(stored, name) for name in _COPIED},
        },
    )[0]


def whole_of(excerpt: StoredTask) -> StoredTask:
    shared = {name: getattr(excerpt, name) for name in _SHARED}
    return StoredTask.objects.get(order=excerpt.order % FIRST_EXCERPT, **shared)


def utility_on(excerpt: Task, outcome: Outcome, whole: "Submission[Any] | None", setting: "Setting") -> float:
    """What an answer to the whole task earns on the excerpt's events alone."""
    from benchmark.tracks.nowcast.probabilities import GridQuestion, ProbabilityGrid
    from benchmark.tracks.scoring import score_task

    cut = None
    if whole:
        grid, question = whole.product(whole.answer.forecast, ProbabilityGrid), excerpt.asked(GridQuestion)
        steps = grid.steps[[grid.question.events.index(event) for event in question.events]]
        cut = replace(whole, products={whole.answer.forecast: ProbabilityGrid(question, steps)})
    return score_task(excerpt, outcome, cut, setting).utility
