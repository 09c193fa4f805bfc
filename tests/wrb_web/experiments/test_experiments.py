import base64
import csv
import hashlib
import io
import re
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pytest
from django.db import DatabaseError, transaction
from django.db.models import Sum
from django.utils import timezone

from agentrun.runs.models import Result, Run, StoredEpisode
from agentrun.training.models import Training
from agentrun.training.services import newest_training
from annotation.gold import campaigns
from benchmark.evidence.models import EventCube, Sighting
from benchmark.labels.services import add_label
from benchmark.partners.models import PartnerGroup
from benchmark.tasks.building import make_task_set
from tests.support.model_server import KEY, scripted_model
from wrb_web.experiments import services
from wrb_web.experiments.design import all_designs
from wrb_web.experiments.findings import Comparison, Minute, Table
from wrb_web.experiments.items import stored_rows
from wrb_web.experiments.models import Experiment, Registration
from wrb_web.experiments.plan import SIZES
from wrb_web.experiments.report import report_file
from wrb_web.jobs.services import run_inline
from wrb_web.leaderboard.models import Feed
from wrb_web.leaderboard.publishing import publishable_runs

MARKUP = '=<script>alert("x")</script>'


@pytest.fixture
def narrow(monkeypatch):
    """Keeps a design to some of its arms, and of its conditions."""

    def keep(name, arms, conditions=None):
        design = all_designs()[name]
        kept = replace(
            design,
            arms=[arm for arm in design.arms if arm.label() in arms],
            conditions=[c for c in design.conditions if not conditions or c.name in conditions],
        )
        monkeypatch.setitem(all_designs(), name, kept)

    return keep


def run(wrb, *arguments):
    document = wrb("experiment", *arguments)
    return Experiment.objects.get(pk=document["experiment"]), Path(document["report"]).read_text()


def block(panel, kind, title):
    return next(found for found in panel.only(kind) if found.title.startswith(title))


def test_an_empty_installation_gets_events_a_fit_and_a_report(tiny, wrb):
    assert tiny.layout["fit"]["sha256"] == newest_training().sha256
    assert set(Result.objects.values_list("task__split", flat=True)) == {"dev"}
    [panel] = tiny.findings.panels
    assert (panel.data, panel.families) == ("simulated", 2)
    assert {"The arm react", "Real data"} <= {lack.what for lack in tiny.findings.not_run}
    [clean] = [row for row in block(panel, Comparison, "Score, all").rows if row.system == "fixed-sop"]
    assert clean.against == "reliability-aware"

    html = report_file(tiny)
    assert "the intervals are unreliable" in html and "<svg" in html and tiny.registration_id in html
    assert set(re.findall(r'(?:src|href)="(?!#)(.{4})', html)) == {"data"}
    embedded = base64.b64decode(re.search(r'base64,([^"]+)"', html)[1]).decode()
    rows = list(csv.DictReader(io.StringIO(embedded)))
    assert len(rows) == Result.objects.count()
    assert sum(float(row["utility"]) for row in rows) == pytest.approx(
        Result.objects.aggregate(all=Sum("utility"))["all"]
    )

    real, simulated = wrb("gates")["gates"][:2]
    assert (real["status"], simulated["split"], simulated["families"]) == ("not testable", "dev", 2)
    assert simulated["status"] != "passed" and "language model" in simulated["missing"][0]
    assert not publishable_runs().exists()


def test_a_registration_is_hashed_and_cannot_change(tiny):
    registration = tiny.registration
    assert hashlib.sha256(registration.document.encode()).hexdigest() == registration.sha256
    assert registration.created_at < Run.objects.earliest("created_at").created_at
    with pytest.raises(DatabaseError), transaction.atomic():
        Registration.objects.update(document="{}")


