"""Each contract, from the desk to the debrief, the run viewer and the labelling screen."""

import re

import pytest
from playwright.sync_api import expect

from agentrun.runs.models import Result, Run
from agentrun.runs.services import RunSettings, start_run
from agentrun.runs.suites import stored_tasks
from annotation.desk import assigning, studies
from annotation.gold import campaigns, raters, seats
from annotation.gold.models import Member
from benchmark.evidence.simulation import simulate_plans
from benchmark.suites import cache
from benchmark.suites.real import amsterdam, building, origins
from benchmark.tasks.building import Selection, build_task_set, make_task_set
from benchmark.tasks.families import event_family
from benchmark.tasks.protocols import current_protocol
from benchmark.tracks.registry import contracts
from benchmark.tracks.service import reader
from tests.support import desk
from tests.support.accessibility import protocol_words, settle, violations
from tests.support.simulated import event_plan

AUDITED = {"as-of", "neighbourhood-rain", "shelter-response", "app-push", "station-temperature", "gauge-rain"}
REAL_CASES = ("amsterdam", "uw_precipitation")
TRUTHS = {
    "T0": r"\d|Not known",
    "T1": r"Happened|Did not happen|\d mm",
    "T2": r"\d|Happened|Did not happen",
    "T3": r"Best: ",
    "T4": r"until \d\d:\d\d UTC",
}


def given_to_people(track, protocol=2):
    own = (c for c in contracts().values() if c.track == track and protocol in c.protocols)
    return {contract.name for contract in own} - {*studies.NOT_DRAWN, "gauge-rain", "ratio-or-sum"}


class Walk:
    def __init__(self, page, url, sign_in, make_user, run_jobs):
        self.page, self.url, self.make_user, self.run_jobs = page, url, make_user, run_jobs
        self.sign_in, self.admin = sign_in, make_user("admin")

    def open_as(self, user, address):
        self.sign_in(self.page, user)
        self.page.goto(f"{self.url}{address}")

    def check(self, name, stored):
        settle(self.page)
        assert protocol_words(self.page) == [], name
        assert stored.contract not in AUDITED or violations(self.page) == [], name
        desk.look(self.page, f"{stored.contract}-{name}")

    def review(self, stored):
        """The question, and the first row of the table by its headings."""
        table = self.page.locator(".answer-beside-truth")
        cells = table.locator("tbody tr").last.locator("th, td").all_inner_texts()
        return self.page.locator(".asked").inner_text(), dict(
            zip(table.locator("thead th").all_inner_texts(), cells, strict=True)
        )

    def at_the_desk(self, stored, task_set):
        page, person = self.page, self.make_user("forecaster")
        study = studies.create_study(
            self.admin,
            name=stored.contract,
            task_set=task_set,
            size=1,
            most_events=3,
            agents=["fixed-sop"],
            open_to_all=True,
        )
        self.run_jobs()
        assignment = assigning.assign(person, study)
        self.open_as(person, f"/desk/cases/{assignment.pk}/")
        desk.answer(page, stored.task)
        assert str(stored.decision_time.year) not in page.locator("#question").inner_text()
        self.check("desk", stored)
        desk.seal(page)
        desk.answer_afterwards(page)
        desk.open_debrief(page)
        self.check("debrief", stored)
        return Result.objects.get(episode=assignment.episode), self.review(stored)[1]

    def in_the_viewer(self, stored, task_set):
        start_run(self.admin, RunSettings(agent="oracle-health"), task_set)
        self.run_jobs()
        run = Run.objects.filter(task_set=task_set, kind=Run.Kind.BUILT_IN).get()
        self.open_as(self.admin, f"/runs/episodes/{run.episodes.get().pk}/")
        self.check("viewer", stored)
        return run, *self.review(stored)

    def in_labelling(self, stored, run):
        rubric = campaigns.newest_rubrics()["evidence_sufficiency"]
        campaign = campaigns.create_campaign(stored.contract, rubric, [run], size=1)
        rater = raters.consent(expert := self.make_user("expert"))
        Member.objects.create(campaign=campaign, rater=rater, practice=[])
        self.page.set_viewport_size({"width": 1280, "height": 800})
        self.open_as(expert, f"/queue/seats/{seats.claim(rater, campaign).pk}/")
        unplaced = "uw-precipitation" in stored.cube.name  # Its stations have no longitude.
        expect(
            self.page.locator("#series canvas" if unplaced else "#evidence [data-map]").first
        ).to_be_visible()
        if unplaced:
            picker = self.page.get_by_label("Station")
            assert picker.input_value() in self.page.locator("#subject").inner_text()
            [other] = picker.select_option(index=1)
            expect(self.page.locator("#choice-station [selected]")).to_have_text(other)
        self.check("labelling", stored)
        assert self.page.evaluate("document.documentElement.scrollHeight <= innerHeight")
        return self.page.locator("#subject").inner_text()

    def through(self, stored):
        self.page.set_viewport_size({"width": 1366, "height": 768})
        task_set = make_task_set([stored], stored.contract, {})
        result, own = self.at_the_desk(stored, task_set)
        truth = next(
            cell for heading, cell in own.items() if heading.startswith(("What", "Observed", "The right"))
        )
        assert result.outcome == "answered" and own["You"] != "No answer" and "fixed-sop" in own
        assert re.search(TRUTHS[stored.track], truth)
        if stored.track == "T0":
            assert (result.utility, own["You"]) == (1, truth)
        run, question, theirs = self.in_the_viewer(stored, task_set)
        assert "events" in stored.task.params or truth in theirs.values()
        if run.results.get().outcome == "answered":
            shown = self.in_labelling(stored, run)
            assert question in shown and theirs["oracle-health"] in shown
            assert stored.track in ("T0", "T2") or not re.search(rf"(?<![\d.]){re.escape(truth)}", shown)


