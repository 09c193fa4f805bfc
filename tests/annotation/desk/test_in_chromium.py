import os
import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from agentrun.runs.models import Result
from annotation.desk import samples, studies
from annotation.desk.models import Assignment, Study
from benchmark.displays.viewing import handle_of
from benchmark.evidence.models import EventCube
from benchmark.tasks.families import event_family
from benchmark.tasks.protocols import current_protocol
from benchmark.truth import open_cube

expect.set_options(timeout=40_000)


def look(page, name):
    if folder := os.environ.get("WRB_SCREENSHOTS"):
        page.wait_for_timeout(2500)
        page.screenshot(path=f"{folder}/desk-{name}.png")


def press(page, name):
    page.get_by_role("button", name=re.compile(name)).first.click()


def click_map(page, *points):
    box = page.locator(".map-panel").first.bounding_box()
    for x, y in points:
        page.mouse.click(box["x"] + box["width"] / 2 + x, box["y"] + box["height"] / 2 + y)


def draw_square(page, size):
    corners = [(-size, -size), (size, -size), (size, size), (-size, size)]
    click_map(page, *corners, corners[0])


def seal(page):
    press(page, "Seal")
    page.keyboard.press("Enter")


def answer_afterwards(page):
    page.get_by_label("No", exact=True).check()
    page.get_by_label("3 Moderately").check()
    press(page, "Send")


def record_traffic(page):
    traffic = []

    def keep(route):
        response = route.fetch()
        traffic.append((route.request.url, response.body()))
        route.fulfill(response=response)

    page.route(re.compile(r"/desk/cases/"), keep)
    return traffic


def test_a_real_nowcast_by_mouse_and_keyboard_with_a_reload_and_a_dropped_connection(
    wrb, real_data, make_study, live_server, page, sign_in, make_user
):
    june = sorted((real_data / "radar" / "mrms_preciprate_20190610").rglob("*.grib2*"))[::5]
    wrb("ingest", *june, "--cube", "famous-june", "--bbox", -100, 30, -95, 34)
    wrb(
        "ingest",
        real_data / "exposure" / "co-est2019-alldata.csv",
        "--cube",
        "famous-june",
        "--assumed",
        "--bbox",
        -100,
        30,
        -95,
        34,
    )
    cube = EventCube.objects.get()
    event_family(cube, current_protocol().rules, "dev")
    study = make_study("famous-june", size=1, fault="beam-blockage")
    study.cases.filter(fault="").delete()
    studies.play_agents(study, ["fixed-sop"], lambda *_: None)
    sign_in(page, make_user("forecaster"))
    page.goto(f"{live_server}/")
    traffic = record_traffic(page)
    press(page, "Start the next case")
    expect(page.locator("#credits")).to_have_text("12.00 of 12")
    assert not [url for url, _ in traffic if "/layer/" in url]
    press(page, "Buy mrms")
    expect(page.locator(".map-legend")).to_contain_text("rain rate")
    draw_square(page, 80)
    press(page, "50%")
    click_map(page, (40, 0), (140, 0), (140, 40), (40, 0))
    expect(page.locator("#problem")).to_contain_text("must lie inside the 10%")
    page.keyboard.press("Control+z")
    expect(page.locator("#problem")).to_be_hidden()
    for key in ("+", "+", "v", "Shift+ArrowRight", "v", "Shift+ArrowDown", "v", "c", "0"):
        page.keyboard.press(key)
    expect(page.locator(".drawing .contour")).to_have_count(2)
    corner = page.locator(".drawing .vertex").first.bounding_box()
    page.mouse.move(corner["x"] + 5, corner["y"] + 5)
    page.mouse.down()
    page.mouse.move(corner["x"] - 30, corner["y"] - 20)
    page.mouse.up()
    expect(page.locator("#save-state")).to_have_text("Saved")
    moved = Assignment.objects.get().draft["contours"][0]["ring"]
    assert moved[0][0] < moved[3][0]

    page.reload()
    expect(page.locator(".drawing .contour")).to_have_count(2)
    expect(page.locator("#save-state")).to_have_text("Saved")
    page.route("**/act/", dropped := lambda route: route.abort())
    page.get_by_label(re.compile("Event, within")).select_option("1")
    press(page, "Track a storm")
    click_map(page, (0, 0))
    page.keyboard.press("ArrowLeft")
    click_map(page, (-4, 3))
    expect(page.locator("#editor")).to_contain_text(re.compile(r"Moving toward 5\d°"))
    expect(page.locator("#save-state")).to_contain_text("Offline")
    page.unroute("**/act/", dropped)
    expect(page.locator("#save-state")).to_have_text("Saved")
    page.get_by_label("Preview the grid").check()
    expect(page.locator(".map-panel")).to_have_count(2)
    press(page, "Ask the verifier")
    expect(page.locator("#findings")).to_contain_text("finds nothing")
    look(page, "nowcast")
    assert len(Assignment.objects.get().draft["contours"]) == 3
    seal(page)
    answer_afterwards(page)
    page.unroute_all(behavior="ignoreErrors")

    text = "\n".join(f"{url} {body.decode(errors='ignore')}" for url, body in traffic)
    everything = open_cube(cube).truth().objects()
    later = [o for o in everything if o.available_time > study.cases.get().decision_time]
    secrets = [
        "famous",
        str(cube.pk),
        "blockage",
        "2019-",
        '"dev"',
        "split",
        *(o.sha256 for o in everything),
        *map(handle_of, later),
    ]
    assert later and [secret for secret in secrets if secret in text] == []
    frames = [parse_qs(urlsplit(url).query) for url, _ in traffic if "/layer/" in url]
    assert frames and all(query["frame"][0].startswith("mrms/") for query in frames)
    assert (
        max(re.findall(r'"(?:valid|available)_time": "([^"]+)"', text))
        <= re.search(r'"decision_time": "([^"]+)"', text)[1]
    )

    page.get_by_role("link", name="See the debrief").click()
    expect(page.locator(".own-score")).to_have_text(f"{Result.objects.get().utility:.3g}")
    expect(page.get_by_text("beam-blockage")).to_be_visible()
    look(page, "debrief")


