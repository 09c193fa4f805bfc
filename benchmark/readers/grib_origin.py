"""Who made a GRIB message, and which member of an ensemble it is."""

import re
from contextlib import suppress
from itertools import islice

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import SourceCard
from benchmark.readers import grib
from benchmark.readers.files import opened
from benchmark.readers.reading import InputFile
from benchmark.readers.sources import KNOWN_SOURCES, variant

_NCEP, _NWS_FIELD, _GSD, _ECMWF = 7, 9, 59, 98
_NCEP_PROCESSES = {
    **{81: "gfs", 82: "gfs", 96: "gfs", 83: "hrrr", 84: "nam", 105: "rap", 107: "gefs", 114: "naefs"},
    **{89: "wrf", 112: "wrf", 116: "wrf", 152: "stage2", 182: "stage4"},
}
_RIVER_PREFIXES = ("ab", "ak", "cb", "cn", "lm", "ma", "mb", "nc", "ne", "nw", "oh", "se", "wg")
_RIVER_CENTRES = {number: f"{prefix}rfc" for number, prefix in enumerate(_RIVER_PREFIXES, 150)}
_RIVER_ANALYSES = range(150, 180)
_MEAN, _SPREAD = (0, 1, 6), (2, 3, 4)
_MEMBER_FOLDER = re.compile(r"(?:^|[-_.])(?:ge[pc]|mem|member|mbr|ens)[-_]?\d+$", re.I)
_MOST_NEIGHBOURS = 200

UNNAMED_MODEL = SourceCard(name="model", kind="model", title="Forecast grid")


def card_of(message: grib.Message, file: InputFile) -> SourceCard:
    centre, office = message.get("centre", int), message.find("subCentre", int)
    process = message.find("generatingProcessIdentifier", int)
    if process in _RIVER_ANALYSES and (
        centre == _NWS_FIELD or (centre == _NCEP and office in _RIVER_CENTRES)
    ):
        # Some centres name themselves only in the bulletin's heading.
        heading = re.match(rb"\W*[A-Z]{4}\d\d +([A-Z]{4})\b", file.head)
        return variant("rfc", _RIVER_CENTRES.get(office) or (heading[1].decode() if heading else ""))
    if centre in (_NCEP, _GSD) and process in _NCEP_PROCESSES:
        return KNOWN_SOURCES[_NCEP_PROCESSES[process]]
    if centre == _ECMWF:
        mars = message.find("marsClass", str)
        if name := {"ea": "era5", "e5": "era5", "l5": "era5", "ai": "aifs", "od": "ifs"}.get(mars):
            return KNOWN_SOURCES[name]
        if mars in ("ei", "e4", "ep", "rr"):
            return SourceCard(name="reanalysis", kind="reanalysis", title="Reanalysis")
    return UNNAMED_MODEL


def member_of(message: grib.Message) -> str:
    """As the header states it. Mean and spread differ from each other only here."""
    if message.get("edition", int) == 2:
        if (derived := message.find("derivedForecast", int)) is not None:
            if derived not in (*_MEAN, *_SPREAD):
                raise Refusal(f"it is the ensemble statistic {derived}, which is neither mean nor spread")
            return "mean" if derived in _MEAN else "spread"
        stated = message.get("productDefinitionTemplateNumber", int) in (1, 11, 60, 61)
    else:
        if (mars := message.find("marsType", str)) in ("em", "es"):
            return "mean" if mars == "em" else "spread"
        stated = mars in ("cf", "pf") or bool(message.find("totalNumber", int))
    number = message.find("perturbationNumber", int) if stated else None
    return "" if number is None else f"{'p' if number else 'c'}{number:02}"


def member_by_folder(file: InputFile) -> str:
    """The folder's name, if it reads as a member's or the folder beside it has other values of the same run."""
    if file.folder is None:
        return ""
    if _MEMBER_FOLDER.search(file.folder.name):
        return file.folder.name
    own = _first_message(file)
    with suppress(OSError):
        for folder in islice(file.folder.parent.iterdir(), _MOST_NEIGHBOURS):
            for twin in (folder / f"{file.name}{suffix}" for suffix in ("", ".gz", ".bz2", ".xz")):
                if folder == file.folder or not twin.is_file():
                    continue
                with suppress(Refusal), opened(twin) as other:
                    if other.head != file.head and _first_message(other) == own:
                        return file.folder.name
    return ""


def _first_message(file: InputFile) -> object:
    for raw in grib.raw_messages(file.path):
        with grib.decoded(raw, 1) as message:
            return (message.reference_time(), message.find("stepRange"), message.find("md5GridSection"))
    return None
