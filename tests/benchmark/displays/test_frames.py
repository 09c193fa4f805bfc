import io
import json

import numpy as np
import pytest
from PIL import Image

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import GEOGRAPHIC, Grid
from benchmark.displays.colours import PROBABILITY, RAIN_RATE, REFLECTIVITY
from benchmark.displays.frames import answer, render_frame, resample
from benchmark.displays.lines import boundaries


def picture(data):
    return Image.open(io.BytesIO(data))


def test_reflectivity_has_the_usual_colours_and_no_data_differs_from_no_echo():
    image = picture(render_frame(np.array([[-32, np.nan, 20, 39.9, 50]]), REFLECTIVITY))
    assert image.mode == "P"
    no_echo, no_data, green, yellow, red = np.asarray(image.convert("RGBA"))[0].tolist()
    assert no_echo[3] == 0 < no_data[3]
    assert (green, yellow, red) == ([2, 253, 2, 255], [253, 248, 2, 255], [253, 0, 0, 255])


def test_a_stored_probability_reaches_its_own_bound():
    assert PROBABILITY.classify(np.float32([0, 0.695, 0.7, 1])).tolist() == [0, 8, 9, 11]


def test_an_overview_keeps_a_single_heavy_cell_in_its_place():
    values = np.zeros((5, 2601), np.float32)
    values[4, 2600], values[0, 0], values[3, 7] = 200, np.nan, 8
    expected = np.zeros((2, 651), int)
    expected[1, 650], expected[0, 1] = 14, 7
    np.testing.assert_array_equal(picture(answer(values, RAIN_RATE, {})[0]), expected)
    detail = picture(answer(values, RAIN_RATE, {"window": "3,6,5,8,1"})[0])
    np.testing.assert_array_equal(detail, [[0, 7], [0, 0]])


def test_the_readout_gets_exact_values():
    body, _ = answer(np.float32([[9, 9, 9], [9, 0.1, np.nan]]), RAIN_RATE, {"values": "1,1"})
    assert json.loads(body) == [[0.1, None]]


@pytest.mark.parametrize("window", ["", "0,0,2,2", "0,0,2,2,0", "0,0,2,2,9999", "9,9,20,20,1", "-1,0,2,2,1"])
def test_a_bad_window_is_refused(window):
    with pytest.raises(Refusal, match="window"):
        answer(np.zeros((4, 4)), RAIN_RATE, {"window": window})


def test_resampling_to_another_projection():
    degrees = Grid(crs=GEOGRAPHIC, x0=0, y0=1, dx=1, dy=-1, nx=2, ny=2)
    mercator = Grid(crs="EPSG:3857", x0=0, y0=111_000, dx=111_000, dy=-111_000, nx=3, ny=2)
    resampled = resample(np.array([[1.0, 2], [3, 4]]), degrees, mercator)
    np.testing.assert_array_equal(resampled, [[1, 2, np.nan], [3, 4, np.nan]])


def test_state_lines_meet_at_the_four_corners_monument():
    grid = Grid(crs=GEOGRAPHIC, x0=-110.045, y0=37.999, dx=0.01, dy=-0.01, nx=300, ny=300)
    _, states = boundaries(grid)
    points = np.array([states.columns, states.rows], float)
    assert (np.hypot(*(points - 100.5)) < 0.5).sum() == 4
    assert [lines.name for lines in boundaries(grid.model_copy(update={"x0": 8.0}))] == ["Borders and coasts"]
    assert boundaries(grid.model_copy(update={"crs": ""})) == ()
