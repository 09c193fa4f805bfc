"""Starting, planning, finishing, cancelling and resuming runs."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any, Literal

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field

from agentrun.runs.models import Run, StoredEpisode
from benchmark.contracts.base import Record
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import BudgetName
from benchmark.contracts.task import Mode
from benchmark.evidence.partner_access import (
    is_partner_data,
)
from benchmark.evidence.services import find_cubes
from benchmark.suites.cache import find_recipe
from benchmark.tasks.building import Selection, group_tasks
from benchmark.tasks.episodes import episode_seed
from benchmark.tasks.models import OPEN_SPLITS, StoredTask, TaskSet
from wrb_web.accounts.models import User
from wrb_web.bulk import copy_rows
from wrb_web.jobs import services as jobs
from wrb_web.jobs.groups import JobGroup, work_through

SMALLEST_BATCH = 4
PLANNED_AT_ONCE = 5000
_ROUNDS_A_BATCH = 16
"""Of episodes that are played at once. A batch's last round is not full."""
_FLAGS = ("frontier", "practice", "spoiled", "experiment", "unranked")


class RunSettings(Record):
    agent: str = Field(min_length=1, max_length=120)
    budget: BudgetName = "standard"
    mode: Mode = "oracle"
    fault: str = ""
    severity: float = Field(0.7, gt=0, le=1)
    memory: Literal["frozen", "autonomous", "governed"] = "frozen"
    model: str = Field("", max_length=200)
    expert: Literal["", "live"] = ""
    seed: int = Field(0, ge=0, lt=2**63)
    repeats: int = Field(1, ge=1, le=100)
    concurrency: int | None = Field(None, ge=1, le=512, exclude=True)
    """For a language model's run; by default WRB_LLM_CONCURRENCY."""


def start_run(
    owner: User, settings: RunSettings, tasks: Selection | TaskSet, kind: str = Run.Kind.BUILT_IN
) -> Run:
    """Queues a built-in agent's run, or lays out an outside agent's. Only an admin gets the test split."""
    from agentrun.agents.registry import find_agent
    from agentrun.runs.equipment import prepare

    if kind == Run.Kind.BUILT_IN:
        find_agent(settings.agent)
    arguments: dict[str, Any] = {}
    if isinstance(tasks, Selection):
        tasks.check()
        if tasks.suite:
            find_recipe(tasks.suite).name_of(tasks.draw)
            tasks = tasks.model_copy(update={"splits": tasks.splits or ("dev",)})
        elif any(
            is_partner_data(cube)
            for cube in find_cubes(tasks.cubes, held_out=owner.is_admin)
            if not owner.is_admin
        ):
            raise Refusal("Partner data is run through a submission, or by an admin")
        splits = tasks.splits or (() if owner.is_admin else OPEN_SPLITS)
        if not owner.is_admin and not set(splits) <= set(OPEN_SPLITS):
            raise Refusal("only an admin may run the test split")
        faults = tuple(filter(None, re.split(r"[+,]", settings.fault)))
        arguments["selection"] = tasks.model_copy(
            update={"splits": tuple(map(str, splits)), "mode": settings.mode, "faults": faults}
        )
    with transaction.atomic():
        run = create_run(owner, settings, tasks if isinstance(tasks, TaskSet) else None, kind=kind)
        if kind == Run.Kind.BUILT_IN:
            protocol = tasks.protocol_format if isinstance(tasks, Selection) else tasks.protocol.rules.format
            prepare(run, find_agent(settings.agent).under(protocol))
        if kind != Run.Kind.BUILT_IN and run.task_set and run.task_set.card["tasks"] <= PLANNED_AT_ONCE:
            plan_episodes(run)
            return run
        title = f"Prepare a run of {run.agent}"
        JobGroup(run).add("runs.prepare", title, run_id=run.pk, **arguments)
    return run


