"""Puts a suite's tasks, and the cubes that they are posed on, on the server."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction

from benchmark.contracts.errors import Refusal
from benchmark.evidence.ingestion import adopt_folder
from benchmark.evidence.models import EventCube
from benchmark.suites.cache import open_suite
from benchmark.suites.suite import Suite
from benchmark.tasks.building import build_task_set, make_task_set
from benchmark.tasks.models import Family, ProtocolVersion, Sample, Split, StoredTask, TaskSet
from benchmark.tasks.posed import PosedTask
from benchmark.tasks.protocols import stored_protocol
from benchmark.tasks.selection import Progress, Selection

_SAMPLES = {"deployment": Sample.DEPLOYMENT, "challenge": Sample.CHALLENGE_VISIBLE}
_COPIED = ("split", "track", "contract", "hazard", "decision_time", "order")


def task_set_for(selection: Selection, progress: Progress = lambda *_: None) -> TaskSet:
    """Of a suite or of cubes, whichever the selection names."""
    if not selection.suite:
        return build_task_set(selection, progress)
    return task_set_of(open_suite(selection.suite, selection.draw, progress=progress), selection, progress)


def task_set_of(suite: Suite, selection: Selection, progress: Progress = lambda *_: None) -> TaskSet:
    """The selection's tasks of a suite, which are put on the server if they are not there yet."""
    chosen = suite.select(selection)
    tasks = stored_tasks(suite, chosen.tasks, progress)
    about = {"suite": suite.name, "digest": suite.digest, "public_truth": suite.card.public_truth}
    return make_task_set(
        tasks,
        chosen.title,
        selection.model_dump(mode="json"),
        _SAMPLES.get(selection.sample, Sample.ALL),
        about=about,
    )


def stored_tasks(suite: Suite, wanted: Sequence[PosedTask], progress: Progress) -> list[StoredTask]:
    """A cube is stored once, with all the suite's tasks on it."""
    version, names = stored_protocol(suite.protocol), sorted({posed.cube_id for posed in wanted})
    stored = {}
    for done, name in enumerate(names):
        progress(done, len(names), f"Loading {suite.name}")
        for row in _store_cube(suite, name, version).tasks.filter(protocol=version).defer("document"):
            stored[name, row.decision_time, row.track, row.order] = row
    return [stored[posed.cube_id, posed.decision_time, posed.track, posed.order] for posed in wanted]


def _store_cube(suite: Suite, name: str, version: ProtocolVersion) -> EventCube:
    own = [posed for posed in suite.tasks if posed.cube_id == name]
    with transaction.atomic():
        cube, added = adopt_folder(suite.cubes[name], group=suite.name)
        if not added and cube.tasks.filter(protocol=version).exists():
            return cube
        families = {
            name: _family(cube, [posed for posed in own if posed.family == name])
            for name in {posed.family for posed in own}
        }
        StoredTask.objects.bulk_create(
            StoredTask(
                cube=cube,
                cube_version=cube.version,
                protocol=version,
                family=families[posed.family],
                document=StoredTask.document_of(posed.task),
                **{key: getattr(posed, key) for key in _COPIED},
            )
            for posed in own
        )
        # A record's test tasks come last, so what lies before them may be seen.
        tested = [posed.decision_time for posed in own if posed.split == Split.TEST]
        cube.restricted = len(tested) == len(own)
        cube.restricted_from = None if cube.restricted else min(tested, default=None)
        cube.save()
    return cube


def _family(cube: EventCube, tasks: Sequence[PosedTask]) -> Family:
    """A family that is only a part of its cube is a block of that stream."""
    posed, times = tasks[0], [task.decision_time for task in tasks]
    block = {"stream": cube.family, "starts_at": min(times), "ends_at": max(times) + timedelta(minutes=1)}
    details = {"split": posed.split, **({} if posed.family == cube.family else block)}
    family, _ = Family.objects.get_or_create(name=posed.family, defaults=details)
    if family.split != posed.split:
        raise Refusal(
            f"the family {family} is in the split {family.split} here, and in {posed.split} in the suite"
        )
    return family
