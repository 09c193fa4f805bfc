"""When an object became available, and on what basis."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import TIMELESS, Basis, ObjectHeader, SourceCard
from benchmark.readers.reading import Provenance

UPLOAD_SLACK = timedelta(minutes=10)


@dataclass(frozen=True)
class Rule:
    """What the user said about the files of one ingest."""

    source: str | None = None
    named_card: SourceCard | None = None
    """The card that the source's name already has, if any."""
    latency: timedelta | None = None
    assumed: bool = False
    arrived_at: datetime | None = None
    """When the files were seen arriving, which outranks any stamp or rule."""

    def card(self, provenance: Provenance) -> SourceCard:
        card = self.named_card or provenance.card
        if self.source and not self.named_card:
            card = card.model_copy(update={"name": self.source, "title": ""})
        latency = next(
            (x for x in (self.latency, card.latency, provenance.card.latency) if x is not None), None
        )
        return card.model_copy(update={"latency": None if provenance.retrospective else latency})

    def availability(
        self, header: ObjectHeader, card: SourceCard, provenance: Provenance, stamp: datetime | None
    ) -> tuple[datetime | None, Basis]:
        if provenance.retrospective:
            return (None, "unknown")
        if self.arrived_at:
            return (self.arrived_at, "recorded")
        if stamp is not None and not (self.assumed and self.latency is not None):
            return (stamp, "assumed" if self.assumed else "recorded")
        if header.valid_time == TIMELESS:
            # A latency has no time to count from, so with one the layer is assumed too.
            return (TIMELESS, "assumed") if self.assumed or self.latency is not None else (None, "unknown")
        latency = next((x for x in (self.latency, provenance.latency, card.latency) if x is not None), None)
        if latency is None:
            if self.assumed:
                raise Refusal(f"--assumed needs a --latency, since the source {card.name!r} has no rule")
            return (None, "unknown")
        start = header.issue_time or header.valid_time
        if self.assumed:
            return (start + latency, "assumed")
        earliest, uploaded = provenance.not_before or start, provenance.uploaded
        # A much later upload is a backfill or a reprocessing, and says nothing of the first publication.
        if uploaded and self.latency is None and earliest <= uploaded <= start + 2 * latency + UPLOAD_SLACK:
            return (uploaded, "recorded")
        return (earliest, "recorded") if earliest > start + latency else (start + latency, "rule")
