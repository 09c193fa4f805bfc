"""Episodes of unrelated families, held at once over HTTP and MCP, and played at once by a worker."""

import threading
from datetime import timedelta
from itertools import pairwise

import pytest

from agentrun.api.mcp_bridge import Session
from agentrun.client import Client
from agentrun.runs.models import Run, StoredEpisode
from agentrun.runs.services import RunSettings, start_run
from benchmark.contracts.errors import Refusal
from benchmark.tasks.building import Selection, build_task_set
from benchmark.tasks.models import Family
from tests.support import radar_files
from tests.support.model_server import scripted_model
from tests.support.scripted_forecaster import in_three_turns
from wrb_web.accounts.services import issue_token

CUBES = ["north", "south"]


@pytest.fixture
def task_set(wrb, tmp_path, monkeypatch):
    for name in CUBES:
        monkeypatch.setattr(radar_files, "START", radar_files.START + timedelta(days=30))
        radar_files.ingest_storm(wrb, tmp_path, name=name)
    return build_task_set(Selection(cubes=CUBES, tracks=["T1"]))


@pytest.fixture
def remote(transactional_db, live_server, make_user, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    return Client(live_server.url, issue_token(make_user("researcher"), "test", ["episodes"])[1])


def test_one_episode_a_family_is_open_and_each_family_keeps_its_order(remote, task_set):
    run = remote.start_run("mine", task_set=str(task_set.pk), fault="beam-blockage", model="mine-1")
    together, met = threading.Barrier(2, timeout=20), []

    def answer(episode):
        if len(met) < 2:
            met.append(together.wait())
        episode.call("abstain")

    finished = remote.play(run, answer, concurrency=4)
    assert (finished["state"], finished["fault"], finished["model"]) == (
        "finished",
        "beam-blockage",
        "mine-1",
    )
    assert [item["outcome"] for item in finished["items"]] == ["abstained"] * finished["planned"]
    for cube in CUBES:
        rows = StoredEpisode.objects.filter(run=run, cube__name=cube).order_by("position")
        assert all(
            (later.opened_at - row.opened_at).total_seconds() >= row.wall_seconds
            for row, later in pairwise(rows)
        )

    session = Session(remote, remote.start_run("mine", task_set=str(task_set.pk)))
    first, second, none = (session.call("another_episode", {}).structured_content for _ in range(3))
    assert none["state"] == "running" and remote.next_episode(session.run_id).id == first["episode"]
    clock = remote.request("GET", f"runs/{session.run_id}/feedback/")["now"]
    assert clock == first["task"]["decision_time"] < second["task"]["decision_time"]
    assert all(
        "episode" in tool.input_schema["properties"] for tool in session.tools() if tool.name == "fetch"
    )
    assert session.call("abstain", {"episode": first["episode"]}).structured_content["closed"]
    assert not session.call("brief", {}).structured_content["closed"]
    assert remote.next_episode(session.run_id).id not in (first["episode"], second["episode"])

    Family.objects.update(stream="one")
    for options in ({}, {"memory": "autonomous"}):
        joined = remote.start_run("mine", task_set=str(task_set.pk), **options)
        assert [remote.another_episode(joined) is None for _ in range(2)] == [False, True]
        Family.objects.update(stream="")


def test_a_worker_plays_a_familys_episodes_at_once_and_counts_each_ones_tokens(wrb, task_set, monkeypatch):
    together = threading.Barrier(3, timeout=20)

    def script(body):
        together.wait()
        return in_three_turns(body)

    with scripted_model(monkeypatch, script):
        options = ("--cube", "north", "--track", "T1", "--limit", 3, "--concurrency", 3)
        done = wrb("run", "--agent", "direct-tools", *options)
    assert [item["outcome"] for item in done["items"]] == ["answered"] * 3
    assert done["language_model"]["input_tokens"] == 900
    assert [row.tokens for row in Run.objects.get(pk=done["run"]).episodes.all()] == [330] * 3


def test_a_researcher_cannot_spend_a_key_that_the_server_only_inherited(task_set, make_user, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    with pytest.raises(Refusal, match="offers no language model"):
        start_run(make_user("researcher"), RunSettings(agent="direct-tools", model="openai/gpt-5"), task_set)