def test_the_demo_is_three_clicks_from_drawing_and_its_chain_is_worked_to_sealed_scores(
    live_server, page, sign_in, make_user
):
    samples.make_demo_studies(make_user("admin"))
    sign_in(page, make_user("forecaster"))
    page.goto(f"{live_server}/")
    press(page, "Start the next case")
    expect(page.locator("#editor")).to_contain_text("The map is empty until you buy")
    press(page, "Seal")
    expect(page.locator("#confirm")).to_contain_text("events have no contour")
    press(page, "Go back")
    press(page, "Buy radar precipitation rate")
    expect(page.locator(".map-legend")).to_contain_text("rain rate")
    click_map(page, (0, 0))
    expect(page.locator(".drawing circle.open")).to_have_count(1)
    press(page, "^Run")
    expect(page.locator("#editor")).to_contain_text("Drawn over a tool's forecast")
    look(page, "demo")
    seal(page)
    answer_afterwards(page)

    chains = Study.objects.get(mode="chain")
    page.goto(f"{live_server}/desk/")
    page.locator("form", has_text=chains.name).get_by_role("button").click()
    expect(page.locator("#task-name")).to_contain_text("(1 of 5)")
    tasks = [stored.task for stored in Assignment.objects.first().case.stored_tasks()]
    asked = tasks[0].params
    press(page, f"Buy {asked['source']} {asked['variable'].replace('_', ' ')}")
    expect(page.get_by_role("button", name=re.compile("^Check"))).to_have_count(1)
    tools = page.locator("#tool-form")
    if tasks[0].contract == "exceedance-map":
        press(page, "^evaluate")
        tools.get_by_label("expression").fill(f"x >= {asked['query']['threshold']}")
        tools.get_by_label("fields").fill(
            page.evaluate("JSON.stringify({x: desk.wrbDesk.artifacts()[0].artifact})")
        )
    else:
        press(page, "^statistics")
        tools.get_by_label("statistic").select_option(asked["query"]["statistic"])
        for name, value in page.evaluate("desk.wrbDesk.params.query").items():
            if value and name != "statistic":
                tools.get_by_label(name).fill(str(value))
    tools.get_by_role("button", name=re.compile("Run")).click()
    page.locator("#editor").get_by_label("Result").select_option(index=1)
    if tasks[0].contract != "exceedance-map":
        press(page, "^Convert")
        expect(page.locator("#editor").get_by_label("Unit", exact=True)).to_have_value(asked["units"])
    look(page, "t0")
    seal(page)

    expect(page.locator("#task-name")).to_contain_text("T1 warning candidates")
    if asked["variable"] != "precipitation_rate":
        press(page, "Buy radar precipitation rate")
    press(page, "Fill in from the nowcast")
    expect(page.locator("#editor input").first).not_to_have_value("")
    page.locator("#editor input").first.fill("85")
    page.reload()
    expect(page.locator("#editor input").first).to_have_value("85")
    seal(page)

    expect(page.locator("#task-name")).to_contain_text("T2")
    variable = tasks[2].params.get("basis", tasks[2].params)["variable"]
    press(page, f"Buy ensemble {variable.replace('_', ' ')} for")
    press(page, "^Blend")
    expect(page.locator("#editor")).to_contain_text("Spread")
    if step := {
        "hazard-outlook": "Fill in from the blend",
        "scenarios": "Make scenarios",
        "model-weights": None,
    }.get(tasks[2].contract, "Calibrate"):
        with page.expect_response(
            lambda response: (
                '"action":"draft"' in (response.request.post_data or "")
                and "artifact" in response.request.post_data
            )
        ):
            press(page, step)
    look(page, "t2")
    page.wait_for_timeout(1500)
    seal(page)

    expect(page.locator("#task-name")).to_contain_text("T3")
    press(page, "Least expense")
    expect(page.locator("#editor")).to_contain_text("residual risk")
    look(page, "t3")
    seal(page)

    expect(page.locator("#task-name")).to_contain_text("T4")
    page.locator("#editor textarea").press_sequentially("Rain may come.")
    expect(page.locator("#editor")).to_contain_text("14 characters")
    look(page, "t4")
    seal(page)
    answer_afterwards(page)
    scored = list(Result.objects.filter(episode__assignment__case__study=chains).order_by("position"))
    assert [(result.track, result.outcome) for result in scored] == [(f"T{n}", "answered") for n in range(5)]
    assert scored[0].utility == 1
    press(page, "Give them up") if page.get_by_role(
        "button", name="Give them up"
    ).count() else page.get_by_text("See the debrief").click()
    expect(page.locator(".own-score")).to_have_count(5)
