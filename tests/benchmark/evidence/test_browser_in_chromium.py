import io
import re
from datetime import timedelta

import eccodes
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.ndimage import maximum_filter

from benchmark.evidence.ingestion import ingest
from tests.support.radar import write_radar

YELLOW, RED = (253, 248, 2), (253, 0, 0)  # From 8 to 12 mm/h, and from 32 to 48.
MAP = "document.querySelector('[data-map]').wrbMap"


@pytest.fixture
def browse(page, live_server, sign_in, make_user):
    def open_cube(name):
        sign_in(page, make_user("researcher"))
        page.goto(f"{live_server.url}/cubes/")
        page.get_by_role("link", name=name).click()
        settle(page)

    return open_cube


def settle(page):
    page.locator("[data-map][data-ready][data-loaded]").wait_for(timeout=90_000)


def screen(page):
    # The panel is painted on whole pixels; an element's own screenshot rounds outward, and gains a row.
    box = {side: round(size) for side, size in page.locator(".map-panel").first.bounding_box().items()}
    return np.asarray(Image.open(io.BytesIO(page.screenshot(clip=box))).convert("RGB"))


def june_crop(path):
    """36N to 28N and 102W to 92W, decoded by ecCodes alone."""
    handle = eccodes.codes_new_from_message(path.read_bytes())
    values = eccodes.codes_get_values(handle).reshape(3500, 7000)[1900:2700, 2800:3800].copy()
    eccodes.codes_release(handle)
    return values


def test_the_june_radar_loops(page, browse, real_data):
    files = sorted((real_data / "radar/mrms_preciprate_20190610").iterdir())[::17]
    ingest(files, cube="june", bbox=(-102, 28, -92, 36))
    browse("june")
    legend = page.locator(".map-legend").first
    expect(legend).to_contain_text("valid 2019-06-10 01:08 UTC · available 01:13 UTC")

    first, last = june_crop(files[0]), june_crop(files[-1])
    for key, shown, other in (("Control+ArrowLeft", first, last), ("ArrowLeft", last, first)):
        page.keyboard.press(key)
        pixels = screen(page)
        height, width, _ = pixels.shape
        cell_width = height / 800 * np.cos(np.radians(32))
        y, x = np.nonzero((pixels == YELLOW).all(axis=2))
        cells = ((y + 0.5) * 800 / height).astype(int), (500 + (x + 0.5 - width / 2) / cell_width).astype(int)
        # Within one cell, since a pixel here is wider than that.
        near = (maximum_filter((field >= 8) & (field < 12), 3) for field in (shown, other))
        agreement = [band[cells].mean() for band in near]
        assert y.size > 100 and agreement[0] > 0.98 and agreement[1] < 0.4

    page.keyboard.press("Space")
    for valid in ("00:00", "00:34", "01:08"):
        page.wait_for_function(
            "text => document.body.innerText.includes(text)", arg=f"valid 2019-06-10 {valid}"
        )
    page.keyboard.press("PageDown")
    expect(page.get_by_label("Loop speed")).to_have_value("4")
    page.keyboard.press("Space")

    page.get_by_role("button", name="−10 min").click()
    expect(page).to_have_url(re.compile("at=2019-06-10T01:03:00"))
    for _ in range(2):
        expect(page.locator(".map-position")).to_have_text("2 of 2")
        expect(legend).to_contain_text("valid 2019-06-10 00:34 UTC")
        page.reload()


def test_zoom_reaches_single_cells_in_linked_panels(page, browse, tmp_path):
    values = np.zeros((2, 600, 1400))
    values[:, 300, 700] = (9, 40.5)
    ingest([write_radar(tmp_path / "wide.nc", values)], cube="wide", latency=timedelta())
    browse("wide")
    box = page.locator(".map-panel").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    before = page.evaluate(f"{MAP}.view.km")
    page.mouse.wheel(0, -200)
    page.wait_for_function(f"() => {MAP}.view.km < {0.9 * before}")
    page.keyboard.press("0")
    for _ in range(8):
        page.keyboard.press("+")
    settle(page)
    y, x = np.nonzero((screen(page) == RED).all(axis=2))
    assert np.ptp(x) == pytest.approx(64, abs=2)  # One cell; the overview has two to a pixel.

    page.mouse.move(box["x"] + x.mean(), box["y"] + y.mean())
    expect(page.locator(".map-readout")).to_have_text("6.00°N 28.00°W · radar rain rate 40.5 mm/h")
    page.mouse.down()
    page.mouse.move(box["x"] + x.mean() - 128, box["y"] + y.mean(), steps=4)
    page.mouse.up()
    assert page.evaluate(f"{MAP}.view.column") == pytest.approx(702, abs=0.1)

    page.keyboard.press("2")
    settle(page)
    earlier = screen(page)
    assert (earlier == YELLOW).all(axis=2).any() and not (earlier == RED).all(axis=2).any()
    page.locator(".map-legend button").first.click()
    assert not (screen(page) == YELLOW).all(axis=2).any()