def test_started_from_the_page_it_can_be_cancelled_and_resumed(tiny, client_as, run_jobs, narrow):
    narrow(
        "E8",
        ["reliability-aware", "fixed-ensemble", "static-calibration", "oracle-subset"],
        ["usual", "availability"],
    )
    owner, other = client_as("researcher"), client_as("researcher")
    page = owner.post("/experiments/new/E8/", {"size": "small", "seed": 3}).url
    experiment = Experiment.objects.get(design="E8")
    for _ in range(2):
        run_inline(experiment.jobs.filter(state="queued").earliest("created_at"))
    closed = StoredEpisode.objects.filter(run__part__experiment=experiment, state="closed")
    played = dict(closed.values_list("pk", "opened_at"))
    assert f"Episodes: {len(played)} of {7 * len(played)}" in owner.get(page).text

    assert other.post(f"{page}cancel/").status_code == 403
    owner.post(f"{page}cancel/")
    run_jobs()
    assert closed.count() == len(played) and owner.get(f"{page}report.html").status_code == 404
    owner.post(f"{page}resume/")
    run_jobs()
    assert closed.count() == 7 * len(played)
    assert played.items() <= dict(closed.values_list("pk", "opened_at")).items()
    assert Training.objects.count() == 1

    assert "Governance of forecast tools" in other.get(page).text and Sighting.objects.filter(user=other.user)
    rows = list(csv.DictReader(io.StringIO(other.get(f"{page}items.csv").text)))
    assert len(rows) == closed.count()
    [panel] = Experiment.objects.get(design="E8").findings.panels
    assert "oracle-subset" not in {row.system for row in block(panel, Comparison, "Score").rows}
    assert block(panel, Table, "Upper bound").rows[0][1] == "oracle-subset"
    raw = StoredEpisode.objects.filter(run__agent="fixed-ensemble", fault="").first().ledger()
    assert not {"correct_bias", "calibrate"} & {call["tool"] for call in raw.of_type("call")}


def test_arms_are_crossed_with_models_and_a_failing_server_costs_nothing(tiny, wrb, monkeypatch, narrow):
    narrow("E4", ["reliability-aware", "react", "workflow-only", "ablation-no-workflow"], ["clean"])
    models, down = ["first", MARKUP], [True]

    def script(body):
        if body["model"] == MARKUP and down[0]:
            return 500
        if "sources worth buying" in str(body["messages"]):
            return {"hypothesis": "None needed", "sources": []}
        return ("abstain", {"reason": MARKUP})

    with scripted_model(monkeypatch, script, retries=0) as server:
        with pytest.raises(Exception, match="failed"):
            wrb("experiment", "E4", "--cube", "experiment-dev-001", "--model", *models)
        stopped, down[0] = Experiment.objects.get(design="E4"), False
        assert stopped.state == "failed"
        experiment, html = run(wrb, "E4", "--cube", "experiment-dev-001", "--model", *models)
    assert experiment == stopped and {body["model"] for body in server.requests} == set(models)
    rows = stored_rows(experiment)
    assert {row["outcome"] for row in rows if row["arm"] == "react"} == {"abstained"}
    assert all((row["tokens"] > 0) == bool(row["model"]) for row in rows)
    [panel] = experiment.findings.panels
    against = {row.system: row.against for row in block(panel, Comparison, "Score").rivals}
    assert [against[f"react ({name})"] for name in models] == [
        f"reliability-aware ({name})" for name in models
    ]
    assert [row.group for row in block(panel, Comparison, "Net utility with").rivals] == ["rules", *models]
    assert "<script" not in html and "&lt;script&gt;" in html and KEY not in html
    assert "'=<script>" in base64.b64decode(re.search(r'base64,([^"]+)"', html)[1]).decode()


