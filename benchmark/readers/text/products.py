"""Makes a source object of one text product."""

import hashlib
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from benchmark.contracts.base import iso
from benchmark.contracts.objects import ObjectHeader
from benchmark.official.vtec import parse_vtec
from benchmark.readers.bulletins import Bulletin, nearest
from benchmark.readers.reading import Provenance, Reading
from benchmark.readers.sources import KNOWN_SOURCES
from benchmark.readers.text.issuance import local_time
from benchmark.readers.text.segments import expiry_stamps, lost_polygons, segments_of

# A correction may keep the header time of what it corrects.
CORRECTION_DELAY = timedelta(minutes=10)
_PRODUCTS = {
    "warning": ("TOR", "SVR", "SVS", "FFW", "FFS", "FLW", "FLS", "SMW", "EWW", "SQW", "DSW", "NPW", "WSW"),
    "watch": ("SAW", "SEL", "WWP", "WOU", "WCN", "FFA"),
    "discussion": ("AFD", "SWOMCD", "FFGMPD", "PMD", "TCD", "QPFPFD", "QPFHSD"),
    "outlook": ("PTS", "RBG", "HWO", "SWODY", "SWOD48", "QPFERD", "ESF", "TWO"),
}


def text_reading(
    source: str,
    variable: str,
    issued: datetime,
    payload: dict[str, Any],
    flags: Iterable[str],
    latency: timedelta | None = None,
) -> Reading:
    fingerprint = hashlib.sha256(payload["text"].encode()).hexdigest()[:8]
    header = ObjectHeader(
        source=source,
        kind="text",
        variable=variable,
        units="1",
        valid_time=issued,
        issue_time=issued,
        part=f"{payload['product']}{payload['office']}-{fingerprint}",
        flags=tuple(sorted(flags)),
    )
    return Reading(header, payload, Provenance(card=KNOWN_SOURCES[source], latency=latency))


def awips_id(bulletin: Bulletin) -> str:
    found = re.match(r".*\n+([A-Z][A-Z\d]{2}[A-Z\d ]{1,3}?) *\n", bulletin.text)
    return found[1] if found else ""


def is_correction(bulletin: Bulletin) -> bool:
    marked = re.search(r"^SPC .* COR *$|\.\.\. ?CORRECT(ED|ION)", bulletin.text[:400], re.M | re.I)
    return bool(marked) or bulletin.amendment.startswith(("CC", "COR")) or "/O.COR." in bulletin.text


def latency_of(bulletin: Bulletin, issued: datetime, source: str) -> timedelta | None:
    """Longer than the source's rule for a correction, or where the text was written after the header's time."""
    written = local_time(bulletin.text)
    delay = max(written - issued, timedelta()) if written and written.tzinfo else timedelta()
    delay += CORRECTION_DELAY if is_correction(bulletin) else timedelta()
    return (KNOWN_SOURCES[source].latency or timedelta()) + delay if delay else None


def product_reading(bulletin: Bulletin, issued: datetime) -> Reading:
    text, awips = bulletin.text, awips_id(bulletin)
    segments, approximate = segments_of(text, bulletin.office), False
    lost = lost_polygons(text, segments)
    if awips.startswith(("PTS", "RBG")):
        from benchmark.readers.text.outlooks import outlook_segments

        segments, approximate = outlook_segments(text)
    codes = [parse_vtec(code) for part in segments for code in part["vtec"]]
    if codes:
        variable = "watch" if all(code.significance == "A" for code in codes) else "warning"
    else:
        variable = next((name for name, starts in _PRODUCTS.items() if awips.startswith(starts)), "statement")
    ends = [code.end for code in codes if code.end] if codes else _stated_ends(text, issued)
    flags = {
        "correction": is_correction(bulletin),
        "amendment": bulletin.amendment.startswith("AA"),
        "delayed": bulletin.amendment.startswith(("RR", "RTD")),
        "test": bool(codes) and not any(code.operational for code in codes),
        "emergency": variable == "warning" and any(part.get("emergency") for part in segments),
        "approximate_outline": approximate,
        "unreadable_polygon": lost,
    }
    payload = {
        "text": text,
        "product": awips[:3],
        "office": {"KWNS": "SPC", "KWNH": "WPC"}.get(bulletin.office, bulletin.office[1:]),
        "headline": _headline(text) or awips,
        "expires": iso(max(ends)) if ends else None,
        "segments": segments,
    }
    raised = (name for name, holds in flags.items() if holds)
    return text_reading("nws", variable, issued, payload, raised, latency_of(bulletin, issued, "nws"))


def _stated_ends(text: str, issued: datetime) -> list[datetime]:
    stamps = re.findall(r"\b\d{6}Z - (\d{6})Z", text)[:1] or expiry_stamps(text)
    stamps += [
        f"{day:0>2}{hour}00" for hour, day in re.findall(r" - (\d\d)Z \w{3} \w{3} (\d\d?) \d{4}", text)[:1]
    ]
    return list(filter(None, (nearest(stamp, issued) for stamp in stamps)))


def _headline(text: str) -> str:
    """The product's name stands above the line that names its office."""
    found = re.search(r"^(.*\S) *\n(?:NATIONAL WEATHER SERVICE|NWS) ", text[:3000], re.M | re.I)
    found = found or re.search(r"^(WW \d+ .*|DAY \d.*OUTLOOK.*)", text, re.M)
    return found[1].strip() if found else ""
