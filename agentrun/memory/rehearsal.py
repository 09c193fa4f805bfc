"""Replays verified days under a policy, without a database, and scores what it would have answered."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from agentrun.memory import reliability
from agentrun.memory.policy import MemoryPolicy
from agentrun.memory.reliability import Entry, Shelf
from agentrun.memory.tallies import Lesson, Tally
from benchmark.contracts.rules.scoring import ScoringRules
from benchmark.contracts.rules.short_term import ShortTermRules
from benchmark.tracks.short_term import methods
from benchmark.tracks.short_term.distribution import Distribution
from benchmark.tracks.short_term.targets import Targets, Values
from benchmark.tracks.short_term.verification import Moments


@dataclass(frozen=True)
class Series:
    """One lineage's days, in the order in which they became known."""

    variable: str
    lessons: Sequence[Lesson]
    asked_at: Sequence[datetime]
    """When each day was forecast."""
    rules: ShortTermRules
    price_per_credit: float = ScoringRules().price_per_credit

    def until(self, moment: datetime) -> "Series":
        kept = [n for n, lesson in enumerate(self.lessons) if lesson.known_at <= moment]
        return replace(
            self, lessons=[self.lessons[n] for n in kept], asked_at=[self.asked_at[n] for n in kept]
        )


@dataclass(frozen=True)
class Rehearsed:
    crps: Values
    bought: Values
    """1 on each day when the memory had nothing to give, so that past verification was bought."""
    reads: list[Values]
    numbers_stored: int


class ListShelf(Shelf):
    def __init__(self) -> None:
        self.head = None
        self.versions: dict[str, Entry] = {}
        self.seasons: dict[int, Entry] = {}
        self.sides: list[int] = []
        self.numbers_stored = 0

    def of_version(self, version: str) -> Entry | None:
        return self.versions.get(version)

    def doubts(self) -> list[int]:
        return self.sides

    def season(self, month: int) -> Entry | None:
        return self.seasons.get(month)

    def add(self, entry: Entry, parent: Entry | None, lesson: Lesson | None) -> None:
        self.numbers_stored += entry.tally.sums.size
        self.sides = [entry.side, *self.sides] if entry.conflict else []
        if not entry.conflict:
            self.head = self.versions[entry.version] = entry

    def add_season(self, entry: Entry, parent: Entry | None) -> None:
        self.numbers_stored += entry.tally.sums.size
        self.seasons[entry.verified.month] = entry


def rehearse(series: Series, policy: MemoryPolicy, taught: Sequence[Lesson] | None = None) -> Rehearsed:
    """Each day is forecast from the days known by then. `taught` is the feedback, if that is not the truth."""
    shelf, record, lesson = ListShelf(), Tally.empty(), None
    waiting = sorted(
        series.lessons if taught is None else taught, key=lambda lesson: lesson.known_at, reverse=True
    )
    crps, bought = np.zeros((2, len(series.lessons)))
    reads: list[Values] = [np.empty(0)] * len(crps)
    for n in sorted(range(len(crps)), key=series.asked_at.__getitem__):
        day, at = series.lessons[n], series.asked_at[n]
        while waiting and waiting[-1].known_at <= at:
            lesson = waiting.pop()
            reliability.learn(shelf, lesson, policy)
            record = record.plus(lesson.stations, lesson.sums(), 1 - series.rules.forgetting)
        now = reliability.Moment(at, lesson.time if lesson else None)
        found = reliability.recall(shelf, day.version, day.stations, now, day.time.month, policy)
        if not found and lesson and reliability.wants_seed(shelf, now, policy):
            reliability.seed(shelf, record, day.version, lesson.time, at, policy)
        reads[n], bought[n] = found[0] if found else record.at(day.stations), not found
        crps[n] = _crps(series, day, Moments(*reads[n]))
    return Rehearsed(crps, bought, reads, shelf.numbers_stored)


def _natural(series: Series, values: Values) -> Values:
    return np.maximum(values, 0) ** 2 if series.variable == "precipitation_amount" else values


def _crps(series: Series, day: Lesson, past: Moments) -> float:
    """By the frozen tools, from the blend's mean: a lesson does not keep the members."""
    targets = Targets.model_construct(variable=series.variable)  # type: ignore[call-arg]
    raw = Distribution(targets, _natural(series, day.forecast)[None, :, None], np.ones(1))
    answer = methods.calibrate(methods.correct_bias(raw, [past]), [past], series.rules)
    return float(answer.crps(_natural(series, day.observed)[None]).mean())


def climate_crps(series: Series) -> float:
    """Of a normal climatology of all its reports. It puts a CRPS on about the scale of a score."""
    reports = _natural(series, np.concatenate([lesson.observed for lesson in series.lessons]))
    return max(float(reports.std()) / np.pi**0.5, 0.1)


def weeks(series: Series, start: datetime) -> list[int]:
    return [(lesson.time - start) // timedelta(days=7) for lesson in series.lessons]
