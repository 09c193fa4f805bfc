"""Work that a page hands to a worker, and a version's items as rows."""

import pytest
from playwright.sync_api import expect

from agentrun.viewer import run_views
from tests.support.radar_files import ingest_storm
from wrb_web.jobs import services as jobs
from wrb_web.leaderboard.models import ListedItem


@pytest.fixture
def runs(wrb, tmp_path):
    ingest_storm(wrb, tmp_path)
    agents = ("persistence", "extrapolation")
    return [
        wrb("run", "--agent", name, "--cube", "storm", "--track", "T1", "--limit", 2)["run"]
        for name in agents
    ]


def test_a_version_from_before_its_rows_shows_the_same_items(wrb, runs, client_as):
    wrb("leaderboard", "publish", "v1")
    reader = client_as("researcher")
    shown = reader.get("/leaderboard/v1/1/2/").context["items"]
    ListedItem.objects.all().delete()
    assert len(shown) == 2 and reader.get("/leaderboard/v1/1/2/").context["items"] == shown
    assert ListedItem.objects.count() == 4


def test_pages_wait_for_a_worker(
    live_server, page, runs, sign_in, make_user, run_jobs, monkeypatch, tmp_path
):
    sign_in(page, make_user("admin"))
    page.goto(against := f"{live_server}/runs/{runs[0]}/against/{runs[1]}/")
    at_once = page.locator("table").inner_text()
    monkeypatch.setattr(run_views, "MOST_COMPARED_AT_ONCE", 1)
    page.goto(against)
    expect(page.get_by_text("a worker compares them")).to_be_visible()
    run_jobs()
    expect(page.locator("table")).to_have_text(at_once, use_inner_text=True, timeout=60_000)

    monkeypatch.setattr(jobs, "run_inline", lambda job: None)
    page.goto(f"{live_server}/versions/new/")
    page.get_by_label("Name").fill("v1")
    for button, outcome in (("Preview", ".verdicts"), ("Publish for good", "#board-figures")):
        page.get_by_role("button", name=button).click()
        page.wait_for_selector("progress")
        expect(page.get_by_label("Name")).to_have_value("v1")
        page.screenshot(path=tmp_path / "waiting.png", full_page=True)
        run_jobs()
        page.wait_for_selector(outcome)
