from annotation.desk.models import Study
from annotation.desk.studies import play_agents
from wrb_web.jobs.services import JobContext, job_handler


@job_handler("desk.play_agents")
def play(job: JobContext, study_id: str, agents: list[str]) -> None:
    from annotation.desk.samples import ensure_practice

    assert job.owner
    ensure_practice(job.owner)
    play_agents(Study.objects.get(pk=study_id), agents, job.progress)


@job_handler("desk.demo")
def demo(job: JobContext) -> None:
    from annotation.desk.samples import make_demo_studies

    assert job.owner
    make_demo_studies(job.owner)


@job_handler("desk.practice")
def practice(job: JobContext) -> None:
    from annotation.desk.samples import ensure_practice

    assert job.owner
    ensure_practice(job.owner)
