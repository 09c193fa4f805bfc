"""What a board keeps of an entry's items as they pass: a version has too many of them to hold."""

from array import array
from collections.abc import Container, Iterator
from operator import add, itemgetter
from typing import Any, NamedTuple

from benchmark.ranking.bootstrap import SumRow
from benchmark.ranking.scores import Tally

COSTS = ("cost", "latency_seconds", "tokens", "expert_minutes")


class Posed(NamedTuple):
    """One repeat of a task."""

    task: str
    case: Any
    family: Any
    repeat: int
    track: str
    contract: str


_posed_of, _costs_of = itemgetter(*Posed._fields), itemgetter(*COSTS)


class Standing:
    """An episode's items must come together, as they do in a version: its costs count once."""

    def __init__(self, known: dict[Posed, Posed]) -> None:
        """All entries share `known`, so that a task is held once."""
        self.known, self.tally = known, Tally()
        self.posed: list[Posed] = []
        self._gains, self._ranges = array("d"), array("d")
        self._last_episode, self._episodes, self._costs = None, 0, [0.0] * len(COSTS)

    def add(self, item: dict[str, Any]) -> None:
        if (posed := self.known.get(fields := _posed_of(item))) is None:  # type: ignore[arg-type]
            posed = Posed(*fields)
            self.known[posed] = posed
        self.posed.append(posed)
        self._gains.append(item["weight"] * (item["utility"] - item["floor"]))
        self._ranges.append(item["weight"] * (item["oracle"] - item["floor"]))
        self.tally.add(item)
        if item["episode"] != self._last_episode:
            self._last_episode, self._episodes = item["episode"], self._episodes + 1
            self._costs = list(map(add, self._costs, _costs_of(item["costs"])))

    def tasks(self) -> set[str]:
        return {posed.task for posed in self.posed}

    def mean_costs(self) -> dict[str, float]:
        return {name: total / self._episodes for name, total in zip(COSTS, self._costs, strict=True)}

    def sum_rows(self, system: int, tasks: Container[str] | None = None) -> Iterator[SumRow]:
        for posed, gain, spread in zip(self.posed, self._gains, self._ranges, strict=True):
            task, _, family, repeat, track, contract = posed
            if tasks is None or task in tasks:
                yield system, family, repeat, track, contract, gain, spread
