"""What resampling needs of a participant's items. It is kept in arrays, since there may be millions."""

import sys
from array import array
from collections.abc import Container, Iterable, Iterator
from itertools import compress

import numpy as np

from benchmark.ranking.bootstrap import SumRow
from benchmark.ranking.item import ScoredItem

Cell = tuple[str, int, str, str]
"""Family, repeat, track and contract."""


class Sample:
    def __init__(self, items: Iterable[ScoredItem] = (), cells: dict[Cell, int] | None = None) -> None:
        """Samples of the same tasks can share `cells`, which numbers them, so that each is held once."""
        self.tasks: list[str] = []
        self._numbers = {} if cells is None else cells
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

    def gain_rows(self, system: int, tasks: Container[str] | None = None) -> Iterator[SumRow]:
        """For each family, repeat and contract: its gain and range, over these tasks."""
        for (family, repeat, track, contract), (gain, spread, weight, _) in self._totals(tasks):
            yield system, family, repeat, track, contract, gain, spread, weight

    def credit_rows(self, system: int, tasks: Container[str] | None = None) -> Iterator[SumRow]:
        """The same rows, for a ratio that is the mean credits of a track's tasks."""
        for (family, repeat, track, _), (_, _, weight, credits) in self._totals(tasks):
            yield system, family, repeat, track, "", credits, weight, weight

    def _totals(self, tasks: Container[str] | None) -> Iterator[tuple[Cell, tuple[float, ...]]]:
        cells, amounts = np.frombuffer(self._cells, np.intc), np.frombuffer(self._amounts).reshape(-1, 4)
        if tasks is not None:
            kept = np.fromiter((task in tasks for task in self.tasks), bool, len(self.tasks))
            cells, amounts = cells[kept], amounts[kept]
        counts, *totals = (
            np.bincount(cells, column, len(self._numbers)).tolist() for column in (None, *amounts.T)
        )
        return compress(zip(self._numbers, zip(*totals, strict=True), strict=True), counts)
