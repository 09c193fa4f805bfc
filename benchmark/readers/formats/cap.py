"""Alerts in the Common Alerting Protocol: as XML, as an Atom index, or as api.weather.gov's JSON."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from benchmark.contracts.base import iso
from benchmark.contracts.errors import Refusal
from benchmark.official.vtec import VTEC, parse_vtec
from benchmark.readers.documents import is_json, json_of, opening, text_of
from benchmark.readers.options import parse_time
from benchmark.readers.reading import InputFile, Reading, ReadOptions
from benchmark.readers.text.products import text_reading
from benchmark.readers.text.segments import Point, segment

NAME = "CAP"

Fields = dict[str, list[str]]


def recognises(file: InputFile) -> bool:
    head = opening(file).lstrip()
    return (head.startswith("<") and "emergency:cap:1." in head) or is_json(file, "wx:Alert", "areaDesc")


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    alerts = _from_xml(text_of(file)) if opening(file).lstrip().startswith("<") else _from_json(json_of(file))
    try:
        readings = [_reading(fields, polygons) for fields, polygons in alerts]
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Refusal(f"an alert is malformed ({type(error).__name__}: {error})") from error
    yield from readings


def _from_xml(text: str) -> Iterator[tuple[Fields, list[list[Point]]]]:
    if "<!DOCTYPE" in text:
        raise Refusal("XML with a document type is not read, since its entities can expand without limit")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise Refusal(f"the XML is broken ({error})") from error
    for alert in root.findall("{*}entry") if root.tag.endswith("feed") else [root]:
        fields: Fields = defaultdict(list)
        name = ""
        for element in alert.iter():
            tag, value = element.tag.rpartition("}")[2], (element.text or "").strip()
            if tag == "valueName":
                name = value
            elif value:
                fields[name if tag == "value" else tag].append(value)
        if fields["event"]:  # An empty index has one entry that says so.
            pairs = ([pair.split(",") for pair in polygon.split()] for polygon in fields["polygon"])
            yield fields, [[(float(east), float(north)) for north, east in ring] for ring in pairs]


def _from_json(document: dict[str, Any]) -> Iterator[tuple[Fields, list[list[Point]]]]:
    for alert in document.get("features", [document]):
        about, geometry = alert["properties"], alert.get("geometry") or {}
        fields: Fields = defaultdict(list, (about.get("geocode") or {}) | (about.get("parameters") or {}))
        fields.update({key: [value] for key, value in about.items() if isinstance(value, str)})
        fields["references"] = [earlier["identifier"] for earlier in about.get("references") or []]
        shapes = geometry.get("coordinates", [])
        shapes = [shapes] if geometry.get("type") == "Polygon" else shapes
        yield fields, [[(point[0], point[1]) for point in rings[0]] for rings in shapes]


def _reading(fields: Fields, polygons: list[list[Point]]) -> Reading:
    def first(*names: str) -> str:
        return next((value for name in names for value in fields[name]), "")

    codes = [found[0] for found in VTEC.finditer(" ".join(fields["VTEC"]))]
    zones = " ".join(fields["UGC"]).split()
    headline, event = first("headline", "title", "event"), first("event")
    variable = (
        "watch"
        if "Watch" in event
        else "warning"
        if codes or re.search("Warning|Advisory", event)
        else "statement"
    )
    expires = first("ends", "eventEndingTime", "expires")
    outlines: list[list[Point] | None] = [*polygons] or [None]
    payload = {
        "text": "\n\n".join(
            filter(
                None,
                (headline, *codes, first("areaDesc"), first("description", "summary"), first("instruction")),
            )
        ),
        "product": "CAP",
        "office": parse_vtec(codes[0]).office[1:] if codes else first("senderName", "sender"),
        "headline": headline,
        "expires": iso(parse_time(expires)) if expires else None,
        "identifier": first("identifier", "id"),
        "message_type": first("msgType", "messageType"),
        "references": fields["references"],
        "segments": [
            segment(codes if number == 0 else (), zones, outline, event)
            for number, outline in enumerate(outlines)
        ],
    }
    flags = ["test"] if first("status") not in ("Actual", "") else []
    return text_reading(
        "nws-cap", variable, parse_time(first("sent", "updated", "published")), payload, flags
    )
