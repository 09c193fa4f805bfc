"""T0 under protocol 2: questions of two to four steps, asked in words alone."""

import random
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from pydantic import Field

from benchmark.contracts.base import Record
from benchmark.contracts.claims import Name
from benchmark.contracts.errors import Refusal
from benchmark.contracts.evidence import Piece
from benchmark.contracts.findings import Finding
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import FORECAST_KINDS, SourceObject
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import Conditions, Hazard, MetricSums, Score, Task
from benchmark.tracks.contract import Contract, Setting, Submission
from benchmark.tracks.grounding.asking import Asker
from benchmark.tracks.grounding.judging import agree
from benchmark.tracks.grounding.questions import FRESH, OTHER_UNITS, Lookup
from benchmark.tracks.grounding.results import Measurement, Operation, Reading
from benchmark.tracks.grounding.statistics import Circle, Query
from benchmark.tracks.grounding.steps import Steps, steps_of
from benchmark.tracks.short_term.sampling import rows_of, valid_times

_HAZARDS: dict[str, Hazard] = {
    "wind_speed": "high_wind",
    "air_temperature": "heat",
    "air_temperature_max": "heat",
    "air_temperature_min": "cold",
}
_AT_STATIONS = tuple(_HAZARDS)
_RAIN = ("precipitation_rate", "precipitation_amount", "reflectivity")
_RECENT, _TRIES = 12, 6
_SMALLEST_VALUE = 0.1
"""A right value nearer to zero could be hit by a guess."""
Recent = Sequence[SourceObject]


class InWords(Record):
    """The question's text is all that there is."""


class ComposedAnswer(Record):
    value: float | None = Field(description="Null if the evidence has none yet.")
    units: Name = Field(description="As the measurement spells them.")
    artifact: Name = Field(description="The measurement that bears it out.")


def _recent(setting: Setting, kinds: Any, variables: Sequence[str], form: str) -> list[Recent]:
    """The latest objects of each fresh series that fits, in time order: one window's, or the newest run's."""
    snapshot = setting.snapshot
    found: list[Sequence[SourceObject]] = []
    for source, variable in snapshot.series():
        if variable in variables and snapshot.card(source).kind in kinds:
            items = snapshot.objects_of(source, variable)[-4 * _RECENT :]
            newest = max(items, key=lambda item: (item.issue_time or item.valid_time, -item.window_hours))
            alike = (
                o
                for o in items
                if (o.kind, o.window_hours, o.issue_time) == (form, newest.window_hours, newest.issue_time)
            )
            fresh = (newest.issue_time or newest.valid_time) >= snapshot.decision_time - FRESH
            if fresh and (own := sorted(alike, key=lambda item: item.valid_time)[-_RECENT:]):
                found.append(own)
    return found


def _lookup(item: SourceObject, units: str, **query: Any) -> Lookup:
    return Lookup(
        source=item.source,
        variable=item.variable,
        window_hours=item.window_hours,
        query=Query(**query),
        units=units,
    )


def _units(item: SourceObject, draw: random.Random) -> str:
    return draw.choice(OTHER_UNITS.get(item.units, (item.units,)))


def _report(setting: Setting, item: SourceObject, draw: random.Random) -> tuple[str, datetime]:
    """A station of a table, and one of its times."""
    piece = Piece.of(setting.snapshot, item)
    return draw.choice(rows_of(piece).station), draw.choice(valid_times(piece))


def _circle(setting: Setting, item: SourceObject, draw: random.Random) -> Circle | None:
    if not (grid := Grid.of(setting.snapshot.grid(item))).located:
        return None
    x, y = grid.x[int(grid.nx * draw.uniform(0.2, 0.8))], grid.y[int(grid.ny * draw.uniform(0.2, 0.8))]
    longitude, latitude = (round(float(degrees), 1) for degrees in grid.to_lonlat(x, y))
    return Circle(latitude=latitude, longitude=longitude, radius_km=draw.choice((25, 40, 60)))


