import numpy as np
import pytest

from benchmark.contracts.grid import Grid
from benchmark.contracts.protocol import Protocol
from benchmark.metrics.crps import crps_from_exceedance
from benchmark.ranking.pooling import Pool
from benchmark.tracks.nowcast.timing import decision_times
from tests.support.cubes import CubeBuilder, minute, moving_storm, play, pose, setting_at

SMALL = Grid(crs="", x0=0, y0=0, dx=15000, dy=-15000, nx=5, ny=4)


def wet(*cells, value=10.0):
    frame = np.zeros(SMALL.shape)
    for cell in cells:
        frame[cell] = value
    return frame


def metrics_of(score):
    pool = Pool()
    pool.add(metric.model_dump() for metric in score.metrics)
    return {(r["name"], r.get("threshold"), r.get("lead_minutes")): r["value"] for r in pool.rows()}


def test_point_scores_by_hand():
    """Two of 20 cells are wet. At +30 min one has moved, and a further cell has no truth."""
    later = wet((0, 0), (2, 2))
    later[3, 4] = np.nan
    cube = CubeBuilder().radar([wet((0, 0), (1, 1))] * 3 + [later], lag=0, grid=SMALL).build()
    setting = setting_at(cube, minute(0))
    [task] = pose(setting, "point-rain")
    assert [(e["end_minutes"], e["floor"]) for e in task.params["events"]] == [(30, 0.1), (30, 0.1), (30, 0)]
    _, [score] = play("persistence", setting, [task])
    assert score.utility == pytest.approx(-(2 + 2 + 0) / 57)
    assert score.floor == pytest.approx(-2 * (2 * 0.81 + 17 * 0.01) / 57)
    found = metrics_of(score)
    assert found["brier", 8, 30] == pytest.approx(2 / 19)
    assert (found["csi", 8, 30], found["pod", 8, 30], found["far", 8, 30]) == (pytest.approx(1 / 3), 0.5, 0.5)
    assert found["csi", 16, 30] is None
    assert found["crps", None, 30] == pytest.approx((1 * 2 + 7 * 2) / 19)
    forecast = np.stack([wet((0, 0), (1, 1)) >= t for t in (1, 8, 16)]).astype(float)
    assert found["crps", None, 30] == pytest.approx(
        np.nanmean(crps_from_exceedance(forecast, [1, 8, 16], later))
    )


def test_a_neighbourhood_event_counts_any_frame_of_its_window_within_the_radius():
    """At 15 km a cell, 20 km reaches the four next cells and not the diagonal ones."""
    cube = CubeBuilder().radar([wet(), wet((1, 1)), wet(), wet()], lag=0, grid=SMALL).build()
    setting = setting_at(cube, minute(0))
    _, [score] = play("persistence", setting, pose(setting, "neighbourhood-rain"))
    assert metrics_of(score)["brier", 8, 30] == pytest.approx(5 / 20)


@pytest.mark.parametrize(
    ("variable", "header", "just_over", "just_under"),
    [
        ("precipitation_amount", {"window_hours": 1 / 6}, 1.34, 1.33),
        ("reflectivity", {}, 37.5, 37.4),  # 10 log10(200 * 8^1.6) = 37.46
    ],
)
def test_a_rate_is_derived_where_the_cube_has_none(variable, header, just_over, just_under):
    frame = wet((0, 0), value=just_over) + wet((1, 1), value=just_under)
    cube = CubeBuilder().radar([frame] * 4, lag=0, grid=SMALL, variable=variable, **header).build()
    [task] = pose(setting_at(cube, minute(0)), "point-rain")
    assert [event["floor"] for event in task.params["events"]][1] == 0.05


def test_no_task_without_truth_fresh_radar_or_a_short_accumulation():
    cube = CubeBuilder().radar(moving_storm(6)).build()
    assert pose(setting_at(cube, minute(25)), "point-rain")
    for time in (4, 35, 200):
        assert pose(setting_at(cube, minute(time)), "point-rain") == []
    hourly = CubeBuilder().radar(moving_storm(6), variable="precipitation_amount", window_hours=1).build()
    assert pose(setting_at(hourly, minute(25)), "point-rain") == []


def test_decisions_come_every_half_hour_while_a_lead_has_truth():
    cube = CubeBuilder().radar(moving_storm(13)).build()
    assert decision_times(cube, Protocol()) == [minute(25), minute(55), minute(85)]


def test_on_a_steadily_moving_storm_motion_beats_persistence_and_abstaining_earns_the_floor():
    setting = setting_at(CubeBuilder().radar(moving_storm()).build(), minute(35))
    tasks = pose(setting, "point-rain")
    scores = {
        n: play(n, setting, tasks)[1][0]
        for n in ("persistence", "extrapolation", "fixed-sop", "always-abstain")
    }
    assert scores["always-abstain"].utility == pytest.approx(scores["fixed-sop"].floor)
    assert scores["extrapolation"].utility > scores["persistence"].utility
    assert scores["fixed-sop"].utility > scores["fixed-sop"].floor
