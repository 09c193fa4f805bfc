import numpy as np
import pytest
import scoringrules

from agentrun.episode.engine import Episode
from benchmark.contracts.protocol import Protocol
from benchmark.evidence.models import EventCube
from benchmark.ranking.pooling import Pool
from benchmark.tracks.short_term import methods
from benchmark.tracks.short_term.distribution import Distribution
from benchmark.tracks.short_term.observations import climatology
from benchmark.tracks.short_term.posing import decision_times, outlooks, recent_runs
from benchmark.tracks.short_term.targets import targets_in
from benchmark.tracks.short_term.verification import Contribution, past_moments
from benchmark.truth import open_cube
from tests.support.cubes import CubeBuilder, case_of, play, pose, setting_at
from tests.support.stations import STATIONS, day, station_cube, table, warm_biased

RULES = Protocol().short_term


def one_station(truths, forecasts):
    return station_cube(
        [[v] for v in truths], {"model": [[v] for v in forecasts]}, stations=["ALPHA"]
    ).build()


def asked(cube, number, contract="station-temperature"):
    setting = setting_at(cube, day(number, 7))
    [task] = pose(setting, contract)
    return setting, task, targets_in(task.params)


def test_decisions_come_when_a_run_arrives_and_leads_count_from_its_issue():
    cube = one_station([1, 2, 3], [1, 2, 3])
    assert decision_times(cube, Protocol()) == [day(n, 7) for n in (-1, 0, 1)]
    *_, targets = asked(cube, 0)
    assert (targets.origin, targets.times) == (day(0), (day(1),))
    assert pose(setting_at(cube, day(2, 7)), "station-temperature") == []


def test_weighted_crps_agrees_with_the_published_case_and_a_peer():
    *_, targets = asked(one_station([1, 2], [1, 2]), 0)

    def crps(members, weights, outcome):
        return Distribution(targets, np.array([[members]], float), np.array(weights, float)).crps(
            np.array([[outcome]])
        )

    assert crps([1, 2, 3, 7], [1] * 4, 2.5) == pytest.approx(0.5625)
    assert crps([1, 3, np.nan], [1] * 3, 2) == pytest.approx(0.5)
    assert crps([7, 1, 2], [3, 1, 2], 2.5) == pytest.approx(
        scoringrules.crps_ensemble(2.5, np.array([1.0, 2, 2, 7, 7, 7]))
    )


def test_running_sums_by_hand_whatever_the_order_of_asking():
    """The errors are +2, +4 and 0; the fourth day has not been observed."""
    cube = one_station([10, 10, 10, 10], [12, 14, 10, 99])
    for number, whole, recent in ((2, 6, 2 * 0.95**2 + 4 * 0.95), (0, 2, 2), (1, 6, 2 * 0.95 + 4)):
        setting, _, targets = asked(cube, number)
        past = past_moments(setting.snapshot, targets, targets.times[0], [Contribution("model", 1.0)], 0.05)
        assert (past["whole"].pairs[0], past["whole"].error[0]) == (number + 1, whole)
        assert past["recent"].error[0] == pytest.approx(recent)


def test_another_day_of_verification_reads_only_that_day():
    cube = one_station(range(200), range(1, 201))
    loaded, loader = [], cube.loader
    for number in (190, 191):
        setting, _, targets = asked(cube, number)
        cube.loader = lambda item: loaded.append(item) or loader(item)
        loaded.clear()
        past_moments(setting.snapshot, targets, targets.times[0], [Contribution("model", 1.0)], 0.05)
        counts = len(loaded)
        cube.loader = loader
    assert counts <= 2


def test_another_blend_of_the_same_sources_reads_nothing():
    truths = np.arange(400.0).reshape(100, 4)
    cube = station_cube(truths, {"warm": truths + 3, "cold": truths - 1}).build()
    setting, _, targets = asked(cube, 90)

    def bias(warm):
        blend = [Contribution("warm", warm), Contribution("cold", 1 - warm)]
        past = past_moments(setting.snapshot, targets, targets.times[0], blend, 0.05)["whole"]
        return past.error[0] / past.pairs[0]

    assert bias(0.5) == pytest.approx(1)
    cube.loader = None
    assert bias(0.25) == pytest.approx(0)


def test_the_floor_is_the_stations_own_season_then_all_stations_then_the_prior():
    truths = np.tile([[0.0, 10, 20, 30]], (400, 1))
    cube = station_cube(truths, {"model": truths}).build()
    for number, expected in (
        (2, RULES.priors["temperature"]),
        (9, [0] * 10 + [10] * 10 + [20] * 10 + [30] * 10),
        (370, [10] * 37),
    ):
        setting, _, targets = asked(cube, number)
        floor = climatology(targets, targets.times[0], setting.snapshot, RULES)
        assert floor.of(1).tolist() == list(expected)
        peer = scoringrules.crps_ensemble(12.0, np.array(expected, float))
        assert floor.crps(np.full(4, 12.0))[1] == pytest.approx(peer)


