"""Seasons under protocol 2 on a controlled clock: from a simulated archive, and from Georgia's recorded arrivals."""

from contextlib import closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pandas as pd
import pytest
from django.utils import timezone

from agentrun.agents.scripted import fixed_sop
from agentrun.episode.interface import ToolError
from agentrun.runs.models import Result
from benchmark.archives import client
from tests.support.archive_server import Archive
from tests.support.storm_archive import StormArchive
from tests.support.teams import Team
from wrb_web.leaderboard import frontier
from wrb_web.leaderboard.models import Feed, Outage, Round, Season

HOUR = timedelta(hours=1)


class Entrant:
    """Plays `fixed-sop` through the API, and moves the clock."""

    def __init__(self, user, monkeypatch):
        self.now, self.team = datetime(2000, 1, 1, tzinfo=UTC), Team(user)
        monkeypatch.setattr(timezone, "now", lambda: self.now)
        monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0)

    def enter(self, feed):
        self.feed = feed
        self.team.api.post("/api/submissions/", {"system": self.team.sealed("sop"), "feed": feed.name})

    def tick(self, time):
        self.now = time
        self.feed.refresh_from_db()
        frontier.advance(self.feed)
        self.run = self.team.api.get("/api/submissions/").json()[0]["run"]
        while (opened := self.team.api.post(f"/api/runs/{self.run}/next/").json())["episode"]:
            fixed_sop(SimpleNamespace(brief=lambda: opened["brief"], call=self._caller(opened["episode"])))

    def _caller(self, episode):
        def call(tool, /, **arguments):
            reply = self.team.call(episode, tool, **arguments)
            if "detail" in reply:
                raise ToolError(reply["detail"], reply["code"])
            return reply

        return call


@pytest.fixture
def entrant(make_user, monkeypatch):
    return Entrant(make_user("researcher"), monkeypatch)


def test_a_season_runs_all_five_tracks_from_the_archives_through_an_outage(entrant, settings, wrb, client_as):
    start = datetime(2024, 7, 9, 6, 5, tzinfo=UTC)
    form = {"name": "plains", "pattern": "*", "sources": "mrms, asos, hrrr", "protocol": 2, "active": "on"}
    form |= {"every_minutes": 60, "answer_minutes": 10, "season_days": 1, "embargo_days": 2}
    admin = client_as("admin")
    assert "The archives need a box" in admin.post("/manage/frontier/", form).text
    admin.post("/manage/frontier/", form | {"box": "-99 34 -95 37"})
    entrant.enter(Feed.objects.get())
    with closing(StormArchive({start: (-99, 34, -95, 37)}, now=lambda: entrant.now)) as storms:
        settings.WRB_ARCHIVE_URLS = storms.addresses
        entrant.tick(start)
        storms.down = True
        entrant.tick(start + HOUR)
        storms.down = False
        entrant.tick(start + 2 * HOUR)
        Feed.objects.update(active=False)
        entrant.tick(start + 4.5 * HOUR)
        assert set(Result.objects.values_list("track", flat=True)) == {"T0", "T1"}  # The last round's.
        entrant.tick(start + 44 * HOUR)
    assert [bool(one.tasks.count()) for one in Round.objects.all()] == [True, False, True]
    late = Season.objects.get().cube.contents.get(source="mrms", valid_time=start + timedelta(minutes=35))
    assert late.available_time == Outage.objects.get().ended_at == start + 2 * HOUR
    scores = entrant.team.api.get("/api/submissions/").json()[0]["aggregates"]["scores"]
    assert list(scores) == ["T0", "T1", "T2", "T3", "T4"] and scores["T4"] == 1
    assert all(
        one.utility > one.floor
        for one in Result.objects.filter(
            track="T2", contract__startswith="station", episode__manifest__applied=False
        )
    )
    assert wrb("rescore", entrant.run)["differences"] == []


def test_georgias_missing_capture_is_a_natural_fault(entrant, real_data):
    tables = {
        name: pd.read_csv(real_data / f"cases/georgia_recorded/{name}.csv.gz", parse_dates=["available_time"])
        for name in ("forecasts", "observations")
    }
    arrivals = sorted(
        time
        for time in set(tables["forecasts"]["available_time"])
        if time >= pd.Timestamp("2026-07-30", tz=UTC)
    )
    with closing(Archive()) as folder:
        url = f"http://127.0.0.1:{folder.server.server_port}/georgia"
        entrant.enter(
            Feed.objects.create(name="georgia", url=url, protocol=2, every_minutes=60, season_days=6)
        )
        for before, arrival in zip([arrivals[0] - 20 * HOUR, *arrivals], arrivals, strict=False):
            for name, table in tables.items():
                rows = table[table["available_time"].between(before, arrival, inclusive="right")]
                folder.put(f"georgia/{arrival:%m%d%H%M}-{name}.csv", rows.to_csv(index=False).encode())
            Feed.objects.update(active=arrival < arrivals[0] + 130 * HOUR)
            entrant.tick(arrival.to_pydatetime())
            entrant.tick(arrival.to_pydatetime() + 7 * HOUR)
        entrant.tick(arrivals[-1].to_pydatetime() + 48 * HOUR)
    runs = Season.objects.get().cube.contents.filter(source="gfs")
    assert sorted(runs.values_list("available_time", flat=True)) == arrivals
    natural = Result.objects.filter(episode__manifest__kind="natural").select_related("episode")
    assert {
        (f"{one.episode.decision_time:%F}", *one.episode.manifest["faulty_sources"]) for one in natural
    } == {("2026-08-03", "nws-official")}
    assert (
        Result.objects.filter(track="T2", outcome="answered")
        .values("episode__decision_time")
        .distinct()
        .count()
        == 6
    )
