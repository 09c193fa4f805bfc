import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.ndimage import center_of_mass

from benchmark.contracts.errors import Refusal
from benchmark.forecasting import nowcast
from benchmark.forecasting.events import Event
from benchmark.forecasting.history import RadarHistory

HOUR = Event("point", 8, 60, 60)
EVENTS = [HOUR, Event("neighbourhood", 8, 0, 60, 20), Event("point", 1, 0, 0), Event("point", 16, 240, 240)]
FLOOR = [0.125, 0.25, 0.375, 0.0625]
STATISTICAL = [nowcast.probabilistic, nowcast.learned]
TOOLS = {
    "persistence": nowcast.persistence,
    "extrapolation": nowcast.extrapolation,
    **{tool.__name__: partial(tool, floor=FLOOR) for tool in STATISTICAL},
}


def centre_km(probability, cell_km):
    return np.multiply(center_of_mass(probability >= 0.6 * probability.max()), cell_km)


def test_every_tool_has_a_version():
    assert set(nowcast.VERSIONS) == set(TOOLS)


@pytest.mark.parametrize("tool", ["extrapolation", *(tool.__name__ for tool in STATISTICAL)])
@pytest.mark.parametrize(
    ("minutes", "cell_km"),
    [
        (range(-30, 1, 2), (1, 1)),
        (range(-30, 1, 5), (1.1, 0.8)),
        (range(-30, 1, 6), (2, 2)),
        (range(-30, 1, 10), (2, 2)),
        ([-30, -25, 0], (2, 2)),
    ],
    ids=["2 min", "5 min, oblong cells", "6 min", "10 min", "gap"],
)
def test_the_storm_is_forecast_where_it_will_be(moving_storm, tool, minutes, cell_km):
    history = moving_storm(minutes, cell_km)
    options = {} if tool == "extrapolation" else {"floor": [0]}
    forecast = getattr(nowcast, tool)(history, [HOUR], **options)[0]
    assert centre_km(forecast, cell_km) == pytest.approx((75, 90), abs=5)


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_a_delayed_feed_lengthens_the_lead(moving_storm, tool):
    later = [replace(e, start_minutes=e.start_minutes + 20, end_minutes=e.end_minutes + 20) for e in EVENTS]
    delayed, fresh = (moving_storm([-40, -30, -20], origin=origin) for origin in (0, -20))
    np.testing.assert_array_equal(tool(delayed, EVENTS), tool(fresh, later))


def test_persistence_stays_and_counts_no_coverage_as_dry():
    history = RadarHistory([[[9, 9, 9]], [[8, 7, np.nan]]], [-10, 0], (1, 1))
    np.testing.assert_array_equal(nowcast.persistence(history, [HOUR]), [[[1, 0, 0]]])


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 1, 1), (3, 2, 300), (3, 300, 1), (3, 9, 7), (1, 40, 40)])
@pytest.mark.parametrize("values", [[0], [np.nan], [0, 20, np.nan, np.inf, -3], [50]], ids=str)
@pytest.mark.parametrize("cell_km", [(0.5, 0.5), (12, 3)], ids=str)
def test_every_cell_gets_a_probability(tool, shape, values, cell_km):
    frames = np.random.default_rng(0).choice(values, shape)
    forecast = TOOLS[tool](RadarHistory(frames, 10 * np.arange(1 - shape[0], 1), cell_km), EVENTS)
    assert (forecast.shape, forecast.dtype) == ((len(EVENTS), *shape[1:]), np.float32)
    assert ((forecast >= 0) & (forecast <= 1)).all()


@pytest.mark.parametrize("tool", STATISTICAL)
class TestStatisticalTools:
    def test_no_coverage_gets_the_floor(self, tool):
        frames = np.zeros((2, 50, 50))
        frames[:, :, 30:] = np.nan
        forecast = tool(RadarHistory(frames, [-10, 0], (2, 2)), EVENTS, floor=FLOOR)
        for probability, floor in zip(forecast, FLOOR, strict=True):
            assert (probability[:, 30:] == floor).all()
            assert probability[:, :30].max() < 0.05

    def test_air_from_beyond_the_grid_gets_the_floor(self, tool, moving_storm):
        forecast = tool(moving_storm([-20, -10, 0]), [HOUR], floor=[0.125])[0]
        assert (forecast[:, :10] == 0.125).all()
        assert (forecast[15:, 25:] != 0.125).all()

    def test_confidence_falls_with_lead_and_without_motion(self, tool, moving_storm):
        events = [Event("point", 8, lead, lead) for lead in (10, 30, 60, 120)]
        tracked, alone = (
            tool(moving_storm(minutes), events, floor=[0] * 4).max(axis=(1, 2)) for minutes in ([-10, 0], [0])
        )
        assert tracked[0] > 0.8
        assert (np.diff(tracked) < 0).all()
        assert (alone[1:3] < tracked[1:3]).all()

    def test_heavier_rain_is_never_likelier_in_any_order(self, tool, moving_storm):
        events = [Event("neighbourhood", level, 0, 60, 20) for level in (16, 1, 8)]
        heavy, light, middle = tool(moving_storm([-10, 0]), events, floor=[0] * 3)
        assert (heavy <= middle).all() and (middle <= light).all() and (heavy < light).any()

    @pytest.mark.parametrize("floor", [[], [0.1, 0.1], [1.5], [np.nan]])
    def test_a_bad_floor_is_refused(self, tool, floor, moving_storm):
        with pytest.raises(Refusal, match="floor"):
            tool(moving_storm([0]), [HOUR], floor=floor)


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_the_same_bytes_come_from_threads_and_a_forked_worker(tool, moving_storm):
    history = moving_storm([-20, -10, 0])
    frames = history.frames.copy()
    expected = tool(history, EVENTS).tobytes()
    with ThreadPoolExecutor(3) as threads:
        assert set(threads.map(lambda _: tool(history, EVENTS).tobytes(), range(3))) == {expected}
    with multiprocessing.get_context("fork").Pool(1) as children:
        assert children.apply_async(tool, (history, EVENTS)).get(timeout=60).tobytes() == expected
    np.testing.assert_array_equal(history.frames, frames)


@pytest.mark.parametrize(
    ("shape", "minutes", "cell_km", "cause"),
    [
        ((0, 2, 2), [], (1, 1), "at least one frame"),
        ((2, 2, 2), [0], (1, 1), "2 frames but 1 times"),
        ((2, 2, 2), [0, -10], (1, 1), "must rise"),
        ((2, 2, 2), [0, 10], (1, 1), "end at 0 or before"),
        ((1, 2, 2), [0], (0, 1), "positive"),
    ],
)
def test_a_bad_history_is_refused(shape, minutes, cell_km, cause):
    with pytest.raises(Refusal, match=cause):
        RadarHistory(np.zeros(shape), minutes, cell_km)


@pytest.mark.parametrize("tool", [nowcast.probabilistic, nowcast.learned])
def test_the_way_that_spares_memory_gives_the_very_same_numbers(moving_storm, tool, monkeypatch):
    history = moving_storm([-30, -20, -10, 0], (2, 2))
    events = [
        Event("point", 1, 30, 30),
        Event("neighbourhood", 1, 0, 30, 20),
        Event("neighbourhood", 8, 0, 30, 20),
    ]
    usual = tool(history, events, floor=[0.1] * 3)
    monkeypatch.setattr("benchmark.forecasting.predictors._VAST_CELLS", 0)
    assert usual.std() > 0 and np.array_equal(tool(history, events, floor=[0.1] * 3), usual)
