"""Registering, starting, following, cancelling and resuming experiments."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q, Sum

from agentrun.runs.models import Run, StoredEpisode
from agentrun.training.services import newest_training
from benchmark.contracts.base import canonical_json, digest
from benchmark.contracts.errors import Refusal
from benchmark.evidence.partner_access import (
    without_partner_data,
)
from benchmark.evidence.services import visible_cubes
from benchmark.tasks.protocols import current_protocol, stored_protocol
from wrb_web.accounts.models import User
from wrb_web.experiments.models import Experiment, Registration
from wrb_web.experiments.plan import BEST_SCRIPT, SIZES, SUITE_SIZES, Plan, PlannedSuite
from wrb_web.jobs import services as jobs
from wrb_web.jobs.groups import JobGroup

State = Experiment.State
MOST_MODELS = 8


def make_plan(
    owner: User,
    name: str,
    size: str = "small",
    *,
    seed: int = 0,
    models: Sequence[str] = (),
    cubes: Sequence[str] = (),
    suite: str = "",
) -> Plan:
    """Without `cubes` or a `suite` it takes every real cube that the owner may run."""
    from wrb_web.experiments.design import find_design

    design = find_design(name, on_suite=bool(suite))
    if SIZES[size].split == "test" and not owner.is_admin:
        raise Refusal("the full size plays the test split, which only an admin may run")
    if not 0 <= seed < 2**32:
        raise Refusal(f"--seed must be from 0 to {2**32 - 1}")
    if suite and cubes:
        raise Refusal("a suite brings its own cubes; give --suite or --cube, not both")
    allowed = visible_cubes(owner) if owner.is_admin else without_partner_data(visible_cubes(owner))
    named = allowed.filter(Q(name__in=cubes) | Q(group__in=cubes))
    known = {name for pair in named.values_list("name", "group") for name in pair if name}
    if unknown := [cube for cube in cubes if cube not in known]:
        raise Refusal(f"there is no cube named {unknown[0]!r} that you may run; the Data page lists them")
    names = (named if cubes else allowed.filter(simulated=False)).values_list("name", flat=True)
    protocol = current_protocol()
    plan = Plan(
        design=design.name,
        title=design.title,
        hypothesis=design.hypothesis,
        arms=tuple(design.arms),
        conditions=tuple(design.conditions),
        size=SIZES[size],
        effect_size=design.effect_size,
        thresholds=dict(design.thresholds),
        seed=seed,
        models=_usable(models),
        cubes=tuple(sorted(names)),
        protocol=protocol.number,
        credit_price=protocol.rules.scoring.price_per_credit,
    )
    return _on_suite(plan, suite) if suite else plan


def suite_names() -> list[str]:
    """Of those with a reference table, which names the best script."""
    from benchmark.suites.cache import RECIPES
    from benchmark.suites.reference import shipped_table

    return [name for name in RECIPES if shipped_table(name)]


def _on_suite(plan: Plan, name: str) -> Plan:
    from benchmark.suites.cache import open_suite
    from benchmark.suites.reference import shipped_table

    if name not in suite_names() or not (table := shipped_table(name)):
        raise Refusal(f"experiments are played on {' or '.join(suite_names())}, not on {name!r}")
    suite = open_suite(name)
    best = {track: room.best_script for track, room in table.splits[plan.size.split].room.items()}
    return plan.model_copy(
        update={
            "format": 2,
            "suite": PlannedSuite(name=suite.name, digest=suite.digest),
            "size": SUITE_SIZES[plan.size.name],
            "arms": tuple(
                arm.model_copy(update={"by_track": best}) if arm.name == BEST_SCRIPT else arm
                for arm in plan.arms
            ),
            "cubes": (),
            "protocol": stored_protocol(suite.protocol).number,
            "credit_price": suite.protocol.scoring.price_per_credit,
        }
    )


def _usable(models: Sequence[str]) -> tuple[str, ...]:
    from agentrun.llm import Settings, configured

    names = list(dict.fromkeys(name.strip() for name in models))
    if len(names) > MOST_MODELS or not all(0 < len(name) <= 200 and name.isprintable() for name in names):
        raise Refusal(f"--model takes up to {MOST_MODELS} names, each of 1 to 200 printable characters")
    return tuple(Settings.from_environment(name).model for name in names or [""] * configured())


def start_experiment(owner: User, plan: Plan) -> Experiment:
    """Takes up the owner's unfinished experiment with the same plan, unless the controller has been refitted since."""
    document = canonical_json(plan.model_dump(mode="json"))
    with transaction.atomic():
        Registration.objects.get_or_create(sha256=digest(document), defaults={"document": document})
        registration = Registration.objects.select_for_update().get(pk=digest(document))
        experiment = registration.experiments.filter(owner=owner).first()
        if experiment and experiment.state != State.FINISHED and not _refitted(experiment):
            notice_stopped_jobs(experiment)
            if experiment.state != State.RUNNING:
                resume(experiment)
            return experiment
        experiment = registration.experiments.create(
            design=plan.design, owner=owner, hidden=plan.size.split == "test"
        )
        advance(experiment)
    return experiment


