"""No metric is a copy of another: each has a change of forecast that moves it and leaves the others still."""

import numpy as np
import pytest

from benchmark.metrics.brier import brier_sums
from benchmark.metrics.contingency import ContingencySums, contingency_sums
from benchmark.metrics.crps import crps_from_exceedance
from benchmark.metrics.fss import fss_sums

OBSERVED = np.array([[0, 0, 0, 9, 9, 9, 9, 0, 0, 0, 0, 0, 0.0]])
LIGHT = [0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0]


def changed(before, after):
    return {name for name in before if before[name] != pytest.approx(after[name])}


def scores(heavy, light=LIGHT):
    """Every metric of the event of 8 mm/h, with the CRPS over both thresholds."""
    heavy, light = np.array([heavy], float), np.array([light], float)
    brier, table = brier_sums(heavy, OBSERVED >= 8), contingency_sums(heavy, OBSERVED >= 8, threshold=0.5)
    return {
        "brier": brier.brier,
        "reliability": brier.reliability,
        "resolution": brier.resolution,
        "crps": crps_from_exceedance([light, heavy], [1, 8], OBSERVED).mean(),
        "fss": fss_sums(heavy, OBSERVED >= 8, threshold=0.5, window=3).fss,
        **{name: getattr(table, name) for name in ("csi", "pod", "far")},
    }


def test_fss_alone_sees_how_far_off_a_false_alarm_is():
    near, far = [0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0], [0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0, 1, 0]
    assert changed(scores(near), scores(far)) == {"fss"}


def test_crps_alone_sees_the_other_thresholds():
    assert changed(scores(LIGHT), scores(LIGHT, light=[1] * 13)) == {"crps"}


def test_brier_alone_sees_spread_inside_a_bin():
    even, spread = [0.1] * 2 + LIGHT[2:], [0.06, 0.14, *LIGHT[2:]]
    # The extra error at 8 mm/h is matched at 1 mm/h, which holds the CRPS still.
    matched = [np.sqrt(7 * 2 * 0.04**2), *LIGHT[1:]]
    assert changed(scores(even, matched), scores(spread)) == {"brier"}


def test_reliability_and_resolution_move_apart():
    def parts(probabilities):
        sums = brier_sums(probabilities, [1, 1, 0, 0])
        return {"reliability": sums.reliability, "resolution": sums.resolution}

    assert changed(parts([0.5] * 4), parts([0.3] * 4)) == {"reliability"}
    assert changed(parts([0.5] * 4), parts([1, 1, 0, 0])) == {"resolution"}


@pytest.mark.parametrize(
    ("extra", "moved"),
    [("misses", {"pod", "csi"}), ("false_alarms", {"far", "csi", "pofd"}), ("correct_negatives", {"pofd"})],
)
def test_each_cell_of_the_table_moves_its_own_scores(extra, moved):
    """CSI is a function of POD and FAR, so it cannot move alone. It is the one that both errors move."""
    table = ContingencySums(3, 2, 1, 10)
    before, after = (
        {name: getattr(sums, name) for name in ("csi", "pod", "far", "pofd")}
        for sums in (table, table + ContingencySums(**{extra: 1}))
    )
    assert changed(before, after) == moved
