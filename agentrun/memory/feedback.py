"""Gives an outside agent the truth of its closed tasks, once the run's time has reached it."""

from datetime import datetime
from typing import Any

import numpy as np

from agentrun.memory.arrivals import score_known_at
from agentrun.runs.models import Run, StoredEpisode
from benchmark.contracts.errors import Refusal
from benchmark.contracts.snapshot import Truth
from benchmark.contracts.task import Task
from benchmark.tracks.short_term.observations import observed
from benchmark.tracks.short_term.targets import targets_in
from benchmark.truth import open_truth

Json = dict[str, Any]
PAGE = 100


def feedback(run: Run, start: int) -> Json:
    """Of the episodes from position `start` on. `next` is the first that still awaits some truth."""
    hidden = bool(run.task_set and run.task_set.hidden)
    if hidden and run.memory == "frozen":
        raise Refusal(
            "a Frozen run on hidden tasks gets no feedback; it can buy past observations with `fetch`"
        )
    opened = run.episodes.exclude(state=StoredEpisode.State.PLANNED).order_by("position")
    now = opened.values_list("decision_time", flat=True).last()
    unclosed = run.episodes.exclude(state=StoredEpisode.State.CLOSED).order_by("position")
    if now and (earliest := unclosed.values_list("decision_time", flat=True).first()):
        now = min(
            now, earliest
        )  # With several episodes open, the run's time is that of the one furthest behind.
    over = run.state == Run.State.FINISHED and not hidden
    found, following = [], start
    for row in opened.filter(position__gte=start).select_related("cube")[:PAGE]:
        if not (results := list(row.results.defer("metrics").order_by("position"))):
            break
        stored, complete = row.stored_tasks(), True
        truth = open_truth(row.cube, row.truth_version or stored[0].cube_version)
        for result, task in zip(results, (one.task for one in stored), strict=True):
            at = score_known_at(task, truth)
            if over or (at and now and at <= now):
                scores = {
                    name: None if hidden else getattr(result, name) for name in ("utility", "floor", "oracle")
                }
                found.append(
                    {
                        "episode": row.pk,
                        "position": row.position,
                        "task": result.position,
                        **_truth(task, truth, at),
                        **scores,
                    }
                )
            elif at:
                complete = False
        following += complete and following == row.position
    return {"now": now, "next": following, "truths": found}


def _truth(task: Task, truth: Truth, at: datetime | None) -> Json:
    reports = None
    if task.track == "T2" and (targets := targets_in(task.params)).stations:
        values = observed(targets, truth)
        reports = targets.model_dump(mode="json", include={"variable", "units", "times", "stations"})
        reports["values"] = np.where(np.isnan(values), None, values.round(4)).tolist()  # type: ignore[call-overload]
    return {
        "contract": task.contract,
        "decision_time": task.decision_time,
        "available_time": at,
        "observed": reports,
    }
