"""The gate: evidence is read through a `Snapshot` only, and outcomes through a `Truth` only."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from benchmark.contracts.objects import Payload, SourceCard, SourceObject

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

Series = tuple[str, str]
"""A source and one of its variables."""

_NEVER = datetime.max.replace(tzinfo=UTC)


class NoSuchObject(LookupError):
    """Raised alike for an object from the future and for one that never existed."""


class Prefix(NamedTuple):
    """Holdings with equal keys have the same objects of a series up to `until`, so running sums can be shared."""

    key: Hashable
    until: datetime


class Holdings(ABC):
    """A readable set of objects, each in its latest revision. Payloads are shared: never change one."""

    @abstractmethod
    def series(self) -> list[Series]:
        """The sources and variables with at least one object, sorted."""

    @abstractmethod
    def objects_of(self, source: str, variable: str) -> Sequence[SourceObject]:
        """One series, in order of arrival."""

    @abstractmethod
    def card(self, source: str) -> SourceCard: ...

    @abstractmethod
    def load(self, item: SourceObject) -> Payload: ...

    def prefix(self, source: str, variable: str) -> Prefix:
        """By default nothing is shared."""
        return Prefix(object(), _NEVER)

    def objects(self, *, source: str | None = None, variable: str | None = None) -> list[SourceObject]:
        return [
            item
            for series in self.series()
            if source in (None, series[0]) and variable in (None, series[1])
            for item in self.objects_of(*series)
        ]

    def grid(self, item: SourceObject) -> "xr.DataArray":
        return cast("xr.DataArray", self.load(item))

    def table(self, item: SourceObject) -> "pd.DataFrame":
        return cast("pd.DataFrame", self.load(item))

    def document(self, item: SourceObject) -> dict[str, Any]:
        """A text product or a layer."""
        return cast("dict[str, Any]", self.load(item))


class Snapshot(Holdings):
    """What had been made available at `decision_time`."""

    decision_time: datetime


class Truth(Holdings):
    """Everything, retrospective objects included. For scorers, training and debriefs only."""


class Cube:
    """A cube's whole catalogue with the means to load it. Hand on `at()` or `truth()`, never the cube."""

    def __init__(
        self,
        objects: Iterable[SourceObject],
        cards: Mapping[str, SourceCard],
        loader: Callable[[SourceObject], Payload],
    ) -> None:
        self.cards = cards
        self.loader = loader
        grouped: dict[Series, list[SourceObject]] = defaultdict(list)
        for item in objects:
            grouped[item.source, item.variable].append(item)
        self.timelines = {series: _Timeline(items) for series, items in sorted(grouped.items())}

    def at(self, decision_time: datetime) -> Snapshot:
        return _Gate(self, decision_time)

    def truth(self) -> Truth:
        return _Hindsight(self)


def _arrival(item: SourceObject) -> datetime:
    return item.available_time or _NEVER


class _Timeline:
    """One series in order of arrival, with the moment at which each object was replaced."""

    def __init__(self, items: list[SourceObject]) -> None:
        self.items = sorted(
            items, key=lambda o: (_arrival(o), o.valid_time, o.window_hours, o.part, o.revision, o.sha256)
        )
        self.arrivals = [_arrival(item) for item in self.items]
        self.dated = sum(not item.retrospective_only for item in self.items)
        self.positions: dict[tuple[object, str], list[int]] = defaultdict(list)
        self.replaced_at: dict[int, datetime] = {}
        latest: dict[object, int] = {}
        for index, item in enumerate(self.items):
            self.positions[item.identity, item.sha256].append(index)
            rival = latest.get(item.identity)
            if rival is not None and self.items[rival].revision > item.revision:
                self.replaced_at[index] = self.arrivals[index]
                continue
            if rival is not None:
                self.replaced_at[rival] = self.arrivals[index]
            latest[item.identity] = index

    def arrived(self, moment: datetime) -> int:
        return min(bisect_right(self.arrivals, moment), self.dated)

    def current(self, count: int, moment: datetime) -> list[SourceObject]:
        if not self.replaced_at:
            return self.items[:count]
        return [item for index, item in enumerate(self.items[:count]) if self._stands(index, moment)]

    def holds(self, item: SourceObject, moment: datetime) -> bool:
        count = self.arrived(moment)
        indices = self.positions.get((item.identity, item.sha256), ())
        return any(index < count and self._stands(index, moment) for index in indices)

    def _stands(self, index: int, moment: datetime) -> bool:
        return index not in self.replaced_at or self.replaced_at[index] > moment


class _Gate(Snapshot):
    def __init__(self, cube: Cube, decision_time: datetime) -> None:
        self._cube = cube
        self.decision_time = decision_time

    def series(self) -> list[Series]:
        return [series for series, line in self._cube.timelines.items() if line.arrived(self.decision_time)]

    def objects_of(self, source: str, variable: str) -> Sequence[SourceObject]:
        line = self._cube.timelines.get((source, variable))
        return line.current(line.arrived(self.decision_time), self.decision_time) if line else []

    def prefix(self, source: str, variable: str) -> Prefix:
        line = self._cube.timelines.get((source, variable))
        replaced = sum(moment <= self.decision_time for moment in line.replaced_at.values()) if line else 0
        return Prefix((line or self._cube, replaced), self.decision_time)

    def card(self, source: str) -> SourceCard:
        if all(name != source for name, _ in self.series()):
            raise NoSuchObject(f"there is no source {source!r}")
        # The list of versions would tell of upgrades that are still to come.
        return self._cube.cards[source].model_copy(update={"versions": ()})

    def load(self, item: SourceObject) -> Payload:
        line = self._cube.timelines.get((item.source, item.variable))
        if line is None or not line.holds(item, self.decision_time):
            raise NoSuchObject("there is no such object")
        return self._cube.loader(item)


class _Hindsight(Truth):
    def __init__(self, cube: Cube) -> None:
        self._cube = cube

    def series(self) -> list[Series]:
        return list(self._cube.timelines)

    def objects_of(self, source: str, variable: str) -> Sequence[SourceObject]:
        line = self._cube.timelines.get((source, variable))
        return line.current(len(line.items), _NEVER) if line else []

    def prefix(self, source: str, variable: str) -> Prefix:
        return Prefix((self._cube.timelines.get((source, variable)), "truth"), _NEVER)

    def card(self, source: str) -> SourceCard:
        return self._cube.cards[source]

    def load(self, item: SourceObject) -> Payload:
        return self._cube.loader(item)
