from typing import Any

from agentrun.memory import policies
from agentrun.memory.policy import MemoryPolicy
from agentrun.runs.models import Run
from wrb_web.jobs.services import JobContext, job_handler


@job_handler("memory.evolve")
def evolve(job: JobContext, run_id: str, candidate: dict[str, Any] | None = None) -> dict[str, Any]:
    from agentrun.memory.curator import curate

    bank = curate(Run.objects.get(pk=run_id))
    given = MemoryPolicy.model_validate(candidate) if candidate else None
    return {"version": policies.search(bank, within_run=False, candidate=given, progress=job.progress).pk}
