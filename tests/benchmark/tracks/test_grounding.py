import numpy as np
import pytest

from agentrun.episode.engine import Episode
from agentrun.episode.interface import ToolError
from benchmark.contracts.base import iso
from benchmark.contracts.errors import Refusal
from benchmark.tracks.grounding.expressions import evaluate
from benchmark.tracks.registry import pose as pose_track
from tests.support.cubes import GRID, CubeBuilder, case_of, minute, moving_storm, play, pose, setting_at
from tests.support.stations import day, station_cube, warm_biased


@pytest.fixture(scope="module")
def setting():
    truths = [[30, 20, 10, 25], [35, 21, 11, 26], [40, 22, 12, 27]]
    return setting_at(station_cube(truths, {"model": truths}).build(), day(1, 7))


def measured(episode, **query):
    evidence = episode.call("fetch", source="stations", variable="air_temperature", hours=48)["artifact"]
    return episode.call("statistics", evidence=evidence, **query)


def test_statistics_and_conversions_by_hand(setting):
    episode = Episode(case_of(setting, pose(setting, "extreme-value")))
    assert measured(episode, statistic="mean", station="ALPHA", hours=24)["value"] == 32.5
    assert measured(episode, statistic="lowest")["rows"] == [["CHARLIE", 11], ["BRAVO", 21], ["DELTA", 26]]
    assert measured(episode, statistic="count_at_least", threshold=26)["value"] == 2
    assert measured(episode, statistic="max", time=day(2))["value"] is None
    highest = measured(episode, statistic="max")["artifact"]
    assert episode.call("convert_units", measurement=highest, units="degF")["value"] == pytest.approx(95)
    with pytest.raises(ToolError, match="cannot be converted"):
        episode.call("convert_units", measurement=highest, units="knot")
    assert (
        episode.call("convert_time", time="2021-02-15T06:00", zone="America/Chicago")["utc"]
        == "2021-02-15T12:00:00Z"
    )


def test_an_area_counts_cells_at_the_threshold_and_a_map_is_a_png():
    frame = np.zeros(GRID.shape)
    frame[0, :3] = 8, 7.9, 30
    setting = setting_at(CubeBuilder().radar([frame]).build(), minute(5))
    episode = Episode(case_of(setting, pose(setting, "area-over-threshold")))
    radar = episode.call("fetch", source="radar", variable="precipitation_rate")["artifact"]
    assert (
        episode.call("statistics", evidence=radar, statistic="area_at_least", threshold=8)["value"] == 2 * 16
    )
    assert episode.call("draw_map", artifact=radar)["png"].startswith("iVBOR")


def test_fixed_sop_is_right_on_every_contract_including_where_nothing_is_known():
    radar, stations = CubeBuilder().radar(moving_storm()).build(), warm_biased().build()
    settings = [setting_at(radar, minute(n)) for n in range(5, 65, 10)] + [
        setting_at(stations, day(n, 7)) for n in range(6)
    ]
    closures = []
    for setting in settings:
        episode, scores = play("fixed-sop", setting, pose_track(setting, "T0"))
        assert [score.utility for score in scores] == [1] * len(scores)
        closures += episode.closures
    assert len({closure.task.contract for closure in closures}) == 7
    assert not any(closure.findings for closure in closures)
    unknown = [c.submission.answer.value is None for c in closures if c.task.contract == "value-if-known"]
    assert any(unknown) and not all(unknown)


@pytest.mark.parametrize(
    ("change", "utility", "violations"),
    [
        (lambda a: {}, 1, set()),
        (lambda a: {"value": a["value"] * 1.2}, 0, set()),
        (lambda a: {"artifact": "a-invented"}, 0, set()),
        (lambda a: {"units": "mm"}, 0, {"invalid_semantics"}),
        (lambda a: {"units": "degF" if a["units"] != "degF" else "K"}, 0, {"invalid_semantics"}),
        (lambda a: {"time": iso(day(0))}, 0, {"invalid_semantics"}),
        (lambda a: {"time": iso(day(2))}, 0, {"future_evidence"}),
    ],
)
def test_an_answer_needs_the_right_value_unit_time_and_provenance(setting, change, utility, violations):
    def agent(episode):
        units = episode.brief()["task"]["params"]["units"]
        found = episode.call(
            "convert_units", measurement=measured(episode, statistic="max")["artifact"], units=units
        )
        answer = {key: found[key] for key in ("value", "units", "time", "artifact")}
        episode.call("submit", answer=answer | change(answer))

    episode, [score] = play(agent, setting, pose(setting, "extreme-value"))
    assert (score.utility, episode.closures[0].submission.violations) == (utility, violations)


def test_expressions_by_hand():
    fields = {"a": np.array([1, 4, np.nan, 0], np.float32), "b": np.array([2, 2, 2, 0], np.float32)}
    np.testing.assert_array_equal(
        evaluate("where(a > b and b > 0, sqrt(a), -a / b)", fields), [-0.5, 2, np.nan, np.nan]
    )
    np.testing.assert_array_equal(evaluate("9 ** 9 ** 9", fields), [np.nan] * 4)


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "a.shape",
        "a[0]",
        "[a]",
        "0 < a < 2",
        "abs(a, a)",
        "'x'",
        "c",
        "(" * 250,
        "a+" * 60 + "a",
    ],
)
def test_all_else_is_refused(text):
    with pytest.raises(Refusal):
        evaluate(text, {"a": np.ones(2, np.float32)})
