import base64
import json

import pytest

from agentrun.controller.conversation import Conversation, Manner
from agentrun.episode.conduct import conduct
from agentrun.episode.interface import PlatformFault
from agentrun.episode.toolbox import all_tools
from agentrun.episode.workspace import Case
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


@pytest.mark.parametrize(
    "refusal",
    [
        "request (9000 tokens) exceeds the available context size (8192 tokens)",
        "This model's maximum context length is 8192 tokens",
        "prompt is too long: 9000 tokens > 8192 maximum",
        "The input token count (9000) exceeds the maximum number of tokens allowed (8192).",
        "input length and `max_tokens` exceed context limit: 8000 + 2048 > 8192",
        "This model's maximum prompt length is 8192 but the request contains 9000 tokens.",
    ],
)
def test_a_conversation_that_outgrows_the_context_abstains_unless_it_never_fitted(monkeypatch, refusal):
    setting = setting_at(CubeBuilder().radar(moving_storm()).build(), minute(85))

    def converse(*script):
        with scripted_model(monkeypatch, list(script)):
            tasks = pose(setting, "point-rain")[:1]
            return conduct(
                Case(tasks, setting.snapshot), lambda e: Conversation(e, connect(), Manner(), []).run()
            )

    assert [end.outcome for end in converse("Thinking", ValueError(refusal)).closures] == ["abstained"]
    for script in ([ValueError(refusal)], ["Thinking", ValueError("unknown parameter")]):
        with pytest.raises(PlatformFault, match="400"):
            converse(*script)
