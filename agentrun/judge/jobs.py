from typing import Any

from wrb_web.jobs.services import JobContext, job_handler

JUDGE = "training.judge"
"""Stored jobs have this kind."""


@job_handler(JUDGE)
def judge(job: JobContext, run_id: str, model: str) -> dict[str, Any]:
    from agentrun.judge.judging import judge_run
    from agentrun.llm import connect
    from agentrun.runs.models import Run

    return judge_run(Run.objects.get(pk=run_id), connect(model), job.progress)
