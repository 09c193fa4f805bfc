from typing import Any

from agentrun.runs.models import Run
from agentrun.runs.services import finish_if_complete, plan_episodes, queue_episodes
from agentrun.runs.suites import task_set_for, task_set_of
from benchmark.suites.cache import get_suite
from benchmark.tasks.selection import Selection
from wrb_web.jobs.services import JobContext, job_handler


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
def load_suite(job: JobContext, name: str) -> None:
    suite = get_suite(name, progress=job.progress)
    for split in suite.card.splits:
        task_set_of(suite, Selection(suite=name, splits=(split,)), job.progress)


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
