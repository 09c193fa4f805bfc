from django.utils import timezone

from agentrun.runs.models import Run
from agentrun.runs.services import finish_if_complete
from wrb_web.experiments.models import Experiment, Part
from wrb_web.experiments.services import advance
from wrb_web.jobs.services import JobContext, job_handler


@job_handler("experiments.prepare")
def prepare(job: JobContext, experiment_id: str) -> None:
    from wrb_web.experiments.design import design_of
    from wrb_web.experiments.layout import lay_out

    experiment = Experiment.objects.get(pk=experiment_id)
    if experiment.layout is None:
        lay_out(experiment, design_of(experiment.plan), job)
    advance(experiment)


@job_handler("experiments.play")
def play(job: JobContext, part_id: int) -> None:
    from wrb_web.experiments.design import design_of
    from wrb_web.experiments.items import item_rows
    from wrb_web.experiments.materials import one_at_a_time

    part = Part.objects.select_related("experiment__registration", "run__task_set__protocol").get(pk=part_id)
    design, title = design_of(part.experiment.plan), str(part)
    if part.items is None:
        with one_at_a_time(job, f"run {part.run_id}", "Waiting for a run that it shares"):
            part.run.refresh_from_db(fields=["state"])
            if part.run.state != Run.State.FINISHED:
                design.play(part.run, lambda done, total: job.progress(done, total, title))
                if not finish_if_complete(part.run):
                    raise RuntimeError("some of its episodes were left open")
        part.items = list(item_rows(part, design))
        part.save(update_fields=["items"])
    advance(part.experiment)


@job_handler("experiments.report")
def report(job: JobContext, experiment_id: str) -> None:
    from wrb_web.experiments.analysis import analyse
    from wrb_web.experiments.design import design_of

    experiment = Experiment.objects.get(pk=experiment_id)
    job.progress(0, 0, "Writing the report")
    findings = analyse(experiment, design_of(experiment.plan))
    Experiment.objects.filter(pk=experiment_id, state=Experiment.State.RUNNING).update(
        state=Experiment.State.FINISHED, document=findings.model_dump(mode="json"), finished_at=timezone.now()
    )
