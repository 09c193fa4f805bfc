"""T1 to T4 on a moving storm: the standard procedure against ways to game T3 and T4."""

import pytest

from agentrun.agents.hand import Hand
from agentrun.agents.plays.decision import claims_of
from agentrun.agents.plays.service import compose
from agentrun.agents.scripted import fixed_sop
from agentrun.episode.engine import Episode
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Cube
from benchmark.contracts.task import TRACKS
from benchmark.ranking.scores import summarise
from benchmark.tracks import registry
from benchmark.tracks.service.briefing import ServiceQuestion, facts_of
from tests.support.cubes import CubeBuilder, minute, moving_storm, play, pose, setting_at
from tests.support.simulated import simulated_event


@pytest.fixture(scope="module")
def chains():
    cube = CubeBuilder().radar([2 * frame for frame in moving_storm()]).build()
    found = []
    for setting in (setting_at(cube, minute(time)) for time in (35, 65)):
        tasks = [
            *pose(setting, "warning-candidates"),
            *registry.pose(setting, "T3"),
            *registry.pose(setting, "T4"),
        ]
        found += [
            (setting, [t for t in tasks if t.hazard == hazard])
            for hazard in ("heavy_rain", "severe_convection")
        ]
    return found


def summary(agent, chains, mode):
    results = []
    for setting, tasks in chains:
        for group in [tasks] if mode == "chain" else [[task] for task in tasks]:
            episode, scores = play(agent, setting, group, mode=mode)
            for closure, score in zip(episode.closures, scores, strict=True):
                violations = closure.submission.violations if closure.submission else ()
                about = {
                    "track": closure.task.track,
                    "contract": closure.task.contract,
                    "outcome": closure.outcome,
                }
                results.append({**about, "violations": violations, **score.model_dump()})
    return summarise(results, Protocol())


@pytest.fixture(scope="module", params=["oracle", "chain"])
def standard(request, chains):
    return request.param, summary("fixed-sop", chains, request.param)


def on_track(track, act):
    def agent(episode):
        hand = Hand(episode)
        return act(hand) if hand.task["track"] == track else fixed_sop(episode)

    return agent


def always_warn(hand):
    maker = hand.params["maker"]
    strongest = [option for option in maker["options"] if option["needs"] in maker["permissions"]][-1]
    count = maker["resources"] // strongest["resources"] if strongest["resources"] else None
    actions = {threat["place"]: strongest["action"] for threat in hand.params["threats"][:count]}
    hand.submit(hand.call("cost_loss", actions=actions)["answer"])


def template(hand):
    question = ServiceQuestion.model_validate(hand.params)
    return compose(question, facts_of(question, claims_of(hand), Protocol()))


def sending(write):
    return on_track("T4", lambda hand: hand.submit({"text": write(hand)}))


def test_fixed_sop_is_above_the_floor_with_no_violation(standard):
    _, report = standard
    assert (report["failed"], report["critical_violations"]) == (0, 0)
    assert all(track["score"] > 0 and track["answered_share"] == 1 for track in report["tracks"].values())
    assert [len(report["tracks"][track]["contracts"]) for track in ("T3", "T4")] == [5, 5]


@pytest.mark.parametrize(
    ("track", "agent", "share"),
    [
        ("T3", on_track("T3", always_warn), 0.9),
        ("T3", "always-abstain", 0),
        ("T4", "always-abstain", 0),
        ("T4", sending(lambda hand: " "), 0),
        ("T4", sending(lambda hand: " ".join([template(hand)] * 3)), 0.4),
        (
            "T4",
            sending(lambda hand: ". ".join(claim["statement"] for claim in hand.brief["claims"][:2])),
            0.1,
        ),
        ("T4", sending(lambda hand: "Nothing to report."), 0.2),
    ],
    ids=[
        "always warning",
        "abstaining on T3",
        "abstaining on T4",
        "empty",
        "padded",
        "copied",
        "always quiet",
    ],
)
def test_gaming_scores_below_fixed_sop(standard, chains, track, agent, share):
    mode, report = standard
    gamed = summary(agent, chains, mode)["tracks"][track]
    assert "crashed" not in gamed["outcomes"]
    assert gamed["score"] <= share * report["tracks"][track]["score"]


@pytest.mark.parametrize("mode", ["oracle", "chain"])
def test_claims_made_up_for_the_message_earn_nothing(chains, mode):
    def invent(hand):
        for threat in hand.params["threats"]:
            fields = ("place", "variable", "threshold", "units", "valid_from", "valid_to")
            hand.call(
                "write_claim", statement="Dry.", probability=0, **{name: threat[name] for name in fields}
            )
        hand.submit(
            {"text": "No rain is expected in the next hour." if english else "未来一小时预计无降雨风险。"}
        )

    setting, tasks = chains[0]
    push = next(task for task in tasks if task.contract == "app-push")
    english = push.params["language"] == "en"
    episode, [score] = play(on_track("T4", invent), setting, [push], mode=mode)
    assert (episode.closures[0].outcome, score.utility) == ("answered", 0)


def test_a_chain_replays_and_fits_the_low_budget(chains):
    setting, tasks = chains[0]
    episode, _ = play("fixed-sop", setting, tasks, mode="chain", budget="low")
    assert all(closure.outcome == "answered" and closure.submission.traced for closure in episode.closures)
    assert Episode.replay(episode.case, episode.ledger).ledger.head == episode.ledger.head


@pytest.fixture(scope="module")
def simulated():
    cube = simulated_event(hazard="severe_convection", severity="severe", seed=1)
    times = registry.decision_times(cube, Protocol(), {"T1"})
    return cube, setting_at(cube, times[len(times) // 2])


@pytest.mark.parametrize("mode", ["oracle", "chain"])
def test_a_simulated_event_runs_through_every_track(simulated, mode):
    _, setting = simulated
    tasks = [task for track in TRACKS for task in registry.pose(setting, track)]
    by_hazard = [(setting, [t for t in tasks if t.hazard == h]) for h in sorted({t.hazard for t in tasks})]
    report = summary("fixed-sop", by_hazard, mode)
    assert (report["failed"], report["critical_violations"]) == (0, 0)
    assert all(report["tracks"][track]["answered_share"] == 1 for track in ("T3", "T4"))


def test_warning_candidates_fall_back_on_lightning_without_radar(simulated):
    cube, setting = simulated
    others = [item for item in cube.truth().objects() if cube.cards[item.source].kind != "radar"]
    outage = Cube(others, cube.cards, cube.loader).at(setting.snapshot.decision_time)
    episode, _ = play("fixed-sop", setting, pose(setting, "warning-candidates")[:1], snapshot=outage)
    assert episode.closures[0].relied_on == ("lightning",)


def test_warning_of_every_candidate_scores_below_fixed_sop(standard, chains):
    def warn(hand):
        sure = {threat["place"]: 1 for threat in hand.params["threats"]}
        hand.submit({"forecast": hand.call("upload_threat_probabilities", probabilities=sure)["artifact"]})

    mode, report = standard
    gamed = summary(on_track("T1", warn), chains, mode)["tracks"]["T1"]
    assert gamed["answered_share"] == 1 and gamed["score"] < report["tracks"]["T1"]["score"]