class Composition(Contract[ComposedAnswer]):
    track = "T0"
    protocols = (2,)
    question_type = InWords
    answer_type = ComposedAnswer
    splits: tuple[str, ...] = ()
    """If any are given, it is asked in these alone."""

    @abstractmethod
    def compose(self, setting: Setting, draw: random.Random) -> Steps | None:
        """None if the snapshot lacks what it needs."""

    def may_be_unknown(self, steps: Steps, setting: Setting) -> bool:
        return False

    def pose(self, setting: Setting) -> Iterator[Task]:
        seed = setting.secret_seed(self.name)
        draw = random.Random(seed)
        for _ in range(_TRIES if setting.split in (self.splits or (setting.split,)) else 0):
            if not (steps := self.compose(setting, draw)):
                return
            try:
                value = steps.work_out(setting.snapshot).value
            except Refusal:
                continue
            if self.may_be_unknown(steps, setting) if value is None else abs(value) >= _SMALLEST_VALUE:
                text = Asker(setting.snapshot.decision_time, setting.split, draw).question(steps)
                task = self.task(
                    setting, _HAZARDS.get(steps.lookups[0].variable, "heavy_rain"), text, InWords()
                )
                yield task.model_copy(
                    update={"hidden": Conditions(seed=seed, terms=steps.model_dump(mode="json"))}
                )
                return

    def artifacts(self, answer: ComposedAnswer) -> tuple[str, ...]:
        return (answer.artifact,)

    def review(
        self, task: Task, submission: Submission[ComposedAnswer], protocol: Protocol
    ) -> Iterator[Finding]:
        answer, cited = submission.answer, submission.products.get(submission.answer.artifact)
        if not isinstance(cited, Measurement):
            yield Finding(check="provenance", message=f"{answer.artifact!r} is not a measurement")
        elif not _states(answer, cited.reading, protocol):
            yield Finding(check="support", message=f"{answer.value} was measured as {cited.reading.value}")
        elif not _in_units(answer.units, cited.reading):
            message = f"{answer.value} {answer.units} was measured in {cited.reading.units}"
            yield Finding(check="unit", message=message, violation="invalid_semantics")

    def score(self, task: Task, submission: Submission[ComposedAnswer] | None, setting: Setting) -> Score:
        checks = {}
        if submission:
            answer, expected = submission.answer, steps_of(task).work_out(setting.snapshot)
            cited = submission.products.get(answer.artifact)
            # Any empty measurement has no value, so one that says "not known" must be of what was asked.
            asked = (expected.variable, expected.time)
            checks = {
                "value_correct": _states(answer, expected, setting.protocol),
                "unit_valid": _in_units(answer.units, expected),
                "artifact_valid": submission.traced
                and isinstance(cited, Measurement)
                and _states(answer, cited.reading, setting.protocol)
                and (expected.value is not None or (cited.reading.variable, cited.reading.time) == asked),
            }
        metrics = tuple(MetricSums.of(name, {"total": float(ok), "count": 1}) for name, ok in checks.items())
        return Score(utility=float(bool(checks) and all(checks.values())), floor=0, oracle=1, metrics=metrics)

    def worst(self, task: Task, floor: Score, setting: Setting) -> float:
        return 0.0


def _states(answer: ComposedAnswer, reading: Reading, protocol: Protocol) -> bool:
    return agree(reading.model_copy(update={"value": answer.value}), reading, protocol)


def _in_units(units: str, reading: Reading) -> bool:
    """Under any spelling."""
    probe = Reading(
        variable=reading.variable.rpartition(" of ")[2], units=reading.units, time=None, value=7.0
    )
    try:
        return probe.converted(units).value == probe.value
    except Refusal:
        return False


class StationPeriod(Composition):
    name, title = "station-period", "A station's extreme or mean over a period"

    def compose(self, setting: Setting, draw: random.Random) -> Steps | None:
        if not (found := _recent(setting, {"station"}, _AT_STATIONS, "table")):
            return None
        item = draw.choice(draw.choice(found)[-4:])
        station, time = _report(setting, item, draw)
        query = {"statistic": draw.choice(("max", "min", "mean")), "hours": draw.choice((12, 24, 36, 48))}
        return Steps(lookups=(_lookup(item, _units(item, draw), station=station, time=time, **query),))


