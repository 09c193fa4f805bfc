"""Work that a page hands to a worker, and a version's items as rows."""

import shutil
import tracemalloc

import pytest
from playwright.sync_api import expect

from agentrun.viewer import run_views
from tests.support.radar_files import ingest_storm
from wrb_web.jobs import services as jobs
from wrb_web.leaderboard import bundles
from wrb_web.leaderboard.item_file import stored_items
from wrb_web.leaderboard.items import CubeFacts, Gathered
from wrb_web.leaderboard.models import ListedItem, Version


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
    page.get_by_label("persistence on storm").check()
    for button, outcome in (("Preview", ".verdicts"), ("Publish for good", "#board-figures")):
        page.get_by_role("button", name=button).click()
        page.wait_for_selector("progress")
        expect(page.get_by_label("Name")).to_have_value("v1")
        page.screenshot(path=tmp_path / "waiting.png", full_page=True)
        run_jobs()
        page.wait_for_selector(outcome)


def test_an_entrys_first_result_counts_and_later_runs_add_only_new_tasks(wrb, runs):
    again = wrb("run", "--agent", "persistence", "--cube", "storm", "--track", "T1", "--limit", 3)["run"]
    wrb("leaderboard", "publish", "v1")
    items = [item for item in stored_items(Version.objects.get())[1] if item["entry"] == "persistence"]
    assert [item["run"] for item in items] == [runs[0], runs[0], again]
    assert len({item["task"] for item in items}) == 3


def _item(task, hidden):
    texts = dict.fromkeys(("entry", "family", "case", "cube", "track", "hazard"), "a")
    return {
        **texts,
        "task": task,
        "hidden": hidden,
        "board": {},
        "metrics": [],
        "answer": None,
        "products": {},
    }


def test_a_persons_hidden_item_does_not_hide_its_task(tmp_path):
    gathered = Gathered(tmp_path / "items.gz", {"a": CubeFacts({"data": "real"}, "elsewhere", (), False)})
    for task, hidden in (("open", True), ("open", False), ("open", True), ("test", True)):
        gathered.add(_item(task, hidden), {})
    gathered.items.close()
    assert (gathered.card["tasks"], gathered.card["hidden_tasks"]) == (2, 1)


def test_gathering_does_not_hold_the_items(tmp_path):
    gathered = Gathered(tmp_path / "items.gz", {})
    tracemalloc.start()
    for number in range(1000):
        gathered.add({**_item("one", False), "answer": f"{number:20000}"}, {})
    gathered.items.close()
    read, (_, peak) = sum(len(item["answer"]) for item in gathered.items), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert read == 20_000_000 and peak < read / 10


def test_a_worker_builds_a_bundle_once(
    live_server, page, runs, wrb, sign_in, make_user, run_jobs, monkeypatch, tmp_path
):
    wrb("leaderboard", "publish", "v1")
    monkeypatch.setattr(jobs, "workers_running", lambda: True)
    monkeypatch.setattr(jobs, "_send", lambda job: None)
    sign_in(page, make_user("researcher"))
    page.goto(f"{live_server}/leaderboard/v1/")
    page.get_by_role("link", name="Bundle").click()
    page.wait_for_url("**/bundle/?page")
    run_jobs()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download v1.zip").click()
    shutil.unpack_archive(download.value.path(), tmp_path / "bundle", "zip")
    assert bundles.check(tmp_path / "bundle")["faults"] == []
    assert jobs.Job.objects.filter(kind="leaderboard.bundle").count() == 1
