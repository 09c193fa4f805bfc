"""Adds files to a cube: all of them or none, and each object once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from django.db import transaction

from benchmark.contracts.base import file_sha256, iso
from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import SourceCard
from benchmark.evidence import payloads, store
from benchmark.evidence.availability import Rule
from benchmark.evidence.batch import Batch
from benchmark.evidence.batch import NoData as NoData
from benchmark.evidence.folders import CubeFolder
from benchmark.evidence.models import EventCube, FormerMembership, Membership, Original, Source, StoredObject
from benchmark.evidence.shelf import CatalogueEntry
from benchmark.evidence.signals import cube_changed
from benchmark.readers.files import find_files
from benchmark.readers.reading import Box, ReadOptions
from benchmark.readers.sources import KNOWN_SOURCES

Progress = Callable[[int, int], object]
"""Called with the files done and the files in all."""

MAX_NAME_LENGTH = 120
_INSERT_ROWS = 5000


@dataclass(frozen=True)
class Fetched:
    """How a file came from a public archive."""

    request: dict[str, Any] | None
    uploaded: datetime | None = None
    kept: bool = True
    """If not, only its checksum is stored beside the values that were read from it."""


@dataclass(frozen=True)
class Ingested:
    cube: EventCube
    added: int
    skipped: int
    retrospective_only: int
    """How many of the cube's objects are so now."""
    notes: list[str] = field(default_factory=list)


def ingest(
    paths: Iterable[str | Path],
    *,
    cube: str,
    source: str | None = None,
    latency: timedelta | None = None,
    assumed: bool = False,
    bbox: Box | Sequence[float] | None = None,
    family: str | None = None,
    simulated: bool = False,
    group: str = "",
    continuous: bool = False,
    hints: ReadOptions | None = None,
    fetched: Mapping[Path, Fetched] | None = None,
    arrived_at: datetime | None = None,
    progress: Progress | None = None,
) -> Ingested:
    """`simulated` declares the files so; those that the simulator wrote say it themselves."""
    for option, name in (("cube", cube), ("source", source), ("family", family), ("group", group or None)):
        if name is not None:
            check_name(option, name)
    if latency is not None and latency < timedelta():
        raise Refusal("a latency cannot be negative")
    box = bbox if bbox is None or isinstance(bbox, Box) else Box(*bbox)
    options = replace(hints or ReadOptions(), bbox=box)
    files = find_files(paths)
    with store.staging() as staging, transaction.atomic():
        row = _lock_cube(cube, group)
        rule = replace(_rule(row, source, latency, assumed), arrived_at=arrived_at)
        stored: Iterable[Any] = row.contents.values()
        held = (CatalogueEntry.model_construct(**values) for values in stored)
        labelled = row.simulated if row.version else None
        batch = Batch(held, rule, payloads.StoreShelf(staging), cube=cube, simulated=labelled)
        uploaded = {file: came.uploaded for file, came in (fetched or {}).items()}
        batch.read_files(files, options, simulated=simulated, uploaded=uploaded, progress=progress)
        row.simulated = bool(batch.simulated)
        changes = {
            "family": family or row.family,
            "group": group or row.group,
            "continuous": continuous or row.continuous,
        }
        changed = batch.added or any(getattr(row, name) != value for name, value in changes.items())
        if changed:
            vars(row).update(changes, version=row.version + 1)
            row.save()
        if batch.added:
            _keep_originals(files, row, staging, rule, options, fetched or {})
            staging.publish()  # Before the rows: a crash between the two leaves only orphans.
            _catalogue(row, batch)
        undated = row.contents.filter(available_time=None).count()
        notes = [note for _, note in cube_changed.send(EventCube, cube=row) if note] if changed else []
    return Ingested(row, len(batch.added), batch.skipped, undated, [*_notes(batch, undated), *notes])


def adopt_folder(folder: CubeFolder, group: str) -> tuple[EventCube, bool]:
    """The server's copy of a cube folder, and whether it was made now."""
    with store.staging() as staging, transaction.atomic():
        row = _lock_cube(folder.name, group)
        if row.version:
            if (row.group, row.family) != (group, folder.family):
                raise Refusal(f"the cube {row.name!r} holds other data than {group}'s; delete it first")
            return row, False
        batch = Batch((), Rule(assumed=folder.assumed), payloads.StoreShelf(staging), cube=row.name)
        folder.copy_into(batch)
        row.group, row.family, row.version = group, folder.family, 1
        row.simulated, row.continuous = folder.simulated, folder.continuous
        row.save()
        staging.publish()
        _catalogue(row, batch)
    return row, True


