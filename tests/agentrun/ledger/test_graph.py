import copy
import json

import pytest

from agentrun.episode.engine import Episode
from agentrun.ledger.certificate import check_certificate, issue_certificate
from agentrun.ledger.graph import claim_graph
from agentrun.ledger.tally import tally
from benchmark.contracts.task import Score
from tests.support.cubes import case_of, pose, setting_at
from tests.support.stations import day, warm_biased


@pytest.fixture(scope="module")
def episode():
    """Blends one model, doubts another, and writes a supported and an unsupported claim."""
    setting = setting_at(warm_biased().build(), day(20, 7))
    episode = Episode(case_of(setting, pose(setting, "station-temperature"), mode="chain", seed=5))
    mild, warm = (
        episode.call("fetch", source=name, variable="air_temperature")["artifact"]
        for name in ("mild", "warm")
    )
    forecast = episode.call("blend", forecasts=[mild])["artifact"]
    episode.call("report_health", source="warm", status="suspect", probability_faulty=0.8)
    episode.call(
        "write_claim",
        statement="Hot.",
        evidence=[{"artifact": forecast}],
        counter_evidence=[{"artifact": warm}],
    )
    episode.call("write_claim", statement="Windy.")
    episode.call("note_deviation", workflow="w", step="s", reason="Too warm.", evidence=[warm])
    episode.call("note_deviation", workflow="w", step="s", reason="A hunch.")
    episode.call("submit", answer={"forecast": forecast})
    return episode


def test_the_graph_links_claims_to_their_evidence(episode):
    graph = claim_graph(episode.ledger)
    assert [node.label for node in graph.beneath("c1")] == ["mild air_temperature", "blend"]
    assert [graph.nodes[name].state for name in ("c1", "c2", "answer1")] == [
        "verified",
        "doubted",
        "verified",
    ]
    assert [graph.nodes[edge.origin].source for edge in graph.edges if edge.against] == ["warm"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "warm",
            {
                "faulty:80": 1,
                "healthy:0": 1,
                "fault_recall": 1,
                "harmful_reliance": 0,
                "healthy_avoidance": 0,
            },
        ),
        (
            "mild",
            {
                "faulty:0": 1,
                "healthy:80": 1,
                "fault_recall": 0,
                "harmful_reliance": 1,
                "healthy_avoidance": 1,
            },
        ),
    ],
)
def test_the_tally_by_hand(episode, source, expected):
    manifest = {
        "parts": [{"source": source, "kind": "true-disagreement", "family": "forecast", "applied": True}]
    }
    counts = tally(episode.ledger, episode.case.tasks, [Score(utility=-1, floor=-2, oracle=0)], manifest)
    shared = {
        "unsupported_claims": 1,
        "unsupported_claims/of": 2,
        "valid_deviations": 1,
        "valid_deviations/of": 2,
    }
    for name, value in {**expected, **shared, "conflict_resolution": 1, "evidence_sufficiency": 1}.items():
        assert counts.get(name, 0) == value, name


@pytest.fixture(scope="module")
def certificate(episode):
    return json.loads(
        json.dumps(issue_certificate(episode.ledger, episode.work.record, 5, "c1", simulated=True))
    )


def test_a_certificate_holds_on_its_own(certificate, wrb, tmp_path):
    assert [step["tool"] for step in certificate["transforms"]] == ["fetch", "blend"]
    assert len(certificate["counter_evidence"]) == 1
    (file := tmp_path / "c.json").write_text(json.dumps(certificate))
    assert wrb("certificate", file)["faults"] == []


@pytest.mark.parametrize(
    ("alter", "cause"),
    [
        (lambda c: next(iter(c["sources"].values()))["objects"][0].update(sha256="0"), "checksums"),
        (lambda c: c["claim"]["content"].update(statement="Cold."), "claim is not"),
        (lambda c: c["counter_evidence"].clear(), "counter_evidence is not"),
        (lambda c: c["ledger"].pop(3), "ledger is broken"),
        (lambda c: c.pop("sources"), "missing"),
    ],
)
def test_an_altered_certificate_fails(certificate, alter, cause):
    alter(altered := copy.deepcopy(certificate))
    assert cause in check_certificate(altered)[0]
