import numpy as np
import pytest
from django.db import IntegrityError, connection, transaction

from agentrun.episode.engine import Episode
from agentrun.episode.interface import ToolError
from agentrun.runs import audits, live, playing, services
from agentrun.runs.cases import stage
from agentrun.runs.models import LedgerEntry, Result, Run
from benchmark.contracts.errors import Refusal
from benchmark.tasks.building import Selection, build_task_set
from tests.support.cubes import GRID, moving_storm
from tests.support.radar_files import ingest_storm, write_radar

T1 = ("--cube", "storm", "--track", "T1")


@pytest.fixture
def storm(wrb, tmp_path):
    return ingest_storm(wrb, tmp_path)


def test_a_run_reports_a_brier_row_for_each_event_threshold_and_lead(wrb, storm):
    report = wrb("run", "--agent", "fixed-sop", *T1, "--at", "2020-06-01T18:25Z")
    assert (report["failed"], report["critical_violations"], report["gwas"]) == (0, 0, None)
    assert report["tracks"]["T1"]["score"] > 0
    rows = [
        row for row in report["tracks"]["T1"]["metrics"] if row["name"] == "brier" and "lead_minutes" in row
    ]
    rain = [
        (r["event"], r["threshold"], r["lead_minutes"]) for r in rows if r["variable"] == "precipitation_rate"
    ]
    assert sorted(rain) == [
        (e, t, n) for e in ("neighbourhood", "point") for t in (1, 8, 16) for n in (30, 60)
    ]


def test_runs_on_the_same_tasks_share_a_set_and_repeat_exactly(wrb, storm):
    first, second = (
        wrb("run", "--agent", "extrapolation", *T1, "--limit", "2", "--repeats", "2") for _ in "12"
    )
    assert first["episodes"] == 4
    assert (first["task_set"], first["tracks"]) == (second["task_set"], second["tracks"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--agent", "nobody", *T1], "no agent named 'nobody'.*fixed-sop"),
        (["--agent", "fixed-sop", "--cube", "none"], "no cube named 'none'"),
        (["--agent", "fixed-sop", *T1, "--at", "noon"], "not a time"),
        (["--agent", "fixed-sop", *T1, "--at", "2021-01-01"], "arrives from 2020-06-01T18:05"),
        (["--agent", "fixed-sop", *T1, "--split", "train"], "in the split train"),
        (["--agent", "fixed-sop", *T1, "--limit", "0"], "--limit"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_run(wrb, storm, options, cause):
    with pytest.raises(Refusal, match=cause):
        wrb("run", *options)
    assert not Run.objects.exists()


def test_a_cube_without_availability_says_how_to_give_it_one(wrb, tmp_path):
    wrb("ingest", write_radar(tmp_path / "r.nc", moving_storm()), "--cube", "storm")
    with pytest.raises(Refusal, match=r"retrospective_only.*--latency"):
        wrb("run", "--agent", "fixed-sop", *T1)


def test_the_database_keeps_ledgers_and_the_audit_finds_a_forced_change(wrb, storm):
    wrb("run", "--agent", "persistence", *T1, "--limit", "1")
    for statement in (
        "UPDATE runs_ledgerentry SET text = ''",
        "DELETE FROM runs_ledgerentry",
        "DELETE FROM runs_result",
    ):
        with pytest.raises(IntegrityError), transaction.atomic():
            connection.cursor().execute(statement)
    assert list(audits.ledger_chains()) == []
    connection.cursor().execute("SET LOCAL session_replication_role = replica")
    entry = LedgerEntry.objects.filter(text__contains="persistence").first()
    LedgerEntry.objects.filter(pk=entry.pk).update(text=entry.text.replace("persistence", "extrapolation"))
    assert "altered" in next(audits.ledger_chains())


def test_an_episode_replays_after_more_was_ingested(wrb, storm, tmp_path):
    wrb("run", "--agent", "fixed-sop", *T1, "--limit", "1")
    other = write_radar(tmp_path / "other.nc", moving_storm(), "reflectivity", "dBZ")
    wrb("ingest", other, "--cube", "storm", "--source", "second", "--latency", "1min")
    row = Run.objects.get().episodes.get()
    assert Episode.replay(stage(row).case, row.ledger()).closed


def test_a_platform_failure_is_retried_then_stops_the_run_unscored_and_it_resumes(
    storm, make_user, run_jobs, monkeypatch
):
    calls = []
    monkeypatch.setattr("benchmark.forecasting.nowcast.persistence", lambda *_: calls.append(1) or 1 / 0)
    settings, selection = (
        services.RunSettings(agent="persistence"),
        Selection(cubes=["storm"], tracks=["T1"], limit=1),
    )
    run = services.start_run(make_user("researcher"), settings, selection)
    run_jobs()
    services.notice_stopped_jobs(run)
    assert (run.state, len(calls), Result.objects.count()) == ("failed", playing.ATTEMPTS, 0)
    monkeypatch.undo()
    services.resume_run(run)
    run_jobs()
    playing.play_batch(run, 0, 10, lambda *_: None)
    run.refresh_from_db()
    assert (run.state, run.summary["failed"], Result.objects.count()) == ("finished", 0, 1)


def test_a_live_episode_survives_its_process_and_scores_like_a_built_in_one(wrb, storm, make_user):
    wrb("run", "--agent", "persistence", *T1, "--limit", "1")
    task_set = build_task_set(Selection(cubes=["storm"], tracks=["T1"], limit=1))
    run = services.create_run(
        make_user("researcher"), services.RunSettings(agent="mine"), task_set, kind="outside"
    )
    services.plan_episodes(run)
    episode_id = run.episodes.get().pk

    def call(tool, **arguments):
        live._kept.clear()
        with live.held(episode_id) as held:
            return held.episode.call(tool, **arguments)

    source = call("list_sources")["sources"][0]["source"]
    with pytest.raises(ToolError):
        call("fetch", source="sonar", variable="x")
    radar = call("fetch", source=source, variable="precipitation_rate")
    forecast = call("run_nowcast", method="persistence", radar=radar["artifact"])
    call("submit", answer={"forecast": forecast["artifact"]})
    assert len(set(Result.objects.values_list("utility", "episode__cost"))) == 1
    assert Result.objects.count() == 2


def test_verify_scores_two_files(wrb, tmp_path):
    """The FSS case of a forecast one cell off in a corner, with window 3, is 0.8."""
    forecast, observed = np.zeros((2, 1, *GRID.shape))
    forecast[0, 0, 0] = observed[0, 0, 1] = 5
    files = write_radar(tmp_path / "f.nc", forecast), write_radar(tmp_path / "o.nc", observed)
    report = wrb("verify", *files, "--threshold", "1", "--window", "3")
    assert [report[name] for name in ("fss", "csi", "pod", "far")] == [pytest.approx(0.8), 0, 0, 1]
    assert wrb("verify", *files, "--threshold", "9", "--window", "3")["fss"] is None
    other = write_radar(tmp_path / "z.nc", observed, "reflectivity", "dBZ")
    with pytest.raises(Refusal, match="different variables"):
        wrb("verify", files[0], other, "--threshold", "1", "--window", "3")
