import json
from datetime import timedelta
from functools import partial
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pandas as pd
import pytest

from benchmark.contracts.evidence import Piece
from benchmark.contracts.snapshot import NoSuchObject
from benchmark.displays import tabs
from benchmark.displays.colours import INFRARED, scale_for, scale_over
from benchmark.displays.composite import compose, marks_at
from benchmark.displays.fields import frame_values, mean_of
from benchmark.displays.frames import render_frame
from benchmark.displays.skewt import barb, position, skew_t, skew_t_chart
from benchmark.displays.viewing import Selection, Viewing
from tests.support.simulated import simulated_event

RAIN = "ensemble 24 h rain"


@pytest.fixture(scope="module")
def snapshot():
    cube = simulated_event()
    return cube.at(cube.truth().objects(variable="warning")[-1].available_time)


def layers(viewing, **choices):
    scene = compose(viewing, urlencode, **choices).scene
    return {layer["name"]: [dict(parse_qsl(f["url"])) for f in layer["frames"]] for layer in scene["layers"]}


def test_runs_and_members_are_compared_at_one_valid_time(snapshot):
    viewing, runs = Viewing(snapshot), snapshot.objects_of("ensemble", "precipitation_amount")
    newest, before = snapshot.grid(runs[-1]), snapshot.grid(runs[-2])
    first = newest["time"].values[0]

    def shown(name, across):
        return frame_values(viewing, layers(viewing, base=RAIN, compare=f"{across}:{RAIN}")[name][0])[0]

    assert shown("latest run −1", "runs") == pytest.approx(
        before.sel(time=first).mean("member").values, abs=1e-4
    )
    member = newest["member"].values[3]
    assert (shown(f"member {member}", "members") == newest.sel(time=first, member=member).values).all()


def test_members_in_separate_objects_make_one_ensemble(snapshot):
    item = snapshot.objects_of("ensemble", "precipitation_amount")[-1]
    whole = Piece.of(snapshot, item)
    pieces = [
        whole.changed(str(n), lambda f, n=n: f.isel(member=n, drop=True), part=f"p{n}") for n in range(3)
    ]
    viewing = Viewing(Selection(pieces, snapshot.card, snapshot.decision_time))
    [frames] = layers(viewing).values()
    assert frame_values(viewing, frames[1])[0] == pytest.approx(whole.grid.values[:3, 1].mean(axis=0))
    assert list(layers(viewing, compare=f"members:{RAIN}")) == ["member p0", "member p1", "member p2"]


def test_a_selection_shows_only_its_pieces(snapshot):
    bought = [Piece.of(snapshot, item) for item in snapshot.objects(variable="reflectivity")[:2]]
    viewing = Viewing(Selection(bought, snapshot.card, snapshot.decision_time))
    assert {name: len(frames) for name, frames in layers(viewing).items()} == {"radar reflectivity": 2}
    assert list(tabs.tabs_of(viewing)) == ["timeline", "sources"]
    everything = layers(Viewing(snapshot), base="radar reflectivity")
    with pytest.raises(NoSuchObject):
        frame_values(viewing, everything["radar reflectivity"][-1])
    with pytest.raises(NoSuchObject):
        marks_at(viewing, everything["stations"][-1])


def test_many_groups_of_gauges_are_one_layer_whose_address_changes_as_more_are_bought(snapshot):
    item = snapshot.objects_of("stations", "air_temperature")[-1]
    groups = [Piece.of(snapshot, item).changed(str(n), source=f"gauges-0{n}") for n in range(5)]
    three, four, five = (
        Viewing(Selection(groups[:count], lambda _: snapshot.card("stations"), snapshot.decision_time))
        for count in (3, 4, 5)
    )
    assert len(layers(three)) == 3 and list(layers(five)) == ["gauges stations"]
    assert layers(four) != layers(five)
    one, merged = (marks_at(viewing, next(iter(layers(viewing).values()))[-1]) for viewing in (three, five))
    assert len(merged) == 5 * len(one) > 0 and "(gauges-04)" in merged[-1]["about"]