def test_a_fixed_procedure_does_not_respond_to_a_price(tiny, wrb, narrow):
    narrow("E3", ["reliability-aware", "fixed-sop"], ["clean", "version", "cost"])
    experiment, _ = run(wrb, "E3", "--cube", "experiment-dev-001")
    weights = [
        row["weights"] for row in stored_rows(experiment) if row["arm"] == "fixed-sop" and not row["fault"]
    ]
    assert {"radar": 1} in weights and {"ensemble": 0.5, "convective-model": 0.5} in weights
    table = block(experiment.findings.panels[0], Table, "Twins with a change in the right")
    [row] = [row for row in table.rows if row[:2] == ["cost", "fixed-sop"]]
    assert (row[table.columns.index("Conclusion")].value, row[table.columns.index("Doubt")].value) == (
        0,
        None,
    )


def give_gold(runs, rubric, rating, seconds):
    campaign = campaigns.create_campaign(
        rubric, campaigns.newest_rubrics()[rubric], runs, size=30, overlap_percent=0
    )
    campaign.seats.update(seconds=seconds)
    for item in campaign.items.select_related("result"):
        add_label(
            "result",
            item.subject_id,
            rubric,
            rating(item.result),
            tier="D",
            author="test",
            provenance={"raters": ["a", "b"]},
        )
    return [item.result for item in campaign.items.all()]


def test_the_errors_of_a_chain_add_up_and_experts_minutes_are_valued(tiny, wrb, narrow):
    narrow("E5", ["fixed-sop"])
    first, _ = run(wrb, "E5")
    decisions = [row for row in stored_rows(first) if row["track"] == "T3"]
    assert any(row["forecast_error"] > 0 for row in decisions)
    for row in decisions:
        # It takes the plan of least expense for its claims, with the right exposure.
        assert (row["impact_error"], row["decision_error"]) == pytest.approx((0, 0), abs=1e-6)
        assert row["forecast_error"] == pytest.approx(row["oracle"] - row["utility"], abs=1e-6)
    assert [minute.simulated_expert for minute in first.findings.panels[0].only(Minute)] == [True, True]

    runs = list(Run.objects.filter(part__experiment=first))
    reviewed = give_gold(runs, "evidence_sufficiency", lambda result: 5, seconds=90)
    messages = give_gold(runs, "communication_rigour", lambda result: 3, seconds=30)
    narrow("E5", ["fixed-sop"], ["Agent-Chain"])
    run(wrb, "E5")
    found = {
        row["place"]: row["found"]
        for row in wrb("gates")["expert_minutes"]
        if row["found"] and not row["found"]["simulated_expert"]
    }
    assert (found["claim review"]["minutes"], found["claim review"]["value"]["value"]) == (
        3 * len(reviewed),
        0,
    )
    # Two seats of half a minute each, and a line that removes the whole error.
    error = sum(abs(message.utility - 0.5) for message in messages) / len(messages)
    assert found["rubric calibration"]["value"]["value"] == pytest.approx(error)


def test_validity_uses_expert_gold_once_there_is_enough(tiny, wrb, narrow):
    narrow(
        "E1",
        ["reliability-aware", "fixed-sop", "cheapest-source", "always-abstain"],
        ["Challenge Set, Agent-Chain", "Deployment Stream, Agent-Chain"],
    )
    for result in Result.objects.filter(contract="station-temperature"):
        worse_is_higher = 3 - 2 * (result.utility - result.floor) / (1 + abs(result.utility - result.floor))
        add_label(
            "result",
            result.pk,
            "evidence_sufficiency",
            worse_is_higher,
            tier="D",
            author="test",
            provenance={"raters": ["a", "b"]},
        )
    experiment, html = run(wrb, "E1")
    gate = wrb("gates")["gates"][7]
    [check] = [check for check in gate["evidence"] if "experts" in check["claim"]]
    assert gate["status"] == "failed" and check["evidence"].startswith("Spearman −1.00")
    scores = block(experiment.findings.panels[0], Table, "Track scores").rows
    assert {row[0] for row in scores} == {"Challenge Set, Agent-Chain", "Deployment Stream, Agent-Chain"}
    assert {cell.value for row in scores if row[1] == "always-abstain" for cell in row[2:7]} <= {0, None}
    assert "Agreement with experts on decision soundness" in html


