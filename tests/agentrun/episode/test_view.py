"""What an agent is told: under protocol 1 what was released, and under protocol 2 little and enough."""

import base64
import io
import json

import pytest
from jsonschema import Draft202012Validator
from PIL import Image

from agentrun.episode.budget import Account
from agentrun.episode.engine import Episode
from agentrun.episode.interface import ToolError
from agentrun.episode.offer import tools_for
from agentrun.episode.schemas import portable
from agentrun.episode.toolbox import all_tools, described_tools
from agentrun.episode.view import offered_tools, result_text, variables_of
from agentrun.episode.workspace import Case
from benchmark.contracts.base import canonical_json, digest
from benchmark.contracts.protocol import Budget, Charge, Terms, protocol_numbered
from benchmark.tracks.registry import contracts
from tests.support.cubes import CubeBuilder, minute, moving_storm, pose, setting_at

RELEASED_TOOLS = "6e1d4ea929952fbe98212f28009fe3a9da3184909b3cb9a787ea2b673e71ff0e"
"""The digest of what commit 45c5d46 describes."""
RAIN = {"source": "radar", "variable": "precipitation_rate"}


@pytest.fixture(scope="module")
def setting():
    return setting_at(CubeBuilder().radar(moving_storm()).build(), minute(85))


def opened(setting, protocol):
    return Episode(Case(pose(setting, "point-rain")[:1], setting.snapshot, protocol_numbered(protocol)))


def test_protocol_1_offers_exactly_the_released_tools(setting):
    offered = offered_tools(opened(setting, 1).brief(), described_tools(1))
    assert digest(canonical_json(offered)) == RELEASED_TOOLS


def test_a_task_is_offered_its_tracks_tools_with_prices_and_its_answers_schema(setting):
    offered = {t["name"]: t for t in offered_tools(opened(setting, 2).brief(), described_tools(2))}
    assert not offered.keys() & {"blend", "cost_loss", "read_memory", "claim_threats"}
    assert offered["run_nowcast"]["description"].endswith("Price 0.5.")
    submit = Draft202012Validator(offered["submit"]["schema"])
    assert submit.is_valid({"answer": {"forecast": "a-1"}}) and not submit.is_valid(
        {"answer": {"text": "Rain"}}
    )


def test_every_tool_is_offered_to_some_task(setting):
    [task], offered = pose(setting, "point-rain")[:1], set()
    for name, contract in contracts().items():
        posed = task.model_copy(update={"contract": name, "track": contract.track, "params": {"threats": []}})
        offered |= set(tools_for([posed, posed], 0, has_memory=True))
    assert offered == set(all_tools(2))


@pytest.mark.parametrize("protocol", [1, 2])
def test_a_portable_schema_has_no_reference_and_no_array_without_items(protocol):
    def check(node):
        assert not node.keys() & {"$ref", "$defs", "prefixItems"}
        assert node.get("type") != "array" or node["items"]
        return node

    for tool in described_tools(protocol):
        json.loads(json.dumps(portable(tool["schema"])), object_hook=check)


def test_the_short_listing_says_what_the_long_one_does(setting):
    [long], [short] = (variables_of(opened(setting, n).call("list_sources")["sources"][0]) for n in (1, 2))
    assert short.items() <= long.items() and {"age_minutes", "valid_time", "issue_time"} <= short.keys()


@pytest.mark.parametrize(
    ("tool", "arguments", "remedy"),
    [
        ("fetch", {**RAIN, "window_hours": 24}, "with window_hours 0, not 24"),
        ("fetch", {**RAIN, "until": "1990-01-01T00:00:00Z"}, "give a later .until."),
        ("fetch", {**RAIN, "variable": "rain"}, "it has: precipitation_rate"),
        ("fetch", {**RAIN, "source": "mrms"}, "There are: radar"),
        ("fetch", {"name": "radar"}, r"It takes: source \(required\), variable \(required\), hours"),
        ("run_nowcast", {"method": "learned", "radar": "radar"}, "that fetch returns"),
        ("submit", {"answer": {"grid": "a"}}, "Its keys are: forecast"),
        ("ask_verifier", {"claims": ["c9"]}, "It may read: none yet"),
    ],
)
def test_an_error_says_what_would_work_but_protocol_1s_is_as_stored(setting, tool, arguments, remedy):
    with pytest.raises(ToolError, match=remedy):
        opened(setting, 2).call(tool, **arguments)
    with pytest.raises(ToolError, match=f"^(?!.*{remedy})"):
        opened(setting, 1).call(tool, **arguments)


def test_a_map_is_large_and_stays_out_of_the_ledger(setting):
    episode = opened(setting, 2)
    drawn = episode.call("draw_map", artifact=episode.call("fetch", **RAIN)["artifact"])
    assert Image.open(io.BytesIO(base64.b64decode(drawn["png"]))).size == (768, 640)
    assert "png" not in episode.ledger.entries[-1].text
    assert Episode.replay(episode.case, episode.ledger).ledger.head == episode.ledger.head


def test_under_protocol_2_tokens_are_counted_when_the_calls_are_spent(setting):
    episode = opened(setting, 2)
    for _ in range(episode.brief()["left"]["calls"]):
        episode.call("note_belief", text="Rain")
    assert episode.call("report_tokens", input_tokens=7, output_tokens=2) == {"tokens": 9}


def test_like_objects_are_shown_as_a_table():
    rows = [
        {"place": place, "units": "mm", "value": value, "note": None}
        for place, value in zip("ABC", (1.0, 2.5, None), strict=True)
    ]
    assert json.loads(result_text({"rows": rows}, 2))["rows"] == {
        "all_rows": {"units": "mm"},
        "columns": ["place", "value"],
        "rows": [["A", 1], ["B", 2.5], ["C", None]],
    }


def test_over_budget_says_that_a_cheaper_tool_still_works(setting):
    for protocol, ending in ((1, "still submit"), (2, "still use a cheaper tool or source, submit")):
        episode = opened(setting, protocol)
        with pytest.raises(ToolError, match=ending):
            Account(episode.case.protocol, Terms(), Budget(**episode.brief()["budget"])).require(
                Charge(cost=99, latency_seconds=0)
            )
