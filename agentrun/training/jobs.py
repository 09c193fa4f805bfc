from django.db import connection, transaction
from django.db.models import Max

from agentrun.training.models import Replay, Training
from agentrun.training.services import FEWEST_FAMILIES, MORE_DATA, start_training
from benchmark.contracts.base import derive_seed, digest
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from wrb_web.accounts.models import User
from wrb_web.jobs.groups import JobGroup
from wrb_web.jobs.services import JobCancelled, JobContext, job_handler


@job_handler("training.replay")
def replay_cube(job: JobContext, training_id: str, cube: str) -> None:
    from agentrun.training.cases import draw_tasks
    from agentrun.training.replay import replay

    training, stored = Training.objects.get(pk=training_id), EventCube.objects.get(name=cube)
    if JobGroup(training).first_stopped():
        raise JobCancelled  # No fit can follow.
    drawn, cases = list(draw_tasks(stored, "train", training.seed)), []
    for done, (row, setting) in enumerate(drawn):
        job.progress(done, len(drawn), "Tasks")
        origin = {"family": row.family.name, "simulated": stored.simulated}
        seed = derive_seed(training.seed, cube, row.task.seed)
        cases += [case | origin for case in replay(setting, row.task, seed)]
    with transaction.atomic():
        Training.objects.select_for_update().get(pk=training_id)
        _, new = Replay.objects.get_or_create(training=training, cube=cube, defaults={"cases": cases})
        if new and training.replays.count() == training.parts:
            JobGroup(training).add("training.fit", "Fit the controller", training_id=training_id)


@job_handler("training.fit")
def fit(job: JobContext, training_id: str) -> None:
    from agentrun.training.fitting import fit_controller

    training = Training.objects.get(pk=training_id)
    if training.version:
        return
    cases = [case for part in training.replays.order_by("cube") for case in part.cases]
    if (families := len({case["family"] for case in cases})) < FEWEST_FAMILIES:
        raise Refusal(
            f"training needs {FEWEST_FAMILIES} training families with T1 or T2 tasks, and found {families}; {MORE_DATA}"
        )
    fitted = fit_controller(cases, training.seed, job.progress)
    training.document, training.card = fitted.model_dump_json(), fitted.card
    training.sha256 = digest(training.document)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('controller version'))")
        training.version = (Training.objects.aggregate(last=Max("version"))["last"] or 0) + 1
        training.save()


@job_handler("training.demo")
def demo(job: JobContext, admin_id: str) -> None:
    """The demo's own cubes are in dev, so the controller learns from others."""
    from benchmark.evidence.simulation import simulate

    simulate(
        "demo-training", events=10, seed=7, progress=lambda done, total: job.progress(done, total, "Events")
    )
    if not Training.objects.exists():
        start_training(User.objects.get(pk=admin_id), ["demo-training"])
