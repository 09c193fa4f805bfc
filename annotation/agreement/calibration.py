"""Whether an automatic judge agrees with gold well enough to count toward a score."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

SMALLEST_GROUP = 5
CUTS = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Calibration:
    items: int
    spearman: float | None
    bias: float | None
    groups: list[dict[str, Any]] = field(default_factory=list)
    cuts: list[dict[str, Any]] = field(default_factory=list)
    """How the judge sorts items into pass and fail, at each pass mark."""
    faults: list[str] = field(default_factory=list)

    @property
    def calibrated(self) -> bool:
        return not self.faults


def _spearman(pairs: pd.DataFrame) -> float | None:
    if min(pairs["judge"].nunique(), pairs["gold"].nunique()) < 2:
        return None
    return float(np.corrcoef(pairs["judge"].rank(), pairs["gold"].rank())[0, 1])


def _cut(pairs: pd.DataFrame, mark: float) -> dict[str, Any]:
    passed, good = pairs["judge"] >= mark, pairs["gold"] >= mark
    return {
        "mark": mark,
        "accuracy": float((passed == good).mean()),
        "sensitivity": float(passed[good].mean()) if good.any() else None,
        "specificity": float((~passed[~good]).mean()) if not good.all() else None,
    }


def calibrate(
    pairs: pd.DataFrame, *, least_spearman: float = 0.7, least_items: int = 30, most_bias: float = 0.15
) -> Calibration:
    """`pairs` has `judge` and `gold`, each from 0 to 1. Every other column is a way to group them."""
    if pairs.empty:
        return Calibration(0, None, None, faults=["no item has both its label and gold"])
    error, spearman = pairs["judge"] - pairs["gold"], _spearman(pairs)
    groups: list[dict[str, Any]] = [
        {
            "group": f"{by} {name}",
            "items": len(part),
            "bias": float(error[part.index].mean()),
            "spearman": _spearman(part),
        }
        for by in pairs.columns.difference(["judge", "gold"])
        for name, part in pairs.groupby(by)
    ]
    faults = []
    if len(pairs) < least_items:
        faults.append(f"{len(pairs)} items have gold, and it needs {least_items}")
    if spearman is None or spearman < least_spearman:
        faults.append(
            f"Spearman's correlation is {'undefined' if spearman is None else f'{spearman:.2f}'}"
            f", and it needs {least_spearman:g}"
        )
    faults += [
        f"its bias is {group['bias']:+.2f} on {group['group']}, beyond {most_bias:g}"
        for group in ({"group": "all items", "items": len(pairs), "bias": error.mean()}, *groups)
        if group["items"] >= SMALLEST_GROUP and abs(group["bias"]) > most_bias
    ]
    return Calibration(
        len(pairs), spearman, float(error.mean()), groups, [_cut(pairs, m) for m in CUTS], faults
    )
