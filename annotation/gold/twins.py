"""What a fault changed. Station forecasts, units and times cannot be seen on a map."""

from typing import Any

import numpy as np

from benchmark.contracts.objects import SourceObject
from benchmark.contracts.snapshot import Snapshot


def changes(faulty: Snapshot, clean: Snapshot) -> list[dict[str, Any]]:
    """Each series that differs, with the last object that only one side has."""
    found = []
    for source, variable in sorted({*faulty.series(), *clean.series()}):
        ours, theirs = (list(side.objects_of(source, variable)) for side in (faulty, clean))
        if ours != theirs:
            sides = {"With the fault": _summary(faulty, ours, theirs), "Clean": _summary(clean, theirs, ours)}
            found.append({"source": source, "variable": variable, "sides": sides})
    return found


def _summary(snapshot: Snapshot, own: list[SourceObject], other: list[SourceObject]) -> dict[str, Any]:
    item = next((item for item in reversed(own) if item not in other), own[-1] if own else None)
    summary: dict[str, Any] = {"count": len(own), "item": item}
    if item and item.kind in ("grid", "table"):
        held = snapshot.grid(item) if item.kind == "grid" else snapshot.table(item)["value"]
        values = np.asarray(held, float)
        if (known := values[np.isfinite(values)]).size:
            summary["values"] = {"least": known.min(), "mean": known.mean(), "most": known.max()}
            summary["missing_percent"] = 100 * (1 - known.size / values.size)
    return summary
