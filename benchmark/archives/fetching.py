"""Downloads from the archives into a cube."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from django.conf import settings

from benchmark.archives.downloads import Download, Progress, download
from benchmark.archives.request import Request
from benchmark.contracts.base import digest
from benchmark.contracts.errors import Refusal
from benchmark.evidence.ingestion import Fetched, NoData, check_name, ingest
from benchmark.evidence.models import EventCube
from benchmark.readers.reading import ReadOptions

# An ingest holds its cube's lock and cannot report progress, so each takes only so much.
_BATCH_BYTES, _BATCH_FILES = 16 * 2**20, 200


def download_folder(request: Request, cube: str) -> Path:
    return Path(settings.WRB_HOME, "downloads", digest(request.model_dump_json(), cube)[:16])


def check_target(cube: str) -> None:
    check_name("cube", cube)
    if EventCube.objects.filter(name=cube, simulated=True).exists():
        raise Refusal(f"the cube {cube!r} is simulated; real and simulated data never share a cube")


def fetch(
    requests: Sequence[Request], cube: str, progress: Progress, *, keep_originals: bool = True
) -> dict[str, Any]:
    """Safe to repeat: it goes on where it stopped. What is missing or unreadable is a gap, not a failure."""
    check_target(cube)
    reports = [_fetch(request, cube, progress, keep_originals) for request in requests]
    gaps = [gap for report in reports for gap in report["gaps"]]
    totals = {key: sum(report[key] for report in reports) for key in ("files", "added", "skipped")}
    if not totals["added"] and not totals["skipped"]:
        more = f"; and {len(gaps) - 3} more gaps" if len(gaps) > 3 else ""
        raise Refusal(f"nothing was fetched for that box and period. {'; '.join(gaps[:3])}{more}".strip())
    return {"cube": cube, **totals, "gaps": gaps, "sources": reports}


def _fetch(request: Request, cube: str, progress: Progress, keep_originals: bool) -> dict[str, Any]:
    folder = download_folder(request, cube)
    files, gaps = download(request, settings.WRB_ARCHIVE_URLS, folder, progress)
    report: dict[str, Any] = {
        "source": request.source,
        "files": len(files),
        "added": 0,
        "skipped": 0,
        "gaps": gaps,
    }
    done = 0
    for batch in _batches(files):
        progress(done, len(files), f"Reading {request.source}")
        done += len(batch)
        _ingest(batch, request, cube, report, keep_originals)
    shutil.rmtree(folder, ignore_errors=True)
    return report


def _batches(files: list[Download]) -> Iterator[list[Download]]:
    batch: list[Download] = []
    size = 0
    for file in files:
        batch.append(file)
        size += file.path.stat().st_size
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_FILES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _ingest(
    batch: list[Download], request: Request, cube: str, report: dict[str, Any], keep_originals: bool
) -> None:
    period = ReadOptions(start=request.start, end=request.end) if request.source == "asos" else None
    fetched = {
        file.path: Fetched(request.model_dump(mode="json"), file.uploaded, keep_originals) for file in batch
    }
    while fetched:
        try:
            result = ingest(
                list(fetched),
                cube=cube,
                bbox=request.box,
                hints=period,
                fetched=fetched,
                simulated=batch[0].simulated,
            )
        except NoData:
            report["gaps"].append(f"{', '.join(path.name for path in fetched)}: no data inside the box")
            return
        except Refusal as refusal:
            if (bad := next((path for path in fetched if str(refusal).startswith(f"{path}:")), None)) is None:
                raise
            report["gaps"].append(str(refusal).replace(str(bad), bad.name))
            del fetched[bad]
        else:
            report["added"] += result.added
            report["skipped"] += result.skipped
            return
