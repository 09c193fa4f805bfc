"""How a policy learns one lineage of reliability items, and reads it. The curator and a rehearsal share this."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

from agentrun.memory import first_days
from agentrun.memory.first_days import Unchecked
from agentrun.memory.policy import MemoryPolicy
from agentrun.memory.tallies import POOLED, SMALLEST_SPREAD, Lesson, Tally
from benchmark.tracks.short_term.targets import Values
from benchmark.tracks.short_term.verification import Moments

Json = dict[str, Any]
_DAY = timedelta(days=1)


def blend_scope(
    blend: Sequence[Sequence[Any]], variable: str, window_hours: float, lead_hours: float
) -> Json:
    """Each part of `blend` is a source, its weight and its run's age. Weights drift, so they are no part of a scope."""
    parts = sorted((source, float(age)) for source, _, age in blend)
    return {
        "sources": [source for source, _ in parts],
        "run_ages": [age for _, age in parts],
        "variable": variable,
        "window_hours": float(window_hours),
        "lead_hours": float(lead_hours),
    }


def source_scope(source: str, variable: str, window_hours: float, lead_hours: float) -> Json:
    scope = blend_scope([(source, 1, 0)], variable, window_hours, lead_hours)
    return {name: value for name, value in scope.items() if name != "run_ages"} | {"pooled": True}


@dataclass(frozen=True)
class Entry:
    tally: Tally
    version: str
    verified: datetime
    effective_at: datetime
    age_days: float = 0.0
    """The mean age of its days at `verified`."""
    side: int = 0
    """Where its last day's errors fell, if they were a surprise: 1 above those remembered, -1 below."""
    conflict: str = ""
    item: Any = None
    """The stored item, if there is one."""
    unchecked: Unchecked = field(default_factory=dict)


class Shelf(ABC):
    """One lineage, as far as it can be read at some time."""

    head: Entry | None
    """The newest entry that is in use."""
    pooled: bool = False

    @abstractmethod
    def of_version(self, version: str) -> Entry | None: ...

    @abstractmethod
    def doubts(self) -> list[int]:
        """The sides of the days quarantined since the head, the newest first."""

    @abstractmethod
    def season(self, month: int) -> Entry | None: ...

    @abstractmethod
    def add(self, entry: Entry, parent: Entry | None, lesson: Lesson | None) -> None:
        """Without a lesson, the entry is verification that was bought."""

    @abstractmethod
    def add_season(self, entry: Entry, parent: Entry | None) -> None: ...


def _usable(entry: Entry | None, version: str, at: datetime, policy: MemoryPolicy) -> Entry | None:
    alive = entry and entry.version == version and at - entry.effective_at < policy.expiry_days * _DAY
    return entry if alive else None


def _own(shelf: Shelf, version: str, at: datetime, policy: MemoryPolicy) -> Entry | None:
    """A version that comes back finds its own item again."""
    head = shelf.head
    return _usable(
        head if not head or head.version == version else shelf.of_version(version), version, at, policy
    )


def _surprises(past: Tally, lesson: Lesson, policy: MemoryPolicy) -> Values:
    """1 or -1 where the error conflicts with what is remembered, by the side that it falls on; otherwise 0."""
    known = Moments(*past.at(lesson.stations))
    days = np.maximum(known.pairs, 1e-9)
    bias = known.error / days
    spread = np.maximum(np.sqrt(known.squared_residual(bias=bias) / days), SMALLEST_SPREAD)
    departure = (lesson.forecast - lesson.observed - bias) / spread
    wild = (known.pairs >= policy.days_before_use) & (np.abs(departure) > policy.conflict_sigmas)
    return np.where(wild, np.sign(departure), 0)


