"""Makes a manifest's cube again, and keeps it only if it is the same."""

import shutil
import tarfile
import tempfile
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction

from benchmark.archives.downloads import Progress, download
from benchmark.archives.fetching import download_folder
from benchmark.archives.manifest import File, Manifest, Step, differences
from benchmark.archives.request import checked
from benchmark.contracts.base import file_sha256
from benchmark.contracts.errors import Refusal
from benchmark.evidence import store
from benchmark.evidence.ingestion import Fetched, ingest
from benchmark.evidence.models import EventCube
from benchmark.readers.files import find_files
from benchmark.readers.reading import ReadOptions


def write_originals(manifest: Manifest, folder: Path) -> None:
    if any(file.dropped for step in manifest.steps for file in step.files):
        raise Refusal("this cube was fetched with --cropped-only, so its originals were not kept")
    for number, step in enumerate(manifest.steps, start=1):
        for file in step.files:
            target = folder / str(number) / file.folder / file.name
            target.parent.mkdir(parents=True, exist_ok=True)
            with store.current().open(store.path_of("originals", file.sha256)) as kept:
                if file.is_folder:
                    with tarfile.open(fileobj=kept) as archive:
                        archive.extractall(target, filter="data")
                else:
                    with target.open("wb") as copy:
                        shutil.copyfileobj(kept, copy)


def rebuild(manifest: Manifest, name: str, folder: Path | None, progress: Progress) -> EventCube:
    """From the files under `folder`, whatever they are now called, or else from the archives."""
    if EventCube.objects.filter(name=name).exists():
        raise Refusal(f"there is a cube named {name!r}; check it with `wrb manifest check`, or give --cube")
    files = [file for step in manifest.steps for file in step.files]
    requests = [] if folder else [*dict.fromkeys(checked(**file.request) for file in files if file.request)]
    candidates = find_files([folder]) if folder else []
    for request in requests:
        downloads, _ = download(request, settings.WRB_ARCHIVE_URLS, download_folder(request, name), progress)
        candidates += [found.path for found in downloads]
    with tempfile.TemporaryDirectory(prefix="wrb-") as scratch:
        by_checksum = _checksums(candidates, {file.size for file in files}, Path(scratch))
        if missing := [file.name for file in files if file.sha256 not in by_checksum]:
            where = f"under {folder}" if folder else "in the archives (give a folder of them with --from)"
            raise Refusal(
                f"{len(missing)} original files are missing or changed {where}: {', '.join(missing[:5])}"
            )
        with transaction.atomic():
            for number, step in enumerate(manifest.steps):
                progress(number, len(manifest.steps), "Reading")
                paths = {_placed(f, by_checksum[f.sha256], Path(scratch, str(number))): f for f in step.files}
                _repeat(step, paths, manifest, name)
            cube = EventCube.objects.filter(name=name).first()
            if faults := differences(manifest, cube) if cube else ["it lists no files"]:
                raise Refusal(
                    f"the rebuilt cube is not the manifest's, and was not kept: {'; '.join(faults[:3])}"
                )
    for request in requests:
        shutil.rmtree(download_folder(request, name), ignore_errors=True)
    return EventCube.objects.get(name=name)


def _checksums(paths: list[Path], sizes: set[int], scratch: Path) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in paths:
        content = path
        if path.is_dir():
            store.pack_folder(path, content := scratch / "packed")
        if content.stat().st_size in sizes:
            found.setdefault(file_sha256(content), []).append(path)
    return found


def _placed(file: File, copies: list[Path], scratch: Path) -> Path:
    """Under its first name and folder, which may tell a member or a month."""
    for copy in copies:
        if (copy.absolute().parent.name, copy.name) == (file.folder, file.name):
            return copy
    link = scratch / file.folder / file.name
    if link.exists():
        link = scratch / file.sha256 / file.folder / file.name
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(copies[0].resolve())
    return link


def _repeat(step: Step, files: dict[Path, File], manifest: Manifest, name: str) -> None:
    options = step.options
    stations = next((path for path, file in files.items() if file.is_station_list), None)
    hints = options.model_dump(include={"start", "end", "month", "released", "version"})
    ingest(
        [path for path in files if path != stations],
        cube=name,
        source=options.source,
        latency=None if options.latency_seconds is None else timedelta(seconds=options.latency_seconds),
        assumed=options.assumed,
        bbox=options.bbox,
        hints=ReadOptions(stations=stations, corrections=options.corrections, **hints),
        fetched={path: Fetched(file.request, file.uploaded) for path, file in files.items()},
        **manifest.model_dump(include={"family", "group", "continuous", "simulated"}),
    )