def test_fixed_sop_removes_a_bias_and_beats_the_floor_on_every_contract():
    cube = warm_biased().build()
    for contract in ("station-temperature", "model-weights", "scenarios", "hazard-outlook"):
        settings = [setting_at(cube, day(number, 7)) for number in range(15, 29)]
        scores = [
            s
            for setting in settings
            if (tasks := pose(setting, contract))
            for s in play("fixed-sop", setting, tasks)[1]
        ]
        assert np.mean([s.utility for s in scores]) > np.mean([s.floor for s in scores]), contract
        if (
            contract == "station-temperature"
        ):  # A perfect N(0, 0.71) has 0.40; the raw blend's bias alone is 2.
            assert -np.mean([s.utility for s in scores]) < 0.55


def test_climatology_fills_a_station_that_the_bought_source_lacks():
    builder = station_cube([[20] * 4] * 2, {"full": [[20] * 4] * 2})
    builder.add(
        "part",
        "model",
        "air_temperature",
        table(day(1), [20], ["ALPHA"]),
        day(1),
        day(0, 7),
        issue_time=day(0),
    )
    setting, _, targets = asked(builder.build(), 0)
    forecast = methods.blend(
        [recent_runs(setting.snapshot, "air_temperature", Protocol())["part"]], [1], targets
    )
    assert forecast.gaps == 0
    assert forecast.mean()[0] == pytest.approx([20, *[np.mean(targets.climatology)] * 3], abs=1e-4)


def test_an_own_forecast_is_untraced_capped_and_never_worse_than_a_crash():
    setting, task, _ = asked(warm_biased().build(), 20)

    def absurd(episode):
        made = episode.call("upload_distribution", members=[[[9000.0]] * len(STATIONS)])
        episode.call("submit", answer={"forecast": made["artifact"]})

    episode, [score] = play(absurd, setting, [task])
    assert not episode.closures[0].submission.traced
    assert score.utility == play(lambda _: 1 / 0, setting, [task])[1][0].utility <= 10 * score.floor


def test_the_weights_task_takes_only_a_plain_blend():
    setting, task, _ = asked(warm_biased().build(), 20, "model-weights")
    episode = Episode(case_of(setting, [task]))
    run = episode.call("fetch", source="warm", variable="air_temperature")["artifact"]
    corrected = episode.call("correct_bias", forecast=episode.call("blend", forecasts=[run])["artifact"])
    assert episode.call("submit", answer={"forecast": corrected["artifact"]})["outcome"] == "invalid"


def test_a_days_rain_on_a_grid_is_summed_from_hourly_analyses():
    from benchmark.contracts.grid import GEOGRAPHIC, Grid

    grid, builder = Grid(crs=GEOGRAPHIC, x0=-98, y0=36, dx=0.25, dy=-0.25, nx=6, ny=5), CubeBuilder()
    forecast = grid.field(np.full(grid.shape, 20), units="mm")
    builder.add(
        "wrf",
        "model",
        "precipitation_amount",
        forecast,
        day(1),
        day(0, 7),
        issue_time=day(0),
        window_hours=24,
    )
    for hour in range(25):  # The first ends at the run's own time, and is no part of the day.
        analysis = grid.field(np.full(grid.shape, 1 if hour else 50), units="mm")
        builder.add(
            "stage", "radar", "precipitation_amount", analysis, day(0, hour), day(0, hour + 1), window_hours=1
        )
    setting, task, _ = asked(builder.build(), 0, "grid-distribution")
    assert play("fixed-sop", setting, [task])[1][0].utility == pytest.approx(-4)


def ingest_case(wrb, folder, *options):
    wrb("ingest", folder / "forecasts.csv.gz", "--cube", "case", "--latency", "7h", *options)
    wrb("ingest", folder / "observations.csv.gz", "--cube", "case", "--latency", "1h")
    return open_cube(EventCube.objects.get())


def test_uw_temperature_gives_the_published_raw_crps_and_fixed_sop_meets_its_target(wrb, real_data):
    cube, pool, raw = ingest_case(wrb, real_data / "cases" / "uw_temperature"), Pool(), []
    for time in decision_times(cube, Protocol()):
        setting = setting_at(cube, time)
        [outlook] = outlooks(setting)
        raw += outlook.raw.crps(outlook.outcomes).ravel().tolist()
        episode, [score] = play("fixed-sop", setting, pose(setting, "station-temperature"))
        assert not episode.closures[0].submission.violations
        pool.add(metric.model_dump() for metric in score.metrics)
    assert np.nanmean(raw) == pytest.approx(2.170, abs=0.001)
    assert next(row["value"] for row in pool.rows() if row["name"] == "crps") <= 1.58


@pytest.mark.parametrize(
    ("case", "variable", "published_raw"),
    [("innsbruck", "air_temperature_min", 8.549), ("nordic_wind", "wind_speed", 1.387)],
)
def test_fixed_sop_improves_on_the_raw_forecast(wrb, real_data, case, variable, published_raw):
    ingest_case(wrb, real_data / "cases" / case, *["--assumed"] * (case == "innsbruck"))
    report = wrb("run", "--agent", "fixed-sop", "--cube", "case", "--track", "T2", "--limit", "20")
    assert (report["failed"], report["critical_violations"]) == (0, 0)
    rows = [
        row
        for row in report["tracks"]["T2"]["metrics"]
        if (row["name"], row.get("variable")) == ("crps", variable)
    ]
    assert 0 < max(row["value"] for row in rows) < 0.9 * published_raw
