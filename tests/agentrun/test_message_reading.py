"""The reader's reply is kept in the ledger, so that a replay needs no model."""

from dataclasses import replace

import pytest

from agentrun.episode.engine import Episode
from agentrun.episode.workspace import Case
from agentrun.ledger.events import VerdictEvent
from benchmark.contracts.protocol import PROTOCOL_2
from benchmark.contracts.task import Task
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
