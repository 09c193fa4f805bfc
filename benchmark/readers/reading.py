"""What a reader is given and what it yields."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import ObjectHeader, Payload, SourceCard
from benchmark.readers.corrections import NONE, Corrections

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Box:
    """Degrees east and north."""

    west: float
    south: float
    east: float
    north: float

    def __post_init__(self) -> None:
        if not (-180 <= self.west < self.east <= 180 and -90 <= self.south < self.north <= 90):
            raise Refusal(
                f"the box {self} is not west, south, east, north, with longitudes rising within -180..180 "
                "and latitudes rising within -90..90"
            )

    def __str__(self) -> str:
        return f"{self.west:g} {self.south:g} {self.east:g} {self.north:g}"


@dataclass(frozen=True)
class ReadOptions:
    bbox: Box | None = None
    """Grid readers crop to it (see `layout`). Ingest filters the rows of tables."""
    start: datetime | None = None
    end: datetime | None = None
    """Ingest keeps the rows of tables whose valid time is within these, inclusive."""
    month: datetime | None = None
    """For bulletins that state only a day: the month in which they were sent."""
    stations: Path | None = None
    """A station list, for files that give no positions."""
    version: int | None = None
    released: datetime | None = None
    """A layer's version, and when it was published."""
    corrections: Corrections | None = None


@dataclass(frozen=True)
class InputFile:
    path: Path
    """The decompressed content, or the folder of a Zarr store."""
    name: str
    """The file's own name, without a compression suffix."""
    head: bytes
    """The first bytes of the content; empty for a folder."""
    folder: Path | None = None
    """Where the file lies, for what only its neighbours tell."""
    packed_bytes: int | None = None
    """The size of the file as it was given, if it was compressed."""
    corrections: Corrections = NONE


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What a file tells of where its objects come from."""

    card: SourceCard
    """Its `latency` is the rule of a recognised source, and None otherwise."""
    latency: timedelta | None = None
    """Replaces the card's rule for these objects, as for a later revision."""
    retrospective: bool = False
    """A reanalysis or a report written after the event: no latency makes it evidence of its time."""
    simulated: bool = False
    not_before: datetime | None = None
    """When the file was made: a lower bound on its availability."""
    uploaded: datetime | None = None
    """When a public archive received the file."""


@dataclass(frozen=True)
class Reading:
    """One source object."""

    header: ObjectHeader
    payload: Payload
    provenance: Provenance
    available_time: datetime | None = None
    """Only where the producer stamped it."""


@dataclass(frozen=True)
class TableReading:
    """Any number of tidy rows of one source, which ingest merges with others and cuts into objects.

    Required: `variable`, `units` (canonical), `valid_time` and `value`. The other `TABLE_COLUMNS`,
    `issue_time`, `model_version`, `revision`, `part` and `available_time` (the producer's stamp) are
    optional. Any further column stays in the payload. Times are UTC without a zone.
    """

    rows: "pd.DataFrame"
    provenance: Provenance
