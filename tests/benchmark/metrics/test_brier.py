import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scores.probability import brier_score

from benchmark.contracts.errors import Refusal
from benchmark.metrics.brier import BrierSums, brier_sums


@pytest.mark.parametrize(
    ("lead", "published"),
    [(24, (0.144, 0.025, 0.060, 0.179, 0.194)), (48, (0.178, 0.027, 0.036, 0.187, 0.047))],
)
def test_tampere_gives_the_published_decomposition(real_data, lead, published):
    days = pd.read_csv(real_data / "agreement/pop.converted.csv").dropna(subset=["obs", f"p{lead}_cat0"])
    sums = brier_sums(1 - days[f"p{lead}_cat0"], days["obs"] > 0.2)
    assert sums.count == 346
    figures = sums.brier, sums.reliability, sums.resolution, sums.uncertainty, sums.skill
    assert figures == pytest.approx(published, abs=0.00051)
    assert sums.brier == pytest.approx(sums.reliability - sums.resolution + sums.uncertainty)


def test_agrees_with_scores():
    random = np.random.default_rng(0)
    probability, outcome = random.random(500), random.choice([0, 1, np.nan], 500)
    peer = brier_score(xr.DataArray(probability), xr.DataArray(outcome))
    assert brier_sums(probability, outcome).brier == pytest.approx(float(peer))


def test_reliability_table_by_hand():
    table = brier_sums([0.08, 0.12, 0.9, 0.9], [0, 1, 1, np.nan]).reliability_table
    rows = [(row.centre, row.count, row.mean_probability, row.observed_frequency) for row in table]
    np.testing.assert_allclose(rows, [(0.1, 2, 0.1, 0.5), (0.9, 1, 0.9, 1)])


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_a_bin_edge_goes_up_in_either_precision(precision):
    assert brier_sums(np.array([0.35], precision), [1]).reliability_table[0].centre == 0.4


def test_skill_is_pooled_not_averaged():
    first, second = brier_sums([1, 0], [1, 0]), brier_sums([0] * 8, [1] + [0] * 7)
    assert (first.skill, second.skill) == pytest.approx((1, -1 / 7))
    assert (first + second).skill == pytest.approx(1 - 0.1 / (0.2 * 0.8))


def test_stored_form_round_trips():
    sums = brier_sums([0.2, 0.7], [0, 1])
    assert BrierSums.from_dict(sums.as_dict()) == sums == BrierSums() + sums


def test_without_truth_nothing_is_defined():
    sums = brier_sums([np.nan, 0.5], [np.nan, np.nan])
    assert {sums.brier, sums.reliability, sums.resolution, sums.uncertainty, sums.skill} == {None}


def test_skill_is_undefined_when_the_event_never_happens():
    assert brier_sums([0.1, 0.2], [0, 0]).skill is None


@pytest.mark.parametrize(
    ("probability", "outcome", "cause"),
    [
        ([0.5, np.nan], [0, 1], r"no value where truth has one at 1 of 2 places, first at index \(1,\)"),
        ([50], [1], "outside 0 to 1"),
        ([-np.inf], [1], "outside 0 to 1"),
        ([0.5], [2], "neither 0 nor 1"),
        ([0.5], [0, 1], "shape"),
    ],
)
def test_refusals(probability, outcome, cause):
    with pytest.raises(Refusal, match=cause):
        brier_sums(probability, outcome)
