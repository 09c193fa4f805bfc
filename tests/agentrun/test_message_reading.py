"""The reader's reply is kept in the ledger, so that a replay needs no model."""

from dataclasses import replace

import pytest
from django.urls import reverse

from agentrun.agents.plays import service
from agentrun.episode.engine import Episode
from agentrun.episode.workspace import Case
from agentrun.ledger.events import VerdictEvent
from agentrun.runs.services import RunSettings, start_run, wait_for_run
from benchmark.contracts.protocol import PROTOCOL_2
from benchmark.contracts.task import Task
from benchmark.evidence.simulation import simulate
from benchmark.tasks.building import Selection
from benchmark.tracks.contract import Setting
from benchmark.tracks.scoring import score_task
from benchmark.tracks.service import reader
from benchmark.tracks.service.standalone import MessageCase
from tests.benchmark.tracks.test_meaning import CASE, FACTS


@pytest.mark.parametrize(
    ("kind", "verdict", "utility"),
    [("framing", "framing", 1), ("invention", "faulty", 0), (None, "unread", 0)],
)
def test_a_replay_takes_the_recorded_reading(monkeypatch, kind, verdict, utility):
    monkeypatch.setattr(reader, "installed", lambda: False)
    told = MessageCase.model_validate({**CASE, "text": ""}).account()
    params = told.question.model_dump(mode="json")
    task = Task(
        track="T4",
        contract=CASE["contract"],
        hazard="heavy_rain",
        decision_time=told.now,
        question="",
        params=params,
    )
    case = Case([task], None, PROTOCOL_2, handed={0: list(told.claims.values())})
    services = (
        {"reader": lambda asked: {"readings": {text: {kind: 1.0} for text in asked["passages"]}}}
        if kind
        else {}
    )
    played = Episode(replace(case, services=services))
    played.call("submit", answer={"text": FACTS + "Goodbye from us."})

    [closure] = Episode.replay(case, played.ledger).closures
    assert next(played.ledger.events(VerdictEvent))["sentences"][-1]["verdict"] == verdict
    score = score_task(task, "answered", closure.submission, Setting(None, None, PROTOCOL_2))
    assert score.utility == utility
    assert [metric.sums["total"] for metric in score.metrics if metric.family == "unread"] == (
        [] if kind else [1]
    )


@pytest.mark.parametrize(("protocol", "read"), [(2, True), (2, False), (1, True)])
def test_a_stored_run_shows_each_sentence_and_rescores_with_no_model(
    monkeypatch, wrb, client_as, protocol, read
):
    compose, client = service.compose, client_as("admin")
    monkeypatch.setattr(service, "compose", lambda *given: compose(*given) + " A dam has burst.")
    monkeypatch.setattr(reader, "installed", lambda: read)
    monkeypatch.setattr(reader, "read", lambda _, passages: {text: {"invention": 1.0} for text in passages})
    simulate("trial", events=1, seed=1)
    selection = Selection(cubes=["trial"], tracks=("T4",), limit=1, protocol=protocol)
    run = wait_for_run(start_run(client.user, RunSettings(agent="fixed-sop"), selection), lambda *_: None)

    monkeypatch.delattr(reader, "read")
    assert wrb("rescore", run.pk)["differences"] == []
    track = run.summary["tracks"]["T4"]
    page = client.get(reverse("viewer:episode", args=[run.episodes.get().pk])).text
    if protocol == 1:
        assert track["score"] > 0.5 and "Sentence by sentence" not in page
    elif read:
        assert (track["score"], track["gate"]) == (0, "failed") and "a fact that no claim gives" in page
    else:
        assert (track["score"], track["gate"]) == (None, "unread") and "No reader was installed" in page
        assert "only known to lie between" in client.get(f"/runs/{run.pk}/").text
