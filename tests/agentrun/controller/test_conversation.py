import base64
import json

import pytest

from agentrun.controller.conversation import Conversation, Manner
from agentrun.episode.toolbox import all_tools
from agentrun.llm import connect
from tests.support.cubes import CubeBuilder, minute, moving_storm, play, pose, setting_at
from tests.support.model_server import scripted_model


def draw_the_radar(body):
    match [message["content"] for message in body["messages"] if message["role"] == "tool"]:
        case []:
            return "fetch", {"source": "radar", "variable": "precipitation_rate"}
        case [fetched]:
            return "draw_map", {"artifact": json.loads(fetched)["artifact"]}
    return "abstain", {"reason": "Seen"}


@pytest.mark.parametrize("images", [True, False])
def test_a_map_reaches_the_model_as_an_image_or_is_not_offered(monkeypatch, images):
    setting = setting_at(CubeBuilder().radar(moving_storm()).build(), minute(85))
    tools = [tool.describe() for tool in all_tools().values()]
    with scripted_model(monkeypatch, draw_the_radar, images=images) as server:
        play(
            lambda episode: Conversation(episode, connect(), Manner(), tools).run(),
            setting,
            pose(setting, "point-rain")[:1],
        )
    last = server.requests[-1]
    assert ("draw_map" in [tool["function"]["name"] for tool in last["tools"]]) == images
    assert not any('"png"' in m["content"] for m in last["messages"] if m["role"] == "tool")
    if images:
        address = last["messages"][-1]["content"][1]["image_url"]["url"]
        assert base64.b64decode(address.partition(",")[2]).startswith(b"\x89PNG")