def check_name(option: str, name: str) -> None:
    if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME_LENGTH):
        raise Refusal(f"the {option} name {name!r} must be 1 to {MAX_NAME_LENGTH} printable characters")


def _lock_cube(name: str, group: str) -> EventCube:
    """Ingests into one cube take turns."""
    if name != group and EventCube.objects.filter(group=name).exclude(name=name).exists():
        raise Refusal(f"{name!r} names a group of cubes; name one of them, or a new cube")
    EventCube.objects.get_or_create(name=name, defaults={"family": name})
    return EventCube.objects.select_for_update(no_key=True).get(name=name)


def _rule(cube: EventCube, source: str | None, latency: timedelta | None, assumed: bool) -> Rule:
    if source is None:
        return Rule(None, None, latency, assumed)
    if source.lower() in KNOWN_SOURCES:
        return Rule(source.lower(), KNOWN_SOURCES[source.lower()], latency, assumed)
    earlier = (
        cube.sources.filter(name=source).first()
        or Source.objects.filter(name=source, named=True).order_by("-pk").first()
    )
    if earlier is None:
        return Rule(source, None, latency, assumed)
    return Rule(source, SourceCard(**earlier.card), latency, assumed or (earlier.assumed and latency is None))


def _keep_originals(
    files: list[Path],
    cube: EventCube,
    staging: store.Staging,
    rule: Rule,
    hints: ReadOptions,
    fetched: Mapping[Path, Fetched],
) -> None:
    """With all that another installation needs to repeat this ingest."""
    box, latency = hints.bbox, rule.latency
    if latency is None and rule.named_card and rule.source not in KNOWN_SOURCES:
        latency = rule.named_card.latency
    options: dict[str, object] = {
        "source": rule.source,
        "latency_seconds": None if latency is None else latency.total_seconds(),
        "assumed": rule.assumed,
        "bbox": box and [box.west, box.south, box.east, box.north],
        **{name: str(value) for name, value in vars(hints).items() if name != "bbox" and value is not None},
    }
    if hints.corrections:
        options["corrections"] = hints.corrections.stated()
    rows: list[Original] = []
    for file in [*files, *filter(None, [hints.stations])]:
        came = fetched.get(file, Fetched(None))
        sha256, size = staging.keep_original(file) if came.kept else (file_sha256(file), file.stat().st_size)
        origin = {
            "folder": file.absolute().parent.name,
            "is_folder": file.is_dir(),
            "is_station_list": len(rows) == len(files),
            "request": came.request,
            "uploaded": came.uploaded and iso(came.uploaded),
            **({} if came.kept else {"dropped": True}),
        }
        about = {"options": options, "origin": origin, "added_in": cube.version}
        rows.append(Original(cube=cube, name=file.name, sha256=sha256, size=size, **about))
    Original.objects.bulk_create(rows)


def _catalogue(cube: EventCube, batch: Batch) -> None:
    # In key order, so that two ingests of the same objects cannot deadlock.
    keys = sorted(batch.added)
    rows = (StoredObject(**batch.added[key].__dict__) for key in keys)
    StoredObject.objects.bulk_create(rows, _INSERT_ROWS, ignore_conflicts=True)
    withdrawn = Membership.objects.filter(cube=cube, item__in=batch.withdrawn)
    FormerMembership.objects.bulk_create(
        FormerMembership(cube=cube, item_id=old.item_id, added_in=old.added_in, withdrawn_in=cube.version)
        for old in withdrawn
    )
    withdrawn.delete()
    members = (Membership(cube_id=cube.pk, item_id=key, added_in=cube.version) for key in keys)
    Membership.objects.bulk_create(members, _INSERT_ROWS)
    for name, card in batch.cards.items():
        row = cube.sources.filter(name=name).first() or Source(cube=cube, name=name, card=card.model_dump())
        kept = SourceCard(**row.card)
        if row.pk is None or kept.latency is None:
            kept, row.assumed = kept.model_copy(update={"latency": card.latency}), batch.rule.assumed
        row.card = batch.card_with_versions(kept).model_dump(mode="json")
        row.named |= batch.rule.source is not None
        row.save()


def _notes(batch: Batch, undated: int) -> list[str]:
    notes = []
    if batch.lacks_rule and undated:
        notes.append(
            "Nothing says when these objects became available, so they are retrospective_only: they can be "
            "truth, but no forecast sees them. To change that, repeat the command with a latency such as "
            "--latency 5min (and --assumed, if it is a what-if). A map layer takes --released TIME, or "
            "--assumed to be visible throughout."
        )
    if batch.kept_other_time:
        notes.append(
            f"{batch.kept_other_time} objects were in the cube with another available time, and keep it. "
            "To try a different latency, ingest into a new cube."
        )
    return notes
