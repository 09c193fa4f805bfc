import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt

from benchmark.contracts.errors import Refusal
from benchmark.forecasting.events import Event, observe, within_radius


@pytest.mark.parametrize("cell_km", [(1, 1), (2, 2), (1.11, 0.83)])
@pytest.mark.parametrize("radius_km", [0.5, 5, 20, 500])
def test_the_neighbourhood_is_a_disc_in_kilometres(cell_km, radius_km):
    marked = np.random.default_rng(0).random((70, 90)) < 0.001
    expected = distance_transform_edt(~marked, sampling=cell_km) <= radius_km
    np.testing.assert_array_equal(within_radius(marked, radius_km, cell_km), expected)


def test_a_point_event_reads_one_frame():
    frames = [[[9, 9, 9]], [[8, 7.9, np.nan]]]
    outcome = observe(Event("point", 8, 60, 60), frames, [30, 60], cell_km=(1, 1))
    np.testing.assert_array_equal(outcome, [[1, 0, np.nan]])


def test_a_window_leaves_out_its_start_and_masks_without_regard_to_the_outcome():
    frames = np.zeros((4, 1, 8))
    frames[0, 0, 0] = frames[2, 0, 4] = frames[3, 0, 7] = 9
    frames[1, 0, 5] = np.nan
    outcome = observe(Event("neighbourhood", 8, 0, 30, 1), frames, [0, 10, 30, 40], cell_km=(1, 1))
    np.testing.assert_array_equal(outcome, [[0, 0, 0, 1, 1, np.nan, 0, 0]])


def test_a_lead_without_truth_is_refused():
    with pytest.raises(Refusal, match="No frame verifies"):
        observe(Event("point", 8, 60, 60), np.zeros((1, 2, 2)), [50], cell_km=(1, 1))


@pytest.mark.parametrize(
    "arguments",
    [
        ("point", 0, 30, 30),
        ("point", 1, 0, 30),
        ("point", 1, 30, 30, 20),
        ("point", np.nan, 30, 30),
        ("neighbourhood", 1, 30, 30, 20),
        ("area", 1, 0, 30),
    ],
)
def test_an_impossible_event_is_refused(arguments):
    with pytest.raises(Refusal):
        Event(*arguments)
