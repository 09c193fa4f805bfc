import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests

from benchmark.contracts.protocol import Protocol
from benchmark.ranking import bootstrap
from benchmark.ranking.diagnostics import coverage_risk, pool_diagnostics

WEIGHTS = Protocol().weights


def scores_of(*systems, repeats=(0,)):
    rows = [
        (n, f, r, "T1", "a", gain, 1.0)
        for n, gains in enumerate(systems)
        for f, gain in enumerate(gains)
        for r in repeats
    ]
    return bootstrap.FamilySums.of(rows).scores(WEIGHTS, 4000)["T1"]


def test_a_paired_comparison_agrees_with_the_paired_t_test():
    random = np.random.default_rng(1)
    weather = random.normal(0, 3, 40)
    first, second = weather + random.normal(0.05, 0.2, 40), weather
    found, peer = bootstrap.compare(*scores_of(first, second), 40), stats.ttest_rel(first, second)
    assert found.difference == pytest.approx(np.mean(first - second))
    assert found.p_value == pytest.approx(peer.pvalue, rel=0.15)
    assert found.interval == pytest.approx(tuple(peer.confidence_interval()), abs=0.008)
    assert found.effect_size == pytest.approx(peer.statistic / np.sqrt(40), rel=0.05)


def test_repeats_that_differ_widen_the_interval_even_when_families_agree():
    rows = [(0, family, repeat, "T1", "a", 0.2 * repeat, 1.0) for family in range(30) for repeat in range(4)]
    draws = bootstrap.FamilySums.of(rows).scores(WEIGHTS)["T1"][0]
    low, high = bootstrap.interval(draws, 30)
    assert draws[0] == pytest.approx(0.3) and low < 0.15 and high > 0.45


def test_one_family_gives_no_interval():
    assert bootstrap.interval(scores_of([0.5])[0], 1) is None


def test_intervals_cover_with_unequal_families_and_correlated_tasks():
    random, covered = np.random.default_rng(7), 0
    for trial in range(400):
        sizes = np.ceil(random.lognormal(2.5, 1, 100))
        gains = sizes * (0.4 + random.normal(0, 0.2, 100)) + np.sqrt(sizes) * random.normal(0, 0.3, 100)
        rows = [(0, family, 0, "T1", "a", gains[family], sizes[family]) for family in range(100)]
        low, high = bootstrap.interval(
            bootstrap.FamilySums.of(rows).scores(WEIGHTS, 500, trial)["T1"][0], 100
        )
        covered += low <= 0.4 <= high
    assert 0.92 <= covered / 400 <= 0.98


def test_holm_agrees_with_statsmodels():
    raw = [0.04, 0.001, 0.03, 0.9]
    assert bootstrap.holm([None, *raw])[1:] == pytest.approx(multipletests(raw, method="holm")[1])


def test_the_pareto_front():
    assert bootstrap.pareto_front([(1, 5), (2, 2), (3, 3), (2, 2), (1, 6)]) == [
        True,
        True,
        False,
        True,
        False,
    ]


def test_health_diagnostics_agree_with_a_peer():
    health = pool_diagnostics([{"faulty:90": 2, "healthy:0": 3}, {"faulty:0": 1, "healthy:60": 1}])["health"]
    assert health["auroc"] == pytest.approx(roc_auc_score([1, 1, 1, 0, 0, 0, 0], [0.9, 0.9, 0, 0, 0, 0, 0.6]))
    assert health["brier"] == pytest.approx((2 * 0.01 + 1 + 0.36) / 7)
    assert health["calibration_error"] == pytest.approx((0.2 + 1 + 0.6) / 7)


def test_coverage_and_risk_by_hand():
    points = coverage_risk([(0.9, False), (0.9, False), (0.5, True), (None, False)], 5)
    assert [(p["coverage"], p["risk"]) for p in points] == [
        (0.4, 0),
        (0.6, pytest.approx(1 / 3)),
        (0.8, 0.25),
    ]


def test_families_that_share_no_contract_show_no_spread():
    apart = [(0, 0, 0, "T1", "a", 0.2, 1.0), (0, 1, 0, "T1", "b", 0.8, 1.0)]
    shared = [(0, 0, 0, "T2", "c", 0.2, 1.0), (0, 1, 0, "T2", "c", 0.8, 1.0)]
    sums = bootstrap.FamilySums.of(apart + shared)
    assert [sums.shows_spread(name) for name in ("T1", "T2", "gwas")] == [False, True, False]