def create_run(owner: User, settings: RunSettings, task_set: TaskSet | None, **fields: Any) -> Run:
    from benchmark.faults import parse_fault

    parse_fault(settings.fault)
    details = dict(fields.pop("details", {}))
    if settings.concurrency:
        details["concurrency"] = settings.concurrency
    # The first release took these flags among the details.
    flags = {name: details.pop(name) for name in _FLAGS if name in details}
    flags["live_expert"] = details.pop("expert", settings.expert) == "live"
    flags["open_model"] = details.pop("model_class", "") == "open"
    return Run.objects.create(
        owner=owner,
        task_set=task_set,
        details=details,
        **settings.model_dump(exclude={"expert"}),
        **flags | fields,
    )


def plan_episodes(run: Run, groups: Iterable[Sequence[StoredTask]] | None = None) -> None:
    """Lays out the run's episodes in time order, once. By default they cover its whole task set."""
    with transaction.atomic():
        mine = Run.objects.filter(pk=run.pk)
        if mine.filter(state=Run.State.PREPARING).update(state=Run.State.RUNNING, task_set=run.task_set):
            chosen = _groups_of(run) if groups is None else groups
            attempts = ((group, repeat) for group in chosen for repeat in range(run.repeats))
            rows, planned = (new_episode(run, n, *attempt) for n, attempt in enumerate(attempts)), 0
            while batch := list(islice(rows, 2000)):
                copy_rows(StoredEpisode, batch)
                planned += len(batch)
            by_id = Run.objects.filter(task_set=run.task_set_id, resamples_by_id=True).exclude(task_set=None)
            mine.update(planned=planned, resamples_by_id=by_id.exists())
    run.refresh_from_db()


def _groups_of(run: Run) -> Iterator[Sequence[StoredTask]]:
    """One snapshot at a time, so that memory does not grow with the task set."""
    assert run.task_set
    tasks = run.task_set.tasks.defer("document").order_by("decision_time", "cube_id").iterator(2000)
    for _, of_snapshot in groupby(tasks, lambda task: (task.decision_time, task.cube_id)):
        yield from group_tasks(
            of_snapshot, "chain" if run.mode == "chain" else "oracle", run.task_set.protocol.rules.format
        )


def new_episode(run: Run, position: int, tasks: Sequence[StoredTask], repeat: int = 0) -> StoredEpisode:
    first = tasks[0]
    return StoredEpisode(
        run=run,
        position=position,
        repeat=repeat,
        cube_id=first.cube_id,
        family_id=first.family_id,
        decision_time=first.decision_time,
        task_ids=[task.pk for task in tasks],
        seed=episode_seed(first, run.seed, repeat),
        fault=run.fault,
    )


