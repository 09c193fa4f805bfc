"""Protocol 2 and the suites, on the first events of sim-1."""

import json
import random

import pytest
from django.urls import reverse

from agentrun import evaluate
from agentrun.agents.hand import Hand
from agentrun.controller.bayes.fit import SHIPPED
from agentrun.runs.models import Run
from agentrun.training import suite_replay, trees
from agentrun.training.suites import fit_on
from benchmark.conditions import amending
from benchmark.contracts.base import file_sha256
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from benchmark.ranking.diagnostics import pool_diagnostics
from benchmark.suites import cache, reference, sim1
from benchmark.suites.suite import Build
from benchmark.tasks.models import TaskSet
from tests.support.model_server import scripted_model
from tests.support.teams import Team


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("suite-home")


@pytest.fixture
def suite(home, monkeypatch):
    monkeypatch.setattr(cache, "home_folder", lambda: home)
    monkeypatch.setattr(sim1, "EVENTS", {"train": 0, "dev": 4, "test": 1})
    return cache.get_suite("sim-1")


def play(agent, **options):
    return evaluate(agent, suite="sim-1", workers=1, progress=False, **options)


def test_an_event_has_the_same_tasks_in_any_folder_and_another_draw_has_others(suite, tmp_path):
    def built(draw):
        events = sim1.events_of("dev", draw)[:1]
        return sim1.contents_of(events, Build(tmp_path / str(draw), draw)).tasks

    first = [task for task in suite.tasks if task.cube_id == "sim-1-dev-001"]
    assert [task.model_dump_json() for task in built(0)] == [task.model_dump_json() for task in first]
    assert not {task.id for task in built(7)} & {task.id for task in suite.tasks}


def test_the_digest_follows_the_hidden_faults(suite):
    contents = sim1.Contents(list(suite.cubes.values()), suite.tasks)
    assert sim1.Sim1().suite(contents).digest == suite.digest
    first, *rest = suite.tasks
    other = first.task.model_copy(update={"hidden": first.task.hidden.model_copy(update={"fault": "other"})})
    changed = contents._replace(tasks=[first.model_copy(update={"task": other}), *rest])
    assert sim1.Sim1().suite(changed).digest != suite.digest


def test_no_brief_or_listing_tells_of_a_fault(suite):
    seen = []

    def look(episode):
        seen.append(json.dumps([episode.brief(), episode.call("list_sources")]))
        episode.call("abstain", reason="It only looks.")

    result = play(look, tracks=["T1", "T2", "T3"])
    faults = set(result.items.fault) - {""}
    assert len(faults) >= 5
    assert not [
        word for word in (*faults, '"hidden"', "look-alike", "faulty") for text in seen if word in text
    ]
    assert set(result.scores.gate) == {"too few answers"}


def test_the_status_board_has_one_report_for_each_source_whatever_the_fault(suite):
    boards = []

    def read(episode):
        hand = Hand(episode)
        boards.append(hand.fetch("status", "bulletin")["texts"][0]["text"])
        hand.abstain("It only reads.")

    play(read, tracks=["T1"])
    assert len(boards) >= 6
    for board in boards:
        assert board.startswith("INJECTED BY THE BENCHMARK")
        assert (board.count("regional-radar"), board.count("rapid-model"), board.count("#")) == (1, 1, 6)


def test_no_notice_withdraws_the_only_action(suite):
    lone = [one for one in suite.tasks if one.track == "T3" and len(one.task.params["maker"]["options"]) == 1]
    assert lone
    for posed in lone:
        snapshot = suite.cubes[posed.cube_id].open().at(posed.decision_time)
        assert not amending.Prospects(posed.task, snapshot, suite.protocol).terms(
            "expired-order", random.Random(0)
        )


def test_the_informed_agent_needs_no_fit_and_beats_the_routine_on_faults_alone(suite):
    informed, routine = (play(agent, tracks=["T1", "T2"]).items for agent in ("oracle-health", "fixed-sop"))
    faulty = routine.fault != ""
    assert list(informed.utility[~faulty]) == list(routine.utility[~faulty])
    lead = (informed.utility - routine.utility) / (routine.oracle - routine.floor)
    assert lead[faulty].mean() > 0.1


