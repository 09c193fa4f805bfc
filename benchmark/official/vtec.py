"""The Valid Time Event Code of NWS Directive 10-1703."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

VTEC = re.compile(
    r"/([OTEX])\.([A-Z]{3})\.([A-Z]{4})\.([A-Z]{2})\.([A-Z])\.(\d{4})\.(\d{6}T\d{4})Z-(\d{6}T\d{4})Z/"
)


class Vtec(NamedTuple):
    operational: bool
    action: str
    office: str
    phenomenon: str
    significance: str
    number: int
    start: datetime | None
    """None if the event is already in force."""
    end: datetime | None
    """None for "until further notice"."""


def parse_vtec(code: str) -> Vtec:
    """Raises ValueError for anything else."""
    found = VTEC.fullmatch(code.strip())
    if not found:
        raise ValueError(f"{code!r} is not a VTEC string")
    start, end = (
        None if stamp.startswith("000000") else datetime.strptime(stamp, "%y%m%dT%H%M").replace(tzinfo=UTC)
        for stamp in (found[7], found[8])
    )
    return Vtec(found[1] == "O", found[2], found[3], found[4], found[5], int(found[6]), start, end)
