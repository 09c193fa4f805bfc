"""The documented ways in, against a real server with real workers."""

import json
import os
import re
import subprocess
import sys

import anyio
import mcp
import pytest

from agentrun.agents import registry
from tests.support.cubes import moving_storm
from tests.support.radar_files import write_radar
from wrb_web.discovery import SOURCE_ROOT


@pytest.fixture(scope="module")
def environment(stack, tmp_path_factory):
    radar = write_radar(tmp_path_factory.mktemp("radar") / "radar.nc", moving_storm(10))
    stack.sql(
        "INSERT INTO tasks_family (id, name, split, stream) VALUES (gen_random_uuid(), 'storm', 'dev', '') RETURNING id"
    )
    stack.wrb("ingest", radar, "--cube", "storm", "--latency", "5min")
    stack.wrb("user", "add", "researcher", "--role", "researcher")
    token = stack.wrb("user", "token", "researcher", "--scope", "episodes")["token"]
    return {**os.environ, "WRB_URL": stack.url, "WRB_TOKEN": token}


def test_the_example_agent_is_scored(environment):
    example = SOURCE_ROOT / "examples" / "agent.py"
    assert len(example.read_text().splitlines()) <= 30
    done = subprocess.run(
        [sys.executable, example], env=environment, capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr
    assert float(re.search(r"T1 score (\S+)", done.stdout)[1]) > 0


@pytest.mark.parametrize("protocol", [1, 2])
def test_the_official_mcp_client_plays_a_run(environment, protocol):
    async def play():
        server = mcp.StdioServerParameters(
            command=sys.executable, args=["-m", "wrb_web", "mcp", f"--protocol={protocol}"], env=environment
        )
        async with mcp.Client(server) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                assert not result.is_error, result.content
                return result.structured_content

            assert {"start_run", "fetch", "submit"} <= {
                tool.name for tool in (await client.list_tools()).tools
            }
            assert (await client.call_tool("abstain", {})).is_error
            await call("start_run", tracks=["T1"], limit=1)
            while (brief := await call("next_episode")).get("state") == "preparing":
                await anyio.sleep(0.2)
            listed = {tool.name for tool in (await client.list_tools()).tools}
            assert ("cost_loss" in listed, "fill_gaps" in listed) == (protocol == 1, protocol == 2)
            asked = brief["task"]["params"]
            radar = await call("fetch", source=asked["source"], variable=asked["source_variable"], hours=0.5)
            picture = await client.call_tool("draw_map", {"artifact": radar["artifact"]})
            assert picture.content[1].mime_type == "image/png" and picture.structured_content is None
            forecast = await call("run_nowcast", method="probabilistic", radar=radar["artifact"])
            await call("submit", answer={"forecast": forecast["artifact"]})
            return await call("next_episode")

    finished = anyio.run(play)
    assert finished["state"] == "finished" and finished["scores"]["T1"] > 0
    assert [item["outcome"] for item in finished["items"]] == ["answered"]


def test_an_inspect_task_drives_an_episode(environment, monkeypatch, tmp_path):
    from inspect_ai import eval as evaluate
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    from examples.inspect_task import weather

    def scripted_model(messages, *_):
        last = json.loads(messages[-1].text)
        if "outcome" in last:
            output = ModelOutput.from_content("mockllm", "Done.")
        else:
            if "task" in last:
                tool, arguments = (
                    "fetch",
                    {
                        "source": last["task"]["params"]["source"],
                        "variable": "precipitation_rate",
                        "hours": 0.5,
                    },
                )
            elif last["kind"] == "evidence":
                tool, arguments = "run_nowcast", {"method": "probabilistic", "radar": last["artifact"]}
            else:
                tool, arguments = "submit", {"answer": {"forecast": last["artifact"]}}
            output = ModelOutput.for_tool_call(
                "mockllm", "call", {"tool": tool, "arguments": json.dumps(arguments)}
            )
        output.usage = ModelUsage()
        return output

    for name in ("WRB_URL", "WRB_TOKEN"):
        monkeypatch.setenv(name, environment[name])
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    model = get_model("mockllm/model", custom_outputs=scripted_model)
    [log] = evaluate(weather(), model=model, log_dir=str(tmp_path), display="none")
    assert log.status == "success", log.error
    assert log.samples[0].scores["track_score"].value > 0


def test_an_installed_agent_is_found_by_its_entry_point(tmp_path, monkeypatch):
    (tmp_path / "my_agent.py").write_text('def answer(episode):\n    """Mine."""\n')
    (information := tmp_path / "my_agent-1.0.dist-info").mkdir()
    (information / "METADATA").write_text("Name: my-agent\nVersion: 1.0\n")
    (information / "entry_points.txt").write_text("[wrb.agents]\nmine = my_agent:answer\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "mine" in registry.agent_names()
    assert registry.find_agent("mine").description == "Mine."
