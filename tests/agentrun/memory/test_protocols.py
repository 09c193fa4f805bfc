"""The three protocols over HTTP and MCP."""

import os
import sys

import anyio
import mcp
import pytest
from django.test import Client as Browser

from agentrun.agents.scripted import fixed_sop
from agentrun.client import Client
from agentrun.memory import curator
from agentrun.runs.models import Run
from benchmark.contracts.protocol import Protocol
from benchmark.tasks.building import Selection, build_task_set, make_task_set
from benchmark.tasks.protocols import add_protocol
from tests.support.biased_station import TRUTH
from wrb_web.accounts.services import issue_token

DAYS = 9


@pytest.fixture
def outside(station, live_server, wrb):
    every = build_task_set(Selection(cubes=[station()], tracks=("T2",)))
    task_set = make_task_set(list(every.tasks.order_by("decision_time")[:DAYS]), "The first days", {})
    wrb("user", "add", "outsider", "--role", "researcher")
    return live_server.url, wrb("user", "token", "outsider", "--scope", "episodes")["token"], str(task_set.pk)


def days_told(truths):
    assert all(truth["observed"]["values"] == [[TRUTH[truth["position"]]]] for truth in truths)
    return [truth["position"] for truth in truths]


@pytest.mark.parametrize("memory", ["frozen", "autonomous", "governed"])
def test_each_truth_comes_over_http_once_it_has_arrived(outside, memory, client_as):
    url, token, task_set = outside
    client, expert, told = Client(url, token), client_as("expert"), []
    run = client.start_run("mine", task_set=task_set, memory=memory)
    for position, episode in enumerate(client.episodes(run)):
        told.append(days_told(client.feedback(run)))
        if position == DAYS - 1:
            form = {"action": "roll_back", "number": 0, "reason": "A test."}
            assert expert.post(f"/memory/{run}/act/", form).status_code == (
                302 if memory == "governed" else 404
            )
        fixed_sop(episode)
    assert told == [[], [], *([day] for day in range(DAYS - 2))]
    assert days_told(client.feedback(run)) == [DAYS - 2, DAYS - 1] and client.feedback(run) == []
    costs = list(Run.objects.get(pk=run).episodes.order_by("position").values_list("cost", flat=True))
    saved = {"frozen": [0, 0], "autonomous": [1, 1], "governed": [1, 0]}[memory]
    assert [costs[4] - cost for cost in costs[-2:]] == pytest.approx(saved)


def test_an_episode_that_closes_while_the_curator_works_is_learned_from_its_whole_ledger(
    outside, monkeypatch
):
    url, token, task_set = outside
    client = Client(url, token)
    run = Run.objects.get(pk=client.start_run("mine", task_set=task_set, memory="autonomous"))
    episode = client.next_episode(str(run.pk))
    curator.curate(run)

    def play(*_):
        episode.call("fetch", source="model", variable="air_temperature")
        episode.call("abstain", reason="A test.")

    with monkeypatch.context() as patch:
        patch.setattr(curator, "_advance", lambda bank, to, _: to == bank.clock and play())
        curator.curate(run)
    [day] = curator.curate(run).awaited.all()
    assert day.body["forecasts"][0]["scope"]["sources"] == ["model"]


def test_an_mcp_agent_gets_its_truths_and_reads_its_memory(outside):
    url, token, task_set = outside
    environment = {**os.environ, "WRB_URL": url, "WRB_TOKEN": token}

    async def play():
        server = mcp.StdioServerParameters(
            command=sys.executable, args=["-m", "wrb_web", "mcp"], env=environment
        )
        async with mcp.Client(server) as client:

            async def call(name, **arguments):
                return (await client.call_tool(name, arguments)).structured_content

            found = {}
            for memory in ("frozen", "autonomous", "governed"):
                await call("start_run", task_set=task_set, memory=memory)
                for _ in range(2):
                    await call("next_episode")
                    assert (await call("feedback"))["truths"] == []
                    await call("fetch", source="model", variable="air_temperature")
                    await call("abstain")
                await call("next_episode")
                items = (await call("read_memory") or {}).get("items", [])
                found[memory] = (
                    days_told((await call("feedback"))["truths"]),
                    [item["bias"] for item in items],
                )
            return found

    assert anyio.run(play) == {"frozen": ([0], []), "autonomous": ([0], [3.3]), "governed": ([0], [3.3])}


@pytest.mark.parametrize(("split", "played"), [("train", 16), ("dev", 16), ("test", None)])
def test_every_time_plays_all_days_that_are_not_hidden(station, client_as, run_jobs, split, played):
    add_protocol(Protocol(max_decision_times=5), "A sample is five days.")
    asked = {"agent": "mine", "cubes": [station(split=split)], "tracks": ["T2"], "every_time": True}
    token = issue_token(client_as("researcher").user, "agent", ["episodes"])[1]
    reply = Browser().post(
        "/api/runs/", asked, "application/json", headers={"Authorization": f"Bearer {token}"}
    )
    run_jobs()
    assert (reply.status_code == 400) == (played is None)
    assert Run.objects.values_list("planned", flat=True).first() == played
