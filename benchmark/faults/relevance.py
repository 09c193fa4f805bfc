"""Which series an episode's tasks can use, so that a fault lands where it matters."""

from collections.abc import Sequence

from benchmark.contracts.objects import FORECAST_KINDS
from benchmark.contracts.snapshot import Series, Snapshot
from benchmark.contracts.task import Task
from benchmark.tracks.grounding.steps import steps_of


def usable_series(snapshot: Snapshot, tasks: Sequence[Task]) -> tuple[list[Series], ...]:
    """What the tasks rest on, what supports that, and the documents. A series counts once for each task."""
    held = snapshot.series()
    kinds = {source: snapshot.card(source).kind for source in {source for source, _ in held}}
    main: list[Series] = []
    supporting: list[Series] = []
    for task in tasks:
        asked = task.params.get("basis") or task.params
        if task.track == "T0" and task.hidden:
            main += [(lookup.source, lookup.variable) for lookup in steps_of(task).lookups]
        elif task.track == "T0":
            main.append((asked["source"], asked["variable"]))
        elif task.track == "T1":
            main.append((asked["source"], asked["source_variable"]))
            supporting += [s for s in held if kinds[s[0]] in ("satellite", "lightning")]
            supporting += [s for s in held if kinds[s[0]] == "station" and s[1] == "precipitation_amount"]
        elif task.track == "T2":
            main += [s for s in held if kinds[s[0]] in FORECAST_KINDS and s[1] == asked["variable"]]
            supporting.append((asked["observed_by"], asked["variable"]))
        elif task.track == "T3":
            supporting += [s for s in held if kinds[s[0]] == "exposure"]
    documents = [s for s in held if kinds[s[0]] in ("text", "report")]
    return [s for s in main if s in held], [s for s in supporting if s in held], documents
