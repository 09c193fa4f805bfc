"""Whatever happens, the last valid work is handed in, and the person is told what was not."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from agentrun.runs.models import Result, StoredEpisode
from annotation.desk import assigning, working
from annotation.desk.models import Assignment
from benchmark.evidence.store import get_blob
from benchmark.tracks.nowcast.probabilities import ProbabilityGrid
from benchmark.tracks.threats import ThreatProbabilities
from tests.support import desk
from tests.support.cubes import moving_storm
from tests.support.desk import click_map, draw_square, press
from tests.support.radar_files import ingest_storm, write_radar

CHAIN = {"mode": "chain", "selection": {"mode": "chain", "protocol": 2}, "languages": ["en"]}


@pytest.fixture
def open_case(wrb, tmp_path, make_study, live_server, page, sign_in, make_user):
    def open_(**study):
        ingest_storm(wrb, tmp_path, frames=13)
        person = make_user("forecaster")
        assignment = assigning.assign(person, make_study("storm", size=1, most_events=3, **study))
        sign_in(page, person)
        page.goto(f"{live_server}/desk/cases/{assignment.pk}/")
        expect(page.locator("#editor")).not_to_be_empty()
        return assignment

    return open_


def saved(page):
    expect(page.locator("#save-state")).to_contain_text("Saved")


def cut_before_the_server(route):
    route.abort()


def cut_after_the_server(route):
    route.fetch()
    route.abort()


def run_out_the_clock():
    StoredEpisode.objects.update(deadline=timezone.now() - timedelta(seconds=1))
    working.end_overdue_cases()


def product_of(result, kind):
    return kind.from_bytes(get_blob(next(iter(result.products.values()))["blob"]))


def reload_offline(page, cut, first_change, second_change):
    """The first change is cut off on its way, and the second never leaves the browser."""
    page.route("**/act/", cut)
    first_change()
    expect(page.locator("#save-state")).to_contain_text("Offline")
    second_change()
    address = page.url
    page.goto("about:blank")
    page.unroute("**/act/", cut)
    page.goto(address)
    expect(page.locator("#news")).to_contain_text("had not reached the server is back")
    saved(page)


def test_a_drawing_outlives_cuts_reloads_a_second_tab_and_the_clock(open_case, page):
    assignment = open_case()
    for number, cut in enumerate((cut_before_the_server, cut_after_the_server)):
        one, other = -200 + 120 * number, -140 + 120 * number
        reload_offline(
            page, cut, lambda x=one: draw_square(page, 20, x), lambda x=other: draw_square(page, 20, x)
        )
        assert len(Assignment.objects.get().draft["contours"]) == 2 * (number + 1)

    tab = page.context.new_page()
    tab.goto(page.url)
    expect(tab.locator(".drawing .contour")).to_have_count(4)
    draw_square(tab, 20, 40)
    saved(tab)
    tab.close()
    click_map(page, (0, 100))
    expect(page.locator("#news")).to_contain_text("changed in another tab")
    expect(page.locator(".drawing .contour")).to_have_count(5)

    press(page, "^50%")
    click_map(page, (40, 0), (90, 40), (40, 60), (40, 0))  # It sticks out of the fifth.
    expect(page.locator("#problem")).to_contain_text("must lie inside the 10%")
    expect(page.locator("#save-state")).to_have_text("Saved, with a problem")
    press(page, "^90%")
    click_map(page, (0, -100), (60, -100), (60, -160))
    saved(page)
    page.reload()
    expect(page.locator(".drawing circle.open")).to_have_count(3)

    page.route("**/act/", cut_before_the_server)
    click_map(page, (0, -160))
    expect(page.locator("#save-state")).to_contain_text("Offline")
    run_out_the_clock()
    page.unroute("**/act/")
    expect(page.locator("#notes")).to_contain_text("contour 6 (50%). Kept: 6.")
    expect(page.locator("#notes")).to_contain_text("closed for you")
    expect(page.locator("#unsent")).to_be_visible()
    result = Result.objects.get(episode=assignment.episode)
    steps = product_of(result, ProbabilityGrid).steps
    assert (result.outcome, len(steps), sorted(set(steps.ravel() / 2))) == ("answered", 3, [0, 10, 90])


def test_in_mid_chain_a_typed_150_is_never_15_and_the_rest_is_handed_in(open_case, page):
    assignment = open_case(**CHAIN)
    while "Warning candidates" not in (title := page.locator("#task-name").inner_text()):
        press(page, "Abstain")
        press(page, "Confirm")
        expect(page.locator("#task-name")).not_to_have_text(title)
    fields = page.get_by_label("The chance at")
    for number, cut in enumerate((cut_before_the_server, cut_after_the_server)):
        one, other = fields.nth(2 * number), fields.nth(2 * number + 1)
        reload_offline(page, cut, lambda box=one: box.fill("20"), lambda box=other: box.fill("40"))
    tab = page.context.new_page()
    tab.goto(page.url)
    tab.get_by_label("The chance at").nth(4).press_sequentially("150", delay=400)
    expect(tab.locator("#problem")).to_contain_text("cannot be “150”")
    tab.close()
    desk.seal(page)
    expect(page.locator("#news")).to_contain_text("changed in another tab")
    press(page, "Seal")
    desk.press_and_wait(page, "Confirm")
    expect(page.locator("#problem")).to_contain_text("cannot be “150”")

    run_out_the_clock()
    page.reload()
    for told in ("was “150”, which could not be used", "got the usual one", "was not reached"):
        expect(page.locator("#notes")).to_contain_text(told)
    expect(page.locator("#unsent")).to_be_hidden()
    result = Result.objects.get(episode=assignment.episode, track="T1")
    given = product_of(result, ThreatProbabilities)
    assert given.probabilities[:5] == pytest.approx(
        [0.2, 0.4, 0.2, 0.4, given.threats[4].climatology], abs=0.003
    )


STUDIES = """
from annotation.desk.studies import create_study
from benchmark.evidence.models import EventCube
from benchmark.contracts.protocol import Protocol
from benchmark.tasks.building import Selection, build_task_set
from benchmark.tasks.families import event_family
from wrb_web.accounts.services import first_admin
event_family(EventCube.objects.get(), Protocol(), "dev")
tasks = build_task_set(Selection(cubes=("storm",), mode="chain", protocol=2, tracks=("T1", "T3")))
create_study(first_admin(), name="Chain", task_set=tasks, size=1, mode="chain", open_to_all=True, agents=[])
"""


def test_work_done_while_the_server_restarts_is_sealed_and_the_chain_goes_on(installation, tmp_path, page):
    radar = write_radar(tmp_path / "storm.nc", moving_storm(13))
    installation.wrb("ingest", radar, "--cube", "storm", "--latency", "5min")
    installation.shell(STUDIES)
    installation.up(only="web")
    installation.sign_in(page)
    page.goto(f"{installation.url}/desk/")
    press(page, "Start the next case")
    press(page, "No threat")
    desk.seal(page)
    expect(page.locator("#task-name")).to_contain_text("(2 of 2)")
    installation.interrupt()
    page.get_by_label("Action at").first.select_option(index=1)
    expect(page.locator("#save-state")).to_contain_text("Offline")
    installation.up(only="web")
    saved(page)
    desk.seal(page)
    expect(page.locator("h1")).to_have_text("The case is sealed")
    outcomes = "SELECT outcome, metrics FROM runs_result ORDER BY position"
    (first, _), (second, metrics) = installation.sql(outcomes)
    alerts = next(metric["sums"]["total"] for metric in metrics if metric["family"] == "alerts_issued")
    assert (first, second, alerts) == ("answered", "answered", 1)
