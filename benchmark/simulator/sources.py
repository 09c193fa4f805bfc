"""The simulated feeds, and how their values become readings."""

from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import CANONICAL_UNITS, ObjectHeader, SourceCard, SourceKind
from benchmark.readers.reading import Provenance, Reading, TableReading

_FEEDS: dict[str, tuple[SourceKind, int, str]] = {
    "radar": ("radar", 5, "radar mosaic"),
    "radar-totals": ("radar", 20, "hourly radar totals, revised with gauges"),
    "analysis": ("radar", 120, "daily rain analysis"),
    "infrared": ("satellite", 8, "infrared imagery"),
    "lightning": ("lightning", 1, "lightning flashes"),
    "stations": ("station", 10, "surface stations"),
    "reports": ("report", 30, "storm reports"),
    "convective-model": ("model", 110, "convection-allowing model"),
    "ensemble": ("ensemble", 330, "ensemble"),
    "ai-model": ("ai_model", 400, "AI model"),
    "regional-radar": ("radar", 5, "regional radar network"),
    "rapid-model": ("model", 35, "rapid-refresh model"),
    "volunteer-gauges": ("station", 4, "volunteers' rain gauges"),
    "global-model": ("model", 280, "global model"),
    "regional-model": ("model", 200, "regional model"),
    "overseas-ensemble": ("ensemble", 380, "overseas centre's ensemble"),
    "office": ("text", 1, "forecast office"),
    "exposure": ("exposure", 0, "population and facilities"),
}
CARDS = {
    name: SourceCard(name=name, kind=kind, title=f"Simulated {title}", latency=timedelta(minutes=lag))
    for name, (kind, lag, title) in _FEEDS.items()
}
# It stands in for a radar, and costs as much as one under protocol 2.
CARDS["rapid-model"] = CARDS["rapid-model"].model_copy(update={"price": 4.8})


def provenance(source: str, latency: timedelta | None = None) -> Provenance:
    return Provenance(card=CARDS[source], latency=latency, simulated=True)


def naive(moment: datetime) -> np.datetime64:
    return np.datetime64(moment.replace(tzinfo=None), "s")


def frame(
    source: str,
    variable: str,
    grid: Grid,
    values: NDArray[Any],
    time: datetime,
    *,
    latency: timedelta | None = None,
    leading: dict[str, Any] | None = None,
    **header: Any,
) -> Reading:
    units = CANONICAL_UNITS[variable]
    about = ObjectHeader(
        source=source, kind="grid", variable=variable, units=units, valid_time=time, **header
    )
    return Reading(about, grid.field(values, units=units, **(leading or {})), provenance(source, latency))


def table(source: str, parts: list[dict[str, Any]]) -> TableReading:
    """Each part gives columns as arrays that broadcast against each other."""
    flat = [dict(zip(part, np.broadcast_arrays(*part.values()), strict=True)) for part in parts]
    rows = pd.DataFrame({name: np.concatenate([part[name].ravel() for part in flat]) for name in flat[0]})
    return TableReading(rows.assign(units=rows["variable"].map(CANONICAL_UNITS)), provenance(source))
