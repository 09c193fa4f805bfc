"""Deletes a run or a cube that nothing else rests on. Their files stay until the store is swept."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import Model, ProtectedError, QuerySet

from agentrun.analyst.models import Conversation
from agentrun.memory import models as memory
from agentrun.runs.models import LedgerEntry, Run
from agentrun.runs.services import find_run
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube, StoredObject
from benchmark.tasks.models import TaskSet

_NAMED = 5
_IN_WORDS = {
    "desk.Assignment": "a forecaster's case",
    "desk.Study": "a study",
    "desk.StudyCase": "a study",
    "experiments.Part": "an experiment",
    "gold.Item": "a campaign",
    "leaderboard.Offering": "an offering",
    "leaderboard.Season": "a season of the Frontier",
    "leaderboard.Submission": "a team's submission",
    "partners.Access": "the log of access to Partner data",
    "runs.Run": "a run",
}


@contextmanager
def _deleting(what: str) -> Iterator[None]:
    """All or nothing, past the triggers on ledgers, results and objects. Any other reference refuses it."""
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL wrb.deleting = 'on'")
            yield
            cursor.execute("SET LOCAL wrb.deleting = 'off'")
    except ProtectedError as error:
        users = {
            _IN_WORDS.get(row._meta.label, f"a {row._meta.verbose_name}") for row in error.protected_objects
        }
        raise Refusal(f"{what} cannot be deleted: {' and '.join(sorted(users))} rests on it") from None


def _refuse_if_any(what: str, users: QuerySet[Any], kind: str, field: str) -> None:
    if names := [str(name) for name in users.values_list(field, flat=True).distinct()[: _NAMED + 1]]:
        listed = ", ".join(names[:_NAMED]) + (" and more" if len(names) > _NAMED else "")
        raise Refusal(f"{what} cannot be deleted, since these {kind} rest on it: {listed}")


def _delete_all(*row_sets: QuerySet[Any, Model]) -> None:
    for rows in row_sets:
        rows.only("pk").delete()


def delete_run(run: Run) -> None:
    """With its episodes, ledgers, results and memory."""
    what = f"the run {run.pk}"
    with _deleting(what):
        if Run.objects.select_for_update().get(pk=run.pk).active:
            raise Refusal(f"{what} is under way; cancel it first")
        _refuse_if_any(what, run.versions.all(), "published versions", "name")
        _refuse_if_any(what, run.jobs.filter(finished_at=None), "unfinished jobs", "title")
        policies = memory.PolicyVersion.objects.filter(bank=run.pk)
        _refuse_if_any(what, policies.filter(within_run=False, state="released"), "memory policies", "pk")
        (remembered := memory.Item.objects.filter(bank=run.pk)).update(parent=None)
        _delete_all(
            remembered,
            policies,
            memory.Awaited.objects.filter(bank=run.pk),
            memory.Intervention.objects.filter(bank=run.pk),
            memory.Bank.objects.filter(run=run),
            run.results.all(),
            LedgerEntry.objects.filter(episode__run=run),
            run.episodes.all(),
            Run.objects.filter(pk=run.pk),
        )


def delete_cube(cube: EventCube) -> None:
    """With its tasks, the task sets that hold any, and the objects that no other cube has.

    Its family stays, so the same weather comes back into the same split.
    """
    what = f"the cube {cube}"
    with _deleting(what):
        EventCube.objects.select_for_update().get(pk=cube.pk)
        sets = TaskSet.objects.filter(pk__in=list(cube.tasks.values_list("sets", flat=True).distinct()))
        runs = Run.objects.filter(task_set__in=sets) | Run.objects.filter(pk__in=cube.episodes.values("run"))
        _refuse_if_any(what, runs, "runs", "pk")
        _refuse_if_any(
            what, Conversation.objects.filter(cube=cube), "people's conversations", "owner__username"
        )
        held = [
            *cube.contents.values_list("pk", flat=True),
            *cube.formermembership_set.values_list("item", flat=True),
        ]
        _delete_all(sets, cube.tasks.all(), EventCube.objects.filter(pk=cube.pk))
        _delete_all(StoredObject.objects.filter(pk__in=held, membership=None, formermembership=None))


def delete_named(kind: str, name: str) -> str:
    """Deletes a `run` by the start of its id, or a `cube` by its name. Returns the whole id or name."""
    if kind == "run":
        delete_run(run := find_run(name))
        return str(run.pk)
    if not (cube := EventCube.objects.filter(name=name).first()):
        raise Refusal(f"there is no cube named {name!r}; a group is deleted one cube at a time")
    delete_cube(cube)
    return name
