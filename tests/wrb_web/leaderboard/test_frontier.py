"""Replays the storms of the real Australian day through a feed on loopback, on a controlled clock."""

import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.utils import timezone

from agentrun.runs import live
from agentrun.runs.models import Result, StoredEpisode
from benchmark.evidence import catalogue
from tests.support.teams import Team
from wrb_web.leaderboard import feeds, frontier
from wrb_web.leaderboard.models import Feed, Outage, Round, Season

DAY, LAG = datetime(2020, 10, 31, tzinfo=UTC), timedelta(minutes=3)


class Clock:
    now = DAY

    def set(self, hour, minute):
        self.now = DAY + timedelta(hours=hour, minutes=minute)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(timezone, "now", lambda: clock.now)
    return clock


@pytest.fixture
def server(real_data, clock):
    """Lists each frame from three minutes after its time, from 03:40 on."""
    files = sorted((real_data / "radar" / "bom_66_20201031").rglob("*.nc"))
    times = {path.name: DAY + index * timedelta(minutes=10) for index, path in enumerate(files)}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            out = [p for p in files[22:] if times[p.name] + LAG <= clock.now]
            listing = "".join(
                f'<a href="{name}">' for name in ["../", "/elsewhere/x.nc", *(p.name for p in out)]
            )
            body = next((p.read_bytes() for p in out if self.path.endswith(p.name)), listing.encode())
            self.send_response(503 if server.down else 200)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.down = False
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


def test_the_australian_day(server, clock, make_user, wrb, monkeypatch, client_as):
    feed = Feed.objects.create(
        name="bom",
        url=f"http://127.0.0.1:{server.server_port}/radar",
        every_minutes=120,
        season_days=1,
        embargo_days=2,
    )
    team, slow = Team(make_user("researcher")), Team(make_user("researcher"))
    for member, name in ((team, "prompt"), (slow, "slow")):
        assert (
            member.api.post("/api/submissions/", {"system": member.sealed(name), "feed": "bom"}).status_code
            == 202
        )

    def tick(hour, minute):
        clock.set(hour, minute)
        frontier.advance(feed)

    tick(4, 4)
    run, slow_run = (member.api.get("/api/submissions/").json()[0]["run"] for member in (team, slow))
    late_seal = team.api.post("/api/submissions/", {"system": team.sealed("late"), "feed": "bom"})
    assert (late_seal.status_code, "sealed after this season began" in late_seal.text) == (400, True)
    assert team.answer_next(run) and team.answer_next(run) and not team.answer_next(run)
    opened = slow.api.post(f"/api/runs/{slow_run}/next/").json()
    assert all(event["start_minutes"] > 14 for event in opened["brief"]["task"]["params"]["events"])
    clock.set(4, 15)
    assert slow.call(opened["episode"], "abstain")["code"] == "closed"

    # The process dies between storing a file and committing it, and a new one starts with empty caches.
    ingest = feeds.ingest
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(feeds, "ingest", lambda *args, **options: ingest(*args, **options) and exit())
        tick(4, 34)
    live._kept.clear()
    catalogue._cube_at_version.cache_clear()
    tick(4, 34)
    server.down = True
    tick(4, 54)
    server.down = False
    tick(5, 24)
    tick(5, 54)
    assert not Result.objects.exists()

    Feed.objects.update(active=False)
    feed.refresh_from_db()
    for _ in range(2):
        tick(6, 4)
    season = Season.objects.get()
    frames = list(season.cube.contents.order_by("valid_time"))
    assert [frame.valid_time for frame in frames] == [DAY + n * timedelta(minutes=10) for n in range(22, 37)]
    assert {frame.basis for frame in frames} == {"recorded"}
    assert frames[6].available_time == Outage.objects.get().ended_at == DAY + timedelta(hours=5, minutes=24)
    assert (Round.objects.count(), StoredEpisode.objects.count(), Result.objects.count()) == (1, 4, 4)
    assert all(result.utility > result.floor for result in Result.objects.filter(run=run))
    assert set(Result.objects.filter(run=slow_run).values_list("outcome", flat=True)) == {"timed_out"}
    assert team.api.get("/api/submissions/").json()[0]["aggregates"] is None
    assert "prompt" in client_as("admin").get("/manage/frontier/").text

    server.down = True
    tick(29, 0)
    assert team.api.get("/api/submissions/").json()[0]["aggregates"]["scores"]["T1"] > 0
    assert wrb("rescore", run)["differences"] == []
    [board] = wrb("leaderboard", "publish", "frontier")["boards"]
    assert (board["axes"]["tier"], board["axes"]["sample"]) == ("frontier", "deployment")
    assert Season.objects.get().retired_at is None
    tick(29 + 48, 0)
    assert Season.objects.get().retired_at and Season.objects.get().task_set.card["tasks"] == 2