def learn(shelf: Shelf, lesson: Lesson, policy: MemoryPolicy) -> None:
    head = shelf.head
    if head and head.verified >= lesson.time and head.version == lesson.version:
        return  # A repeat, another task or bought verification has taught this day.
    at = max(lesson.known_at, head.effective_at) if head else lesson.known_at
    if head and head.verified.month != lesson.time.month and policy.season_weight and not shelf.pooled:
        _consolidate_season(shelf, head, at, policy)
    own = _own(shelf, lesson.version, at, policy)
    parent = own or head
    past = own.tally if own else head.tally.faded(policy.carry_over) if head else Tally.empty()
    sides = _surprises(past, lesson, policy) if own else np.zeros(len(lesson.stations))
    side, kept, conflict = 0, sides == 0, ""
    if changed := kept.mean() < 0.5:
        # The entry is what the memory would be if the change is real, which is what approving it means.
        side, kept, past = int(np.sign(sides.sum())), np.ones_like(kept), past.faded(policy.carry_over)
        if shelf.doubts()[: policy.conflicts_to_accept - 1] != [side] * (policy.conflicts_to_accept - 1):
            conflict = f"The errors lie more than {policy.conflict_sigmas:g} standard deviations from those remembered."
    sums, keep = lesson.sums()[:, kept], 1 - policy.forgetting
    stations: Sequence[str] = [name for name, ok in zip(lesson.stations, kept.tolist(), strict=True) if ok]
    if shelf.pooled:
        stations, sums = POOLED, sums.mean(axis=1, keepdims=True)
    tally, unchecked = past.plus(stations, sums, keep), Unchecked()
    if policy.reviews_first_days:
        # What came before an upgrade or a real change is no measure of the days after it.
        known, earlier = (past, own.unchecked) if own and not changed else (Tally.empty(), {})
        tally, unchecked = first_days.review(tally, known, earlier, Tally(tuple(stations), sums), policy)
    age = parent.age_days + max((lesson.time - head.verified) / _DAY, 0) if parent and head else 0
    age = round(age * keep * past.days / (keep * past.days + 1), 3)
    entry = Entry(tally, lesson.version, lesson.time, at, age, side, conflict, unchecked=unchecked)
    shelf.add(entry, parent, lesson)


def _consolidate_season(shelf: Shelf, head: Entry, at: datetime, policy: MemoryPolicy) -> None:
    """The sums at the end of a month join those of that month in earlier years."""
    earlier = _usable(shelf.season(head.verified.month), head.version, at, policy)
    if earlier and earlier.verified.year == head.verified.year:
        return
    past = earlier.tally.faded(policy.season_keep) if earlier else Tally.empty()
    tally = past.plus(head.tally.stations, head.tally.sums)
    shelf.add_season(replace(head, tally=tally, effective_at=at, side=0, item=None, unchecked={}), earlier)


class Moment(NamedTuple):
    """When a memory is read. Both times are in the free listing of sources."""

    at: datetime
    reported: datetime | None
    """The valid time of the newest report."""


def _is_stale(entry: Entry, head: Entry, now: Moment, policy: MemoryPolicy) -> bool:
    behind = now.reported and (now.reported - head.verified) / _DAY > policy.behind_days
    return behind or entry.age_days + (now.at - head.verified) / _DAY > policy.stale_days


def wants_seed(shelf: Shelf, now: Moment, policy: MemoryPolicy) -> bool:
    """Bought verification mixes versions, so it replaces what is known of an upgrade only once that is stale."""
    return not shelf.head or _is_stale(shelf.head, shelf.head, now, policy)


def seed(
    shelf: Shelf,
    bought: Tally,
    version: str,
    verified: datetime,
    at: datetime,
    policy: MemoryPolicy | None = None,
) -> None:
    """A record too short to be read would bring in first days that no review can take apart."""
    if bought.days and not (policy and policy.reviews_first_days and bought.days < policy.days_before_use):
        shelf.add(Entry(bought, version, verified, at, age_days=bought.days), shelf.head, None)


def recall(
    shelf: Shelf, version: str, stations: Sequence[str], now: Moment, month: int, policy: MemoryPolicy
) -> tuple[Values, list[Entry]] | None:
    """The sums to correct a forecast by, and the entries under them. After an upgrade there are none at first."""
    at = now.at
    own = _own(shelf, version, at, policy)
    if not own or not shelf.head or _is_stale(own, shelf.head, now, policy):
        return None
    if (sums := own.tally.at(stations))[0].max() < policy.days_before_use:
        return None
    season = (
        _usable(shelf.season(month), version, at, policy)
        if policy.season_weight and not shelf.pooled
        else None
    )
    if season:
        return sums + policy.season_weight * season.tally.at(stations), [own, season]
    return sums, [own]
