import numpy as np
import pytest
import scoringrules
import xarray as xr
from scores.probability import crps_for_ensemble

from benchmark.contracts.errors import Refusal
from benchmark.metrics.crps import (
    crps_ensemble,
    crps_from_exceedance,
    crps_gaussian,
    crps_of_sample,
    crps_weighted,
)
from benchmark.metrics.sums import MeanSums


@pytest.mark.parametrize(
    ("members", "observed", "fair", "expected"),
    [
        ([0, 0, 0, 4], 0, False, 0.25),
        ([1, 2, 3, 7], 2.5, False, 0.5625),
        ([1, 2, 3, 7], 2.5, True, 1 / 6),
        ([1, 3, np.nan], 2, False, 0.5),
        ([3], 1, False, 2),
        ([3], 1, True, np.nan),
        ([1, 2], np.nan, False, np.nan),
    ],
)
def test_by_hand(members, observed, fair, expected):
    assert crps_ensemble(members, observed, fair=fair) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(("fair", "method", "estimator"), [(False, "ecdf", "nrg"), (True, "fair", "fair")])
def test_ensembles_with_ties_agree_with_both_peers(fair, method, estimator):
    random = np.random.default_rng(0)
    members, observed = random.gamma(1, 2, (5, 8, 7)).round(), random.gamma(1, 2, (5, 8)).round()
    ours = crps_ensemble(members, observed, fair=fair)
    peer = crps_for_ensemble(
        xr.DataArray(members), xr.DataArray(observed), "dim_2", method=method, preserve_dims="all"
    )
    np.testing.assert_allclose(ours, peer, atol=1e-12)
    other = scoringrules.crps_ensemble(observed, members, estimator=estimator, backend="numpy")
    np.testing.assert_allclose(ours, other, atol=1e-12)


def test_gaussian_agrees_with_scoringrules():
    mean, spread, observed = np.random.default_rng(0).gamma(2, 1, (3, 50))
    peer = scoringrules.crps_normal(observed, mean, spread, backend="numpy")
    np.testing.assert_allclose(crps_gaussian(mean, spread, observed), peer)


def test_gaussian_without_spread_is_the_absolute_error():
    assert crps_gaussian(1, 0, 4) == 3


def test_exceedance_form_is_the_crps_of_values_rounded_down_to_the_thresholds():
    random, levels = np.random.default_rng(0), np.array([0, 1, 8, 16.0])
    members, observed = random.gamma(1, 8, (30, 9)), random.gamma(1, 8, 30)
    probabilities = [(members >= level).mean(axis=1) for level in levels[1:]]
    rounded = [levels[np.digitize(values, levels) - 1] for values in (observed, members)]
    peer = scoringrules.crps_ensemble(*rounded, estimator="nrg", backend="numpy")
    np.testing.assert_allclose(crps_from_exceedance(probabilities, [1, 8, 16], observed), peer, atol=1e-12)


def test_means_pool_by_case_and_skip_missing_truth():
    assert (MeanSums.of([1, 1, 1, np.nan]) + MeanSums.of([5])).mean == 2
    assert MeanSums.of(crps_ensemble([[np.nan, np.nan]], [np.nan])).mean is None


@pytest.mark.parametrize(
    ("score", "arguments", "cause"),
    [
        (crps_ensemble, ([[np.nan, np.nan]], [1]), "no value where truth has one"),
        (crps_ensemble, ([[1, np.inf]], [1]), "infinite"),
        (crps_ensemble, ([[1, 2]], [1, 2]), "last axis"),
        (crps_gaussian, (0, -1, 0), "negative"),
        (crps_gaussian, (np.nan, 1, 0), "no value"),
        (crps_from_exceedance, ([[0.5], [0.5]], [8, 1], [0]), "rising"),
        (crps_from_exceedance, ([[0.5]], [1, 8], [0]), "first axis"),
        (crps_from_exceedance, ([[1.5]], [1], [0]), "outside 0 to 1"),
    ],
)
def test_refusals(score, arguments, cause):
    with pytest.raises(Refusal, match=cause):
        score(*arguments)


def test_the_forms_that_score_tasks_agree_with_a_peer():
    random = np.random.default_rng(3)
    members, observed = np.sort(random.gamma(1, 2, (50, 7)).round()), random.gamma(1, 2, 50).round()
    copies = np.array([1, 3, 0, 2, 1, 1, 2])
    peer = scoringrules.crps_ensemble(observed, np.repeat(members, copies, axis=-1), estimator="nrg")
    assert crps_weighted(members, copies / 10, observed) == pytest.approx(peer)
    peer = scoringrules.crps_ensemble(observed, np.tile(members[0], (50, 1)), estimator="nrg")
    assert crps_of_sample(members[0], observed) == pytest.approx(peer)
