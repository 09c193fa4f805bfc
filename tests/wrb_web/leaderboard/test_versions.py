import io
import json
import os
import subprocess
import sys

import pytest
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from playwright.sync_api import expect

from agentrun.runs.models import LedgerEntry, Run
from benchmark.contracts.base import file_sha256
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from benchmark.partners.models import Access, PartnerGroup
from benchmark.ranking.bundle import seal_of
from benchmark.tasks.models import Family
from tests.support.radar_files import ingest_storm
from wrb_web.leaderboard import bundles, publishing
from wrb_web.leaderboard.models import Release, Version


def run_agents(wrb, cube="storm", agents=("fixed-sop", "persistence")):
    return [
        wrb("run", "--agent", agent, "--cube", cube, "--track", "T1", "--limit", "2")["run"]
        for agent in agents
    ]


@pytest.fixture
def runs(wrb, tmp_path):
    ingest_storm(wrb, tmp_path)
    return run_agents(wrb)


@pytest.fixture
def bundle(wrb, runs, tmp_path):
    wrb("leaderboard", "publish", "v1")
    wrb("leaderboard", "export", "v1", tmp_path / "bundle")
    return tmp_path / "bundle"


def test_version_one_is_unchanged_after_its_correction(runs, live_server, page, sign_in, make_user):
    sign_in(page, make_user("admin"))
    page.goto(f"{live_server}/")
    page.get_by_role("link", name="Publish a version").click()
    page.get_by_label("Name").fill("v1")
    for agent in ("persistence", "fixed-sop"):
        page.get_by_label(f"{agent} on storm").check()
    page.get_by_label("Readable without signing in").check()
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".verdicts")).not_to_contain_text("Fails")
    page.get_by_role("button", name="Publish for good").click()
    before, text = page.locator("#board-figures").inner_text(), Version.objects.get().text
    assert "persistence" in before and "Unreliable" in before

    page.get_by_role("link", name="Correct this version").click()
    page.get_by_label("Name").fill("v2")
    page.get_by_label("persistence on storm").uncheck()
    page.get_by_label(
        "Readable without signing in"
    ).uncheck()  # A correction starts as public as its version.
    page.get_by_label("Note or erratum").fill("persistence was entered by mistake.")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("tr", has_text="removed")).to_contain_text("persistence")
    page.get_by_role("button", name="Publish for good").click()
    expect(page.locator("#board-figures")).not_to_contain_text("persistence")

    page.get_by_role("link", name="v1").first.click()
    expect(page.get_by_text("superseded by v2")).to_be_visible()
    assert (page.locator("#board-figures").inner_text(), Version.objects.get(name="v1").text) == (
        before,
        text,
    )
    page.context.clear_cookies()
    page.reload()
    expect(page.get_by_text("a correction that is not public yet")).to_be_visible()
    expect(page.locator("a[href*='/v2/']")).to_have_count(0)
    page.locator(".board td a").first.click()
    page.locator("td a:has(code)").first.click()
    expect(page.locator(".timeline")).to_contain_text("run_nowcast")
    page.goto(f"{live_server}/leaderboard/v2/")
    assert "/sign-in/" in page.url


def test_the_database_refuses_any_change_and_a_name_is_used_once(wrb, bundle, client):
    for statement in ("UPDATE leaderboard_version SET text = ''", "DELETE FROM leaderboard_version_runs"):
        with pytest.raises(IntegrityError, match="immutable"), transaction.atomic():
            connection.cursor().execute(statement)
    for arguments, cause in (
        (["v1"], "cannot change"),
        (["../x"], "cannot name"),
        (["v2", "--supersedes", "v1"], "erratum"),
    ):
        with pytest.raises(Refusal, match=cause):
            wrb("leaderboard", "publish", *arguments)
    assert client.get("/api/leaderboard/v1/").status_code == 401
    Release.objects.update(public=True)
    assert client.get("/api/leaderboard/").content == (bundle / "version.json").read_bytes()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda: Run.objects.update(state="cancelled"), "cancelled, not finished"),
        (lambda: LedgerEntry.objects.filter(seq=2).update(text="{}"), "not a ledger entry"),
        (lambda: Family.objects.update(split="test"), "not its own"),
        (
            lambda: EventCube.objects.get().contents.update(available_time=None, basis="unknown"),
            "retrospective_only",
        ),
    ],
)
def test_each_check_can_stop_a_version(wrb, runs, spoil, cause):
    connection.cursor().execute("SET LOCAL session_replication_role = replica")
    spoil()
    with pytest.raises(Refusal, match=cause):
        wrb("leaderboard", "publish", "v1", "--run", *runs)
    assert not Version.objects.exists()


def edit_first_line(path, change):
    first, *rest = path.read_text().splitlines()
    change(line := json.loads(first))
    path.write_text("\n".join([json.dumps(line), *rest]) + "\n")


