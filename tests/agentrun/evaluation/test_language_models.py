"""A language model under protocol 2, through `wrb eval`, Inspect AI and the environment."""

import json
import threading

import pytest

from agentrun import Environment
from agentrun.agents.prompted import AGENTS
from agentrun.evaluation import weather
from agentrun.evaluation.evaluating import play_set
from agentrun.evaluation.interleaving import interleave
from agentrun.evaluation.participants import Participant
from agentrun.evaluation.staging import PlayRules
from agentrun.evaluation.workers import Workers
from agentrun.llm.messages import Truncated
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import protocol_numbered
from benchmark.suites import cache, sim1
from benchmark.tasks.posed import pose_set
from benchmark.tasks.selection import Selection
from tests.support.model_server import scripted_model
from tests.support.scripted_forecaster import in_ten_turns, in_three_turns
from tests.support.strict_providers import CUT, Gemini, strict_provider

RELEASED_BYTES = 477_769
"""What the ten-turn script sent with the released tools and providers."""


@pytest.fixture(scope="module")
def posed(tmp_path_factory):
    """The tasks of one simulated event."""
    cubes = weather.simulated_cubes(tmp_path_factory.mktemp("weather"), 1, 0, Workers(1), lambda *_: None)
    return pose_set(cubes, protocol_numbered(2), Selection(cubes=["event"], protocol=2), lambda *_: None, map)


def nowcasts(tasks, count):
    return tasks.model_copy(
        update={"tasks": [task for task in tasks.tasks if task.contract == "point-rain"][:count]}
    )


def play(agent, tasks, model="", **options):
    return play_set(Participant(agent, model), tasks, PlayRules(), Workers(1), **options)


def test_protocol_2_sends_under_14000_bytes_at_first_and_a_third_in_all(monkeypatch, posed):
    with scripted_model(monkeypatch, in_ten_turns) as server:
        assert play("direct-tools", nowcasts(posed, 1)).items.outcome.tolist() == ["answered"]
    sent = [int(headers["Content-Length"]) for headers in server.headers]
    assert sent[0] < 14_000 and sum(sent) <= RELEASED_BYTES / 3


@pytest.mark.parametrize("agent", AGENTS, ids=lambda agent: agent.name)
def test_each_baseline_plays_each_track(monkeypatch, posed, agent):
    one_a_track = posed.model_copy(update={"tasks": list({t.task.track: t for t in posed.tasks}.values())})
    with scripted_model(monkeypatch, lambda body: ("abstain", {})):
        assert play(agent, one_a_track).items.outcome.tolist() == ["abstained"] * 5


def test_episodes_at_once_score_as_they_do_one_by_one(monkeypatch, posed):
    tasks, together = nowcasts(posed, 2), threading.Barrier(4, timeout=20)
    with scripted_model(monkeypatch, in_three_turns):
        alone = play("direct-tools", tasks, repeats=2)
    with scripted_model(monkeypatch, lambda body: (together.wait(), in_three_turns(body))[1]):
        at_once = play("direct-tools", tasks, repeats=2, concurrency=4)
    assert at_once.items.equals(alone.items)
    assert [item.costs.tokens for item in at_once.scored] == [330] * 4
    assert at_once.document()["usage"]["input_tokens"] == 1200


def test_a_stopped_run_keeps_what_was_paid_for_and_goes_on_with_a_higher_limit(monkeypatch, posed, tmp_path):
    tasks, out = nowcasts(posed, 1), tmp_path / "out.jsonl"
    script = [("abstain", {}), CUT, CUT, CUT]
    with (
        strict_provider(monkeypatch, Gemini(), script, max_tokens=50),
        pytest.raises(Truncated, match="50 tokens"),
    ):
        play("direct-tools", tasks, Gemini.model, repeats=2, out=out)
    assert [json.loads(line)["outcome"] for line in out.read_text().splitlines()] == ["abstained"]
    with strict_provider(monkeypatch, Gemini(), [("abstain", {})], max_tokens=500):
        assert len(play("direct-tools", tasks, Gemini.model, repeats=2, out=out).scored) == 2


