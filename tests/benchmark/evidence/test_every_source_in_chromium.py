import gzip
import io
import re
from datetime import UTC, datetime, timedelta

import eccodes
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmark.contracts.base import iso
from benchmark.evidence.ingestion import ingest
from benchmark.evidence.simulation import simulate_plans
from benchmark.readers.reading import ReadOptions
from benchmark.truth import open_truth
from tests.support.simulated import event_plan

MAP = "document.querySelector('[data-map]').wrbMap"
PIXEL = f"""([east, north]) => {{
  const [{{ grid }}, panel] = [{MAP}, {MAP}.panels[0]];
  const [x, y] = panel.pixelOf({{ column: (east - grid.x0) / grid.dx + 0.5, row: (north - grid.y0) / grid.dy + 0.5 }});
  const corner = panel.element.getBoundingClientRect();
  return [corner.x + x, corner.y + y];
}}"""


@pytest.fixture
def browse(page, live_server, sign_in, make_user):
    def open_cube(cube, query=""):
        sign_in(page, make_user("admin"))
        page.goto(f"{live_server.url}/cubes/{cube.pk}/{query}")
        settle(page)

    return open_cube


def settle(page):
    page.locator("[data-map][data-ready][data-loaded]").wait_for(timeout=90_000)
    expect(page.locator(".map-panels")).not_to_contain_text("could not be loaded")


def add_layer(page, name):
    page.get_by_label("Add a layer").first.select_option(name)
    settle(page)


def open_tab(page, title):
    page.get_by_role("button", name=title, exact=True).click()
    expect(page.locator("#tabs .tabs [aria-current]")).to_have_text(title)
    return page.locator("#tabs")


def screen(page):
    return np.asarray(Image.open(io.BytesIO(page.locator(".map-panel").first.screenshot())).convert("RGB"))


def test_a_simulated_cube_shows_every_source(page, browse, db):
    [cube] = simulate_plans("walk", [event_plan()])
    truth = open_truth(cube)
    warning = truth.objects(variable="warning")[-1]
    browse(cube, f"?at={iso(warning.available_time)}&frames=12")
    legend = page.locator(".map-legend").first
    for words in ("radar rain rate", "stations", "lightning flashes", "storm reports", "in force"):
        expect(legend).to_contain_text(words)
    assert (screen(page) == (255, 176, 0)).all(axis=2).sum() > 50  # A severe thunderstorm warning's outline.

    before = screen(page)
    add_layer(page, "infrared brightness temperature")
    assert (screen(page) != before).any(axis=2).mean() > 0.2
    page.reload()
    settle(page)
    page.locator(".map-panel").hover()
    expect(page.locator(".map-readout")).to_contain_text(re.compile(r"brightness temperature [\d.]+ K"))

    for choice, names in (("runs", ("latest run", "latest run −1")), ("members", ("member", "member"))):
        page.get_by_label("Compare").select_option(f"{choice}:ensemble 24 h rain")
        for number, name in enumerate(names):
            expect(page.locator(".map-legend").nth(number)).to_contain_text(name)
        settle(page)
        captions = [page.locator(".map-legend").nth(n).inner_text() for n in (0, 1)]
        assert captions[0] != captions[1]
        assert len({re.search(r"valid .*? UTC", caption)[0] for caption in captions}) == 1

    expect(open_tab(page, "Meteogram")).to_contain_text("mean and range of 5 members")
    expect(open_tab(page, "Plumes and runs").locator("figure").first).to_contain_text("mean of 5 members")
    expect(open_tab(page, "Text").locator("pre")).to_have_text(truth.document(warning)["text"])
    expect(open_tab(page, "Timeline").locator("tbody tr").first).to_contain_text("warning")
    expect(open_tab(page, "Sources")).to_contain_text("convective-model")
    expect(page).to_have_url(re.compile("tab=sources"))


def test_the_june_cube_with_stations_and_exposure(page, browse, real_data):
    box, folder = (-102, 28, -92, 36), real_data / "stations/isd-lite-2019"
    ingest(sorted((real_data / "radar/mrms_preciprate_20190610").iterdir())[-1:], cube="june", bbox=box)
    period = ReadOptions(start=datetime(2019, 6, 9, tzinfo=UTC), end=datetime(2019, 6, 11, tzinfo=UTC))
    files = [folder / f"{name}-2019.gz" for name in ("722590-03927", "722430-12960")]
    ingest(files, cube="june", latency=timedelta(minutes=10), assumed=True, hints=period)
    cube = ingest([real_data / "exposure/co-est2019-alldata.csv"], cube="june", bbox=box, assumed=True).cube
    browse(cube)
    page.get_by_role("button", name="population").click()
    settle(page)

    lines = gzip.decompress(files[0].read_bytes()).decode().splitlines()
    tenths = next(int(line.split()[4]) for line in lines if line.startswith("2019 06 10 01"))
    readout = page.locator(".map-readout")
    page.mouse.move(*page.evaluate(PIXEL, [-96.78, 32.77]))
    expect(readout).to_contain_text(
        "Dallas County, TX: 2,635,516 people"
    )  # The Census Bureau's figure for 2019.
    airport = page.evaluate(PIXEL, [-97.02, 32.9])
    page.mouse.move(*airport)
    expect(readout).to_contain_text(f"temperature {tenths / 10:g} °C")
    page.mouse.click(*airport)
    expect(page).to_have_url(re.compile("station=.*03927"))
    figure = page.locator("#tabs figure").first
    expect(figure.locator("canvas").first).to_be_attached()
    tips = figure.locator("script").text_content().encode().decode("unicode_escape")
    assert f"{tenths / 10:g} °C at 2019-06-10 01:00 UTC" in tips
    expect(open_tab(page, "Timeline")).not_to_contain_text("population")


def test_pass_2_replaces_pass_1_when_it_arrives(page, browse, real_data):
    files = sorted((real_data / "radar/qpe_202208").glob("MRMS_MultiSensor_QPE_01H_Pass*"))
    passes = []
    for file in files:
        handle = eccodes.codes_new_from_message(gzip.decompress(file.read_bytes()))
        passes.append(eccodes.codes_get_values(handle).reshape(3500, 7000).astype(np.float32))
        eccodes.codes_release(handle)
    change = np.where(np.minimum(*passes) >= 0, np.abs(passes[1] - passes[0]), 0)
    row, column = np.unravel_index(change.argmax(), change.shape)
    east, north = float(-129.995 + 0.01 * column), float(54.995 - 0.01 * row)
    cube = ingest(files, cube="passes", bbox=(east - 0.3, north - 0.3, east + 0.3, north + 0.3)).cube
    arrival = max(cube.contents.values_list("available_time", flat=True))
    browse(cube, f"?at={iso(arrival - timedelta(minutes=10))}")
    pictures = []
    for revision, field in enumerate(passes, start=1):
        expect(page.locator(".map-legend")).to_contain_text(f"revision {revision}")
        settle(page)
        page.mouse.move(*page.evaluate(PIXEL, [east, north]))
        expect(page.locator(".map-readout")).to_contain_text(f"rain {field[row, column]:.4g} mm")
        pictures.append(screen(page)[60:])
        page.get_by_role("button", name="+10 min").click()
    assert (pictures[0] != pictures[1]).any(axis=2).mean() > 0.001