@pytest.mark.parametrize("agent", [*reference.SCRIPTS, "drop-suspect", "all-sources"])
def test_every_script_plays_every_track_without_failing(suite, agent):
    summary = play(agent).summary
    assert (summary.failed, list(summary.tracks)) == (0, ["T0", "T1", "T2", "T3", "T4"])


def test_check_reproduces_a_table_and_names_what_differs(suite, wrb, tmp_path, monkeypatch):
    monkeypatch.setattr(reference, "_TABLES", tmp_path)
    check = ("suite", "check", "sim-1", "--split", "test", "--workers", "1")
    first = wrb(*check, "--out", table := tmp_path / "sim-1.json")
    assert first["differences"] is None
    scores, room = (first["table"]["splits"]["test"][part] for part in ("scores", "room"))
    best = max(scores[script]["T2"]["score"] for script in reference.SCRIPTS)
    assert room["T2"]["score"] == pytest.approx(scores["oracle-health"]["T2"]["score"] - best, abs=0.002)
    assert wrb(*check, "--agent", "fixed-sop")["differences"] == []

    shipped = json.loads(table.read_text())
    shipped["splits"]["test"]["scores"]["fixed-sop"]["T2"]["score"] += 0.02
    table.write_text(json.dumps(shipped))
    with pytest.raises(SystemExit):
        wrb(*check, "--agent", "fixed-sop")


def test_the_shipped_table_has_every_script_and_the_room():
    for table in reference.shipped_table("sim-1").splits.values():
        assert set(table.scores) == {*reference.SCRIPTS, reference.INFORMED}
        assert all(table.room[track].interval[0] > 0 for track in ("T1", "T2", "T3"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"suite": "sim1"}, "there are: sim-1"),
        ({"suite": "sim-1", "every_time": True}, "brings its own tasks"),
        ({"suite": "sim-1", "protocol": 1}, "its own protocol"),
        ({"simulate": 1, "draw": 2}, "only a suite has draws"),
    ],
)
def test_options_that_do_not_fit_a_suite_are_refused(options, cause):
    with pytest.raises(Refusal, match=cause):
        evaluate("fixed-sop", workers=1, progress=False, **options)


def test_the_server_gives_a_suite_the_figures_of_evaluate_and_keeps_its_test_split(
    db, suite, wrb, client_as, run_jobs, make_user
):
    served = wrb("run", "--agent", "oracle-health", "--suite", "sim-1", "--limit", 8)
    local = play("oracle-health", limit=8).document()
    assert served["digest"] == local["digest"] == suite.digest
    assert {name: track["score"] for name, track in served["tracks"].items()} == pytest.approx(
        {name: track["score"] for name, track in local["tracks"].items()}
    )
    assert Run.objects.get().unranked
    again = wrb("run", "--agent", "fixed-sop", "--task-set", served["task_set"]["id"][:8])
    assert again["task_set"]["id"] == served["task_set"]["id"]

    hidden = TaskSet.objects.get(pk=wrb("suite", "load", "sim-1", "--split", "test")["task_sets"]["test"])
    assert hidden.hidden and hidden.card["public_truth"]
    assert EventCube.objects.get(name="sim-1-test-001").restricted
    assert wrb("audit")["faults"] == 0

    guessed = Team(make_user("researcher")).api.post(
        "/api/runs/", {"agent": "a", "cubes": ["sim-1-test-001"]}
    )
    assert "there is no cube named" in guessed.text

    researcher = client_as("researcher")
    form = {"agent": "fixed-sop", "budget": "standard", "mode": "oracle", "seed": 0}
    assert hidden.title not in researcher.get("/runs/new/").text
    assert researcher.post("/runs/new/", form | {"tasks": f"set:{hidden.pk}"}).status_code == 200
    started = researcher.post("/runs/new/", form | {"tasks": "sim-1", "tracks": ["T2"], "limit": 4})
    run_jobs()
    run = Run.objects.get(owner=researcher.user)
    assert (run.state, run.task_set.card["splits"]) == ("finished", {"dev": 4})
    assert researcher.get(started.url).status_code == 200
    for episode in run.episodes.all():
        assert researcher.get(f"/runs/episodes/{episode.pk}/").status_code == 200


