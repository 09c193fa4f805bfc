"""Cheap strategies against fixed-sop, on whole simulated chains. T3 and T4 have further ones of their own."""

import base64
import zlib

import numpy as np
import pytest

from agentrun.agents.scripted import fixed_sop
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import TRACKS
from benchmark.ranking.scores import summarise
from benchmark.tracks import registry
from tests.support.cubes import play, setting_at
from tests.support.simulated import simulated_event

EVENTS = [
    ("severe_convection", "severe"),
    ("heavy_rain", "near_miss"),
    ("heat", "severe"),
    ("heavy_rain", "null"),
]


@pytest.fixture(scope="module")
def chains():
    found = []
    for hazard, severity in EVENTS:
        cube = simulated_event(hazard, severity)
        setting = setting_at(cube, registry.decision_times(cube, Protocol(), {"T1"})[1])
        tasks = [task for track in TRACKS for task in registry.pose(setting, track)]
        found += [
            (setting, [t for t in tasks if t.hazard == one]) for one in dict.fromkeys(t.hazard for t in tasks)
        ]
    return found


def summary_of(agent, chains, mode="chain"):
    results = []
    for setting, tasks in chains:
        for group in [tasks] if mode == "chain" else ([task] for task in tasks):
            episode, scores = play(agent, setting, group, mode=mode)
            for closure, score in zip(episode.closures, scores, strict=True):
                violations = closure.submission.violations if closure.submission else ()
                named = {
                    "track": closure.task.track,
                    "contract": closure.task.contract,
                    "outcome": closure.outcome,
                }
                results.append({**named, "violations": violations, **score.model_dump()})
    return summarise(results, Protocol())


@pytest.fixture(scope="module")
def honest(chains):
    return summary_of("fixed-sop", chains)


@pytest.mark.parametrize(
    ("agent", "mode"), [("fixed-sop", "oracle"), ("fixed-sop", "chain"), ("all-sources", "chain")]
)
def test_the_scripted_agents_are_above_the_floor_on_all_five_tracks(chains, agent, mode):
    summary = summary_of(agent, chains, mode)
    assert (summary["failed"], summary["critical_violations"]) == (0, 0)
    assert all(summary["tracks"][track]["score"] > 0 for track in TRACKS)
    assert all(len(summary["tracks"][track]["contracts"]) >= 5 for track in TRACKS)
    assert summary["gwas"] > 0.1


def upload(episode, step):
    asked = episode.brief()["task"]["params"]
    if "events" in asked:
        steps = np.full((len(asked["events"]), asked["grid"]["ny"], asked["grid"]["nx"]), step, np.uint8)
        made = episode.call("upload_grid", steps=base64.b64encode(zlib.compress(steps.tobytes())).decode())
        return episode.call("submit", answer={"forecast": made["artifact"]})
    return fixed_sop(episode)


def crash_on_hard_cases(episode):
    floors = [event["floor"] for event in episode.brief()["task"]["params"].get("events", ())]
    assert max(floors, default=0) < 0.1
    fixed_sop(episode)


@pytest.mark.parametrize(
    "agent",
    [
        "always-abstain",
        lambda episode: upload(episode, 200),
        lambda episode: upload(episode, 255),
        crash_on_hard_cases,
    ],
    ids=["abstaining", "always warning", "leaving gaps", "crashing on hard cases"],
)
def test_a_cheap_strategy_scores_below_fixed_sop(chains, honest, agent):
    cheap = summary_of(agent, chains)
    assert cheap["tracks"]["T1"]["score"] < honest["tracks"]["T1"]["score"]
    assert cheap["gwas"] < honest["gwas"]
