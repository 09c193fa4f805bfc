import pytest

from benchmark.contracts.protocol import Protocol
from benchmark.ranking.scores import gwas, rate_upper_bound, summarise

WEIGHTS = Protocol().weights


def result(contract, utility, floor, oracle=0.0, outcome="answered", violations=()):
    fields = {"utility": utility, "floor": floor, "oracle": oracle, "metrics": []}
    return {"track": "T1", "contract": contract, "outcome": outcome, "violations": violations, **fields}


def test_means_come_first_and_a_contract_without_range_is_null():
    results = [
        result("a", -0.1, -0.4),
        result("a", -0.1, 0.0),
        result("b", -0.6, -0.3),
        result("null", -0.1, 0.0),
    ]
    track = summarise(results, Protocol())["tracks"]["T1"]
    assert [row["score"] for row in track["contracts"].values()] == [
        pytest.approx(0.5),
        pytest.approx(-1),
        None,
    ]
    assert track["score"] == pytest.approx(-0.25)


def test_gwas_is_the_clipped_weighted_geometric_mean_and_needs_all_tracks():
    scores = {"T0": 1.2, "T1": 0.5, "T2": -3.0, "T3": 0.25, "T4": 0.8}
    assert gwas(scores, WEIGHTS) == pytest.approx(0.5**0.25 * 0.01**0.25 * 0.25**0.25 * 0.8**0.15)
    assert gwas({**scores, "T4": None}, WEIGHTS) is None


def test_grounding_cannot_weigh_more_than_a_tenth():
    scores = {"T0": 0.5, "T1": 1.0, "T2": 1.0, "T3": 1.0, "T4": 1.0}
    assert gwas(scores, dict.fromkeys(WEIGHTS, 1.0)) == pytest.approx(0.5**0.1)


def test_the_gate_counts_answered_tasks_only():
    clean, bad = result("a", 0, -1), result("a", 0, -1, violations=["future_evidence"])
    abstained = result("a", -1, -1, outcome="abstained")
    assert summarise([clean] * 99 + [bad], Protocol())["passes_gate"]
    assert not summarise([clean] * 98 + [bad] + [abstained] * 50, Protocol())["passes_gate"]


def test_the_upper_bound_is_exact():
    assert rate_upper_bound(0, 100) == pytest.approx(1 - 0.05 ** (1 / 100))
    assert rate_upper_bound(9, 10) == pytest.approx(0.95 ** (1 / 10))
    assert rate_upper_bound(0, 0) is None
