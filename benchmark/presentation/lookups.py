"""T0: a value, a ranking or a map, read from the evidence."""

from typing import Any

from benchmark.contracts.task import Score
from benchmark.displays.places import Place
from benchmark.presentation.base import Column, Presentation, measures
from benchmark.presentation.words import amount, sentence
from benchmark.tracks.contract import Setting, Submission
from benchmark.tracks.grounding.judging import time_of
from benchmark.tracks.grounding.questions import Lookup, pieces_for
from benchmark.tracks.grounding.results import DerivedField
from benchmark.tracks.grounding.statistics import measure
from benchmark.tracks.grounding.steps import steps_of

_FAILURES = {
    "value_correct": "The value is not the right one.",
    "unit_valid": "It is not in the unit that was asked for.",
    "time_valid": "It is not for the time that was asked about.",
    "artifact_valid": "No measurement of the evidence bears it out.",
}


def stated(value: float | None, units: str, rows: Any = ()) -> str:
    if rows:
        return ", ".join(f"{station} {amount(own, units, figures=5)}" for station, own in rows)
    return sentence(amount(value, units, figures=5))


class LookupPresentation(Presentation):
    form, row_heading, truth_heading = "reading", "Asked for", "The right answer"

    @property
    def lookup(self) -> Lookup | None:
        """None under protocol 2, where the words are all that is given."""
        return self.task.asked(Lookup) if self.task.params else None

    @property
    def wants_map(self) -> bool:
        return self.task.contract == "exceedance-map"

    def question(self) -> str:
        return self.clock.plain(self.task.question).replace("or null if", "or no value if")

    def rows(self) -> Column:
        return ["The map" if self.wants_map else "The value"]

    def places(self) -> list[Place]:
        return [Place(name=self.lookup.query.station)] if self.lookup and self.lookup.query.station else []

    def variables(self) -> tuple[str, ...]:
        return (self.lookup.variable,) if self.lookup else ()

    def answer(self, submission: Submission[Any]) -> Column:
        given = submission.answer
        if not self.wants_map:
            return [stated(given.value, given.units, getattr(given, "rows", ()))]
        field = submission.products.get(given.artifact)
        return [_marked(int((field.values == 1).sum())) if isinstance(field, DerivedField) else "No map"]

    def truth(self, setting: Setting) -> Column:
        if lookup := self.lookup:
            time = time_of(lookup)
            query = lookup.query.model_copy(update={"time": time})
            right = measure(pieces_for(lookup, setting.snapshot, time), query).converted(lookup.units)
        else:
            right = steps_of(self.task).work_out(setting.snapshot)
        return [_marked(right.value or 0) if self.wants_map else stated(right.value, right.units, right.rows)]

    def shortfalls(self, submission: Submission[Any], score: Score, setting: Setting) -> list[str]:
        return [_FAILURES[name] for name, passed in measures(score).items() if not passed]


def _marked(cells: float) -> str:
    return f"{cells:,.0f} cells marked"
