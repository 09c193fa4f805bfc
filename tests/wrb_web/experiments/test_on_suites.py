"""Experiments on the first two dev events of sim-1."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from agentrun import evaluate
from agentrun.runs.models import Result, Run
from agentrun.training.models import Training
from benchmark.contracts.base import canonical_json
from benchmark.contracts.errors import Refusal
from benchmark.suites import cache, sim1
from benchmark.suites.reference import shipped_table
from benchmark.tasks.models import StoredTask
from wrb_web.accounts.services import first_admin
from wrb_web.experiments import services, sharing
from wrb_web.experiments.design import all_suite_designs
from wrb_web.experiments.findings import Comparison
from wrb_web.experiments.items import stored_rows
from wrb_web.experiments.models import Experiment
from wrb_web.experiments.plan import SUITE_SIZES, Plan
from wrb_web.experiments.suite_designs.e2_acquisition import room_closed


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("suite-home")


@pytest.fixture
def suite(home, monkeypatch):
    monkeypatch.setattr(cache, "home_folder", lambda: home)
    monkeypatch.setattr(sim1, "EVENTS", {"train": 0, "dev": 2, "test": 0})
    monkeypatch.setitem(
        SUITE_SIZES, "small", SUITE_SIZES["small"].model_copy(update={"sample": 2, "twins": 1})
    )
    return cache.get_suite("sim-1")


@pytest.fixture
def play(suite, wrb, monkeypatch, tmp_path):
    def run(name, *arms):
        design = all_suite_designs()[name]
        kept = replace(design, arms=[arm for arm in design.arms if arm.label() in arms])
        monkeypatch.setitem(all_suite_designs(), name, kept)
        return Experiment.objects.get(
            pk=wrb("experiment", name, "--suite", "sim-1", "--out", tmp_path)["experiment"]
        )

    return run


def test_e2_plays_each_task_once_scores_as_eval_does_and_shares_its_runs(suite, play, wrb, monkeypatch):
    experiment = play("E2", "reliability-aware", "fixed-sop", "best script", "oracle-health")
    assert experiment.plan.suite.digest == suite.digest and not Training.objects.exists()
    rows = pd.DataFrame(stored_rows(experiment))
    played = list(Result.objects.values_list("run__agent", "task"))
    assert len(set(played)) == len(played) < len(rows)
    room = shipped_table("sim-1").splits["dev"].room
    scripts = rows[rows["arm"] == "best script"]
    assert dict(zip(scripts.track, scripts.agent, strict=True)) == {
        t: room[t].best_script for t in ("T1", "T2", "T3")
    }
    sample = rows[rows["condition"] == "sample of forecasts"]
    assert (len(sample), sample["family"].nunique()) == (4, 2)

    alone = evaluate("fixed-sop", suite="sim-1", tracks=["T1", "T2"], workers=1, progress=False)
    overall, *_ = experiment.findings.panels[0].only(Comparison)
    [row] = [row for row in overall.rows if row.system == "fixed-sop"]
    assert row.own.value == pytest.approx(alone.scores.score.mean())
    own = rows[rows["arm"] == "fixed-sop"]
    assert own["state"].str.startswith("injected").sum() == (alone.items.fault != "").sum()

    real, simulated = wrb("gates")["gates"][:2]
    assert (real["suite"], simulated["suite"], simulated["split"]) == (None, "sim-1", "dev")
    assert "Beats best script on utility" in [check["claim"] for check in simulated["evidence"]]

    runs = Run.objects.count()
    assert len(stored_rows(play("E4", "reliability-aware", "fixed-sop"))) == 8 and Run.objects.count() == runs
    monkeypatch.setattr(sharing, "_code", lambda: "an agent has changed")
    assert play("E4", "fixed-sop") and Run.objects.count() > runs


def test_twins_are_of_clean_tasks_and_a_missing_chain_is_posed_once(suite, play):
    twins = stored_rows(play("E8", "fixed-ensemble"))
    assert {row["state"] for row in twins if row["fault"]} == {"clean"}
    # Of the two events only the first has a chain among its tasks.
    chains = pd.DataFrame(stored_rows(play("E5", "keyword-reader"))).query("mode == 'chain'")
    assert (
        chains.groupby("family")["track"].agg(lambda tracks: {"T3", "T4"} < set(tracks)).tolist()
        == [True] * 2
    )
    assert StoredTask.objects.count() == len(suite.tasks) + 4
    assert play("E5", "keyword-reader") and StoredTask.objects.count() == len(suite.tasks) + 4
    # Under amended terms too, the plan that it means is the plan that it makes.
    decisions = chains[(chains["track"] == "T3") & (chains["outcome"] == "answered")]
    parts = decisions[["forecast_error", "impact_error", "decision_error"]].sum(axis=1)
    assert list(parts) == pytest.approx(list(decisions["oracle"] - decisions["utility"]))


def test_a_suite_that_has_changed_since_the_plan_is_refused(suite, db):
    plan = services.make_plan(first_admin(), "E4", suite="sim-1")
    stale = plan.model_copy(update={"suite": plan.suite.model_copy(update={"digest": "other"})})
    with pytest.raises(Refusal, match="another digest"):
        services.wait_for_experiment(services.start_experiment(first_admin(), stale), lambda *_: None)


def test_a_plan_without_a_suite_keeps_the_text_of_format_1(db):
    document = canonical_json(services.make_plan(first_admin(), "E2").model_dump(mode="json"))
    assert json.loads(document)["format"] == 1 and Plan.model_validate_json(document).suite is None
    assert not [key for key in ("suite", "by_track", "portion", "sample", "twins") if f'"{key}":' in document]


def test_the_room_closed_is_the_lead_over_the_informed_agents():
    utilities = {"best script": 0.2, "reliability-aware": 0.3, "oracle-health": 0.6}
    task = {"track": "T1", "contract": "point-rain", "repeat": 0, "floor": 0.0, "oracle": 1.0}
    rows = [
        {**task, "system": name, "utility": u, "family": f} for name, u in utilities.items() for f in "ab"
    ]
    assert room_closed(pd.DataFrame(rows)).value == pytest.approx(0.1 / 0.4)
