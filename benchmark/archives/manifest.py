"""A cube as a list of checksums, with the ingests that make it."""

from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from benchmark.contracts.base import Record, UtcTime, digest
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from benchmark.readers.corrections import Corrections

MAX_MANIFEST_BYTES = 256 * 2**20

Checksum = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
# One step of a path, so that a manifest cannot name a place outside the folder that it is rebuilt in.
Name = Annotated[str, Field(pattern=r"^(\.*[^/\\.\x00][^/\\\x00]*)?$")]


class File(Record):
    name: Annotated[Name, Field(min_length=1)]
    sha256: Checksum
    size: int
    folder: Name = ""
    is_folder: bool = False
    is_station_list: bool = False
    request: dict[str, Any] | None = None
    uploaded: UtcTime | None = None
    dropped: bool = Field(False, exclude_if=lambda dropped: not dropped)
    """Only its checksum was kept."""


class Options(Record):
    source: str | None = None
    latency_seconds: float | None = None
    assumed: bool = False
    bbox: tuple[float, float, float, float] | None = None
    start: UtcTime | None = None
    end: UtcTime | None = None
    month: UtcTime | None = None
    released: UtcTime | None = None
    version: int | None = None
    corrections: Corrections | None = Field(None, exclude_if=lambda stated: stated is None)


class Step(Record):
    options: Options
    files: list[File]


class Item(Record):
    key: Checksum
    """Of the header, the values, the available time and its basis."""
    sha256: Checksum
    source: str
    variable: str
    valid_time: UtcTime
    available_time: UtcTime | None
    basis: str


class Manifest(Record):
    wrb_manifest: Literal[1]
    name: str
    family: str
    group: str
    continuous: bool
    simulated: bool
    steps: list[Step]
    objects: list[Item]
    digest: Checksum


def digest_of(items: list[Item]) -> str:
    return digest(*sorted(item.key for item in items))


def items_of(cube: EventCube) -> list[Item]:
    rows = cube.contents.order_by("source", "variable", "valid_time", "key").values(*Item.model_fields)
    return [Item(**row) for row in rows]


def manifest_of(cube: EventCube) -> Manifest:
    steps = []
    for (_, options), rows in groupby(cube.originals.order_by("pk"), lambda row: (row.added_in, row.options)):
        files = [File(name=row.name, sha256=row.sha256, size=row.size, **row.origin) for row in rows]
        kept = {name: value for name, value in options.items() if name in Options.model_fields}
        steps.append(Step(options=Options(**kept), files=files))
    items = items_of(cube)
    about = {name: getattr(cube, name) for name in ("name", "family", "group", "continuous", "simulated")}
    return Manifest(wrb_manifest=1, steps=steps, objects=items, digest=digest_of(items), **about)


def read_manifest(path: Path) -> Manifest:
    try:
        if path.stat().st_size > MAX_MANIFEST_BYTES:
            raise Refusal(f"{path}: it is larger than the limit of {MAX_MANIFEST_BYTES // 2**20} MiB")
        manifest = Manifest.model_validate_json(path.read_bytes())
    except OSError as error:
        raise Refusal(f"{path}: it cannot be read: {error.strerror}") from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its text"
        raise Refusal(
            f"{path}: it is not a cube's manifest of version 1 ({place}: {first['msg']})"
        ) from error
    if digest_of(manifest.objects) != manifest.digest:
        raise Refusal(f"{path}: its list of objects does not match its digest")
    return manifest


def differences(manifest: Manifest, cube: EventCube) -> list[str]:
    wanted, held = set(manifest.objects), set(items_of(cube))
    return sorted(
        f"{item.source} {item.variable} at {item.valid_time:%Y-%m-%d %H:%M:%S} UTC {fault}"
        for fault, items in (
            ("is missing or differs", wanted - held),
            ("is not in the manifest", held - wanted),
        )
        for item in items
    )