def reseal(item):
    item["utility"] += 0.001
    item["seal"] = seal_of(item)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("items.jsonl", lambda item: item.update(utility=0.0), "the item of fixed-sop for point-rain"),
        ("items.jsonl", reseal, "rows[fixed-sop].scores.T1.value is stated as"),
        ("items.jsonl", lambda item: item["answer"].update(forecast="a-1"), "not what its ledger records"),
        ("ledgers.jsonl", lambda line: line["entries"].pop(), "the ledger of episode"),
        (
            "version.json",
            lambda version: version["boards"][0]["rows"][0]["costs"].update(cost=0.1),
            "costs.cost is stated as 0.1",
        ),
        ("protocol.json", lambda protocol: protocol.update(family_days=1), "not the protocol"),
    ],
)
def test_the_check_names_what_was_altered_even_with_a_mended_manifest(bundle, name, change, cause):
    assert bundles.check(bundle)["faults"] == []
    edit_first_line(bundle / name, change)
    assert f"{name} was altered" in bundles.check(bundle)["faults"][0]
    manifest = json.loads((bundle / "manifest.json").read_text())
    manifest["files"][name] = file_sha256(bundle / name)
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    assert cause in "\n".join(bundles.check(bundle)["faults"])


def test_a_correction_starts_from_its_versions_runs(wrb, runs, client_as):
    assert wrb("leaderboard", "publish", "v1", "--run", runs[0], runs[0])["runs"] == 1
    admin, first = client_as("admin"), Version.objects.get()
    form = admin.get("/versions/new/?corrects=v1").context["form"]
    assert list(map(str, form.initial["runs"])) == runs[:1] and f"run {runs[1][:8]}" in str(form["runs"])
    refused = admin.post("/versions/new/", {"name": "v2", "runs": runs, "supersedes": first.pk})
    assert "needs an erratum" in refused.context["form"].errors["note"][0]
    assert wrb("leaderboard", "publish", "v2", "--supersedes", "v1", "--note", "A slip")["runs"] == 1
    with pytest.raises(Refusal, match="v1 is already corrected by v2"):
        wrb("leaderboard", "publish", "v3", "--supersedes", "v1", "--note", "Again")


def test_the_loser_of_a_race_for_a_name_is_told_so(wrb, runs, monkeypatch):
    def draft_while_another_publishes(*arguments):
        monkeypatch.setattr(publishing, "draft", draft)
        wrb("leaderboard", "publish", "v1")
        return draft(*arguments)

    draft = publishing.draft
    monkeypatch.setattr(publishing, "draft", draft_while_another_publishes)
    with pytest.raises(Refusal, match="'v1' is published and cannot change"):
        wrb("leaderboard", "publish", "v1")


def test_the_command_refuses_a_run_that_the_page_does_not_offer_and_a_zip(wrb, runs, tmp_path):
    Run.objects.filter(pk=runs[0]).update(experiment="E1")
    with pytest.raises(Refusal, match="an experiment's"):
        wrb("leaderboard", "publish", "v1", "--run", *runs)
    (archive := tmp_path / "v1.zip").touch()
    with pytest.raises(Refusal, match="unzip"):
        bundles.check(archive)


def test_hidden_answers_stay_out_until_released(wrb, tmp_path, client_as):
    ingest_storm(wrb, tmp_path, split="test")
    run_agents(wrb)
    wrb("leaderboard", "publish", "v1")
    wrb("leaderboard", "export", "v1", folder := tmp_path / "sealed")
    item = json.loads((folder / "items.jsonl").read_text().splitlines()[0])
    assert (item["answer"], item["metrics"], (folder / "ledgers.jsonl").read_text()) == (None, [], "")
    assert bundles.check(folder)["faults"] == []
    reader, address = client_as("expert"), f"/leaderboard/v1/episodes/{item['episode']}/"
    assert reader.get(address).status_code == 404
    client_as("admin").post("/versions/v1/release/", {"labels": ""})
    assert reader.get(address).status_code == 200
    assert "no longer an uncontaminated test" in reader.get("/leaderboard/v1/").text
    wrb("leaderboard", "export", "v1", opened := tmp_path / "open")
    assert (opened / "ledgers.jsonl").read_text() and bundles.check(opened)["faults"] == []


def test_partner_data_is_open_to_its_group_alone_and_logged(wrb, runs, tmp_path, client_as):
    member, outsider, cube = client_as("researcher"), client_as("researcher"), EventCube.objects.get()
    client_as("admin").post(
        "/manage/partners/", {"name": "Grid", "members": [member.user.pk], "cubes": [cube.pk]}
    )
    assert PartnerGroup.objects.get().cubes.get() == cube
    assert wrb("leaderboard", "publish", "v1")["boards"] == []
    wrb("leaderboard", "export", "v1", tmp_path / "bundle")
    assert not any(b"fixed-sop" in path.read_bytes() for path in (tmp_path / "bundle").glob("*.*"))
    for client, allowed in ((member, True), (outsider, False)):
        assert ("fixed-sop" in client.get("/leaderboard/v1/?partner").text) == allowed
        assert (client.get(f"/cubes/{cube.pk}/", follow=True).status_code == 200) == allowed
        assert client.get(f"/runs/{runs[0]}/").status_code == 404
    assert set(Access.objects.values_list("user", flat=True)) == {member.user.pk}


