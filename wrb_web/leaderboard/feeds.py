"""Collects a feed's files as they appear, and records when each was first had."""

import tempfile
from collections.abc import Sequence
from dataclasses import astuple
from fnmatch import fnmatchcase
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urljoin

import httpx
from django.db import transaction
from django.utils import timezone

from benchmark.contracts.errors import Refusal
from benchmark.evidence.ingestion import ingest
from benchmark.readers.reading import Box
from wrb_web.leaderboard.archive_feeds import poll
from wrb_web.leaderboard.models import Arrival, Feed, Outage, Season

BACKLOG_FILES = 20
"""Of the files that wait at one poll only the newest are taken: older ones are no use to a nowcast."""
LARGEST_FILE_BYTES = 200 * 2**20
SECONDS = 20


def parse_box(text: str) -> Box | None:
    try:
        return Box(*map(float, text.replace(",", " ").split())) if text.strip() else None
    except (TypeError, ValueError):
        raise Refusal(f"{text!r} is not four numbers: west, south, east and north") from None


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.targets: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.targets += [value for name, value in attrs if tag == "a" and name == "href" and value]


def _download(http: httpx.Client, url: str) -> bytes:
    data = bytearray()
    with http.stream("GET", url) as response:
        for block in response.raise_for_status().iter_bytes():
            data += block
            if len(data) > LARGEST_FILE_BYTES:
                raise Refusal(f"it is larger than {LARGEST_FILE_BYTES // 2**20} MB")
    return bytes(data)


def _listing(http: httpx.Client, feed: Feed) -> dict[str, str]:
    """The files directly in the feed's folder. A link that leads anywhere else is not followed."""
    folder, links = f"{feed.url.rstrip('/')}/", _Links()
    links.feed(_download(http, folder).decode(errors="replace"))
    urls = (urljoin(folder, target) for target in links.targets)
    named = {unquote(url.removeprefix(folder)): url for url in urls if url.startswith(folder)}
    plain = (
        name
        for name in named
        if name and name.isprintable() and not {"/", "?", "#"} & set(name) and name[0] != "."
    )
    return {
        name: named[name]
        for name in sorted(plain)
        if fnmatchcase(name, feed.pattern) and "latest" not in name
    }


def collect(feed: Feed, seasons: Sequence[Season]) -> None:
    """An outage is recorded and not made good: what comes late is late in the cube too."""
    try:
        if feed.url:
            _collect_folder(feed, seasons)
        if feed.sources and (box := parse_box(feed.box)):
            for season in seasons:
                poll(feed, astuple(box), season)
    except (httpx.HTTPError, Refusal) as error:
        Outage.objects.get_or_create(
            feed=feed, ended_at=None, defaults={"cause": str(error)[:500], "began_at": timezone.now()}
        )
    else:
        feed.outages.filter(ended_at=None).update(ended_at=timezone.now())


def _collect_folder(feed: Feed, seasons: Sequence[Season]) -> None:
    with httpx.Client(timeout=SECONDS) as http:
        listed = _listing(http, feed)
        had = set(feed.arrivals.filter(name__in=listed).values_list("name", flat=True))
        new = [name for name in listed if name not in had]
        passed = (
            Arrival(feed=feed, name=n, seen_at=timezone.now(), fault="Passed over")
            for n in new[:-BACKLOG_FILES]
        )
        Arrival.objects.bulk_create(passed, ignore_conflicts=True)
        for name in new[-BACKLOG_FILES:]:
            _take(http, feed, seasons, name, listed[name])


def _take(http: httpx.Client, feed: Feed, seasons: Sequence[Season], name: str, url: str) -> None:
    """The ingest and the note of the arrival are one transaction, so a restart neither loses nor doubles a file."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            (path := Path(folder) / name[-200:]).write_bytes(_download(http, url))
            with transaction.atomic():
                arrival = Arrival.objects.create(feed=feed, name=name, seen_at=timezone.now())
                for season in seasons:
                    ingest(
                        [path], cube=season.cube.name, bbox=parse_box(feed.box), arrived_at=arrival.seen_at
                    )
        except (Refusal, httpx.HTTPStatusError) as error:
            if isinstance(error, httpx.HTTPStatusError) and not error.response.is_client_error:
                raise
            Arrival.objects.create(
                feed=feed, name=name, seen_at=timezone.now(), fault=str(error).replace(folder, "")[:500]
            )