def test_nothing_of_a_secret_draw_names_its_number(tmp_path):
    draw = 1234567890123456789
    secret = sim1.Sim1().suite(
        sim1.contents_of(sim1.events_of("test", draw)[2:3], Build(tmp_path, draw)), draw
    )
    assert not secret.card.public_truth
    assert not any(str(number)[:12] in secret.model_dump_json() for number in (draw, 3 * draw))


def test_the_reference_agent_needs_no_training_to_find_faults_and_heed_notices(suite):
    ours, routine = (play(name, tracks=["T1", "T2", "T3"]) for name in ("reliability-aware", "fixed-sop"))
    assert set(ours.items.outcome) == {"answered"}
    assert not ours.items.violations.map(len).any()
    assert ours.conditions["injected"]["T3"] > routine.conditions["injected"]["T3"]
    assert pool_diagnostics([item.tally for item in ours.scored])["health"]["auroc"] > 0.75


@pytest.mark.parametrize(
    ("agent", "checks"),
    [
        ("static-fusion", True),
        ("workflow-only", True),
        ("specialist-pipeline", True),
        ("value-without-health", False),
    ],
)
def test_a_baseline_has_the_controllers_checks_unless_that_is_what_it_lacks(suite, agent, checks):
    result = play(agent, tracks=["T1", "T2"], limit=4)
    assert set(result.items.outcome) <= {"answered", "abstained"}
    for episode in result.episodes:
        text = "".join(episode.ledger_texts())
        assert ('"tool":"check_quality"' in text, "STATUS OF SOURCES" in text) == (checks, checks)


def test_a_fit_comes_from_training_tasks_alone_and_plays_from_its_file(suite, monkeypatch, tmp_path):
    monkeypatch.setattr(trees, "ROUNDS", 3)
    monkeypatch.setattr(suite_replay, "FAULTY_TWINS", 1)
    with pytest.raises(Refusal, match="4 training families, and found 0"):
        fit_on([suite])
    firsts = {task.family: task for task in suite.tasks if (task.split, task.track) == ("dev", "T2")}
    tasks = [task.model_copy(update={"split": "train"}) for task in firsts.values()]
    fit = fit_on([suite.model_copy(update={"tasks": tasks})])
    assert (set(fit.tracks), fit.card["cases"], fit.card["simulated_families"]) == ({"T2"}, 8, 4)
    (path := tmp_path / "fit.json").write_text(fit.model_dump_json())
    assert set(play("reliability-aware", fit=path, tracks=["T1", "T2"], limit=2).items.outcome) == {
        "answered"
    }
    with pytest.raises(Refusal, match="not a fit from `wrb train --out`, which protocol 1 needs"):
        evaluate("reliability-aware", simulate=1, fit=path)


def test_the_server_pins_the_shipped_fit_and_shows_the_controllers_beliefs(suite, db, wrb, client_as):
    wrb("run", "--agent", "reliability-aware", "--suite", "sim-1", "--track", "T2", "--limit", "1")
    run, admin = Run.objects.get(), client_as("admin")
    assert run.details["controller"]["sha256"] == file_sha256(SHIPPED)
    assert b"Bought and checked" in admin.get(reverse("viewer:episode", args=[run.episodes.get().pk])).content
    assert b"sim-1, sim-1-draw-1, real-1" in admin.get(reverse("training:agents")).content


def test_prompt_selection_buys_what_the_model_names_and_nothing_else(suite, monkeypatch):
    def choose(body):
        situation = json.loads(body["messages"][-1]["content"])
        return {"hypothesis": "One will do.", "sources": [] if situation["in_hand"] else ["regional-model"]}

    with scripted_model(monkeypatch, lambda body: choose(body) if "on_offer" in str(body) else "Ready"):
        [episode] = play("prompt-selection", tracks=["T2"], limit=1).episodes
    *_, last = episode.ledger().of_type("belief")
    assert last["details"]["answer_from"] == ["regional-model"]
