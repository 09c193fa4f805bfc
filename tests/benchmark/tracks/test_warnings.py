import numpy as np
import pandas as pd
import pytest
import shapely

from agentrun.agents.hand import Hand
from benchmark.contracts.grid import GEOGRAPHIC, Grid
from tests.support.cubes import GRID, CubeBuilder, minute, moving_storm, play, pose, setting_at

LOCATED = Grid(crs=GEOGRAPHIC, x0=0.02, y0=0.78, dx=0.04, dy=-0.04, nx=60, ny=20)


def counties():
    """Three squares in a row, whose centres lie 89 km apart, in columns 10, 30 and 50."""
    features = [
        {
            "type": "Feature",
            "properties": {"id": str(n), "name": f"{name} County", "state": "XX", "population": people},
            "geometry": shapely.box(0.8 * n + 0.02, 0.02, 0.8 * n + 0.82, 0.82).__geo_interface__,
        }
        for n, (name, people) in enumerate([("Ash", 1000), ("Birch", 2000), ("Cedar", 9000)])
    ]
    return {"type": "FeatureCollection", "features": features}


def county_cube():
    """20 mm/h stands over Ash, and starts over Birch at minute 70."""
    frames = np.zeros((12, *LOCATED.shape))
    frames[:, 8:12, 8:12] = frames[7:, 8:12, 28:32] = 20
    builder = CubeBuilder().radar(frames, grid=LOCATED)
    return builder.add("census", "exposure", "population", counties(), minute(0), minute(0))


def uploading(chances):
    def agent(episode):
        hand = Hand(episode)
        hand.submit({"forecast": hand.call("upload_threat_probabilities", probabilities=chances)["artifact"]})

    return agent


def test_counties_are_scored_by_brier_and_by_minutes_of_notice():
    setting = setting_at(county_cube().build(), minute(45))
    rain, _ = pose(setting, "warning-candidates")
    places = [(threat["place"], threat["population"]) for threat in rain.params["threats"]]
    assert places == [("Ash County, XX", 1000), ("Birch County, XX", 2000), ("Cedar County, XX", 9000)]
    chances = {"Ash County, XX": 0.4, "Birch County, XX": 0.5, "Cedar County, XX": 0.1}
    _, [score] = play(uploading(chances), setting, [rain])
    assert score.utility == pytest.approx(-(0.36 + 0.25 + 0.01) / 3)
    # Ash was missed, and Birch was warned of 25 minutes ahead.
    assert score.metrics[-1].sums == {"total": 25, "count": 2}


def test_a_severe_threat_is_a_report_where_the_cube_has_them():
    report = {"longitude": [2.0, 0.4], "latitude": 0.4, "value": 1.0, "event": ["hail", "flood"]}
    table = pd.DataFrame({**report, "valid_time": minute(80).replace(tzinfo=None)})
    cube = county_cube().add("reports", "report", "storm_report", table, minute(80), minute(90)).build()
    setting = setting_at(cube, minute(45))
    _, severe = pose(setting, "warning-candidates")
    assert {threat["variable"] for threat in severe.params["threats"]} == {"storm_report"}
    chances = {"Ash County, XX": 0, "Birch County, XX": 0, "Cedar County, XX": 1}
    _, [score] = play(uploading(chances), setting, [severe])
    assert score.utility == 0
    assert score.metrics[-1].sums == {"total": 35, "count": 1}


def test_the_places_do_not_depend_on_the_weather_to_come():
    frames = moving_storm()
    dry_later = frames[:5] + [np.zeros(GRID.shape)] * 11
    first, second = (
        pose(setting_at(CubeBuilder().radar(held).build(), minute(45)), "warning-candidates")
        for held in (frames, dry_later)
    )
    assert first == second
    assert [len({threat["place"] for threat in task.params["threats"]}) for task in first] == [6, 6]


def test_a_short_record_asks_about_half_an_hour():
    setting = setting_at(CubeBuilder().radar(moving_storm(8)).build(), minute(45))
    assert pose(setting, "warning-candidates")[0].params["threats"][0]["valid_to"] == "2020-06-01T19:10:00Z"


def test_exposure_is_bought_through_its_sources_and_gives_totals_only():
    about = {"type": "hospital", "county": "2", "count": 3, "capacity": 450, "name": "Secret General"}
    hospitals = {"type": "FeatureCollection", "features": [{"properties": about, "geometry": None}]}
    cube = county_cube().add("hospitals", "exposure", "facilities", hospitals, minute(0), minute(0)).build()
    setting, results = setting_at(cube, minute(45)), []

    def agent(episode):
        results.append(episode.call("exposure"))
        episode.call("abstain")

    episode, _ = play(agent, setting, pose(setting, "hospital-readiness")[:1])
    expected = {"county": "Cedar County, XX", "population": 9000, "facilities": 3, "hospital_beds": 450}
    assert results[0]["places"]["Cedar County, XX"] == expected
    assert episode.spent.cost == 2.05
