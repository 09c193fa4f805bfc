from typing import Any

from django.conf import settings

from agentrun.runs.models import Run
from agentrun.runs.services import finish_if_complete, plan_episodes, queue_episodes
from agentrun.runs.suites import task_set_for, task_set_of
from benchmark.suites.cache import cubes_of, get_suite
from benchmark.tasks.selection import Selection
from wrb_web.jobs.groups import work_through
from wrb_web.jobs.services import Job, JobContext, enqueue, job_handler


@job_handler("runs.prepare")
def prepare(job: JobContext, run_id: str, selection: dict[str, Any] | None = None) -> None:
    from agentrun.agents.registry import find_agent

    run = Run.objects.get(pk=run_id)
    if run.state == Run.State.PREPARING:
        run.task_set = run.task_set or task_set_for(Selection.model_validate(selection), job.progress)
        plan_episodes(run)
    if run.state == Run.State.RUNNING and run.kind == Run.Kind.BUILT_IN and not finish_if_complete(run):
        queue_episodes(run, in_order=find_agent(run.agent).in_order or run.memory != "frozen")


@job_handler("runs.load_suite")
def load_suite(job: JobContext, name: str, events: int = 0) -> None:
    """Each event of a recipe over the archives is a job of its own, so that workers build them side by side."""
    parts = Job.objects.filter(kind="runs.build_event", arguments__whole=str(job.job.pk))
    for number in range(parts.count() + 1, events + 1):
        title = f"Build event {number} of {name}"
        enqueue(
            "runs.build_event", owner=job.owner, title=title, queue="bulk", whole=job.job.pk, number=number
        )
    work_through(
        parts, lambda: job.progress(parts.exclude(finished_at=None).count(), events, "Building events")
    )
    suite = get_suite(name, events=events, archives=settings.WRB_ARCHIVE_URLS, progress=job.progress)
    for split in suite.card.splits:
        task_set_of(suite, Selection(suite=name, splits=(split,)), job.progress)


@job_handler("runs.build_event")
def build_event(job: JobContext, whole: str, number: int) -> None:
    from benchmark.suites.conus import events, slots

    if Job.objects.filter(pk=whole, finished_at=None, cancel_requested=False).exists():
        events.build_event(slots.slots(number)[-1], cubes_of("conus-1"), settings.WRB_ARCHIVE_URLS)


@job_handler("runs.play")
def play(job: JobContext, run_id: str, first: int, stop: int) -> None:
    from agentrun.runs.playing import play_batch

    run = Run.objects.select_related("task_set__protocol").get(pk=run_id)
    if run.state == Run.State.RUNNING:
        play_batch(run, first, stop, job.progress)
        finish_if_complete(run)


@job_handler("runs.compare")
def compare(job: JobContext, run_id: str, other_id: str) -> dict[str, Any]:
    from agentrun.runs.analysis import comparison_json

    return comparison_json(Run.objects.get(pk=other_id), [Run.objects.get(pk=run_id)])


@job_handler("runs.give_up")
def give_up(job: JobContext, run_id: str) -> None:
    from agentrun.runs.live import time_out_rest

    time_out_rest(Run.objects.get(pk=run_id), job.progress)
