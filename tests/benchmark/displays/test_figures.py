import json
from datetime import timedelta

import numpy as np
import pytest
from bokeh.models import ColumnDataSource

from benchmark.contracts.grid import GEOGRAPHIC, Grid
from benchmark.displays import meteograms, notebook
from benchmark.displays.figures import COLOURS, Chart, Mark
from benchmark.displays.frames import count_points
from benchmark.displays.lines import boundaries
from benchmark.displays.places import Place, marked_on, names_on
from benchmark.displays.stations import station_list
from benchmark.displays.viewing import Viewing
from tests.support.simulated import simulated_event

NETHERLANDS = Grid(crs=GEOGRAPHIC, x0=3.05, y0=53.95, dx=0.1, dy=-0.1, nx=50, ny=40)
MARKS = [
    Mark("bars", [(0, 1), (1, -1)]),
    Mark("area", [(0, 0), (1, 0), (1, 2), (0, 1)], opacity=0.2),
    Mark("line", [(0, 1), (1, 2), (2, np.nan)], name="a line", dashed=True),
    Mark("dots", [(1, 2)], "series-2", "a dot", ["<b>its tip</b>"]),
]


@pytest.fixture(scope="module")
def snapshot():
    cube = simulated_event()
    return cube.at(cube.truth().objects_of("radar", "precipitation_rate")[-1].valid_time)


def test_a_chart_is_a_bokeh_plot_with_hover_and_zoom_or_an_svg_with_no_script():
    chart = Chart("Title", MARKS, "across, in $", "up <script>")
    page = json.dumps(chart.for_page())
    assert (
        all(part in page for part in ("HoverTool", "BoxZoomTool", "its tip", COLOURS["muted"]))
        and "CustomJS" not in page
    )
    assert chart.svg().startswith("<svg") and "across, in $" in chart.svg() and "<script" not in chart.svg()
    assert [mark.name for mark in chart.key] == ["a line", "a dot"]


def test_a_meteogram_with_hidden_dates_counts_hours(snapshot):
    viewing = Viewing(snapshot, timedelta(days=-500), hide_dates=True)
    name, place = next(iter(station_list(viewing).iterrows()))
    first, *_ = meteograms.meteogram(viewing, name, (place.longitude, place.latitude), timedelta(hours=24))
    hours = [x for mark in first.marks if mark.name.endswith("observed") for x, _ in mark.points]
    assert -24 <= min(hours) < max(hours) <= 0


def test_a_map_outside_the_us_has_coasts_towns_and_its_places():
    assert [lines.name for lines in boundaries(NETHERLANDS)] == ["Borders and coasts"]
    towns = {name: at for name, *at in names_on(NETHERLANDS)["towns"]}
    assert towns["Amsterdam"] == pytest.approx([18.9, 16.3], abs=0.15)  # 4.89 E, 52.37 N
    places = [Place(name="Here", longitude=5, latitude=52, radius_km=20), Place(name="Unknown")]
    assert marked_on(NETHERLANDS, places) == [{"name": "Here", "at": [20, 20], "radius_km": 20}]


def test_the_notebooks_browser_shows_the_newest_radar_frame_and_the_stations(snapshot):
    layout = notebook.browse(snapshot)
    sources = layout.get_root().select({"type": ColumnDataSource})
    [image] = [source.data["image"][0] for source in sources if "image" in source.data]
    newest = snapshot.grid(snapshot.objects_of("radar", "precipitation_rate")[-1])
    assert np.nanmax(image) == pytest.approx(float(newest.max()))
    assert layout[1]._names == ["Fields", "Stations"]


def test_dense_points_are_counted_by_block():
    counts = count_points([0.5, 1.5, 4.5, 9.0], [0.5, 1.0, 2.5, 0.5], (4, 5), 2)
    assert counts.tolist() == [[2, 0, 0], [0, 0, 1]]