def test_a_version_of_real_data_keeps_its_boards_apart_and_checks_without_a_database(
    wrb, real_data, tmp_path
):
    cases = real_data / "cases"
    wrb("ingest", cases / "mrms_storm_01", "--cube", "storm", "--latency", "0min", "--assumed")
    wrb("ingest", cases / "mch_20150515", "--cube", "swiss", "--latency", "5min")
    for cube, case in (("nordic", "nordic_wind"), ("uw", "uw_temperature")):
        wrb("ingest", cases / case / "forecasts.csv.gz", "--cube", cube, "--latency", "7h")
        wrb("ingest", cases / case / "observations.csv.gz", "--cube", cube, "--latency", "1h")
    for agent in ("fixed-sop", "always-abstain"):
        for cube, track in (("storm", "T1"), ("swiss", "T1"), ("nordic", "T2"), ("uw", "T2")):
            wrb("run", "--agent", agent, "--cube", cube, "--track", track, "--limit", "2")
    boards = wrb("leaderboard", "publish", "real")["boards"]
    found = {(b["axes"]["data"], b["axes"]["tier"], b["axes"]["availability"]): b["columns"] for b in boards}
    assert found == {
        ("real", "core", "assumed"): ["T1"],
        ("real", "core", "known"): ["T2"],
        ("real", "international", "known"): ["T1", "T2"],
    }
    assert not any(board["reliable"] for board in boards)
    wrb("leaderboard", "export", "real", folder := tmp_path / "bundle")
    nowhere = {
        **os.environ,
        "WRB_HOME": str(tmp_path / "home"),
        "WRB_DATABASE_URL": f"postgresql:///none?host={tmp_path}",
    }

    def check():
        command = [sys.executable, "-m", "wrb_web", "leaderboard", "check", folder]
        return subprocess.run(command, env=nowhere, capture_output=True, text=True)

    assert check().returncode == 0
    edit_first_line(folder / "items.jsonl", lambda item: item.update(utility=item["utility"] / 2))
    assert ((done := check()).returncode, "was altered" in done.stdout) == (1, True)


def test_the_check_names_an_altered_page_and_a_stray_ledger(bundle):
    page = bundle / "index.html"
    page.write_text(page.read_text().replace('class="score">', 'class="score">9', 1))
    with (bundle / "ledgers.jsonl").open("a") as stream:
        stream.write('{"episode": "stray", "entries": []}\n')
    faults = "\n".join(bundles.check(bundle)["faults"])
    assert "index.html shows 9" in faults and "episode stray twice, or without an item" in faults


def test_what_is_published_is_what_was_previewed(wrb, runs, client_as):
    admin = client_as("admin")
    form = admin.get("/versions/new/").context["form"]
    assert " checked" not in str(form["runs"]) and "by admin;" in str(form["runs"])

    def send(runs, **more):
        return admin.post("/versions/new/", {"name": "v1", "runs": runs, **more}, follow=True)

    first = send(runs[:1]).context["job"].pk
    for page in (send(runs, publish=""), changed := send(runs, publish="", previewed=first)):
        assert "Nothing was published" in page.text and not Version.objects.exists()
    previewed = changed.context["job"].pk
    Run.objects.filter(pk=runs[0]).update(unranked="Since the preview")
    assert "have changed since their preview" in send(runs, publish="", previewed=previewed).text
    Run.objects.update(unranked="")
    send(runs[::-1], publish="", previewed=previewed)
    assert Version.objects.get().document["boards"] == changed.context["draft"]["boards"]


def test_the_command_previews_without_publishing(wrb, runs):
    preview = wrb("leaderboard", "publish", "v1", "--preview")
    assert {run["run"] for run in preview["runs"]} == set(runs) and not Version.objects.exists()
    call_command("leaderboard", "publish", "v1", "--preview", stdout=(text := io.StringIO()))
    assert "persistence: T1 " in text.getvalue() and "ok    Every run may be disclosed" in text.getvalue()
    wrb("leaderboard", "publish", "v1")
    assert Version.objects.get().document["boards"] == preview["boards"]


@pytest.mark.parametrize("flag", [{"spoiled": True}, {"experiment": "E1"}])
def test_publish_itself_refuses_a_barred_run(runs, make_user, flag):
    Run.objects.filter(pk=runs[0]).update(**flag)
    with pytest.raises(Refusal, match=r"is spoiled|an experiment's"):
        publishing.publish(make_user("admin"), "v1", list(Run.objects.all()))
