import numpy as np
import pytest
from django.urls import reverse
from sklearn.ensemble import GradientBoostingRegressor

from agentrun.runs.models import Run
from agentrun.training import cases, trees
from agentrun.training.models import Replay
from agentrun.training.services import start_training
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import Protocol
from benchmark.evidence.simulation import simulate
from benchmark.labels.models import Label
from benchmark.tasks.families import event_family
from tests.support.model_server import KEY, scripted_model
from wrb_web.accounts.services import first_admin
from wrb_web.jobs.services import Job, cancel, run_inline


def test_exported_trees_predict_as_scikit_learn_does(monkeypatch):
    fitted, fit = [], GradientBoostingRegressor.fit
    monkeypatch.setattr(GradientBoostingRegressor, "fit", lambda *a: fitted.append(fit(*a)) or fitted[-1])
    inputs, folds = np.random.default_rng(0).normal(size=(400, 2)), np.arange(400) % 4
    _, scores = trees.cross_fit([{"a": a, "b": b} for a, b in inputs], inputs.prod(axis=1), folds, 20)
    assert scores[folds == 1] == pytest.approx(fitted[1].predict(inputs[folds == 1]), abs=1e-4)


def test_the_poisson_loss_gives_the_logarithm_of_each_groups_mean():
    amounts = np.tile([0.0, 1.0, 2.0, 10.0], 100)
    rows = [{"large": float(amount > 1)} for amount in amounts]
    _, scores = trees.cross_fit(rows, amounts, np.arange(400) // 100, 20, "poisson")
    assert np.exp(scores[:4]) == pytest.approx([0.5, 0.5, 6, 6], rel=0.02)


@pytest.mark.parametrize(
    ("agent", "advice"), [("reliability-aware", "wrb train"), ("react", "WRB_LLM_MODEL")]
)
def test_an_agent_says_what_it_lacks(db, wrb, monkeypatch, agent, advice):
    monkeypatch.delenv("WRB_LLM_MODEL", raising=False)
    simulate("one", events=1, seed=1)
    with pytest.raises(Exception, match=advice):
        wrb("run", "--agent", agent, "--cube", "one")
    assert not Run.objects.exists()


def test_from_training_to_a_run_its_panel_and_a_judge(db, wrb, client_as, monkeypatch):
    monkeypatch.setattr(cases, "TASKS_A_CUBE", {"T1": 1, "T2": 3})
    monkeypatch.setattr(trees, "ROUNDS", 5)
    for number, cube in enumerate(simulate("s", events=4, seed=1)):
        event_family(cube, Protocol(), "train" if number else "dev")
    assert wrb("train")["version"] == 1
    assert sorted(Replay.objects.values_list("cube", flat=True)) == ["s-002", "s-003", "s-004"]

    def run(agent, *options):
        wrb("run", "--agent", agent, "--cube", "s-001", "--limit", "2", *options)
        made = Run.objects.get(agent=agent)
        assert {result.outcome for result in made.results.all()} <= {"answered", "abstained", "escalated"}
        return made

    made = run("reliability-aware", "--track", "T2", "--fault", "wrong-unit")
    assert made.details["controller"]["proposer"] == "rules"
    assert made.headline["critical_violations"] == 0
    client = client_as("researcher")
    assert "Expected gain" in client.get(reverse("viewer:episode", args=[made.episodes.first().pk])).text
    assert "with the rules as proposer" in client.get(reverse("viewer:run", args=[made.pk])).text
    assert "Controller 1" in client.get("/agents/").text
    assert run("oracle-subset", "--track", "T2").unranked
    for agent in ("oracle-health", "health-without-acquisition", "workflow-only", "best-static-source"):
        assert run(agent, "--track", "T2").results.filter(outcome="escalated").count() == 0
    for agent in ("workflow-only", "best-static-source"):
        assert {result.outcome for result in Run.objects.get(agent=agent).results.all()} == {"answered"}

    with scripted_model(monkeypatch, lambda body: ("abstain", {"reason": "Unsure"})):
        used = run("retrieve-and-reply", "--track", "T2").details["language_model"]
    assert (used["input_tokens"], used["snapshots"]) == (200, ["scripted-1"])
    assert KEY not in str(used)

    with (
        scripted_model(monkeypatch, lambda body: ("abstain", {}), token_cap=110, temperature=0.5),
        pytest.raises(Refusal, match=r"cap of 110.*wrb resume"),
    ):
        run("model-only", "--track", "T2")
    monkeypatch.delenv("WRB_LLM_TOKEN_CAP")
    with scripted_model(monkeypatch, lambda body: ("abstain", {}), temperature=1) as server:
        assert wrb("resume", str(Run.objects.get(agent="model-only").pk))["state"] == "finished"
        assert "language_model" not in run("static-fusion", "--track", "T2").details
        with pytest.raises(Refusal, match="no answer on T3 or T4"):
            wrb("judge", str(made.pk))
    assert {body["temperature"] for body in server.requests} == {0.5}

    decisions = run("fixed-sop", "--track", "T3")
    with scripted_model(monkeypatch, lambda body: {"reason": "Fine", "rating": 4, "confidence": 0.7}):
        assert [wrb("judge", str(decisions.pk))["labelled"] for _ in range(2)] == [2, 0]
        admin, page = client_as("admin"), reverse("judge:run", args=[decisions.pk])
        assert client.post(page).status_code == 403
        admin.post(page, {"model": "second"})
        run_inline(Job.objects.get(kind="training.judge"))
    assert admin.get(page).text.count("4 of 5") == 4
    assert Label.objects.filter(name="decision_soundness", tier="C", value__rating=4).count() == 4

    first, second, _ = start_training(first_admin()).jobs.all()
    cancel(first)
    assert run_inline(second).state == "cancelled"
