"""Metric rows from pooled sums."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from benchmark.metrics.brier import BrierSums
from benchmark.metrics.contingency import ContingencySums
from benchmark.metrics.fss import FssSums
from benchmark.metrics.sums import MeanSums

Labels = tuple[tuple[str, str | float], ...]


class Pool:
    """Adds up the JSON form of `MetricSums`, for each set of labels and again over all leads."""

    def __init__(self) -> None:
        self.sums: dict[tuple[str, Labels], dict[str, float]] = defaultdict(lambda: defaultdict(float))

    def add(self, metrics: Iterable[Mapping[str, Any]]) -> None:
        for metric in metrics:
            labels = tuple(sorted(metric["labels"].items()))
            for kept in {labels, tuple(label for label in labels if label[0] != "lead_minutes")}:
                total = self.sums[metric["family"], kept]
                for key, value in metric["sums"].items():
                    total[key] += value

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "value": value, **dict(labels)}
            for (family, labels), sums in sorted(self.sums.items(), key=lambda pair: _order(*pair[0]))
            for name, value in _metrics(family, sums)
        ]

    def reliability(self) -> list[dict[str, Any]]:
        """One reliability table for each event and threshold, over all leads."""
        return [
            {**dict(labels), "bins": [asdict(row) for row in BrierSums.from_dict(sums).reliability_table]}
            for (family, labels), sums in sorted(self.sums.items(), key=lambda pair: _order(*pair[0]))
            if family == "brier" and "lead_minutes" not in dict(labels)
        ]


def _order(family: str, labels: Labels) -> tuple[Any, ...]:
    named = dict(labels)
    texts = [value for _, value in labels if isinstance(value, str)]
    return (texts, named.get("threshold", -math.inf), named.get("lead_minutes", math.inf), family)


def _metrics(family: str, sums: Mapping[str, float]) -> Iterator[tuple[str, float | None]]:
    """A family with no rule of its own is the mean of per-case values, under its own name."""
    if family == "brier":
        brier = BrierSums.from_dict(sums)
        yield from (("brier", brier.brier), ("brier_skill", brier.skill), ("reliability", brier.reliability))
    elif family == "contingency":
        table = ContingencySums.from_dict(sums)
        yield from (("csi", table.csi), ("pod", table.pod), ("far", table.far))
    elif family == "fss":
        yield "fss", FssSums.from_dict(sums).fss
    else:
        mean = MeanSums.from_dict(sums).mean
        yield family, math.sqrt(mean) if family == "rmse" and mean else mean
