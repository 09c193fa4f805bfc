import itertools
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from agentrun.agents.registry import AgentOptions, find_agent
from agentrun.episode.conduct import conduct
from agentrun.runs.cases import stage
from agentrun.runs.models import Result, Run, StoredEpisode
from agentrun.runs.services import RunSettings, finish_if_complete, new_episode, start_run
from annotation.desk import assigning, measuring, results, studies, working
from annotation.desk.models import Assignment
from benchmark.evidence.models import EventCube, Sighting
from benchmark.evidence.services import record_sighting
from benchmark.ranking.bundle import figure_faults
from benchmark.ranking.withholding import without_figures
from benchmark.tracks.scoring import score_task
from tests.support.radar_files import ingest_storm
from wrb_web.leaderboard.bundles import export
from wrb_web.leaderboard.publishing import publish

RING = [[40000, -60000], [90000, -60000], [90000, -100000], [40000, -100000]]
DRAWING = {"contours": [{"event": 0, "probability": 0.7, "ring": RING}]}
keys = map(str, itertools.count())


@pytest.fixture
def cube(wrb, tmp_path):
    return ingest_storm(wrb, tmp_path, frames=13)


class Forecaster:
    def __init__(self, client, study):
        self.client, self.user, self.study = client, client.user, study

    def start(self):
        self.url = self.client.post(f"/desk/start/{self.study.pk}/").url
        if self.url != "/desk/":
            self.revision = self.state()["revision"]
            return Assignment.objects.get(pk=self.url.split("/")[3])
        return None

    def state(self):
        return self.client.get(f"{self.url}state/").json()

    def act(self, action, **fields):
        body = {"action": action, "key": next(keys), "revision": self.revision, **fields}
        reply = self.client.post(f"{self.url}act/", body, content_type="application/json").json()
        self.revision = reply.get("revision", self.revision)
        return reply

    def finish(self, draft=DRAWING, recognised="no"):
        self.act("draft", draft=draft)
        assert self.act("seal")["closed"]
        self.client.post(f"{self.url}after/", {"recognised": recognised, "workload": 2})


def test_assignment_is_balanced_in_time_order_and_never_gives_both_twins(cube, make_study, client_as):
    study = make_study("storm", fault="clutter")
    assert study.cases.count() == 6
    first_cases = [Forecaster(client_as("forecaster"), study).start().case for _ in range(12)]
    assert set(Counter(first_cases).values()) == {2}
    person, times = Forecaster(client_as("forecaster"), study), []
    while assignment := person.start():
        assert person.start() == assignment
        times.append(assignment.case.decision_time)
        person.finish()
    assert len(times) == 3 and times == sorted(set(times))


def test_whoever_has_seen_later_data_is_excluded_and_a_look_during_the_case_spoils_it(
    cube, make_study, client_as
):
    study, person = make_study("storm"), client_as("forecaster")
    first, second, _ = study.cases.order_by("decision_time")
    record_sighting(person.user, cube, second.decision_time)
    assert assigning.eligible(person.user).count() == 2 and first not in assigning.eligible(person.user)
    assignment = (forecaster := Forecaster(person, study)).start()
    record_sighting(person.user, cube, None)
    forecaster.finish()
    assignment.refresh_from_db()
    assert assignment.spoiled and not results.counted(study).exists() and forecaster.start() is None


def test_a_person_and_a_script_with_the_same_calls_get_the_same_ledger_cost_and_score(
    cube, make_study, client_as
):
    person = Forecaster(client_as("forecaster"), make_study("storm"))
    assignment, source = person.start(), person.state()["shelf"][0]["source"]
    fetch = {"source": source, "variable": "precipitation_rate", "hours": 1}
    radar = person.act("call", tool="fetch", arguments=fetch)["result"]["artifact"]
    person.finish({**DRAWING, "evidence": [radar]})

    def script(episode):
        episode.call("list_sources")
        contours = [{**DRAWING["contours"][0], "ring": [[float(x), float(y)] for x, y in RING]}]
        drawn = episode.call(
            "upload_polygons",
            contours=contours,
            start_from=None,
            evidence=[episode.call("fetch", **fetch)["artifact"]],
        )
        episode.call("submit", answer={"forecast": drawn["artifact"]})

    row = StoredEpisode.objects.get(pk=assignment.episode_id)
    played = conduct((staged := stage(row)).case, script)
    assert (played.ledger.head, played.spent.cost, row.cost) == (row.head, 3.05, 3.05)
    [closure] = played.closures
    assert (
        score_task(closure.task, closure.outcome, closure.submission, staged.setting).utility
        == Result.objects.get().utility
    )


