"""What resampling needs of a participant's items. It is kept in arrays, since there may be millions."""

import sys
from array import array
from collections.abc import Container, Iterable, Iterator

import numpy as np

from benchmark.ranking.bootstrap import SumRow
from benchmark.ranking.item import ScoredItem

_Cell = tuple[str, int, str, str]
"""Family, repeat, track and contract."""


class Sample:
    def __init__(self, items: Iterable[ScoredItem] = ()) -> None:
        self.tasks: list[str] = []
        self._numbers: dict[_Cell, int] = {}
        self._cells, self._amounts = array("i"), array("d")
        for item in items:
            self.add(item)

    def add(self, item: ScoredItem) -> None:
        weight, floor, numbers = item.weight, item.floor, self._numbers
        self.tasks.append(sys.intern(item.task))
        self._cells.append(
            numbers.setdefault((item.family, item.repeat, item.track, item.contract), len(numbers))
        )
        self._amounts.extend(
            (weight * (item.utility - floor), weight * (item.oracle - floor), weight, weight * item.credits)
        )

    def mean_gains(self) -> dict[str, float]:
        """For each task: its utility less its floor, averaged over its repeats."""
        tasks, numbers = np.unique(self.tasks, return_inverse=True)
        gain, _, weight, _ = np.frombuffer(self._amounts).reshape(-1, 4).T
        return dict(
            zip(
                tasks.tolist(),
                (np.bincount(numbers, gain) / np.bincount(numbers, weight)).tolist(),
                strict=True,
            )
        )

    def sums(self, system: int, tasks: Container[str] | None = None) -> Iterator[tuple[SumRow, SumRow]]:
        """For each family, repeat and contract, over these tasks: the row of its gain, and the row of its credits."""
        cells, amounts = np.frombuffer(self._cells, np.intc), np.frombuffer(self._amounts).reshape(-1, 4)
        if tasks is not None:
            kept = np.fromiter((task in tasks for task in self.tasks), bool, len(self.tasks))
            cells, amounts = cells[kept], amounts[kept]
        size = len(self._numbers)
        totals = (np.bincount(cells, column, size).tolist() for column in (None, *amounts.T))
        for cell, count, gain, spread, weight, credits in zip(self._numbers, *totals, strict=True):
            if count:
                family, repeat, track, contract = cell
                yield (
                    (system, family, repeat, track, contract, gain, spread, weight),
                    (system, family, repeat, track, "", credits, weight, weight),
                )
