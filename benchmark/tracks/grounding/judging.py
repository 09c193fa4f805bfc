"""How T0 is judged. An answer earns 1 if it agrees with the oracle and a traced artifact bears it out."""

from abc import abstractmethod
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

from pydantic import Field

from benchmark.contracts.base import Record, UtcTime, iso
from benchmark.contracts.claims import Name
from benchmark.contracts.errors import Refusal
from benchmark.contracts.findings import Finding
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import MetricSums, Score, Task
from benchmark.tracks.contract import Contract, Setting, Submission
from benchmark.tracks.grounding.questions import OTHER_UNITS, Lookup, Subject, pieces_for, subjects
from benchmark.tracks.grounding.results import Measurement, Reading
from benchmark.tracks.grounding.statistics import Query, measure


class ValueAnswer(Record):
    value: float | None = Field(None, description="Null if the evidence has none, and for a ranking.")
    rows: tuple[tuple[Name, float], ...] = Field(
        (), max_length=20, description="A ranking's stations and values."
    )
    units: Name
    time: UtcTime
    artifact: Name = Field(description="The measurement that bears it out.")


class MapAnswer(Record):
    artifact: Name = Field(description="A field of 1 and 0.")


AnswerT = TypeVar("AnswerT", ValueAnswer, MapAnswer)


def time_of(lookup: Lookup) -> datetime:
    if lookup.local_time and lookup.zone:
        return datetime.fromisoformat(lookup.local_time).replace(tzinfo=ZoneInfo(lookup.zone)).astimezone(UTC)
    assert lookup.query.time
    return lookup.query.time


class Grounding(Contract[AnswerT]):
    track = "T0"
    protocols = (1,)
    question_type = Lookup
    of_forecasts = False

    @abstractmethod
    def ask(self, subject: Subject) -> tuple[str, Query] | None:
        """What is wanted, in words and as a query; None if this contract does not suit the series."""

    @abstractmethod
    def checks(
        self, lookup: Lookup, submission: Submission[AnswerT], setting: Setting
    ) -> dict[str, bool]: ...

    def lookup(self, subject: Subject, query: Query) -> Lookup:
        header = subject.newest.header
        units = subject.draw(self.name).choice(OTHER_UNITS.get(header.units, (header.units,)))
        units = {"area_at_least": "km2", "count_at_least": "1"}.get(query.statistic, units)
        return Lookup(
            source=header.source,
            variable=header.variable,
            window_hours=header.window_hours,
            query=query,
            units=units,
        )

    def pose(self, setting: Setting) -> Iterator[Task]:
        for subject in subjects(setting, forecasts=self.of_forecasts):
            if asked := self.ask(subject):
                lookup = self.lookup(subject, asked[1])
                when = f"{lookup.local_time} in {lookup.zone}" if lookup.zone else iso(time_of(lookup))
                over = f" over {lookup.window_hours:g} h" if lookup.window_hours else ""
                unit = "" if lookup.units == "1" else f", in {lookup.units}"
                text = f"From {lookup.variable}{over} of {lookup.source}, at {when}: {asked[0]}{unit}."
                yield self.task(setting, subject.hazard, text, lookup)

    def artifacts(self, answer: AnswerT) -> tuple[str, ...]:
        return (answer.artifact,)

    def score(self, task: Task, submission: Submission[AnswerT] | None, setting: Setting) -> Score:
        checks = self.checks(task.asked(Lookup), submission, setting) if submission else {}
        metrics = tuple(
            MetricSums.of(name, {"total": float(passed), "count": 1}) for name, passed in checks.items()
        )
        return Score(utility=float(bool(checks) and all(checks.values())), floor=0, oracle=1, metrics=metrics)

    def worst(self, task: Task, floor: Score, setting: Setting) -> float:
        return 0.0


def agree(given: Reading, expected: Reading, protocol: Protocol) -> bool:
    """Tied stations may come in any order, so a ranking is compared by its values and, untied, its names."""
    relative, absolute = protocol.grounding_tolerance
    if expected.units == "K":  # A share of 300 K would be no test.
        relative, absolute = 0.0, 0.1

    def close(a: float | None, b: float | None) -> bool:
        return a is b if a is None or b is None else abs(a - b) <= max(absolute, relative * abs(b))

    if len(given.rows) != len(expected.rows):
        return False
    values = [value for _, value in expected.rows]
    return close(given.value, expected.value) and all(
        close(a, b) and (name == right or values.count(b) > 1 or b == values[-1])
        for (name, a), (right, b) in zip(given.rows, expected.rows, strict=True)
    )


def _stated(answer: ValueAnswer, like: Reading) -> Reading | None:
    """The answer in the units of `like`; None if its own do not fit the variable."""
    stated = Reading(variable=like.variable, **answer.model_dump(exclude={"artifact"}))
    try:
        return stated.converted(like.units)
    except Refusal:
        return None


def _bears_out(cited: object, answer: ValueAnswer, variable: str, protocol: Protocol) -> bool:
    if not isinstance(cited, Measurement) or (cited.reading.time, cited.reading.variable) != (
        answer.time,
        variable,
    ):
        return False
    return (stated := _stated(answer, cited.reading)) is not None and agree(stated, cited.reading, protocol)


class ValueContract(Grounding[ValueAnswer]):
    answer_type = ValueAnswer

    def checks(
        self, lookup: Lookup, submission: Submission[ValueAnswer], setting: Setting
    ) -> dict[str, bool]:
        answer, time = submission.answer, time_of(lookup)
        query = lookup.query.model_copy(update={"time": time})
        expected = measure(pieces_for(lookup, setting.snapshot, time), query).converted(lookup.units)
        stated, cited = _stated(answer, expected), submission.products.get(answer.artifact)
        return {
            "value_correct": stated is not None and agree(stated, expected, setting.protocol),
            "unit_valid": stated is not None and _same_unit(answer.units, expected),
            "time_valid": answer.time == time,
            "artifact_valid": submission.traced
            and _bears_out(cited, answer, expected.variable, setting.protocol),
        }

    def review(
        self, task: Task, submission: Submission[ValueAnswer], protocol: Protocol
    ) -> Iterator[Finding]:
        answer, cited = submission.answer, submission.products.get(submission.answer.artifact)
        if (
            not self.of_forecasts
            and answer.time > task.decision_time
            and (answer.value is not None or answer.rows)
        ):
            message = f"it gives an observation of {iso(answer.time)}, after the decision"
            yield Finding(check="time", message=message, violation="future_evidence")
        elif not isinstance(cited, Measurement):
            yield Finding(check="provenance", message=f"{answer.artifact!r} is not a measurement")
        elif (stated := _stated(answer, cited.reading)) is None:
            message = f"{answer.units!r} is not a unit of {cited.reading.variable}"
            yield Finding(check="unit", message=message, violation="invalid_semantics")
        elif cited.reading.time != answer.time:
            yield Finding(
                check="time", message="its time is not its measurement's", violation="invalid_semantics"
            )
        elif not agree(stated, cited.reading, protocol):
            # The measurement's own number under another unit is a unit error; any other is only unsupported.
            relabelled = answer.value is not None and answer.value == cited.reading.value
            message = (
                f"{answer.value} {answer.units} was measured as {cited.reading.value} {cited.reading.units}"
            )
            yield Finding(
                check="unit" if relabelled else "support",
                message=message,
                violation="invalid_semantics" if relabelled else None,
            )


def _same_unit(units: str, expected: Reading) -> bool:
    """Under any spelling."""
    probe = expected.model_copy(update={"value": 7.0, "rows": ()})
    return probe.converted(units).value == probe.value