def _refitted(experiment: Experiment) -> bool:
    fit, newest = (experiment.layout or {}).get("fit"), newest_training()
    return bool(fit and fit["version"] and newest and newest.version != fit["version"])


def advance(experiment: Experiment) -> None:
    """Queues what comes next: the preparation, the parts that are not played, or the report."""
    with transaction.atomic():
        now = Experiment.objects.select_for_update(no_key=True).defer("document").get(pk=experiment.pk)
        unplayed = now.parts.filter(items__isnull=True)
        kind = "prepare" if now.layout is None else "play" if unplayed.exists() else "report"
        if now.state != State.RUNNING or now.jobs.filter(kind=f"experiments.{kind}").exists():
            return
        if kind != "play":
            title = f"{now.design}: {'prepare data and tasks' if kind == 'prepare' else 'write the report'}"
            JobGroup(now).add(f"experiments.{kind}", title, experiment_id=now.pk)
        parts = list(unplayed.select_related("run"))
        queued = JobGroup(now).fan_out(
            "experiments.play", ((str(part), {"part_id": part.pk}) for part in parts)
        )
        for part, job in zip(parts, queued, strict=True):
            part.run.jobs.set([job])


def stop(experiment: Experiment, state: str = State.CANCELLED, error: str = "") -> None:
    """Closed episodes are kept."""
    with transaction.atomic():
        if Experiment.objects.filter(pk=experiment.pk, state=State.RUNNING).update(state=state, error=error):
            JobGroup(experiment).cancel()
            Run.objects.filter(part__experiment=experiment, state=Run.State.RUNNING).update(
                state=Run.State.CANCELLED
            )
    experiment.refresh_from_db()


def resume(experiment: Experiment) -> None:
    with transaction.atomic():
        stopped = Experiment.objects.filter(pk=experiment.pk, state__in=[State.FAILED, State.CANCELLED])
        if not stopped.update(state=State.RUNNING, error=""):
            raise Refusal("only an experiment that was cancelled or failed can be resumed")
        experiment.jobs.clear()
        runs = Run.objects.filter(part__experiment=experiment).exclude(state=Run.State.FINISHED)
        runs.update(state=Run.State.RUNNING, error="")
        advance(experiment)
    experiment.refresh_from_db()


def notice_stopped_jobs(experiment: Experiment) -> None:
    if experiment.state == State.RUNNING and (job := JobGroup(experiment).first_stopped()):
        stop(experiment, job.state, job.error and f"{job.title}: {job.error}")


def progress_of(experiment: Experiment) -> tuple[int, int, str]:
    runs = Run.objects.filter(pk__in=experiment.parts.values("run"))
    if planned := runs.aggregate(episodes=Sum("planned"))["episodes"]:
        closed = StoredEpisode.objects.filter(run__in=runs, state="closed").count()
        return closed, planned, "Episodes" if closed < planned else "Writing the report"
    job = experiment.jobs.first()
    return (job.done, job.total, job.progress_text or "Queued") if job else (0, 0, "Queued")


def wait_for_experiment(experiment: Experiment, watcher: jobs.Watcher) -> Experiment:
    """Follows it to its end, playing it here if there is no worker. Raises what stopped it."""
    try:
        JobGroup(experiment).wait(watcher)
    except KeyboardInterrupt:
        stop(experiment)
        raise
    finally:
        experiment.refresh_from_db()
        notice_stopped_jobs(experiment)
    return experiment