def test_a_model_that_fails_its_trial_is_refused_before_any_weather_is_made(monkeypatch, wrb):
    with strict_provider(monkeypatch, Gemini(), [CUT] * 3), pytest.raises(Exception, match="16,384 tokens"):
        wrb("eval", "--model", Gemini.model)


def test_a_reader_that_stops_ends_the_episodes_under_way_and_lets_them_clean_up():
    cleaned = []

    def job(number, host):
        try:
            while number:
                host.run(lambda: None)
        finally:
            host.clean_up(lambda: cleaned.append(threading.current_thread()))

    results = interleave(job, range(9), 3)
    next(results)
    results.close()
    assert cleaned == [threading.current_thread()] * 3


def test_the_environment_rewards_what_evaluate_scores(posed):
    tasks = nowcasts(posed, 1)
    calls = []

    def agent(episode):
        def call(tool, **arguments):
            calls.append({"tool": tool, "arguments": arguments})
            return episode.call(tool, **arguments).get("artifact")

        radar = call("fetch", source="radar", variable="precipitation_rate", hours=0.52)
        call("submit", answer={"forecast": call("run_nowcast", method="probabilistic", radar=radar)})

    [item] = play(agent, tasks).scored
    environment = Environment(tasks)
    observation, _ = environment.reset()
    assert "run_nowcast" in [tool["name"] for tool in observation["tools"]]
    assert "error" in environment.step("fetch the radar").observation["result"]
    steps = [environment.step(action) for action in calls]
    assert [(step.reward, step.terminated) for step in steps] == [
        (0, False),
        (0, False),
        (item.utility - item.floor, True),
    ]
    with pytest.raises(Refusal, match="call reset"):
        environment.step(calls[0])
    environment.reset()
    *_, last = (environment.step({"tool": "guess"}) for _ in range(30))
    assert last.truncated and last.reward < 0


def test_the_inspect_task_has_a_sample_an_episode_and_our_score(monkeypatch, posed, tmp_path):
    import inspect_ai

    from agentrun.evaluation.inspect_task import task_of

    tasks = nowcasts(posed, 2)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    with scripted_model(monkeypatch, in_three_turns) as server:
        ours = play("direct-tools", tasks)
        [log] = inspect_ai.eval(
            task_of(Environment(tasks)),
            model="openai-api/local/scripted",
            model_base_url=f"http://127.0.0.1:{server.server_port}/v1",
            model_args={"api_key": "none"},
            log_dir=str(tmp_path),
            display="none",
        )
    assert log.status == "success", log.error
    assert [len(sample.messages) for sample in log.samples] == [8, 8]
    assert log.results.scores[0].metrics["T1"].value == pytest.approx(ours.scores.score["T1"])


def test_a_models_name_is_enough_and_the_suite_is_an_inspect_task(monkeypatch, tmp_path, wrb, capsys):
    from agentrun.evaluation.inspect_task import weather as inspect_task

    monkeypatch.setattr(cache, "home_folder", lambda: tmp_path)
    monkeypatch.setattr(sim1, "EVENTS", {"train": 0, "dev": 1, "test": 0})
    prices = {"input_price": 2, "output_price": 10}
    with strict_provider(monkeypatch, Gemini(), lambda body: ("abstain", {}), **prices):
        done = wrb("eval", "--model", Gemini.model, "--workers", 1, "--limit", 2)
    assert (done["agent"], done["model"], len(done["items"])) == ("direct-tools", Gemini.model, 2)
    assert "90,000 tokens in and 10,000 out, at $0.28" in capsys.readouterr().err
    assert [sample.id for sample in inspect_task(limit=2).dataset] == [
        item["episode"] for item in done["items"]
    ]
