"""From a request to files on disk."""

from collections.abc import Callable, Container, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from benchmark.archives.client import Client, Unavailable
from benchmark.archives.feeds import forecasts, goes, iem, mrms
from benchmark.archives.indexes import spans_of
from benchmark.archives.plan import Plan, Wanted
from benchmark.archives.request import Request
from benchmark.contracts.base import digest

PARALLEL_DOWNLOADS = 4
Progress = Callable[[int, int, str], object]

_FEEDS: dict[str, Callable[[Plan], None]] = {
    **dict.fromkeys(("mrms", "mrms-reflectivity", "mrms-qpe"), mrms.plan_mrms),
    **dict.fromkeys(("goes", "glm"), goes.plan_goes),
    **{"hrrr": forecasts.plan_hrrr, "gefs": forecasts.plan_gefs, "asos": iem.plan_asos, "nws": iem.plan_nws},
}


@dataclass(frozen=True)
class Download:
    path: Path
    uploaded: datetime | None
    simulated: bool = False


def download(
    request: Request, addresses: Mapping[str, str], folder: Path, progress: Progress, had: Container[str] = ()
) -> tuple[list[Download], list[str]]:
    """The files, and the gaps. What `folder` holds from an earlier try is not downloaded again.

    Nor are the archive's files whose names are in `had`.
    """
    with Client(addresses) as client:
        plan = Plan(client, request, lambda text: progress(0, 0, text))
        _FEEDS[request.source](plan)
        plan.wanted = [one for one in plan.wanted if one.entry is None or one.name not in had]
        return list(_download_all(plan, folder, progress)), plan.gaps


def _download_all(plan: Plan, folder: Path, progress: Progress) -> Iterator[Download]:
    pool = ThreadPoolExecutor(PARALLEL_DOWNLOADS)
    try:
        pending = [(wanted, pool.submit(_download, plan.client, wanted, folder)) for wanted in plan.wanted]
        for done, (wanted, future) in enumerate(pending):
            progress(done, len(pending), f"Downloading {plan.request.source}")
            try:
                yield future.result()
            except Unavailable as cause:
                plan.gaps.append(f"{wanted.name}: {cause}")
    finally:
        pool.shutdown(cancel_futures=True)


def _download(client: Client, wanted: Wanted, folder: Path) -> Download:
    entry = wanted.entry
    # A file that was uploaded again gets another folder, so that no download resumes across versions.
    target = folder / digest(str(entry and (entry.size, entry.uploaded)))[:12] / Path(wanted.name).name
    target.parent.mkdir(parents=True, exist_ok=True)
    if entry is None:
        target.write_bytes(wanted.content)
    elif not target.exists():
        spans = []
        if wanted.messages:
            try:
                index = client.get(f"{entry.url}.idx").decode(errors="replace")
            except Unavailable as cause:
                raise Unavailable(f"its index is lacking: {cause}") from cause
            spans = spans_of(index, wanted.messages, entry.size or 0)
        client.download(entry, target, spans)
    return Download(target, entry.uploaded if entry else None, client.simulated)
