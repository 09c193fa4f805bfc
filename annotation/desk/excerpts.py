"""Cuts a task down to the events that a person can draw in the time. The task itself stays as it is."""

from benchmark.tasks.models import FIRST_EXCERPT, StoredTask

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
