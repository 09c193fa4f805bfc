"""One participant's calls take a bounded share of memory, of the ledger and of the database's connections."""

import base64
import gc
import threading
import weakref
import zlib
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from agentrun.api.abandoned import close_abandoned_runs
from agentrun.episode import limits
from agentrun.runs import live
from agentrun.runs.models import Run, StoredEpisode
from benchmark.contracts.memo import SizedCache
from benchmark.evidence import payloads
from benchmark.tasks.building import Selection, build_task_set
from tests.support.radar_files import ingest_storm
from tests.support.stack import eventually
from tests.support.teams import Team
from wrb_web.turns import Crowded, Turns


class Player(Team):
    def open(self):
        self.run = self.api.post("/api/runs/", {"agent": "mine", "task_set": self.task_set.pk}).json()["id"]
        opened = self.api.post(f"/api/runs/{self.run}/next/").json()
        self.episode, self.asked = opened["episode"], opened["brief"]["task"]["params"]
        self.cells = self.asked["grid"]["nx"] * self.asked["grid"]["ny"]

    def do(self, tool, **arguments):
        return self.call(self.episode, tool, **arguments)

    def fetch(self, **more):
        return self.do("fetch", source=self.asked["source"], variable=self.asked["source_variable"], **more)


@pytest.fixture
def player(wrb, tmp_path, make_user):
    ingest_storm(wrb, tmp_path)
    player = Player(make_user("researcher"))
    player.task_set = build_task_set(Selection(cubes=["storm"], tracks=["T1"], limit=1))
    player.open()
    live._kept.clear()
    return player


def test_an_episode_full_of_artifacts_makes_no_more_and_can_still_end(player, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ARTIFACT_BYTES", 3 * 4 * player.cells)
    fields = {"rain": player.fetch()["artifact"]}
    replies = [player.do("evaluate", expression=f"rain + {n}", fields=fields) for n in range(5)]
    assert [reply.get("code") for reply in replies] == [None] * 3 + ["over_budget"] * 2
    monkeypatch.setattr(limits, "MOST_ARTIFACT_BYTES", 1)  # As for a ledger from before the limit.
    live._kept.clear()
    assert player.do("abstain")["closed"]


def test_notes_cannot_swell_a_ledger_and_one_that_they_swelled_before_still_replays(player, monkeypatch):
    def note():
        return player.do("note_belief", text="x", details={"padding": "x" * 1_900_000})

    assert all("no room" in note()["detail"] for _ in range(5))
    assert sum(len(entry.text) for entry in StoredEpisode.objects.get().ledger().entries) < 20_000
    with monkeypatch.context() as earlier:
        earlier.setattr(limits, "FREE_TOOL_ALLOWANCE", 10**9)
        assert note() == {}
    live._kept.clear()
    assert player.do("note_belief", text="A short one.") == {} and "no room" in note()["detail"]


def test_a_grid_may_be_larger_than_any_other_call(player):
    packed = zlib.compress(bytes(len(player.asked["events"]) * player.cells)) + bytes(3_000_000)
    assert player.do("upload_grid", steps=base64.b64encode(packed).decode())["kind"] == "probability_grid"
    assert "2,000,000 bytes" in player.do("abstain", reason="x" * 3_000_000)["detail"]


def test_an_episode_holds_no_frame_and_a_closed_one_no_artifact(player, monkeypatch):
    monkeypatch.setattr(payloads, "payload_cache", SizedCache(0))
    radar = player.fetch(hours=0.5)["artifact"]
    forecast = player.do("run_nowcast", method="persistence", radar=radar)["artifact"]
    with live.held(player.episode) as held:
        made = held.episode.work.record.artifacts
        frames = [weakref.ref(piece.grid) for piece in made[radar].product.pieces]
        steps = weakref.ref(made[forecast].product.steps)
    gc.collect()
    assert len(frames) > 1 and sum(frame() is not None for frame in frames) == 1 and steps() is not None
    assert player.do("submit", answer={"forecast": forecast})["closed"]
    gc.collect()
    assert steps() is None and player.api.get(f"/api/episodes/{player.episode}/").json()["closed"]


def test_open_episodes_are_kept_up_to_a_number_of_bytes(player, monkeypatch):
    monkeypatch.setattr(live, "KEPT_BYTES", 0)
    monkeypatch.setattr(live, "_kept", SizedCache(capacity=2_000_000))
    episodes = []
    for _ in range(4):
        player.open()
        player.do("note_belief", text="x", details={"padding": "x" * 50_000})  # About 0.85 MB, in memory.
        with live.held(player.episode) as held:
            episodes.append(weakref.ref(held.episode))
    gc.collect()
    assert [episode() is not None for episode in episodes] == [False, False, True, True]


@pytest.mark.parametrize(
    "moment", ["0001-01-01T00:00:00Z", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00"]
)
def test_a_date_at_the_end_of_the_calendar_is_refused_with_its_cause(player, moment):
    measured = player.do(
        "statistics", evidence=player.fetch()["artifact"], statistic="max", time=moment, hours=5
    )
    assert measured["code"] == "bad_arguments" and (
        "out of range" in measured["detail"] or "9999" in measured["detail"]
    )
    assert player.fetch(until=moment)["code"] in ("bad_arguments", "not_found")


def test_a_run_that_nobody_plays_for_a_week_is_cancelled(player):
    first, long_ago = player.run, timezone.now() - timedelta(days=8)
    player.open()
    Run.objects.update(created_at=long_ago)
    StoredEpisode.objects.filter(run=first).update(opened_at=long_ago)
    close_abandoned_runs()
    assert [Run.objects.get(pk=run).state for run in (first, player.run)] == ["cancelled", "running"]


def test_waiting_requests_hold_no_connection_and_another_person_goes_before_them(transactional_db):
    turns, served, connections, go = Turns(1, most_waiting=3), [], [], threading.Event()

    def request(who):
        connection.ensure_connection()
        connections.append(connection.connection)
        try:
            with turns.taken_by(who):
                served.append(who)
                go.wait(60)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as threads:
        for count, who in enumerate("aaaab", 1):
            threads.submit(request, who)
            eventually(lambda count=count: len(served) + len(turns._line) == count)
        with pytest.raises(Crowded, match="3 requests waiting"):
            threads.submit(request, "a").result()
        still_open = [not one.closed for one in connections]
        go.set()
    assert still_open == [True] + [False] * 5 and "".join(served) == "abaaa"
