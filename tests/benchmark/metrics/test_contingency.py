import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scores.categorical import BinaryContingencyManager

from benchmark.contracts.errors import Refusal
from benchmark.metrics.contingency import ContingencySums, contingency_sums


def test_finleys_tornado_forecasts(real_data):
    counts = pd.read_csv(real_data / "agreement/finley_1884.typed.csv").iloc[0].to_numpy()
    table = contingency_sums(np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts), threshold=1)
    assert table.accuracy == pytest.approx(0.966, abs=0.0005)
    assert (table.far, table.csi, table.peirce) == pytest.approx((0.72, 0.23, 0.52), abs=0.005)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("csi", "critical_success_index"),
        ("pod", "probability_of_detection"),
        ("far", "false_alarm_ratio"),
        ("pofd", "probability_of_false_detection"),
        ("bias", "frequency_bias"),
        ("accuracy", "accuracy"),
        ("ets", "equitable_threat_score"),
        ("heidke", "heidke_skill_score"),
        ("peirce", "peirce_skill_score"),
    ],
)
def test_agrees_with_scores(ours, theirs):
    observed, noise = np.random.default_rng(0).gamma(1, 2, (2, 400))
    forecast = 0.8 * observed + 0.5 * noise
    peer = BinaryContingencyManager(*(xr.DataArray(1.0 * (field >= 3)) for field in (forecast, observed)))
    table = contingency_sums(forecast, observed, threshold=3)
    assert getattr(table, ours) == pytest.approx(float(getattr(peer, theirs)()))


@pytest.mark.parametrize("truth", [[5, np.nan], np.ma.masked_equal([5, -1], -1)])
def test_a_forecast_event_without_truth_is_no_false_alarm(truth):
    table = contingency_sums([5, 5], truth, threshold=1)
    assert (table, table.far) == (ContingencySums(hits=1), 0)


def test_a_value_at_the_threshold_is_an_event_in_either_precision():
    assert contingency_sums(np.float32([0.7]), np.float64([0.7]), threshold=0.7).hits == 1


@pytest.mark.parametrize("truth", [0, np.nan])
def test_no_events_is_undefined_not_perfect(truth):
    table = contingency_sums([0, 0], [truth, truth], threshold=1)
    assert {table.csi, table.pod, table.far, table.bias, table.ets, table.heidke, table.peirce} == {None}


def test_csi_is_pooled_not_averaged():
    assert (ContingencySums(hits=1) + ContingencySums(misses=9)).csi == 0.1


def test_refusals():
    with pytest.raises(Refusal, match="no value where truth has one"):
        contingency_sums([np.nan], [0], threshold=1)
    with pytest.raises(Refusal, match="finite"):
        contingency_sums([1], [0], threshold=np.nan)