@pytest.fixture
def walk(live_server, page, sign_in, make_user, run_jobs, monkeypatch):
    monkeypatch.setattr(reader, "installed", lambda: False)  # It is slow to load, and has tests of its own.
    return Walk(page, live_server.url, sign_in, make_user, run_jobs)


def one_of_each(hazard, tracks, protocol=2):
    [cube] = simulate_plans(name := hazard.replace("_", "-"), [event_plan(hazard)])
    event_family(cube, current_protocol().rules, "dev")
    built = build_task_set(Selection(cubes=(name,), tracks=tracks, protocol=protocol))
    tasks = built.tasks.order_by("decision_time", "order")
    return {one.contract: one for one in tasks if one.task.params.get("language", "en") == "en"}


@pytest.mark.parametrize("track", ["T0", "T1", "T2", "T3", "T4"])
def test_every_contract_is_answered_by_pointing_and_shown_in_the_same_words_everywhere(walk, track):
    tasks, wanted = one_of_each("severe_convection", (track,)), given_to_people(track)
    if wanted - set(tasks):
        tasks = one_of_each("heat", (track,)) | tasks
    for name in sorted(wanted):
        walk.through(tasks[name])


def test_protocol_one_lookups_use_the_same_pickers(walk):
    tasks = one_of_each("severe_convection", ("T0",), protocol=1)
    for name in ("exceedance-map", "station-ranking", "forecast-at-local-time"):
        result, row = walk.at_the_desk(tasks[name], make_task_set([tasks[name]], name, {}))
        assert (result.utility, row["You"]) == (1, row["The right answer"])


def test_real_broken_gauges_and_real_stations_are_worked_in_the_same_way(
    walk, real_data, tmp_path, monkeypatch
):
    hourly, cases = amsterdam.hourly_gauges, building.cases_of
    inputs = origins.gather(origins.origins(), real_data, lambda *_: None)
    monkeypatch.setattr(cache, "home_folder", lambda: tmp_path)
    monkeypatch.setattr(building, "gather", lambda *_: inputs)
    monkeypatch.setattr(building, "cases_of", lambda found: (c for c in cases(found) if c.name in REAL_CASES))
    monkeypatch.setattr(amsterdam, "hourly_gauges", lambda files: [part[:1400] for part in hourly(files)])
    suite = cache.get_suite("real-1")
    wanted = {posed.contract: posed for posed in suite.tasks if posed.split == "dev"}
    for stored in stored_tasks(
        suite, [wanted["gauge-rain"], wanted["station-precipitation"]], lambda *_: None
    ):
        walk.through(stored)
