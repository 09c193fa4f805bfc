"""Crosses a plan's arms with its models, conditions and kinds of data, and makes a run for each."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import OuterRef, Subquery

from agentrun.agents.registry import SHIPPED_FIT, find_agent
from agentrun.controller.bayes.fit import shipped_sha256
from agentrun.llm import Settings
from agentrun.runs import services as runs
from agentrun.training.models import Training
from benchmark.evidence.models import EventCube
from benchmark.tasks.building import make_task_set
from benchmark.tasks.models import StoredTask, TaskSet
from wrb_web.experiments import sharing
from wrb_web.experiments.design import NO_MODEL, Design
from wrb_web.experiments.materials import Materials, one_at_a_time
from wrb_web.experiments.models import Experiment
from wrb_web.experiments.plan import DATA_TITLES, Arm, Condition, Data, Plan
from wrb_web.jobs.services import JobContext


def _needs(agent: str, plan: Plan) -> tuple[str, ...]:
    return find_agent(agent).under(2 if plan.suite else 1).needs


def models_of(arm: Arm, plan: Plan) -> Sequence[str]:
    """An empty name is no model."""
    if "model" in _needs(arm.agent, plan):
        return plan.models
    return ("", *plan.models) if arm.proposer else ("",)


def unplayable_arms(plan: Plan) -> Iterator[tuple[str, str]]:
    """Each with what is missing."""
    for arm in () if plan.models else plan.arms:
        if not models_of(arm, plan):
            yield f"The arm {arm.label()}", NO_MODEL
        elif arm.proposer:
            yield f"The arm {arm.label()} with a model as its proposer", NO_MODEL


def lay_out(experiment: Experiment, design: Design, job: JobContext) -> None:
    plan = experiment.plan
    materials = Materials(plan, experiment.owner, job)
    with one_at_a_time(job, f"experiment materials {plan.suite.name if plan.suite else ''}"):
        if plan.suite or any("fit" in _needs(arm.agent, plan) for arm in plan.arms):
            materials.training = design.fit(materials)
        drawn = {
            (data, number): design.tasks(materials, condition, data)
            for data in DATA_TITLES
            for number, condition in enumerate(plan.conditions)
        }
    with transaction.atomic():
        if Experiment.objects.select_for_update(no_key=True).get(pk=experiment.pk).layout is not None:
            return
        for (data, number), tasks in drawn.items():
            for some in design.divide(materials, plan.conditions[number], tasks) if tasks else ():
                _add_parts(experiment, data, number, some, materials.training)
        used = {task.cube_id for tasks in drawn.values() for task in tasks}
        fit = materials.training
        experiment.layout = {
            "fit": fit and {"version": fit.version, "sha256": fit.sha256, "card": fit.card},
            "cubes": dict(EventCube.objects.filter(pk__in=used).values_list("name", "version")),
        }
        experiment.hidden |= experiment.parts.filter(run__task_set__hidden=True).exists()
        experiment.save(update_fields=["layout", "hidden"])


def _add_parts(
    experiment: Experiment, data: Data, number: int, tasks: Sequence[StoredTask], fit: Training | None
) -> None:
    plan = experiment.plan
    condition = plan.conditions[number]
    task_set = make_task_set(tasks, f"{plan.design} {condition.name}, {data}", {"experiment": plan.design})
    for place, arm in enumerate(plan.arms):
        for model in models_of(arm, plan) if not arm.only or condition.name in arm.only else ():
            stand_in = arm.by_track.get(tasks[0].track) if condition.mode == "oracle" else None
            player = arm.model_copy(update={"agent": stand_in or arm.agent})
            run = _make_run(experiment, player, model, condition, task_set, fit)
            experiment.parts.create(data=data, condition=number, arm=place, run=run)


def _make_run(
    experiment: Experiment,
    arm: Arm,
    model: str,
    condition: Condition,
    task_set: TaskSet,
    fit: Training | None,
) -> runs.Run:
    plan = experiment.plan
    details: dict[str, Any] = (
        dict(arm.details) if plan.suite else {**arm.details, "condition": condition.name}
    )
    needs, proposer = _needs(arm.agent, plan), "model" if model else "rules"
    if fit and {"fit", SHIPPED_FIT}.intersection(needs):
        details["controller"] = {"version": fit.version, "sha256": fit.sha256, "proposer": proposer}
    elif SHIPPED_FIT in needs:
        details["controller"] = {"version": "shipped", "sha256": shipped_sha256(), "proposer": proposer}
    if model:
        details["language_model"] = Settings.from_environment(model).public()
    settings = runs.RunSettings(
        agent=arm.agent,
        memory=arm.memory,
        model=model,
        seed=plan.seed,
        repeats=plan.repeats,
        **condition.model_dump(include={"fault", "severity", "mode", "budget"}),
    )
    if plan.suite and arm.memory == "frozen":
        details[sharing.KEY] = sharing.key_of(settings, details)
        if shared := sharing.find_run(experiment, task_set, details[sharing.KEY]):
            return shared
    run = runs.create_run(
        experiment.owner, settings, task_set, details=details, experiment=str(experiment.pk)
    )
    runs.plan_episodes(run)
    # A season's tasks were posed before their truth arrived.
    newest = EventCube.objects.filter(pk=OuterRef("cube_id")).values("version")
    run.episodes.filter(cube__season__isnull=False).update(truth_version=Subquery(newest))
    return run