@pytest.mark.parametrize(("draft", "outcome"), [(DRAWING, "answered"), (None, "timed_out")])
def test_at_time_out_the_saved_draft_is_handed_in(cube, make_study, client_as, draft, outcome):
    person = Forecaster(client_as("forecaster"), make_study("storm"))
    person.start()
    if draft:
        person.act("draft", draft=draft)
    assert 890 < person.state()["seconds_left"] <= 900
    StoredEpisode.objects.update(deadline=timezone.now() - timedelta(seconds=1))
    working.end_overdue_cases()
    assert Result.objects.get().outcome == outcome
    assert person.act("draft", draft={}) == {"closed": True}


def test_a_resent_request_counts_once_and_a_stale_tab_cannot_overwrite(cube, make_study, client_as):
    person = Forecaster(client_as("forecaster"), make_study("storm"))
    person.start()
    for _ in range(2):
        assert person.act(
            "call", tool="report_tokens", arguments={"input_tokens": 1, "output_tokens": 0}, key="same"
        )["result"] == {"tokens": 1}
    crossed = {"contours": [{**DRAWING["contours"][0], "ring": [RING[n] for n in (0, 2, 1, 3)]}]}
    assert "crosses itself" in person.act("draft", draft=crossed)["problem"]
    assert "crosses itself" in person.act("seal")["error"]
    assert person.act("draft", draft={}, revision=0) == {"stale": True}
    assert person.state()["draft"]["contours"]
    stranger = client_as("forecaster")
    assert {
        stranger.get(person.url + path).status_code
        for path in ("", "state/", "layer/", "tab/", "preview/", "debrief/")
    } == {404}


def test_the_debrief_waits_for_the_family_and_results_are_paired_and_pseudonymous(
    cube, make_study, client_as
):
    study = make_study("storm")
    studies.play_agents(study, ["always-abstain"], lambda *_: None)
    one, other = (
        Forecaster(client_as("forecaster", name=name), study) for name in ("First Person", "Second Person")
    )
    one.start()
    one.finish(recognised="yes")
    assert one.client.get(f"{one.url}debrief/").url.endswith("after/") and Sighting.objects.get().up_to
    assert one.client.get(f"{one.url}debrief/0/0/0/").status_code == 404
    assert "always-abstain" in one.client.post(f"{one.url}debrief/").text and one.start() is None
    assert "Reliability diagram" in one.client.get("/desk/").text
    other.start()
    other.finish({"no_threat": True})

    scores = list(Result.objects.all())
    by_hand = sum(r.utility - r.floor for r in scores) / sum(-r.floor for r in scores)
    [everyone] = results.comparisons(study, results.counted(study))
    assert (everyone["people"], everyone["own"], everyone["tasks"]) == (
        pytest.approx(by_hand),
        pytest.approx(0),
        2,
    )
    assert results.comparisons(study, results.counted(study).filter(recognised=False))[0]["tasks"] == 1
    page = client_as("researcher").get(f"/studies/{study.pk}/").text
    assert "Forecaster " in page and "Person" not in page and one.user.username not in page


def test_practice_is_never_scored_and_can_be_repeated(cube, make_study, client_as):
    person = Forecaster(client_as("forecaster"), make_study("storm", practice=True, size=1))
    for _ in range(2):
        assert person.start()
        person.finish()
    assert not Result.objects.exists()


def test_a_forecaster_is_warned_before_a_run_shows_truth(cube, wrb, client_as):
    run, client = (
        wrb("run", "--agent", "persistence", "--cube", "storm", "--track", "T1", "--limit", "1")["run"],
        client_as("forecaster", "researcher"),
    )
    assert "This page shows truth" in client.get(f"/runs/{run}/").text
    assert "Forecast beside truth" in client.get(f"/runs/{run}/?understood=1").text


def test_a_study_cuts_a_task_down_for_people_and_agents_alike_and_leaves_the_task_whole(cube, make_study):
    study = make_study("storm", most_events=3)
    case = study.cases.order_by("decision_time").first()
    events = [
        (e["threshold"], e["start_minutes"], e["end_minutes"])
        for e in case.stored_tasks()[0].task.params["events"]
    ]
    assert events == [(1, 0, 60), (8, 0, 60), (16, 0, 60)]
    studies.play_agents(study, ["fixed-sop"], lambda *_: None)
    assert len(case.agent_scores.get().answer) == 3
    assert make_study("storm", name="Again").task_set == study.task_set


