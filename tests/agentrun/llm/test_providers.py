"""An episode against each provider's rules."""

import json
import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from agentrun.controller.conversation import Conversation, Manner
from agentrun.episode.conduct import conduct
from agentrun.episode.interface import PlatformFault
from agentrun.episode.toolbox import described_tools
from agentrun.episode.workspace import Case
from agentrun.llm import ModelUnavailable, NoModel, connect
from benchmark.contracts.protocol import protocol_numbered
from tests.support.cubes import CubeBuilder, minute, moving_storm, pose, setting_at
from tests.support.model_server import scripted_model
from tests.support.strict_providers import CUT, PROVIDERS, Claude, Ollama, OpenAI, strict_provider

each_provider = pytest.mark.parametrize("rules", PROVIDERS)
FETCH = ("fetch", {"source": "radar", "variable": "precipitation_rate", "hours": 0.52})


class Rating(BaseModel):
    stars: int


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """No library may fetch a tokenizer or a price list, or report on its use."""
    looked_up, resolve = [], socket.getaddrinfo

    def guarded(host, *rest, **options):
        looked_up.append(name := host.decode() if isinstance(host, bytes) else host)
        assert name == "127.0.0.1"
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)
    yield
    assert set(looked_up) <= {"127.0.0.1"}


@pytest.fixture(scope="module")
def setting():
    return setting_at(CubeBuilder().radar(moving_storm()).build(), minute(85))


def converse(setting, model, protocol=2, **changes):
    case = Case(
        pose(setting, "point-rain")[:1],
        setting.snapshot,
        protocol_numbered(protocol).model_copy(update=changes),
    )
    return conduct(
        case, lambda episode: Conversation(episode, model, Manner(), described_tools(protocol)).run()
    )


@each_provider
@pytest.mark.parametrize("protocol", [1, 2])
def test_an_episode_with_an_image_a_cut_reply_and_a_form(monkeypatch, setting, rules, protocol):
    steps = iter(range(9))

    def script(body):
        made = re.findall(r"a-[0-9a-f]{12}", json.dumps(body)) or [""]
        return [
            "Ready.",
            FETCH,
            ("draw_map", {"artifact": made[0]}),
            CUT,
            ("run_nowcast", {"method": "persistence", "radar": made[0]}),
            ("submit", {"answer": {"forecast": made[-1]}}),
            {"stars": 4},
        ][next(steps)]

    with strict_provider(monkeypatch, rules(), script, images=1) as server:
        model = connect(rules.model)
        model.try_out()
        episode = converse(setting, model, protocol)
        assert model.fill(Rating, "Rate it").stars == 4
    assert [end.outcome for end in episode.closures] == ["answered"]
    assert (len(server.requests), episode.spent.tokens) == (7, 5 * 110)
    assert "iVBOR" in json.dumps(server.requests[3]) and "cut off" in json.dumps(server.requests[4])
    assert server.requests[0]["model"] == rules.model.partition("/")[2]


@each_provider
def test_repeated_cuts_stop_the_run_and_name_the_limit(monkeypatch, setting, rules):
    with (
        strict_provider(monkeypatch, rules(), [FETCH, CUT, CUT, CUT], max_tokens=300),
        pytest.raises(PlatformFault, match="limit of 300 tokens; raise WRB_LLM_MAX_TOKENS"),
    ):
        converse(setting, connect(rules.model))


def test_a_prompt_that_ollama_cuts_stops_the_run(monkeypatch, setting):
    rules = Ollama()
    rules.context = 2048
    with (
        strict_provider(monkeypatch, rules, [FETCH]),
        pytest.raises(PlatformFault, match="OLLAMA_CONTEXT_LENGTH"),
    ):
        converse(setting, connect(rules.model))


def test_effort_is_sent_and_cached_tokens_are_charged_less(monkeypatch):
    prices = {"input_price": 10, "cached_price": 1, "output_price": 50}
    with strict_provider(monkeypatch, OpenAI(), ["Rain."], effort="low", **prices) as server:
        (model := connect(OpenAI.model)).chat("Hello")
    assert server.requests[0]["reasoning"]["effort"] == "low"
    assert model.usage.dollars == pytest.approx((40 * 10 + 60 * 1 + 10 * 50) / 1e6)


def test_a_listed_model_has_its_published_price():
    settings = connect("anthropic/claude-sonnet-4-5").settings
    assert (settings.input_price, settings.cached_price, settings.output_price) == (3, 0.3, 15)


def test_a_recording_goes_on_live_with_its_reasoning(monkeypatch, setting, tmp_path):
    for script in ([FETCH], [("abstain", {})]):
        cap = 110 if script == [FETCH] else 10**6
        with strict_provider(monkeypatch, Claude(), script, record=tmp_path, token_cap=cap) as server:
            try:
                outcome = converse(setting, connect(Claude.model)).closures[0].outcome
            except PlatformFault:
                outcome = "stopped"
    assert (outcome, len(server.requests)) == ("abstained", 1)


def test_a_server_gets_its_models_whole_name_and_no_providers_key(monkeypatch, tmp_path):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "made-up-secret")
    for provider in ("anthropic", "openai"):
        with scripted_model(monkeypatch, ["Fine"], provider, key="", record=tmp_path) as server:
            connect("openai/gpt-oss-20b").chat("Hello")
        assert server.requests[0]["model"] == "openai/gpt-oss-20b"
        assert "made-up-secret" not in str(server.headers[0])
    monkeypatch.delenv("WRB_LLM_URL")
    monkeypatch.setenv("WRB_LLM_REPLAY", str(tmp_path))
    assert connect("openai/gpt-oss-20b").chat("Hello").text == "Fine"


def test_a_missing_key_or_an_unknown_provider_is_named(monkeypatch):
    monkeypatch.delenv("DEEPSEEK_API_KEY", raising=False)
    with pytest.raises(NoModel, match="DEEPSEEK_API_KEY"):
        connect("deepseek/deepseek-chat").try_out()
    with pytest.raises(NoModel, match="one of: openai, anthropic"):
        connect("hf/some-model")


def test_waiting_for_the_provider_is_not_the_episodes_time(monkeypatch, setting):
    def slow(body):
        time.sleep(1.2)
        return "abstain", {}

    with scripted_model(monkeypatch, slow):
        assert converse(setting, connect(), wall_seconds=1).closures[0].outcome == "abstained"


def test_a_rate_limit_lowers_the_requests_in_flight_and_loses_none(monkeypatch):
    room = threading.Semaphore(2)

    def two_at_once(body):
        if not room.acquire(blocking=False):
            return 429
        time.sleep(0.1)
        room.release()
        return "Fine"

    with scripted_model(monkeypatch, two_at_once, retries=0), ThreadPoolExecutor(12) as threads:
        model = connect()
        assert [reply.text for reply in threads.map(model.chat, ["Hello"] * 24)] == ["Fine"] * 24
    with scripted_model(monkeypatch, lambda body: 429, retries=0), ThreadPoolExecutor(12) as threads:
        asked = [threads.submit(connect().chat, "Hello") for _ in range(12)]
        assert all(isinstance(one.exception(), ModelUnavailable) for one in asked)


def test_in_json_mode_an_answer_is_held_to_its_tasks_schema(monkeypatch, setting):
    script = [{"tool": "submit", "arguments": {"answer": {"text": "Rain"}}}, {"answer": {"forecast": "a-1"}}]
    with scripted_model(monkeypatch, script, tools="json") as server:
        converse(setting, connect())
    schema = server.requests[1]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["answer"]["required"] == ["forecast"]