def ingest_stations(wrb, folder, cube, longitude):
    days = [date(2020, 1, 1) + timedelta(days=n) for n in range(70)]
    truth = {day: 10 + n * 7 % 5 for n, day in enumerate(days)}
    tables = {
        "7h": [
            "source,station,issue_time,valid_time,variable,value,units",
            *(
                f"nwp,{cube},{day - timedelta(days=1)}T00:00Z,{day}T00:00Z,air_temperature,{t + day.day % 3},degC"
                for day, t in truth.items()
            ),
        ],
        "1h": [
            "station,latitude,longitude,valid_time,variable,value,units",
            *(f"{cube},48,{longitude},{day}T00:00Z,air_temperature,{t},degC" for day, t in truth.items()),
        ],
    }
    for latency, lines in tables.items():
        (path := folder / f"{cube}-{latency}.csv").write_text("\n".join(lines))
        wrb("ingest", path, "--cube", cube, "--latency", latency)


def test_transfer_has_its_own_fit_and_keeps_tiers_and_kinds_of_data_apart(
    tiny, wrb, narrow, tmp_path, make_user
):
    narrow("E7", ["reliability-aware", "fixed-sop"], ["high wind", "International", "Partner", "Frontier"])
    ingest_stations(wrb, tmp_path, "abroad", 11)
    ingest_stations(wrb, tmp_path, "private", -100)
    PartnerGroup.objects.create(name="utility").cubes.add(EventCube.objects.get(name="private"))
    assert services.make_plan(make_user("researcher"), "E7").cubes == ("abroad",)

    experiment, html = run(wrb, "E7")
    fit = experiment.layout["fit"]
    assert fit["sha256"] != newest_training().sha256 and "ohio-valley" not in fit["card"]["regions"]
    rows = stored_rows(experiment)
    played = {(row["data"], row["condition"], row["cube"].partition("-")[0]) for row in rows}
    assert played == {
        ("real", "International", "abroad"),
        ("real", "Partner", "private"),
        ("simulated", "high wind", "experiment"),
    }
    assert set(Result.objects.values_list("task__split", flat=True)) == {"dev"}
    assert experiment.hidden and "A closed season of the Frontier" in html
    assert [panel.data for panel in experiment.findings.panels] == ["real", "simulated"]


def test_the_full_size_plays_test_and_a_closed_season_for_admins_alone(
    tiny, wrb, narrow, monkeypatch, client_as
):
    full = SIZES["full"].model_copy(update={"training_events": 3, "events": 1, "times": 1})
    monkeypatch.setitem(SIZES, "full", full)
    narrow("E2", ["fixed-sop"], ["clean"])
    run(wrb, "E2", "--size", "full")
    played = Result.objects.exclude(run__part__experiment=tiny)
    assert set(played.values_list("task__split", flat=True)) == {"test"}
    assert played.filter(contract="scenarios").exists()
    assert wrb("gates")["gates"][1]["split"] == "test"
    assert "test split" not in client_as("researcher").get("/experiments/gates/").text

    task, now = played.filter(track="T1").first().task, timezone.now()
    season = Feed.objects.create(name="feed", url="http://127.0.0.1/").seasons.create(
        cube=task.cube,
        protocol=task.protocol,
        starts_at=now,
        ends_at=now,
        task_set=make_task_set([task], "", {}),
    )
    narrow("E7", ["fixed-sop"], ["Frontier"])
    for closed_at, expected in ((None, []), (now, [str(task.pk)])):
        season.closed_at = closed_at
        season.save()
        experiment, _ = run(wrb, "E7", "--size", "full", "--cube", task.cube.name)
        assert [row["task"] for row in stored_rows(experiment) if not row["fault"]] == expected