def test_a_board_scores_agents_on_the_events_that_people_were_given(
    cube, make_study, client_as, run_jobs, tmp_path
):
    study, admin = make_study("storm", most_events=3), client_as("admin").user
    person = Forecaster(client_as("forecaster", simulated=False), study)
    case = person.start().case
    person.finish()
    finish_if_complete(Run.objects.get())
    [excerpt] = case.stored_tasks()
    for agent in ("persistence", "always-abstain"):
        start_run(admin, RunSettings(agent=agent), study.task_set)
    run_jobs()
    version = publish(admin, "v1", list(Run.objects.all()))

    # The same agent, asked for those three events and no others.
    staged = stage(new_episode(studies.run_for(case, agent="persistence"), 0, [excerpt]), [excerpt])
    [end] = conduct(staged.case, find_agent("persistence").make(AgentOptions())).closures
    direct = score_task(end.task, end.outcome, end.submission, staged.setting)
    [board] = version.document["boards"]
    assert {row["entry"]: (row["tasks"], row["agent"]) for row in board["people"]} == {
        "persistence": (1, pytest.approx(1 - direct.utility / direct.floor)),
        "always-abstain": (1, pytest.approx(0)),
    }
    export(version, tmp_path / "bundle")
    assert list(figure_faults(tmp_path / "bundle")) == []
    assert "excerpt_utilities" not in without_figures({"excerpt_utilities": {}})


@pytest.mark.parametrize(("spare_minutes", "opens"), [(0, False), (1, True)])
def test_no_debrief_reaches_into_the_hidden_part_of_a_record(
    cube, make_study, client_as, spare_minutes, opens
):
    person = Forecaster(client_as("forecaster"), make_study("storm", size=1, most_events=3))
    [task] = person.start().case.stored_tasks()
    person.finish()
    asked = task.task.params
    last = timedelta(minutes=max(event["end_minutes"] for event in asked["events"]))
    EventCube.objects.update(
        restricted_from=datetime.fromisoformat(asked["origin"]) + last + timedelta(minutes=spare_minutes)
    )
    after = person.client.get(f"{person.url}after/").text
    assert (f"{person.url}debrief/" in after, "belongs to a hidden test" in after) == (opens, not opens)
    for ask in (person.client.get, person.client.post):
        assert ask(f"{person.url}debrief/").status_code == (200 if opens else 302)
    assert person.client.get(f"{person.url}debrief/0/0/0/").status_code == (200 if opens else 404)
    assert Assignment.objects.get().debriefed == Sighting.objects.filter(up_to=None).exists() == opens


def test_a_message_goes_only_to_those_who_write_its_language(cube, make_study, client_as):
    study = make_study("storm", selection={"tracks": ["T4"]}, contracts=[], languages=["zh"])
    person = Forecaster(client_as("forecaster"), study)
    assert person.start() is None
    person.client.post("/desk/languages/", {"languages": ["en", "zh"]})
    assert person.start() and "in Chinese" in person.state()["task"]["question"]


def test_an_admin_is_told_when_fewer_cases_were_drawn_and_why_there_is_no_comparison(
    cube, make_study, client_as
):
    study, admin = make_study("storm"), client_as("admin")
    form = {"name": "More", "task_set": study.task_set.pk, "size": 20, "mode": "oracle", "budget": "standard"}
    reply = admin.post(
        "/studies/", form | {"minutes": 5, "agents": "fixed-sop", "languages": "en"}, follow=True
    )
    assert "Only 3 of the 20 cases could be drawn" in reply.text
    (person := Forecaster(client_as("forecaster"), study)).start()
    person.finish()
    assert "1 sealed. The agents are still being played" in admin.get(f"/studies/{study.pk}/").text


@pytest.mark.parametrize(
    ("typed", "clock", "day", "utc"),
    [
        ("19:50", "UTC", 0, "2019-06-10 19:50"),
        ("1950Z", "UTC", -1, "2019-06-09 19:50"),
        ("7:50 pm", "America/Chicago", 0, "2019-06-11 00:50"),
        ("12 AM", "Asia/Shanghai", 1, "2019-06-10 16:00"),
        ("45", "before", 0, "2019-06-10 20:15"),
    ],
)
def test_times_are_read_as_people_type_them(typed, clock, day, utc):
    now = datetime(2019, 6, 10, 21, tzinfo=UTC)
    assert f"{measuring.moment_of(typed, clock, day, now):%Y-%m-%d %H:%M}" == utc
