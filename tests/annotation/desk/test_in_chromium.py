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
from tests.support import desk
from tests.support.desk import answer_afterwards, click_map, draw_square, look, press, seal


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
    page.keyboard.press("Escape")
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
    page.locator(".events button").nth(1).click()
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
    press(page, "Check it")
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
    result = Result.objects.get()
    expect(page.locator(".own-score")).to_have_text(f"{100 * (1 - result.utility / result.floor):z,.0f}")
    expect(page.get_by_text("beam-blockage")).to_be_visible()
    look(page, "debrief")


def test_a_newcomer_practises_with_feedback_and_works_the_demos_chain(
    live_server, page, sign_in, make_user, run_jobs
):
    samples.make_demo_studies(make_user("admin"))
    run_jobs()
    sign_in(page, make_user("forecaster"))
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto(f"{live_server}/")
    look(page, "desk-home")
    press(page, "Practise")
    expect(page.locator("#editor")).to_contain_text("The map is empty until you buy")
    press(page, "Seal")
    expect(page.locator("#confirm")).to_contain_text("3 of 3 events have no contour")
    press(page, "Go back")
    desk.buy(page)
    expect(page.locator(".map-legend")).to_contain_text("rain rate")
    position = page.locator(".map-position").inner_text()
    page.locator(".events button").nth(1).click()
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".map-position")).not_to_have_text(position)
    page.keyboard.press("Space")
    expect(page.locator(".map-play")).to_have_text("Pause")
    page.keyboard.press("Space")
    for level, size in (("^30%", 110), ("^70%", 60)):
        press(page, level)
        draw_square(page, size)
    look(page, "desk-practice")
    seal(page)
    desk.open_debrief(page)
    expect(page.locator("#events [aria-current]")).to_contain_text("8 mm/h")
    expect(page.locator(".shortfalls")).to_contain_text("Most was lost on rain of")
    assert not Result.objects.exists()

    chains = Study.objects.get(mode="chain")
    page.goto(f"{live_server}/desk/")
    page.locator("form", has_text=chains.name).get_by_role("button").click()
    expect(page.locator("#task-name")).to_contain_text("(1 of 4)")
    for number, stored in enumerate(Assignment.objects.first().case.stored_tasks(), 1):
        expect(page.locator("#task-name")).to_contain_text(f"({number} of 4)")
        desk.answer(page, stored.task)
        look(page, f"desk-chain-{number}")
        seal(page)
    answer_afterwards(page)
    scored = list(Result.objects.order_by("position"))
    assert [(one.track, one.outcome) for one in scored] == [(f"T{n}", "answered") for n in (0, 1, 3, 4)]
    assert scored[0].utility == 1
    desk.open_debrief(page)
    expect(page.locator(".own-score")).to_have_count(4)