def test_a_hidden_date_is_in_no_display(snapshot):
    def all_text(viewing):
        marks = [
            marks_at(viewing, frames[-1]) for frames in layers(viewing).values() if "marks" in frames[-1]
        ]
        shown = [make(viewing, {}) for _, make in tabs.TABS.values()]
        return json.dumps([compose(viewing, urlencode).scene, marks, shown], default=str)

    day = snapshot.decision_time
    spellings = (f"{day:%Y-%m}", f"{day:%y%m%d}T", f"datetime({day.year}, {day.month}, {day.day}")
    plain, hidden = (
        all_text(Viewing(snapshot)),
        all_text(Viewing(snapshot, timedelta(days=400), hide_dates=True)),
    )
    assert [(text in plain, text in hidden) for text in spellings] == [(True, False)] * 3
    masked = Viewing(snapshot, hide_dates=True).masked("305 PM CDT MON MAY 20 2013. HAIL MAY FALL")
    assert masked == "305 PM CDT MON [date]. HAIL MAY FALL"


def test_a_coarse_picture_keeps_the_coldest_cloud_top():
    tops = np.array([[290, 290], [290, 200]], np.float32)
    assert render_frame(tops, INFRARED, step=2) == render_frame(tops[1:, 1:], INFRARED)


def test_directions_average_around_north():
    assert mean_of(np.array([350.0, 30.0]), "wind_from_direction") == pytest.approx(10)


def test_the_skew_t_leans_isotherms_and_draws_barbs():
    (x0, y0), (x1, y1), (_, y2) = position(0, [1000, 500, 250])
    assert x1 - x0 == pytest.approx(y1 - y0) == pytest.approx(y2 - y1)
    level = {"pressure_hpa": 500, "value": -10, "dew_point_temperature": -20, "wind_from_direction": 270}
    chart, figures = skew_t_chart(sounding := pd.DataFrame([{**level, "wind_speed": 33.4}]))
    assert chart.marks[-1].tips == ["270° at 65 kt, at 500 hPa"] and figures == {}
    assert "Pressure (hPa)" in skew_t(sounding)[0]
    staff, *feathers = barb(270, 65)
    assert staff[1] == pytest.approx([-28, 0])  # It points west, with its feathers to the north.
    assert [(len(one), round(one[1][1])) for one in feathers] == [(3, 10), (2, 10), (2, 5)]  # 50 + 10 + 5.


@pytest.mark.parametrize(
    ("low", "high", "first", "second"),
    [(0.0021, 0.0118, 0.002, 0.003), (72, 5665, 0, 1000), (-13, 7, -14, -12), (0, 0, 0, 0.1)],
)
def test_a_fitted_scale_has_round_steps_at_any_magnitude(low, high, first, second):
    scale = scale_over(np.array([low, high, np.nan]))
    assert scale.bounds[:2] == (first, second)


def test_a_map_of_warnings_stays_after_they_end(snapshot):
    pieces = [Piece(o, partial(snapshot.load, o)) for o in snapshot.objects(variable="warning")]
    later = Viewing(Selection(pieces, snapshot.card, snapshot.decision_time + timedelta(days=9)))
    assert marks_at(later, layers(later)["warnings"][0]) == []


def test_the_timeline_tells_members_and_leads_apart(snapshot):
    run = snapshot.objects_of("ensemble", "precipitation_amount")[-1]
    one = {"first_valid_time": None, "valid_time": run.issue_time + timedelta(hours=24), "part": "p03"}
    piece = Piece(run.model_copy(update=one), partial(snapshot.load, run))
    [row] = tabs.timeline(Viewing(Selection([piece], snapshot.card, snapshot.decision_time)), {})["arrivals"]
    assert row["what"] == "24 h rain (p03)"
    assert row["valid"].endswith("UTC +24 h")


def test_a_cell_without_flashes_is_blank():
    assert scale_for("flash_extent_density", 1 / 60).classify(np.array([0, 1])).tolist() == [0, 2]
