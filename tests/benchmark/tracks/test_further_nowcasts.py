import base64
import zlib

import numpy as np
import pytest

from agentrun.episode.engine import Episode
from agentrun.episode.interface import ToolError
from benchmark.contracts.grid import GEOGRAPHIC, Grid
from benchmark.tracks.nowcast.probabilities import GridQuestion
from benchmark.tracks.registry import contracts
from tests.support.cubes import CubeBuilder, case_of, minute, moving_storm, play, pose, setting_at
from tests.support.stations import table

# At the equator a quarter of a degree is 27.8 km: 20 km reaches no neighbour, and 40 km all eight.
COARSE = Grid(crs=GEOGRAPHIC, x0=0, y0=0.5, dx=0.25, dy=-0.25, nx=5, ny=5)


def happened(builder, contract):
    setting = setting_at(builder.build(), minute(5))
    [task] = pose(setting, contract)
    outcomes = contracts()[contract].observed(GridQuestion.model_validate(task.params), setting.truth)
    return [int(np.nansum(outcome)) for outcome in outcomes]


def cells(*values):
    frame = np.zeros(COARSE.shape)
    frame[0, : len(values)] = values
    return frame


def test_forty_dbz_and_twenty_five_mm_count_at_the_threshold():
    echoes = CubeBuilder().radar([cells(40, 39.9)] * 7, grid=COARSE, variable="reflectivity")
    assert happened(echoes, "strong-echo") == [1, 1]
    rates = [
        cells(0, 0, 999),
        *[cells(60, 48)] * 3,
        *[cells()] * 3,
    ]  # 30 mm and 24 mm; the origin's frame is past.
    assert happened(CubeBuilder().radar(rates, grid=COARSE), "hourly-rain") == [1]


@pytest.mark.parametrize(
    ("contract", "variable", "event", "expected"),
    [
        ("lightning", "lightning_flash", None, [0, 1]),
        ("severe-reports", "storm_report", "hail", [9, 0]),
        ("severe-reports", "storm_report", "flood", [0, 0]),
    ],
)
def test_flashes_and_severe_reports_mark_their_window_and_radius(contract, variable, event, expected):
    builder = CubeBuilder().radar([cells()] * 13, grid=COARSE)
    for time, value in ((0, 0), (45, 1), (60, 0)):
        rows = table(minute(time), [value], [""]).assign(
            longitude=0.5, latitude=0.0, **({"event": event} if event else {})
        )
        builder.add("points", "lightning", variable, rows, minute(time), None)
    assert happened(builder, contract) == expected


@pytest.fixture(scope="module")
def setting():
    return setting_at(CubeBuilder().radar(moving_storm()).build(), minute(35))


def test_moving_a_storm_with_the_flow_beats_leaving_it(setting):
    tasks = pose(setting, "storm-tracks")
    still, moved, sop = (
        play(name, setting, tasks)[1][0] for name in ("persistence", "extrapolation", "fixed-sop")
    )
    assert moved.utility > still.utility
    assert sop.utility > sop.floor
    episode = Episode(case_of(setting, tasks))
    radar = episode.call("fetch", source="radar", variable="precipitation_rate", hours=1)["artifact"]
    [storm] = episode.call("track_storms", radar=radar)["storms"]
    assert storm["centre"] == pytest.approx([13 * 4000, -20 * 4000], abs=200)
    assert storm["speed_kmh"] == pytest.approx(24, abs=5)


def square(left, size, probability):
    ring = [(left, -left), (left + size, -left), (left + size, -left - size), (left, -left - size)]
    return {"event": 0, "probability": probability, "ring": ring}


def test_nested_polygons_become_a_grid(setting):
    episode = Episode(case_of(setting, pose(setting, "neighbourhood-rain")))
    drawn = episode.call("upload_polygons", contours=[square(6000, 8000, 0.5), square(2000, 20000, 0.1)])
    steps = episode.work.record.artifacts[drawn["artifact"]].product.steps
    assert [np.count_nonzero(steps == step) for step in (20, 100)] == [25 - 4, 4]
    episode.call("submit", answer={"forecast": drawn["artifact"]})
    assert not episode.closures[0].submission.traced


@pytest.mark.parametrize(
    ("contours", "cause"),
    [
        ([square(0, 20000, 0.1), square(15000, 20000, 0.5)], "contour 2 .50%. must lie inside the 10%"),
        ([{**square(0, 1, 0.1), "ring": [(0, 0), (9, 9), (9, 0), (0, 9)]}], "crosses itself"),
        ([square(0, 9, 0.2)], "the steps are"),
        ([{**square(0, 9, 0.1), "event": 50}], "events 0 to"),
    ],
)
def test_a_bad_drawing_is_explained(setting, contours, cause):
    with pytest.raises(ToolError, match=cause):
        Episode(case_of(setting, pose(setting, "neighbourhood-rain"))).call(
            "upload_polygons", contours=contours
        )


def test_a_grid_with_a_gap_is_invalid_and_earns_less_than_abstaining(setting):
    [task] = pose(setting, "point-rain")
    steps = np.zeros((len(task.params["events"]), 40, 48), np.uint8)
    steps[0, 20, 14] = 255

    def agent(episode):
        with pytest.raises(ToolError, match="must hold"):
            episode.call("upload_grid", steps=base64.b64encode(zlib.compress(bytes(10**8))).decode())
        made = episode.call("upload_grid", steps=base64.b64encode(zlib.compress(steps.tobytes())).decode())
        episode.call("submit", answer={"forecast": made["artifact"]})

    episode, [score] = play(agent, setting, [task])
    assert (episode.closures[0].outcome, score.utility) == ("invalid", -1)
