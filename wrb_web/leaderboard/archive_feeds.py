"""Collects a season's evidence from the public archives, and records when each file was first had."""

import tempfile
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from benchmark.archives.downloads import Download, download
from benchmark.archives.request import FORECASTS, HISTORY, Request, checked, daily_runs
from benchmark.contracts.errors import Refusal
from benchmark.evidence.ingestion import NoData, ingest
from wrb_web.leaderboard.models import Arrival, Feed, Season

POLL_EVERY = timedelta(minutes=5)
_THINNED = {"mrms": 10, "mrms-reflectivity": 10, "goes": 30}
_LATEST_UPLOAD, _OLDEST_FRAME = timedelta(minutes=30), timedelta(hours=3)
_TRUTH = ("mrms", "asos")
_MEMBERS = 5


def poll(feed: Feed, box: Sequence[float], season: Season) -> None:
    """Raises `Refusal` if an archive cannot be reached, or fails every request. An ended season takes only truth."""
    now = timezone.now()
    if season.polled_at and now - season.polled_at < POLL_EVERY:
        return
    failures = []
    # Runs come before reports, which can then verify them.
    for source in sorted(feed.sources.split(), key=lambda name: name not in FORECASTS):
        if now < season.ends_at or source in _TRUTH:
            failures += _take(feed, season, _request(source, box, season.polled_at, now))
    if failures:
        raise Refusal(failures[0])
    Season.objects.filter(pk=season.pk).update(polled_at=now)


def _request(source: str, box: Sequence[float], polled: datetime | None, now: datetime) -> Request:
    """The first poll takes the week of runs and reports that past verification needs."""
    since = max(polled - _LATEST_UPLOAD, now - HISTORY) if polled else now - HISTORY
    asked = checked(source=source, start=since, end=now, bbox=box, members=_MEMBERS)
    if source in FORECASTS:
        return daily_runs(asked, since - timedelta(hours=6), now)
    if source == "asos":
        return asked
    every = timedelta(minutes=_THINNED[source]) if source in _THINNED else None
    return asked.model_copy(update={"start": max(since, now - _OLDEST_FRAME), "every": every})


def _take(feed: Feed, season: Season, request: Request) -> list[str]:
    """Returns the gaps that are the archive's failures, and not files that are still to come."""
    stem = f"{season.cube.name}/{request.source}/"
    had = feed.arrivals.filter(name__startswith=stem).values_list("name", flat=True)
    with tempfile.TemporaryDirectory() as folder:
        names = {name.removeprefix(stem) for name in had}
        files, gaps = download(request, settings.WRB_ARCHIVE_URLS, Path(folder), lambda *_: None, names)
        seen_at = timezone.now()
        for file in files:
            with transaction.atomic():
                noted = {"seen_at": seen_at, "fault": _ingested(file, season, request, seen_at)}
                Arrival.objects.get_or_create(feed=feed, name=stem + file.path.name, defaults=noted)
    return [gap for gap in gaps if "it failed" in gap]


def _ingested(file: Download, season: Season, request: Request, seen_at: datetime) -> str:
    """Why not, if it was not."""
    try:
        ingest(
            [file.path], cube=season.cube.name, bbox=request.box, arrived_at=seen_at, simulated=file.simulated
        )
    except NoData:
        return ""
    except Refusal as refusal:
        return str(refusal).replace(str(file.path), file.path.name)[:500]
    return ""
