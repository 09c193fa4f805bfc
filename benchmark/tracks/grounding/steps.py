"""The steps behind a T0 question in words, which are also its oracle."""

from benchmark.contracts.base import Record
from benchmark.contracts.snapshot import Snapshot
from benchmark.contracts.task import Task
from benchmark.tracks.grounding.questions import Lookup, pieces_for
from benchmark.tracks.grounding.results import Operation, Reading
from benchmark.tracks.grounding.statistics import measure


class Steps(Record):
    """One measurement in the wanted units, or two that are then combined."""

    lookups: tuple[Lookup, ...]
    operation: Operation = "difference"

    def work_out(self, snapshot: Snapshot) -> Reading:
        first, *rest = (
            measure(pieces_for(one, snapshot, one.query.time or snapshot.decision_time), one.query).converted(
                one.units
            )
            for one in self.lookups
        )
        return first.combined(rest[0], self.operation) if rest else first


def steps_of(task: Task) -> Steps:
    assert task.hidden, "only a question of protocol 2 has steps"
    return Steps.model_validate(task.hidden.terms)
