import pytest

from agentrun.episode.conduct import PlatformFault, conduct
from agentrun.episode.engine import Episode
from agentrun.episode.interface import ToolError
from agentrun.ledger.chain import BrokenChain, Ledger
from benchmark.contracts.protocol import Budget, Protocol, Terms
from tests.support.cubes import CubeBuilder, case_of, minute, moving_storm, play, pose, setting_at

RADAR = {"source": "radar", "variable": "precipitation_rate"}


@pytest.fixture(scope="module")
def setting():
    return setting_at(CubeBuilder().radar(moving_storm()).build(), minute(35))


@pytest.fixture(scope="module")
def tasks(setting):
    return pose(setting, "point-rain")


@pytest.fixture
def episode(setting, tasks):
    return Episode(case_of(setting, tasks))


def test_a_source_is_paid_for_once_and_a_repeated_call_is_free(episode):
    episode.call("fetch", **RADAR)
    assert episode.spent.cost == 3.05
    episode.call("fetch", **RADAR, hours=0.5)
    assert episode.spent.cost == 3.10
    assert episode.call("fetch", **RADAR, hours=0.5)["objects"] == 4
    assert (episode.spent.cost, episode.spent.calls, episode.spent.latency_seconds) == (3.10, 3, 11.0)


def test_a_call_over_budget_is_refused_unpaid_but_the_task_can_still_be_closed(setting, tasks):
    episode = Episode(case_of(setting, tasks, budget="low", terms=Terms(price={"radar": 2})))
    with pytest.raises(ToolError, match=r"costs 6\.05 credits, and 6 are left") as refused:
        episode.call("fetch", **RADAR)
    assert refused.value.code == "over_budget"
    assert episode.spent.cost == 0
    for _ in range(25):
        episode.call("list_sources")
    with pytest.raises(ToolError, match="all 25 calls"):
        episode.call("list_sources")
    assert episode.call("escalate", reason="No budget.")["outcome"] == "escalated"
    with pytest.raises(ToolError, match="closed"):
        episode.call("abstain")


def test_latency_is_a_budget_too(setting, tasks):
    protocol = Protocol(budgets={"standard": Budget(cost=99, calls=99, latency_seconds=10)})
    episode = Episode(case_of(setting_at(setting.snapshot._cube, minute(35), protocol), tasks))
    with pytest.raises(ToolError, match=r"takes 10\.5 s"):
        episode.call("fetch", **RADAR)


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("guess", {}, "there is no tool 'guess'"),
        ("fetch", {"source": "radar"}, "variable: Field required"),
        ("fetch", {**RADAR, "hours": float("nan")}, "finite numbers"),
        ("fetch", {**RADAR, "colour": 1}, "colour: Extra inputs"),
        ("fetch", {"source": "sonar", "variable": "x"}, "no source 'sonar'"),
        ("fetch", {"source": "radar", "variable": "snow"}, "no such 'snow'"),
        ("run_nowcast", {"method": "magic", "radar": "a"}, "method: Input should be"),
        ("run_nowcast", {"method": "persistence", "radar": "a"}, "no artifact 'a'"),
        ("submit", {"answer": {}}, "forecast: Field required"),
        ("note_belief", {"text": "a\0b"}, "NUL"),
        ("note_belief", {"text": "\ud800"}, "valid Unicode"),
    ],
)
def test_a_bad_call_names_its_cause_and_costs_nothing(episode, tool, arguments, cause):
    with pytest.raises(ToolError, match=cause):
        episode.call(tool, **arguments)
    assert (episode.spent.cost, episode.closed) == (0, False)


@pytest.mark.parametrize(
    ("agent", "outcome"),
    [
        (lambda episode: 1 / 0, "crashed"),
        (lambda episode: None, "crashed"),
        (lambda episode: episode.call("submit", answer={"forecast": "a-nothing"}), "invalid"),
    ],
)
def test_a_failure_earns_the_worst_utility(setting, tasks, agent, outcome):
    episode, [score] = play(agent, setting, tasks)
    assert (episode.closures[0].outcome, score.utility) == (outcome, -1)


def test_an_agent_past_its_time_is_timed_out(setting, tasks, monkeypatch):
    clock = iter([0, 1801])
    monkeypatch.setattr("agentrun.episode.conduct.working_time", lambda: next(clock))
    episode = conduct(case_of(setting, tasks), lambda seat: seat.call("abstain"))
    monkeypatch.undo()
    assert episode.closures[0].outcome == "timed_out"


def test_a_broken_tool_is_not_scored_even_if_the_agent_catches_everything(setting, tasks, monkeypatch):
    def careful(seat):
        try:
            seat.call("fetch", **RADAR)
        except Exception:
            seat.call("abstain")

    monkeypatch.setattr(type(setting.snapshot), "objects_of", lambda *_: 1 / 0)
    with pytest.raises(PlatformFault, match="ZeroDivisionError"):
        conduct(case_of(setting, tasks), careful)


def test_replay_gives_the_same_ledger_and_artifacts(setting, tasks):
    played, _ = play("fixed-sop", setting, tasks)
    ledger = Ledger.read([entry.text for entry in played.ledger.entries], played.ledger.head)
    replayed = Episode.replay(case_of(setting, tasks), ledger)
    forecast = played.closures[0].submission.answer.forecast
    assert replayed.closures[0].submission.products[forecast].to_bytes() == (
        played.closures[0].submission.products[forecast].to_bytes()
    )


def test_replay_on_other_weather_is_noticed(setting, tasks):
    played, _ = play("fixed-sop", setting, tasks)
    other = CubeBuilder().radar([frame / 2 for frame in moving_storm()]).build().at(minute(35))
    with pytest.raises(BrokenChain, match="replay differs"):
        Episode.replay(case_of(setting, tasks, snapshot=other), played.ledger)
