from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import shapely

from benchmark.contracts.grid import Grid
from benchmark.contracts.protocol import Protocol
from benchmark.simulator import forecasts
from benchmark.simulator.plans import HISTORY_DAYS, plan_event, plan_stream
from benchmark.simulator.weather import Weather, shift_day
from benchmark.tracks.registry import decision_times
from tests.support.simulated import event_plan, simulated_event


def rows(truth, source, variable):
    return pd.concat([truth.table(item) for item in truth.objects_of(source, variable)])


def test_events_and_streams_of_several_seeds_never_share_a_place_and_a_time():
    plans = [plan_event(seed, number) for seed in (0, 1, 2) for number in range(1, 201)]
    plans += [plan_stream(seed, 400) for seed in (0, 1, 2)]
    boxes = {plan.tile: shapely.box(*plan.grid.extent) for plan in plans}
    assert not any(a.intersects(b) for a, b in combinations(boxes.values(), 2))
    days = Counter((plan.tile, plan.time(day)) for plan in plans for day in range(plan.days + 1))
    assert max(days.values()) == 1
    assert len({(plan.hazard, plan.severity) for plan in plans if plan.hazard}) == 5 * 3


def test_the_sources_observe_one_storm():
    truth = simulated_event().truth()
    frames = sorted(truth.objects_of("radar", "precipitation_rate"), key=lambda item: item.valid_time)
    assert frames[-1].valid_time - frames[0].valid_time == timedelta(hours=3.5)
    rain = np.array([truth.grid(item) for item in frames])
    grid = Grid.of(truth.grid(frames[0]))
    for source, variable in (("lightning", "lightning_flash"), ("reports", "storm_report")):
        seen = rows(truth, source, variable).query("value == 1")
        row, column, _ = grid.cell_of(seen.longitude, seen.latitude)
        assert len(seen) > 2 and np.median(rain.max(axis=0)[row, column]) > 40
    cloud = truth.grid(truth.objects_of("infrared", "brightness_temperature")[0]).values
    assert cloud[rain[0, ::2, ::2] > 8].mean() < 235 < 270 < cloud[rain[0, ::2, ::2] == 0].mean()
    hourly = truth.objects_of("radar-totals", "precipitation_amount")[0]
    assert truth.grid(hourly).values.sum() == pytest.approx(rain[1:7].sum() / 6, rel=0.35)


def test_totals_are_revised_and_a_run_arrives_shortly_before_the_radar():
    cube = simulated_event()
    final = cube.truth().objects_of("radar-totals", "precipitation_amount")[0]
    early = cube.at(final.available_time - timedelta(seconds=1)).objects_of(final.source, final.variable)[0]
    assert (early.valid_time, early.revision, final.revision) == (final.valid_time, 1, 2)
    assert early.sha256 != final.sha256
    [run], nowcasts = (decision_times(cube, Protocol(), {track}) for track in ("T2", "T1"))
    assert timedelta() < nowcasts[0] - run < timedelta(hours=24)
    assert len(cube.at(run).objects_of("ensemble", "air_temperature_max")) == HISTORY_DAYS + 1


@pytest.mark.parametrize(
    ("hazard", "past_threshold"),
    [
        ("heat", lambda weather, day: weather.surface.temperature[day].max(axis=0) >= 35),
        ("cold", lambda weather, day: weather.surface.temperature[day].min(axis=0) <= -10),
        ("high_wind", lambda weather, day: weather.surface.wind[day].max(axis=0) >= 15),
        ("heavy_rain", lambda weather, day: weather.station_rain[day].sum(axis=0) >= 20),
    ],
)
def test_severe_events_cross_their_threshold_and_null_events_do_not(hazard, past_threshold):
    day = slice(24 * HISTORY_DAYS, 24 * HISTORY_DAYS + 24)
    severe, near, null = (
        np.mean([past_threshold(Weather(event_plan(hazard, severity, seed)), day) for seed in range(4)])
        for severity in ("severe", "near_miss", "null")
    )
    assert severe > 0.2 and severe > 2 * near and null < 0.02


def test_a_stream_is_mostly_calm_until_its_regime_shifts():
    plan = plan_stream(1, 900)
    regimes = [day.regime for day in Weather(plan).days]
    before, after = regimes[: shift_day(plan)], regimes[shift_day(plan) :]
    assert before.count("quiet") / len(before) == pytest.approx(0.52, abs=0.1)
    assert after.count("quiet") / len(after) == pytest.approx(0.22, abs=0.1)


def test_the_upgrade_changes_a_models_version_and_bias():
    weather, errors = Weather(plan_stream(1, 45)), {"v1": [], "v2": []}
    for day in weather.plan.run_days:
        highs = next(p for p in forecasts.run(weather, forecasts.MODELS[0], day)[1] if "max" in p["variable"])
        observed = weather.surface.temperature[24 * day : 24 * day + 24].max(axis=0)
        errors[highs["model_version"]].append((highs["value"][0, 0] - observed).mean())
    assert len(errors["v1"]) == HISTORY_DAYS + 15
    assert np.mean(errors["v1"]) - np.mean(errors["v2"]) == pytest.approx(2, abs=1)


def test_moving_an_event_to_another_year_keeps_its_weather():
    plan = plan_event(1, 1)
    assert plan.moved(3).time(0).year == plan.time(0).year + 3
    assert Weather(plan.moved(3)).days == Weather(plan).days != Weather(replace(plan, seed=2)).days
