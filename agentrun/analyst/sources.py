"""Data sets and regions, and the data that a conversation may read."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from agentrun.analyst.models import Conversation, DataSet, Region
from benchmark.contracts.errors import Refusal
from benchmark.evidence import store
from benchmark.evidence.services import may_see, open_snapshot, record_sighting
from benchmark.readers.corrections import Corrections

if TYPE_CHECKING:
    from agentrun.analyst.data.selection import Data

MAX_FILES, MAX_FILE_MIB, MAX_USER_MIB, MAX_OUTLINE_MIB = 50, 512, 4096, 5
LIMITS = (
    f"Up to {MAX_FILES} files a data set, {MAX_FILE_MIB} MiB a file and {MAX_USER_MIB // 1024} GiB a person."
)


def visible_data_sets(user: Any) -> QuerySet[DataSet]:
    return DataSet.objects.filter(Q(owner=user) | Q(shared=True)).order_by("-created_at")


def visible_regions(user: Any) -> QuerySet[Region]:
    return Region.objects.filter(Q(owner=user) | Q(shared=True)).order_by("shared", "created_at")


def _stored(sha256: str) -> str:
    return store.path_of("analyst", sha256)


def _cache() -> Path:
    return Path(settings.WRB_HOME, "cache", "analyst")


def _local(sha256: str) -> Path:
    shelf = store.current()
    if shelf.local:
        return Path(shelf.root, _stored(sha256))
    if not (copy := _cache() / sha256).exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        with (
            shelf.open(_stored(sha256)) as source,
            tempfile.NamedTemporaryFile(dir=copy.parent, delete=False) as draft,
        ):
            shutil.copyfileobj(source, draft)
        Path(draft.name).replace(copy)
    return copy


def _reading(path: Path, name: str, stated: Corrections, *, lenient: bool) -> dict[str, Any]:
    """How a file is read. If `lenient`, a fault that corrections could mend is noted, and not refused."""
    from agentrun.analyst.data import opening

    try:
        opening.check_file(path, name, stated)
    except Refusal as refusal:
        read = _read_so_far(path, name, stated) if lenient else []
        if not any(shown.get("columns") for shown in read):
            raise
        fault = str(refusal)
    else:
        read, fault = _read_so_far(path, name, stated), ""
    return {"corrections": stated.stated(), "read": read, "fault": fault}


def _read_so_far(path: Path, name: str, stated: Corrections) -> list[dict[str, Any]]:
    from benchmark.readers.showing import what_was_read

    try:
        return what_was_read(path, stated, name=name, series=True)
    except Refusal:
        return []


def readings(data_set: DataSet) -> list[dict[str, Any]]:
    """Its files, each with how it is read. The release did not keep that."""
    return [
        file
        if "read" in file
        else file | _reading(_local(file["sha256"]), file["name"], Corrections(), lenient=True)
        for file in data_set.files
    ]


def correct(data_set: DataSet, name: str, stated: Corrections) -> None:
    """The file stays as it was uploaded."""
    if not (file := next((own for own in data_set.files if own["name"] == name), None)):
        raise Refusal(f"The data set has no file {name!r}.")
    read = _reading(_local(file["sha256"]), name, stated, lenient=True)
    with transaction.atomic():
        current = DataSet.objects.select_for_update().get(pk=data_set.pk)
        current.files = [own | read if own == file else own for own in current.files]
        current.save(update_fields=["files"])


def add_files(
    data_set: DataSet,
    uploads: Sequence[Any],
    corrections: Corrections | None = None,
    *,
    lenient: bool = False,
) -> DataSet:
    """Saves the data set only if every file can be read, or with `lenient` corrected.

    A file replaces one of the same name, and takes over its corrections.
    """
    from agentrun.analyst.data import opening

    earlier = {file["name"]: Corrections(**file.get("corrections", {})) for file in data_set.files}
    names = {upload.name for upload in uploads} | {file["name"] for file in data_set.files}
    held = sum(file["bytes"] for own in DataSet.objects.filter(owner=data_set.owner) for file in own.files)
    sizes = [upload.size for upload in uploads]
    if not uploads or len({upload.name for upload in uploads}) < len(uploads):
        raise Refusal("Choose one or more files, with different names.")
    if (
        len(names) > MAX_FILES
        or max(sizes) > MAX_FILE_MIB * 2**20
        or held + sum(sizes) > MAX_USER_MIB * 2**20
    ):
        raise Refusal(f"The upload is too large. {LIMITS}")
    with tempfile.TemporaryDirectory(prefix="wrb-") as folder:
        added = {}
        for number, upload in enumerate(uploads):
            with (path := Path(folder, str(number))).open("wb") as target:
                target.writelines(upload.chunks())
            read = _reading(
                path, upload.name, corrections or earlier.get(upload.name, Corrections()), lenient=lenient
            )
            added[path] = {"name": upload.name, "sha256": opening.checksum(path), "bytes": upload.size} | read
        for path, file in added.items():
            store.current().take(path, _stored(file["sha256"]))
    with transaction.atomic():
        current = DataSet.objects.select_for_update().filter(pk=data_set.pk).first() or data_set
        data_set.files = list({file["name"]: file for file in (*current.files, *added.values())}.values())
        data_set.name = data_set.name or uploads[0].name[:100]
        data_set.save()
    return data_set


def delete_data_set(data_set: DataSet) -> None:
    data_set.delete()
    for sha256 in {file["sha256"] for file in data_set.files}:
        used = DataSet.objects.filter(files__contains=[{"sha256": sha256}]).exists()
        if not used and store.current().exists(_stored(sha256)):
            store.current().remove(_stored(sha256))


def add_region(user: Any, names: str, *, box: str = "", outline: Any = None, shared: bool = False) -> Region:
    import shapely

    from agentrun.analyst.data.places import read_outline
    from agentrun.analyst.data.selection import Data
    from agentrun.analyst.language.parser import find_place

    aliases = [name.strip() for name in re.split("[,，、]", names) if name.strip()]
    if not aliases or not all(2 <= len(name) <= 40 and "\0" not in name for name in aliases):
        raise Refusal("Give the region names of 2 to 40 characters.")
    if shared and not user.is_admin:
        raise Refusal("Only an admin adds a region for everybody.")
    if outline:
        if outline.size > MAX_OUTLINE_MIB * 2**20:
            raise Refusal(f"{outline.name}: the limit for an outline is {MAX_OUTLINE_MIB} MiB.")
        geojson = read_outline(outline.read(), outline.name)
    elif place := find_place("box " + box.replace(",", " "), Data([])):
        geojson = shapely.to_geojson(place.geometry())
    else:
        raise Refusal("Give a GeoJSON file, or a box as west south east north in degrees.")
    return Region.objects.create(owner=user, names=aliases, geojson=geojson, shared=shared)


def data_of(conversation: Conversation) -> "Data":
    """Access is checked on every read, since a data set may have been made private, or a cube restricted."""
    from agentrun.analyst.data import opening
    from agentrun.analyst.data.places import Place
    from agentrun.analyst.data.selection import Data

    user, cube = conversation.owner, conversation.cube
    regions = [Place(tuple(region.names), geojson=region.geojson) for region in visible_regions(user)]
    if cube is None:
        own = visible_data_sets(user).filter(pk=conversation.data_set_id).first()  # type: ignore[misc]
        if own is None:
            raise Refusal("This data set is no longer shared with you.")
        files = (
            opening.read_file(
                _local(file["sha256"]),
                file["name"],
                file["sha256"],
                Corrections(**file.get("corrections", {})),
            )
            for file in own.files
        )
        return Data([field for fields in files for field in fields], regions, _cache(), own.simulated)
    at = conversation.at or timezone.now()
    if conversation.at is None and cube.restricted_from and not user.is_admin:
        at = min(at, cube.restricted_from - timedelta(seconds=1))
    if not may_see(user, cube, at):
        raise Refusal("You may not see this cube at that time.")
    snapshot = open_snapshot(cube, at)
    newest = max((item.available_time for item in snapshot.objects() if item.available_time), default=None)
    fields = opening.snapshot_fields(snapshot, f"{cube.pk}-{cube.version}-{newest}")
    if not fields:
        raise Refusal("At that time the cube held no observed temperature, rain, wind or pressure.")
    record_sighting(user, cube, newest)
    return Data(fields, regions, _cache(), cube.simulated)
