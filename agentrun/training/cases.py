"""Draws tasks from one split of a cube."""

import random
from collections.abc import Iterator

from agentrun.controller.specialists import LEARNED_TRACKS
from benchmark.contracts.base import derive_seed
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from benchmark.tasks.building import Selection, build_task_set
from benchmark.tasks.models import StoredTask
from benchmark.tracks.contract import Setting
from benchmark.truth import open_cube

TASKS_A_CUBE = {"T1": 6, "T2": 12}
_FOR_MANY_FAMILIES = 4


def draw_tasks(
    cube: EventCube, split: str, seed: int, share: float = 1
) -> Iterator[tuple[StoredTask, Setting]]:
    """Nothing, if the cube has no such tasks. A stream gives four times as many as an event."""
    for track in LEARNED_TRACKS:
        most = max(round(TASKS_A_CUBE[track] * share), 1)
        selection = Selection(cubes=(cube.name,), tracks=(track,), splits=(split,), seed=seed)  # type: ignore[arg-type]
        try:
            found = build_task_set(selection.model_copy(update={"limit": most * _FOR_MANY_FAMILIES**2}))
        except Refusal:
            continue
        tasks = list(found.tasks.select_related("protocol").order_by("decision_time", "order"))
        most *= _FOR_MANY_FAMILIES if found.card["families"] > 1 else 1
        catalogue = open_cube(cube, tasks[0].cube_version)
        for row in random.Random(derive_seed(seed, cube.name)).sample(tasks, min(most, len(tasks))):
            yield row, Setting(catalogue.at(row.decision_time), catalogue.truth(), row.protocol.rules)
