"""What a board keeps of an entry's items as they pass: a version has too many of them to hold."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from benchmark.ranking.published import COSTS, PublishedItem, scored_item
from benchmark.ranking.sample import Cell, Sample
from benchmark.ranking.scores import Tally


class Posed(NamedTuple):
    """Where a task stands."""

    case: str
    track: str


class Standing:
    def __init__(self, known: dict[str, Posed], cells: dict[Cell, int] | None = None) -> None:
        """All entries share `known` and `cells`, so that what is known of a task is held once."""
        self.known, self.tally, self.sample = known, Tally(), Sample(cells=cells)
        self._excerpts: dict[str, list[float]] = defaultdict(list)

    def add(self, item: PublishedItem) -> None:
        if item["task"] not in self.known:
            self.known[item["task"]] = Posed(item["case"], item["track"])
        self.tally.add(scored := scored_item(item))
        self.sample.add(scored)
        for excerpt, utility in item.get("excerpt_utilities", {}).items():
            self._excerpts[excerpt].append(utility)

    def excerpt_utilities(self) -> dict[str, float]:
        """Averaged over repeats."""
        return {excerpt: fmean(utilities) for excerpt, utilities in self._excerpts.items()}

    def tasks(self) -> set[str]:
        return set(self.sample.tasks)

    def mean_costs(self) -> dict[str, float]:
        return {name: mean for name, mean in self.tally.mean_costs()._asdict().items() if name in COSTS}
