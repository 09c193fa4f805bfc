import pytest
from pydantic import BaseModel, Field

from agentrun.llm import BadReply, Message, ModelUnavailable, NoModel, Reply, connect
from benchmark.contracts.errors import Refusal
from tests.support.model_server import KEY, scripted_model

both = pytest.mark.parametrize("provider", ["openai", "anthropic"])
TOOLS = [{"name": "fetch", "description": "Fetches.", "schema": {"type": "object"}}]


class Rating(BaseModel):
    stars: int


@both
def test_a_tool_call_its_result_and_an_image_make_the_round_trip(monkeypatch, provider):
    script = [("fetch", {"source": "radar"}), "Rain."]
    with scripted_model(monkeypatch, script, provider, input_price=3, output_price=15) as server:
        model, asked = connect(), Message(role="user", text="Look", images=("aW1n",))
        first = model.chat([asked], system="Be brief.", tools=TOOLS)
        result = Message(role="tool", text="40 mm/h", call_id=first.calls[0].id)
        assert model.chat([asked, first.message, result], tools=TOOLS).text == "Rain."
    assert first.calls[0].arguments == {"source": "radar"}
    assert all(part in str(server.requests[1]) for part in ("aW1n", "40 mm/h", "c1"))
    assert model.usage.dollars == pytest.approx((200 * 3 + 20 * 15) / 1e6)
    assert model.usage.snapshots == {"scripted-1"}


@both
def test_a_form_is_asked_for_twice_at_most(monkeypatch, provider):
    with scripted_model(monkeypatch, [{"stars": "many"}, {"stars": 4}, "no", "no"], provider):
        assert connect().fill(Rating, "Rate it").stars == 4
        with pytest.raises(BadReply):
            connect().fill(Rating, "Rate it")


def test_json_mode_gives_the_same_calls_without_native_tools(monkeypatch):
    with scripted_model(monkeypatch, [{"tool": "fetch", "arguments": {"hours": 1}}], tools="json") as server:
        [call] = connect().chat("Go", tools=TOOLS).calls
    assert (call.name, call.arguments) == ("fetch", {"hours": 1})
    assert "tools" not in server.requests[0]


@both
def test_json_mode_asks_once_more_under_the_tools_own_schema(monkeypatch, provider):
    schema = {"type": "object", "properties": {"hours": {"type": "integer"}}, "required": ["hours"]}
    tools, unfit = [{**TOOLS[0], "schema": schema}], {"tool": "fetch", "arguments": {"title": "Hours"}}
    with scripted_model(monkeypatch, [unfit, {"hours": 2}, unfit, '{"hou'], provider, tools="json") as server:
        model = connect()
        mended, cut_off = (model.chat("Go", tools=tools).calls[0] for _ in range(2))
    assert (mended.name, mended.arguments, cut_off.arguments) == ("fetch", {"hours": 2}, {"title": "Hours"})
    asked = server.requests[1]
    sent = (
        asked["response_format"]["json_schema"]["schema"]
        if provider == "openai"
        else asked["tools"][0]["input_schema"]
    )
    assert (sent, model.usage.input_tokens) == (schema, 400)


@pytest.mark.parametrize("rest", [{"arguments": [1]}, {"arguments": "{}"}, {}])
def test_json_mode_asks_again_for_arguments_that_are_no_object(monkeypatch, rest):
    with scripted_model(monkeypatch, [{"tool": "fetch", **rest}, {"hours": 2}], tools="json"):
        assert connect().chat("Go", tools=TOOLS).calls[0].arguments == {"hours": 2}


def test_bounds_too_large_for_a_grammar_are_not_sent_and_still_hold(monkeypatch):
    class Note(BaseModel):
        short: str = Field("", max_length=200)
        long: str | None = Field(max_length=2000)

    with scripted_model(monkeypatch, [{"long": "x" * 2001}, {"long": "x"}, "Fine"], "openai") as server:
        assert connect().fill(Note, "Go").long == "x"
        connect().chat("Go", tools=[{**TOOLS[0], "schema": Note.model_json_schema()}])
    form = server.requests[0]["response_format"]["json_schema"]["schema"]
    assert form == server.requests[2]["tools"][0]["function"]["parameters"]
    assert form["properties"]["long"]["anyOf"] == [{"type": "string"}, {"type": "null"}]
    assert form["properties"]["short"]["maxLength"] == 200


@both
def test_it_backs_off_and_never_repeats_the_key(monkeypatch, provider):
    with scripted_model(monkeypatch, [429, 503, "Fine", 401], provider):
        assert connect().chat("Hello").text == "Fine"
        with pytest.raises(ModelUnavailable, match="401") as refusal:
            connect().chat("Hello")
    assert KEY not in f"{refusal.value} {connect().settings!r} {connect().settings.public()}"


def test_a_silent_server_times_out(monkeypatch):
    with (
        scripted_model(monkeypatch, [0.5], timeout=0.1, retries=0),
        pytest.raises(ModelUnavailable, match="timed out"),
    ):
        connect().chat("Hello")


def test_a_cap_stops_the_next_request(monkeypatch):
    with scripted_model(monkeypatch, ["One", "Two"], token_cap=110) as server:
        model = connect()
        model.chat("Hello")
        with pytest.raises(ModelUnavailable, match="cap of 110"):
            model.chat("Again")
    assert len(server.requests) == 1


def test_a_recording_replays_without_the_server(monkeypatch, tmp_path):
    with scripted_model(monkeypatch, ["Once"], record=tmp_path):
        connect().chat("Hello")
    monkeypatch.setenv("WRB_LLM_REPLAY", str(tmp_path))
    assert connect().chat("Hello").text == "Once"
    assert KEY not in next(tmp_path.glob("*.json")).read_text()
    with pytest.raises(ModelUnavailable, match="no recording"):
        connect().chat("Something else")


def test_missing_or_bad_settings_name_the_variable(monkeypatch):
    for name in ("MODEL", "URL"):
        monkeypatch.delenv(f"WRB_LLM_{name}", raising=False)
    with pytest.raises(NoModel, match="WRB_LLM_MODEL"):
        connect()
    with pytest.raises(NoModel, match="WRB_LLM_URL"):
        connect("some-model")
    monkeypatch.setenv("WRB_LLM_TIMEOUT", "soon")
    with pytest.raises(Refusal, match="WRB_LLM_TIMEOUT"):
        connect("some-model")


@pytest.mark.parametrize(
    ("name", "value"),
    [("url", "http://127.0.0.1:x/v1"), ("key", f"{KEY}\n"), ("dollarcap", "5"), ("replay", "/no/such")],
)
def test_a_setting_that_cannot_work_is_refused_before_any_request(monkeypatch, name, value):
    with (
        scripted_model(monkeypatch, [], **{name: value}),
        pytest.raises(Refusal, match=f"WRB_LLM_{name.upper()}") as refusal,
    ):
        connect()
    assert KEY not in str(refusal.value)


def test_nothing_is_paid_for_that_cannot_be_recorded(monkeypatch):
    with (
        scripted_model(monkeypatch, ["Once"], record=__file__) as server,
        pytest.raises(ModelUnavailable, match="folder of recordings"),
    ):
        connect().chat("Hello")
    assert not server.requests


def test_a_cap_needs_a_server_that_counts_tokens(monkeypatch):
    monkeypatch.setattr("agentrun.llm.client.send", lambda *_: Reply(snapshot="uncounted"))
    with scripted_model(monkeypatch, [], token_cap=500), pytest.raises(ModelUnavailable, match="no tokens"):
        connect().chat("Hello")