def queue_episodes(run: Run, *, in_order: bool) -> None:
    """As many batches as episodes in each: enough to share among workers, and few beside their own cost."""
    from agentrun.runs.spending import episodes_at_once

    size = run.planned if in_order else max(SMALLEST_BATCH, math.isqrt(run.planned))
    if (at_once := episodes_at_once(run)) > 1:
        size = max(size, _ROUNDS_A_BATCH * at_once)
    unclosed = run.episodes.exclude(state=StoredEpisode.State.CLOSED).values_list("position", flat=True)
    with transaction.atomic():
        Run.objects.select_for_update().get(pk=run.pk)
        if (group := JobGroup(run)).unfinished(kind="runs.play").exists():
            return
        batches = (
            (
                f"{run}: episodes {first + 1} to {min(first + size, run.planned)}",
                {"run_id": run.pk, "first": first, "stop": first + size},
            )
            for first in sorted({position // size * size for position in unclosed})
        )
        group.fan_out("runs.play", batches)


def finish_if_complete(run: Run) -> bool:
    """Call it after closing an episode, outside that transaction, so that the last to close one sees them all."""
    if not run.task_set_id or run.episodes.exclude(state=StoredEpisode.State.CLOSED).exists():
        return False
    from agentrun.runs.analysis import summary_of

    summary = summary_of(run)
    headline = summary.model_dump(include={"gwas", "failed", "critical_violations", "passes_gate"})
    headline |= summary.mean_costs.model_dump(include={"cost", "latency_seconds"})
    headline |= {
        "gate": summary.gate,
        "scores": {name: track.score for name, track in summary.tracks.items()},
    }
    Run.objects.filter(pk=run.pk, state=Run.State.RUNNING).update(
        state=Run.State.FINISHED,
        summary=summary.model_dump(mode="json"),
        headline=headline,
        finished_at=timezone.now(),
    )
    run.refresh_from_db()
    return True


def summarise_run(run: Run) -> dict[str, Any]:
    """`analysis.summary_of`, as JSON."""
    from agentrun.runs.analysis import summary_of

    return summary_of(run).model_dump(mode="json")


def stop_run(run: Run, state: str, error: str = "") -> None:
    """Closed episodes are kept, and `resume_run` plays the rest."""
    active = Run.objects.filter(pk=run.pk, state__in=[Run.State.PREPARING, Run.State.RUNNING])
    if active.update(state=state, error=error):
        JobGroup(run).cancel()
    run.refresh_from_db()


def give_up(run: Run) -> None:
    """Queues the timing out of all that an outside agent has left undone."""
    if run.frontier:
        raise Refusal("a run on the Frontier ends with its season")
    if run.state == Run.State.PREPARING:
        stop_run(run, Run.State.CANCELLED)
    elif run.active and not JobGroup(run).unfinished(kind="runs.give_up").exists():
        JobGroup(run).add("runs.give_up", f"Finish a run of {run.agent}", run_id=run.pk)


def notice_stopped_jobs(run: Run) -> None:
    """A run whose job failed or was cancelled from elsewhere would otherwise wait for ever."""
    if run.active and (job := JobGroup(run).first_stopped()):
        stop_run(run, job.state, job.error)


def resume_run(run: Run) -> None:
    if run.active or run.state == Run.State.FINISHED or not run.planned:
        raise Refusal("only a run that was stopped after its tasks were built can be resumed")
    with transaction.atomic():
        run.jobs.clear()
        Run.objects.filter(pk=run.pk).update(state=Run.State.RUNNING, error="")
        if run.kind == Run.Kind.BUILT_IN:
            title = f"Resume a run of {run.agent}"
            JobGroup(run).add("runs.prepare", title, run_id=run.pk)
    run.refresh_from_db()


def closed_count(run: Run) -> int:
    return run.planned - run.episodes.exclude(state=StoredEpisode.State.CLOSED).count()


def wait_for_run(run: Run, watcher: jobs.Watcher | None = None) -> Run:
    """Follows a run to its end, playing it here if there is no worker. Raises what stopped it."""

    def watch(done: int, total: int, text: str) -> None:
        if watcher:
            planned = Run.objects.get(pk=run.pk)
            watcher(
                *(
                    (closed_count(planned), planned.planned, "Episodes")
                    if planned.planned
                    else (done, total, text)
                )
            )

    try:
        JobGroup(run).wait(watch)
    except KeyboardInterrupt:
        stop_run(run, Run.State.CANCELLED)
        raise
    finally:
        run.refresh_from_db()
        notice_stopped_jobs(run)
    return run


def earlier_runs_finished(job: jobs.JobContext) -> QuerySet[Run]:
    """Waits for the built-in runs that the job's owner started before it, and helps, so that one worker is enough."""
    runs = Run.objects.filter(owner=job.owner, kind=Run.Kind.BUILT_IN, created_at__lt=job.job.created_at)
    work_through(
        jobs.Job.objects.filter(runs__in=runs), lambda: job.progress(0, 0, "Waiting for earlier runs")
    )
    return runs


def find_run(name: str) -> Run:
    """By its id, or the start of it."""
    found = list(Run.objects.filter(pk__startswith=name.strip().lower())[:2]) if name.strip() else []
    if len(found) != 1:
        raise Refusal(f"{'more than one run' if found else 'no run'} has an id that starts with {name!r}")
    return found[0]
