import numpy as np
import pymannkendall
import pytest
from scipy import signal, stats

from benchmark.operators.series import Yearly
from benchmark.operators.trends import trend

YEARS = np.arange(1961, 2021)


def test_slope_and_uncorrected_test_agree_with_peers():
    values = (np.random.default_rng(0).normal(size=60) + 0.02 * YEARS).round(1)
    found, peer = trend(Yearly(YEARS, values, "degC")), pymannkendall.original_test(values)
    assert found.slope_per_decade == pytest.approx(10 * stats.theilslopes(values, YEARS).slope)
    own = (
        found.s,
        found.variance_s,
        found.z_uncorrected,
        found.p_value_uncorrected,
        found.slope_per_decade / 10,
    )
    assert own == pytest.approx((peer.s, peer.var_s, peer.z, peer.p, peer.slope))


def test_trendless_red_noise_is_rarely_called_significant():
    noise = signal.lfilter([1], [1, -0.5], np.random.default_rng(0).normal(size=(2000, 110)))[:, 50:]
    found = [trend(Yearly(YEARS, row, "degC")) for row in noise]
    corrected, plain = np.mean([(t.significant, t.p_value_uncorrected < 0.05) for t in found], axis=0)
    print("rejected", corrected, plain)
    assert 0.02 < corrected < 0.1 < plain
