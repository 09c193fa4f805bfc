"""The cards of well-known feeds. Naming one at ingest brings its latency rule."""

from datetime import timedelta

from benchmark.contracts.objects import SourceCard

_NOAA = "US government work, public domain"

KNOWN_SOURCES = {
    card.name: card
    for card in (
        SourceCard(
            name="mrms",
            kind="radar",
            title="MRMS radar mosaic",
            description="NOAA's Multi-Radar Multi-Sensor rain rate, composite reflectivity and radar totals.",
            latency=timedelta(minutes=5),
            licence=_NOAA,
        ),
        SourceCard(
            name="mrms-qpe",
            kind="radar",
            title="MRMS multi-sensor precipitation",
            description="Radar totals corrected with gauges. Pass 2 revises Pass 1 an hour later.",
            latency=timedelta(hours=1),
            licence=_NOAA,
        ),
    )
}
