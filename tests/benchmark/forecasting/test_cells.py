import numpy as np
import pytest
from shapely import Polygon, box

from benchmark.contracts.errors import Refusal
from benchmark.forecasting.cells import find_storms, follow_storms, track_storms
from benchmark.forecasting.history import RadarHistory


def test_storms_by_hand():
    frame = np.zeros((12, 12))
    frame[0, 0:2] = 8, 24
    frame[5:8, 4:8] = 10
    frame[6, 5:7] = np.nan
    frame[8, 8] = 99  # touches only a corner, and is too small by itself
    large, small = find_storms(frame, cell_km=(2, 3), smallest_km2=12)
    assert (large.centroid, large.area_km2, large.peak) == ((6, 5.5), 60, 10)
    assert (small.centroid, small.area_km2, small.peak) == ((0, 0.75), 12, 24)
    assert Polygon(large.outline).equals(box(4.5, 3.5, 7.5, 7.5))
    assert large.outline[0] == large.outline[-1]


def test_ragged_storms_have_valid_outlines():
    storms = find_storms(np.random.default_rng(0).random((60, 60)) * 18, cell_km=(1, 1), smallest_km2=0)
    assert len(storms) > 50
    assert all(Polygon(s.outline).is_valid and Polygon(s.outline).area >= s.area_km2 for s in storms)


@pytest.mark.parametrize("minutes", [[-20, -10, 0], [-35, -25, -15]], ids=["fresh", "delayed"])
def test_a_track_follows_the_known_motion(moving_storm, minutes):
    (track,) = track_storms(moving_storm(minutes, (2, 1)), [30, 60])
    assert track.velocity_kmh == pytest.approx((15, 30), abs=3)
    assert track.speed_kmh == pytest.approx(33.5, abs=3)
    assert np.multiply(track.forecast[60], (2, 1)) == pytest.approx((75, 90), abs=3)
    assert Polygon(track.outline_at(60)).centroid.coords[0] == pytest.approx(track.forecast[60], abs=0.5)


def test_one_frame_gives_no_motion(moving_storm):
    (track,) = track_storms(moving_storm([0]), [60])
    assert (track.velocity_kmh, track.speed_kmh, track.forecast) == (None, None, {60: track.storm.centroid})


@pytest.mark.parametrize("value", [0, np.nan])
def test_no_rain_has_no_storms(value):
    frames = np.full((2, 5, 5), value)
    assert track_storms(RadarHistory(frames, [-10, 0], (1, 1)), [30]) == []
    assert follow_storms(frames, [0, 10], cell_km=(1, 1)) == []


def test_following_ends_when_a_storm_does(moving_storm):
    minutes = [0, 10, 20, 30]
    frames = moving_storm(minutes, origin=30).frames
    frames[:2, 80:84, 100:104] = frames[3, 80:84, 100:104] = 20
    lasting, brief = follow_storms(frames, minutes, cell_km=(2, 2))
    assert (list(lasting), list(brief)) == (minutes, [0, 10])
    assert lasting[30].centroid == pytest.approx((33.75, 37.5), abs=0.1)


def test_a_split_follows_the_larger_part():
    frames = np.zeros((2, 60, 60))
    frames[:, 20:30, 10:40] = 20
    frames[1, :, 17] = 0
    (life,) = follow_storms(frames, [0, 5], cell_km=(1, 1))
    assert life[5].area_km2 == 220


def test_refusals(moving_storm):
    with pytest.raises(Refusal, match="one frame"):
        find_storms(np.zeros((2, 3, 3)), cell_km=(1, 1))
    with pytest.raises(Refusal, match="positive threshold"):
        find_storms(np.zeros((3, 3)), cell_km=(1, 1), threshold=0)
    with pytest.raises(Refusal, match="leads"):
        track_storms(moving_storm([0]), [-5])
