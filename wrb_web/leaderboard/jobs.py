import time
from typing import Any

from benchmark.tasks.building import Selection, build_task_set
from wrb_web.jobs.services import Job, JobContext, job_handler
from wrb_web.leaderboard.models import Version


@job_handler("leaderboard.build_task_set")
def build(job: JobContext, selection: dict[str, Any]) -> dict[str, Any]:
    return {"task_set": build_task_set(Selection.model_validate(selection), job.progress).pk}


@job_handler("leaderboard.demo")
def publish_demo(job: JobContext) -> None:
    """Waits for the demo's runs, and helps with them so that one worker is enough."""
    from agentrun.runs.models import Run
    from wrb_web.jobs.services import run_inline
    from wrb_web.leaderboard.publishing import publish, publishable_runs

    assert job.owner
    demo = Run.objects.filter(owner=job.owner, kind=Run.Kind.BUILT_IN, created_at__lt=job.job.created_at)
    while (
        waiting := Job.objects.filter(runs__in=demo, finished_at=None).order_by("state", "created_at").first()
    ):
        job.progress(0, 0, "Waiting for the demo's runs")
        if not run_inline(waiting).finished:
            time.sleep(0.5)
    runs = list(publishable_runs().filter(pk__in=demo, task_set__simulated=True))
    if runs and not Version.objects.filter(name="demo").exists():
        publish(
            job.owner, "demo", runs, note="A demonstration on simulated data. It says nothing of real skill."
        )
