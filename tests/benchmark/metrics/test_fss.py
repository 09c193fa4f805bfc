import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.ndimage import uniform_filter
from scores.spatial import fss_2d_single_field

from benchmark.contracts.errors import Refusal
from benchmark.metrics.fss import FssSums, fss_sums, fss_table


def field(*cells, value=5.0):
    grid = np.zeros((6, 6))
    for cell in cells:
        grid[cell] = value
    return grid


def fss(forecast, observed, window=3):
    return fss_sums(forecast, observed, threshold=1, window=window).fss


def test_windows_are_centred_and_zero_padded():
    assert fss(field((0, 0)), field((0, 1))) == pytest.approx(0.8)


def test_a_value_at_the_threshold_is_an_event():
    assert fss(field((2, 2), value=1), field((2, 2), value=1)) == 1


def test_dry_or_missing_fields_are_undefined():
    assert fss(field(), field()) is None
    assert fss(field((1, 1)), np.full((6, 6), np.nan)) is None


def test_a_forecast_event_without_truth_is_left_out():
    observed = field((1, 1))
    observed[4, 4] = np.nan
    assert fss(field((1, 1), (4, 4)), observed) == 1


def test_pooled_not_averaged():
    right = fss_sums(field((0, 0)), field((0, 0)), threshold=1, window=1)
    wrong = fss_sums(field(), field((0, 0), (1, 1), (2, 2), (3, 3)), threshold=1, window=1)
    assert (right.fss, wrong.fss) == (1, 0)
    assert (FssSums() + right + wrong).fss == pytest.approx(1 - 4 / 6)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (23, 31), (40, 7)])
def test_agrees_with_scipys_filter_at_any_window(shape):
    random = np.random.default_rng(1)
    forecast, observed = random.gamma(0.5, 3, (2, *shape))
    observed[random.random(shape) < 0.1] = np.nan
    known = ~np.isnan(observed)
    table = fss_table(forecast, observed, thresholds=[0.5, 6], windows=[1, 2, 5, 8, 33, 201])
    for (threshold, window), sums in table.items():
        f, o = (
            uniform_filter(1.0 * ((values >= threshold) & known), window, mode="constant")[known]
            for values in (forecast, observed)
        )
        expected = ((f - o) ** 2).sum(), (f**2 + o**2).sum()
        assert (sums.squared_error, sums.worst_squared_error) == pytest.approx(expected)


def test_agrees_with_scores_when_no_event_is_near_an_edge():
    forecast, observed = np.pad(np.random.default_rng(0).gamma(0.5, 2, (2, 20, 20)), [(0, 0), (5, 5), (5, 5)])
    peer = fss_2d_single_field(forecast, observed, event_threshold=1, window_size=(5, 5))
    assert fss(forecast, observed, 5) == pytest.approx(peer)


def test_runs_in_threads_and_after_a_fork():
    cases = [(field((0, 0)), field((0, 1)))] * 8
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda case: fss(*case), cases)) == pytest.approx([0.8] * 8)
    with multiprocessing.get_context("fork").Pool(1) as children:
        sums = children.apply_async(fss_sums, cases[0], {"threshold": 1, "window": 3}).get(timeout=60)
    assert sums.fss == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("forecast", "observed", "window", "cause"),
    [
        (field(), field(), 0, "whole number"),
        (field(), field(), 2.5, "whole number"),
        (field((0, 0), value=np.nan), field(), 3, "no value where truth has one"),
        (field()[0], field()[0], 3, "two-dimensional"),
        (field()[1:], field(), 3, "shape"),
    ],
)
def test_refusals(forecast, observed, window, cause):
    with pytest.raises(Refusal, match=cause):
        fss(forecast, observed, window)