class RainTotal(Composition):
    name, title = "rain-total", "A total from shorter accumulations"

    def compose(self, setting: Setting, draw: random.Random) -> Steps | None:
        if not (found := _recent(setting, {"station"}, ("precipitation_amount",), "table")):
            return None
        item = draw.choice(draw.choice(found)[-3:])
        piece = Piece.of(setting.snapshot, item)
        rows, hours = rows_of(piece), round(item.window_hours * draw.choice((2, 3, 5)) * 60) / 60
        wet = [name for name, value in zip(rows.station, rows.value.tolist(), strict=True) if value > 0]
        query = {"station": draw.choice(wet or rows.station), "time": item.valid_time, "hours": hours}
        return Steps(lookups=(_lookup(item, _units(item, draw), statistic="sum", **query),))


class AsOf(Composition):
    """A third of the time it asks for a report that has not come."""

    name, title = "as-of", "The newest revision of a value, if it has come"

    def compose(self, setting: Setting, draw: random.Random) -> Steps | None:
        totals = [own for own in _recent(setting, {"radar"}, _RAIN[1:2], "grid") if own[-1].window_hours <= 1]
        if not (found := totals or _recent(setting, {"station"}, _AT_STATIONS, "table")):
            return None
        item = draw.choice(draw.choice(found)[-3:])
        late = draw.random() < 1 / 3
        time = (
            setting.snapshot.decision_time.replace(minute=0, second=0) + timedelta(hours=1)
            if late
            else item.valid_time
        )
        return Steps(
            lookups=(_lookup(item, _units(item, draw), statistic=draw.choice(("max", "mean")), time=time),)
        )

    def may_be_unknown(self, steps: Steps, setting: Setting) -> bool:
        time = steps.lookups[0].query.time
        return time is not None and time > setting.snapshot.decision_time


class RadarArea(Composition):
    name, title = "radar-area", "Rain near a point"

    def compose(self, setting: Setting, draw: random.Random) -> Steps | None:
        if not (found := _recent(setting, {"radar"}, _RAIN[:2], "grid")):
            return None
        item = draw.choice(draw.choice(found)[-5:])
        query = {
            "statistic": draw.choice(("max", "mean")),
            "time": item.valid_time,
            "within": _circle(setting, item, draw),
        }
        return Steps(lookups=(_lookup(item, _units(item, draw), **query),))


class TwoSources(Composition):
    name, title = "two-sources", "The difference between two sources"

    def compose(self, setting: Setting, draw: random.Random) -> Steps | None:
        if not (runs := _recent(setting, FORECAST_KINDS, _AT_STATIONS, "table")):
            return None
        run = draw.choice(draw.choice(runs))
        station, time = _report(setting, run, draw)
        units, others = _units(run, draw), [own[-1] for own in runs if own[-1].variable == run.variable]
        first = _lookup(run, units, statistic="mean", station=station, time=time)
        reports = [own[-1] for own in _recent(setting, {"station"}, (run.variable,), "table")]
        if not (rivals := [item for item in (*others, *reports) if item.source != run.source]):
            return None
        other = draw.choice(rivals)
        then = time if other.issue_time else other.valid_time
        return Steps(lookups=(first, _lookup(other, units, statistic="mean", station=station, time=then)))


class ChangeOverTime(Composition):
    name, title = "change-over-time", "The change between two times"
    operations: tuple[Operation, ...] = ("difference",)

    def compose(self, setting: Setting, draw: random.Random) -> Steps | None:
        stations = _AT_STATIONS if self.operations == ("difference",) else ("wind_speed",)
        found = [
            *_recent(setting, {"station"}, stations, "table"),
            *_recent(setting, {"radar"}, _RAIN[:1], "grid"),
        ]
        if not (found := [own for own in found if len(own) > 1]):
            return None
        items = draw.sample(list(draw.choice(found)), 2)
        units, statistic = _units(items[0], draw), draw.choice(("max", "mean"))
        lookups = tuple(_lookup(item, units, statistic=statistic, time=item.valid_time) for item in items)
        return Steps(lookups=lookups, operation=draw.choice(self.operations))


class RatioOrSum(ChangeOverTime):
    name, title = "ratio-or-sum", "The ratio or sum of two measurements"
    operations, splits = ("ratio", "sum"), ("test",)


CONTRACTS = [StationPeriod(), RainTotal(), AsOf(), RadarArea(), TwoSources(), ChangeOverTime(), RatioOrSum()]
