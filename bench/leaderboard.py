"""Intervals and ranks for 30 systems on 60,000 generated tasks, and the page of that board."""

import numpy as np

from bench.measure import cpu_seconds, report, scratch_installation, wall_seconds

SYSTEMS, TASKS_A_TRACK, TASKS_A_FAMILY = 30, 12_000, 3


def main() -> None:
    with scratch_installation():
        from django.test import Client
        from django.utils import timezone

        from benchmark.contracts.base import canonical_json
        from benchmark.contracts.task import TRACKS
        from benchmark.ranking.boards import build_boards
        from benchmark.tasks.protocols import current_protocol
        from tests.support.boards import ENTRY, items_of
        from wrb_web.accounts.services import first_admin
        from wrb_web.leaderboard.models import Release, Version

        random, protocol = np.random.default_rng(0), current_protocol()
        entries = {f"system-{number}": ENTRY for number in range(SYSTEMS)}
        items = [
            item
            for number, name in enumerate(entries)
            for track in TRACKS
            for item in items_of(
                name,
                random.normal(0.5 + number / 500, 0.3, TASKS_A_TRACK),
                track=track,
                per_family=TASKS_A_FAMILY,
            )
        ]
        boards: list[dict] = []
        seconds = cpu_seconds(lambda: boards.extend(build_boards(items, entries, protocol.rules)))
        report(
            f"Intervals and ranks from {len(items):,} items, with 1,000 resamples of 4,000 families", seconds
        )

        text = canonical_json({"boards": boards, "entries": entries, "card": {}, "protocol": {}})
        made = {"protocol": protocol, "published_by": first_admin(), "published_at": timezone.now()}
        Release.objects.create(version=Version.objects.create(name="bench", text=text, **made), public=True)
        client = Client(headers={"host": "localhost"})
        assert client.get("/leaderboard/bench/").status_code == 200
        report("The board's page", wall_seconds(lambda: client.get("/leaderboard/bench/"), 15))
