"""The cards of well-known feeds. Naming one at ingest brings its latency rule."""

from datetime import timedelta

from benchmark.contracts.objects import SourceCard, SourceKind

_NOAA = "US government work, public domain"

_ARCHIVE = "An archive that runs days behind and is rewritten in place."
_POINT_FEEDS: tuple[tuple[str, SourceKind, str, str, timedelta | None], ...] = (
    ("metar", "station", "METAR", "Airport reports as they were sent.", timedelta(minutes=10)),
    (
        "asos",
        "station",
        "ASOS",
        "Airport reports from the Iowa Environmental Mesonet.",
        timedelta(minutes=15),
    ),
    ("isd-lite", "station", "ISD-Lite", _ARCHIVE, timedelta(days=7)),
    ("isd", "station", "Integrated Surface Database", _ARCHIVE, timedelta(days=7)),
    ("ghcnh", "station", "GHCN hourly", _ARCHIVE, timedelta(days=7)),
    ("ghcnd", "station", "GHCN-Daily", f"Local days. {_ARCHIVE}", timedelta(days=7)),
    ("igra", "sounding", "IGRA soundings", _ARCHIVE, timedelta(days=7)),
    ("radiosonde", "sounding", "Radiosondes", "From the University of Wyoming.", timedelta(hours=4)),
    ("nws", "text", "NWS text", "Warnings, watches, discussions and outlooks.", timedelta(minutes=2)),
    ("nws-cap", "text", "NWS alerts", "In the Common Alerting Protocol.", timedelta(minutes=5)),
    ("lsr", "report", "Local storm reports", "Preliminary, as each office sent them.", timedelta(minutes=2)),
    ("spc-reports", "report", "SPC storm reports", "A day's list, amended for days after.", timedelta(days=14)),
    ("storm-events", "report", "Storm Events", "Compiled months later: truth, never evidence.", None),
)

KNOWN_SOURCES = {
    card.name: card
    for card in (
        *(
            SourceCard(name=name, kind=kind, title=title, description=about, latency=latency)
            for name, kind, title, about, latency in _POINT_FEEDS
        ),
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
