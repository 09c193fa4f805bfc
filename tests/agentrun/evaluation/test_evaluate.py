import json
import re
import subprocess
import sys
import threading

import pandas as pd
import pytest

from agentrun import evaluate
from benchmark.contracts.errors import Refusal
from wrb_web.discovery import SOURCE_ROOT

SMALL = {"simulate": 1, "seed": 1, "limit": 10, "workers": 1, "progress": False}


def figures(document):
    """All but wall time, and the intervals, whose resamples follow the families' ids."""
    tracks = {name: {**track, "interval": None} for name, track in document["tracks"].items()}
    same = ("episodes", "failed", "critical_violations", "gwas", "diagnostics", "faulted_episodes")
    return {
        **{name: document[name] for name in same},
        "tracks": tracks,
        "cost": document["mean_costs"]["cost"],
    }


def test_real_radar_gives_the_figures_of_a_stored_run_and_makes_no_database(real_data, wrb, installation):
    storm = [real_data / "cases" / "mrms_storm_01", "--latency", "0min", "--assumed"]
    evaluated = installation.wrb("eval", "--agent", "fixed-sop", "--data", *storm, "--track", "T1")
    assert {path.name for path in installation.home.iterdir()} <= {"installation", "secret_key"}
    wrb("ingest", *storm, "--cube", "storm")
    assert figures(evaluated) == figures(
        wrb("run", "--agent", "fixed-sop", "--cube", "storm", "--track", "T1")
    )
    assert evaluated["families"] == 1


@pytest.mark.parametrize(
    "options", [("--limit", 25, "--fault", "random"), ("--limit", 2, "--mode", "chain", "--repeats", 2)]
)
def test_simulated_weather_gives_the_figures_of_a_stored_run(wrb, options):
    shared = ("--agent", "screened-sop", "--seed", 3, *options)
    wrb("simulate", "--cube", "trial", "--events", 1, "--seed", 3)
    evaluated = wrb("eval", "--simulate", 1, "--workers", 1, *shared)
    assert figures(evaluated) == figures(wrb("run", "--cube", "trial", *shared))


def test_the_readme_scores_an_agent_on_every_core_without_django(tmp_path):
    [lines] = re.findall(r"```python\n(.*?)```", (SOURCE_ROOT / "README.md").read_text(), re.S)
    (script := tmp_path / "mine.py").write_text(lines)
    # Whichever process imported Django would fail.
    (tmp_path / "django.py").write_text("raise SystemExit('Django was imported')")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, cwd=tmp_path, check=False)
    assert done.returncode == 0, done.stderr
    assert len(lines.splitlines()) <= 12
    assert "SIMULATED" in done.stdout
    assert "failed 0" in done.stdout
    assert float(re.search(r"T1 Nowcast +(\S+)", done.stdout)[1]) > 0.1


def test_a_result_gives_items_scores_ledgers_and_a_paired_comparison():
    sop, idle = evaluate("fixed-sop", **SMALL), evaluate("always-abstain", **SMALL)
    assert sop.digest == idle.digest
    assert (idle.items.utility == idle.items.floor).all()
    assert sop.scores.tasks.to_dict() == dict.fromkeys(("T0", "T1", "T2", "T3", "T4"), 2)
    # Abstaining scores 0, so the difference is the score itself.
    assert sop.compare(idle).difference["T1"] == pytest.approx(sop.scores.score["T1"])
    assert idle.compare(sop).difference["T0"] == -1
    calls = [json.loads(entry.text) for entry in idle.ledger(idle.items.task[0]).entries]
    assert [entry["tool"] for entry in calls if entry["type"] == "call"] == ["abstain"]
    assert "SIMULATED" in sop._repr_html_()


def test_a_crash_is_scored_and_its_cause_is_shown():
    result = evaluate(lambda episode: episode.brief()["nothing"], **SMALL)
    assert set(result.items.outcome) == {"crashed"}
    assert "Failed 10 times: KeyError: 'nothing'" in repr(result)


def test_it_resumes_after_an_interruption_and_a_torn_line(tmp_path):
    out, calls, stop_at = tmp_path / "out.jsonl", [], [4]

    def agent(episode):
        if len(calls) in stop_at:
            raise KeyboardInterrupt
        calls.append(episode.call("abstain"))

    with pytest.raises(KeyboardInterrupt):
        evaluate(agent, out=out, **SMALL)
    out.write_bytes(out.read_bytes()[:-50])
    stop_at.clear()
    result = evaluate(agent, out=out, **SMALL)
    assert len(calls) == 11
    lines = pd.read_json(out, lines=True, dtype={"task": str})
    assert list(lines.task) == list(result.items.task)
    assert {"track", "contract", "family", "utility", "floor", "oracle", "fault", "cost"} <= set(lines)
    assert result.ledger(lines.task[0]).entries

    kept = out.read_bytes()
    with pytest.raises(Refusal, match="other code, tasks or settings"):
        evaluate("fixed-sop", out=out, **SMALL)
    assert out.read_bytes() == kept


def test_a_file_of_something_else_is_left_alone(tmp_path):
    (out := tmp_path / "notes.txt").write_text("my notes")
    with pytest.raises(Refusal, match="line 1 is not a result"):
        evaluate("always-abstain", out=out, **SMALL)
    assert out.read_text() == "my notes"


def test_an_agent_that_cannot_be_copied_is_told_what_to_do():
    lock = threading.Lock()
    with pytest.raises(Refusal, match="one worker"):
        evaluate(lambda episode: lock, **{**SMALL, "workers": 2})


@pytest.mark.parametrize(
    ("agent", "options", "cause"),
    [
        ("fixed-sop", {}, "what weather"),
        ("fixed-spo", {"simulate": 1}, "no agent named"),
        ("nowhere:answer", {"simulate": 1}, "No module named 'nowhere'"),
        ("fixed-sop", {"simulate": 1, "tracks": "T9"}, "tracks"),
        ("fixed-sop", {"simulate": 1, "fault": "fog"}, "no fault 'fog'"),
        ("fixed-sop", {"simulate": 1, "latency": "5min"}, "describe data files"),
        ("fixed-sop", {"simulate": 0, "workers": 1}, "from 1 to"),
        ("fixed-sop", {"data": "no/such/folder", "workers": 1}, "no such file"),
        ("static-fusion", {"simulate": 1}, "needs a fit"),
    ],
)
def test_bad_input_is_refused_with_its_cause(agent, options, cause):
    with pytest.raises(Refusal, match=cause):
        evaluate(agent, **options)
