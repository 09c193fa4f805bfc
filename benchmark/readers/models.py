"""What is known of the operational models: when each lead is published, and which version made a run."""

from datetime import UTC, datetime, timedelta

import numpy as np

from benchmark.contracts.objects import SourceCard
from benchmark.readers.reading import Provenance

HRRR_V3 = datetime(2018, 7, 12, 12, tzinfo=UTC)
HRRR_V4 = datetime(2020, 12, 2, 12, tzinfo=UTC)
GEFS_V12 = datetime(2020, 9, 23, 12, tzinfo=UTC)

_VERSIONS = {
    "hrrr": (("v4", HRRR_V4), ("v3", HRRR_V3), ("v2", datetime(2016, 8, 23, 12, tzinfo=UTC)), ("v1", None)),
    "gefs": (("v12", GEFS_V12), ("before v12", None)),
}
# Lead in hours, and minutes from the run's start. HRRR's include the 10 minutes by which its bucket can trail.
_LAGS = {
    "hrrr": ((0, 18, 48), (61, 96, 130)),
    "gefs": ((0, 240, 384, 384.01), (226, 339, 408, 28 * 60)),
}


def version_of(source: str, issue_time: datetime | None) -> str:
    known = _VERSIONS.get(source, ()) if issue_time else ()
    return next((name for name, since in known if since is None or (issue_time and issue_time >= since)), "")


def forecast_provenance(card: SourceCard, lead: timedelta, not_before: datetime | None = None) -> Provenance:
    latency = None
    if card.name in _LAGS:
        latency = timedelta(minutes=int(np.ceil(np.interp(lead / timedelta(hours=1), *_LAGS[card.name]))))
    return Provenance(card=card, latency=latency, not_before=not_before)


def as_ensemble(card: SourceCard) -> SourceCard:
    """Members are a feed apart from the same model's single run."""
    if card.kind == "ensemble":
        return card
    kind = "ai_model" if card.kind == "ai_model" else "ensemble"
    return card.model_copy(update={"name": f"{card.name}-ensemble", "kind": kind})
