import json
import re

from playwright.sync_api import expect

from agentrun.runs.models import Run
from benchmark.evidence.simulation import simulate

SLOW = {"timeout": 90_000}


def coloured_pixels(page, container):
    page.wait_for_function(
        """selector => [...document.querySelectorAll(selector + ' canvas')].some(canvas => canvas.width &&
            canvas.getContext('2d')?.getImageData(0, 0, canvas.width, canvas.height).data.some(
                (value, at, all) => at % 4 == 0 && all[at + 3] > 200 && Math.abs(value - all[at + 1]) > 80))""",
        arg=container,
        **SLOW,
    )


def test_a_run_on_the_real_june_radar_is_started_from_the_page_and_played_by_celery(
    installation, real_data, page
):
    june = real_data / "radar" / "mrms_preciprate_20190610"
    installation.wrb("ingest", june, "--cube", "june", "--bbox", -102, 28, -92, 36)
    installation.up()
    installation.sign_in(page)
    page.goto(f"{installation.url}/runs/new/")
    page.get_by_label("Tasks", exact=True).select_option("")
    page.get_by_label("Cubes", exact=True).select_option("june")
    page.get_by_label("Protocol", exact=True).select_option("1")
    page.get_by_label("T1 Nowcast").check()
    page.get_by_label("Most episodes").fill("2")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#run-progress")).to_be_visible()
    expect(page.locator("h1")).to_contain_text("Finished", **SLOW)
    assert float(page.locator(".stat", has_text="T1 Nowcast").locator(".stat-value").inner_text()) > 0
    coloured_pixels(page, "#comparison")
    page.get_by_role("link", name="Episode 1").click()
    expect(page.locator(".timeline")).to_contain_text("run_nowcast")


def test_a_researcher_traces_a_violation_in_a_chain_to_its_evidence_and_its_clean_twin(
    wrb, live_server, page, sign_in, make_user
):
    simulate("trial", events=1, seed=1)
    chain = (
        "run",
        "--agent",
        "fixed-sop",
        "--cube",
        "trial",
        "--mode",
        "chain",
        "--limit",
        "1",
        "--track",
        "T1",
        "T3",
        "T4",
    )
    clean, faulty = wrb(*chain), wrb(*chain, "--fault", "wrong-unit")
    assert (clean["critical_violations"], faulty["critical_violations"] > 0) == (0, True)
    assert wrb("rescore", faulty["run"][:8])["differences"] == []
    assert {row["score"] for row in wrb("compare", clean["run"], faulty["run"])["rows"]} == {"T1", "T3", "T4"}

    sign_in(page, make_user("admin"))
    page.goto(f"{live_server}/runs/{faulty['run']}/")
    page.get_by_label("Show").select_option("violation")
    page.get_by_role("button", name="Filter").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export as JSON Lines").click()
    assert (
        json.loads(download.value.path().read_text())["head"]
        == Run.objects.get(pk=faulty["run"]).episodes.get().head
    )
    page.get_by_role("link", name="Episode 1").first.click()
    expect(page.locator(".chain")).to_contain_text("first error")
    page.locator(".node.evidence.violation").first.click()
    expect(page.locator("#node .notice.error").first).to_be_visible(**SLOW)
    expect(page.locator("#node [data-map]")).to_be_visible()
    page.get_by_role("link", name=re.compile("Caused by entry")).first.click()
    expect(page.locator("tr:target")).to_contain_text("fetch")
    page.get_by_role("link", name=re.compile("Beside fixed-sop.*clean")).click()
    expect(page.locator("#divergence")).to_contain_text("another result")
