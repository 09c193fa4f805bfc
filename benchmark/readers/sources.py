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
    (
        "spc-reports",
        "report",
        "SPC storm reports",
        "A day's list, amended for days after.",
        timedelta(days=14),
    ),
    ("storm-events", "report", "Storm Events", "Compiled months later: truth, never evidence.", None),
)

_HOUR = timedelta(hours=1)
_GRID_FEEDS: tuple[tuple[str, SourceKind, str, str, timedelta | None], ...] = (
    (
        "stage4",
        "radar",
        "Stage IV",
        "Radar and gauge totals, rebuilt in place for about a week.",
        168 * _HOUR,
    ),
    ("stage2", "radar", "Stage II", "Radar and gauge totals, run again for a day.", 24 * _HOUR),
    ("rfc", "radar", "River forecast centre", "A centre's radar and gauge totals.", 24 * _HOUR),
    ("nexrad", "radar", "NEXRAD", "One radar, on a local grid of 1 km.", timedelta(minutes=12)),
    ("gridrad", "radar", "GridRad", "Merged afterwards for research: truth, never evidence.", None),
    ("goes", "satellite", "GOES ABI", "Geostationary imagery and its products.", timedelta(minutes=12)),
    (
        "msg-crr",
        "satellite",
        "Meteosat rain rate",
        "Convective rain from the NWC SAF.",
        timedelta(minutes=20),
    ),
    ("glm", "lightning", "GOES GLM", "Flashes seen from geostationary orbit.", timedelta(minutes=1)),
    ("hrrr", "model", "HRRR", "NOAA's hourly 3 km model.", timedelta(minutes=130)),
    ("rap", "model", "RAP", "NOAA's hourly 13 km model.", 2 * _HOUR),
    ("nam", "model", "NAM", "NOAA's North American model.", 3 * _HOUR),
    ("gfs", "model", "GFS", "NOAA's global model.", 6 * _HOUR),
    ("ifs", "model", "IFS", "ECMWF's global model.", 9 * _HOUR),
    ("wrf", "model", "WRF", "A run of the Weather Research and Forecasting model.", None),
    ("gefs", "ensemble", "GEFS", "NOAA's global ensemble.", timedelta(minutes=408)),
    ("naefs", "ensemble", "NAEFS", "The joint ensemble of the US and Canada.", 9 * _HOUR),
    ("aifs", "ai_model", "AIFS", "ECMWF's machine-learned model.", 9 * _HOUR),
    ("era5", "reanalysis", "ERA5", "A reanalysis: truth, never evidence.", None),
    ("terrain", "exposure", "Terrain", "Height above sea level.", None),
)

KNOWN_SOURCES = {
    card.name: card
    for card in (
        *(
            SourceCard(name=name, kind=kind, title=title, description=about, latency=latency)
            for name, kind, title, about, latency in (*_POINT_FEEDS, *_GRID_FEEDS)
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


def variant(name: str, suffix: str) -> SourceCard:
    """A feed of its own within a known one, such as one radar or one satellite's sector."""
    card = KNOWN_SOURCES[name]
    if not suffix:
        return card
    return card.model_copy(update={"name": f"{name}-{suffix.lower()}", "title": f"{card.title} {suffix}"})
