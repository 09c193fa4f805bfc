from typing import Any

from agentrun.runs.services import earlier_runs_finished
from benchmark.tasks.building import Selection, build_task_set
from wrb_web.jobs.services import JobContext, job_handler
from wrb_web.leaderboard.models import Version


@job_handler("leaderboard.build_task_set")
def build(job: JobContext, selection: dict[str, Any]) -> dict[str, Any]:
    return {"task_set": build_task_set(Selection.model_validate(selection), job.progress).pk}


@job_handler("leaderboard.demo")
def publish_demo(job: JobContext) -> None:
    from wrb_web.leaderboard.publishing import publish, publishable_runs

    assert job.owner
    demo = earlier_runs_finished(job)
    runs = list(publishable_runs().filter(pk__in=demo, task_set__simulated=True))
    if runs and not Version.objects.filter(name="demo").exists():
        publish(
            job.owner, "demo", runs, note="A demonstration on simulated data. It says nothing of real skill."
        )
