"""Run by the released code: stores one of everything, and writes what it found to FOLDER/expected.json."""

import json
import math
import sys
from pathlib import Path
from typing import Any

from in_process import start, wrb

_SIMULATED = ("--cube", "sim", "--split", "dev", "--limit")
RUNS = {
    "real": ("fixed-sop", "--cube", "real", "--limit", 6),
    "clean": ("fixed-sop", *_SIMULATED, 40),
    "rival": ("all-sources", *_SIMULATED, 40),
    "faults": ("fixed-sop", *_SIMULATED, 12, "--track", "T1", "T2", "--fault", "random", "--repeats", 2),
    "chains": ("fixed-sop", *_SIMULATED, 2, "--mode", "chain", "--fault", "wrong-unit"),
    "fit": ("reliability-aware", *_SIMULATED, 4, "--track", "T2"),
    "oracle": ("oracle-health", *_SIMULATED, 4, "--track", "T2"),
    "memory": ("typed-memory", "--cube", "stations", "--memory", "autonomous", "--all", "--limit", 12),
}


def _cubes_and_fit(radar: str) -> None:
    from agentrun.training import cases, trees
    from benchmark.contracts.protocol import Protocol
    from benchmark.evidence.simulation import simulate
    from benchmark.tasks.families import event_family

    wrb("ingest", radar, "--cube", "real", "--latency", "0min", "--assumed")
    wrb("simulate", "--cube", "stations", "--station-days", 60)
    for number, cube in enumerate(simulate("sim", events=5, seed=1)):
        event_family(cube, Protocol(), "dev" if number < 2 else "train")
    cases.TASKS_A_CUBE, trees.ROUNDS = {"T1": 1, "T2": 3}, 5  # A poor fit, quickly.
    wrb("train", "--cube", "sim")


def _labels(run: Any) -> None:
    from annotation.gold.campaigns import create_campaign, newest_rubrics
    from benchmark.labels.services import add_label

    create_campaign("messages", newest_rubrics()["communication_rigour"], [run], size=4)
    message = run.results.filter(track="T4", outcome="answered", violations=[], utility__gt=0).first()
    provenance = {"raters": ["one", "two"], "rubric_version": 1}
    add_label(
        "result", message.pk, "communication_rigour", 2, tier="D", author="check", provenance=provenance
    )


def _study(admin: Any, run: Any) -> list[Any]:
    """Two forecasters abstain on every case that they are given."""
    from annotation.desk import results
    from annotation.desk.assigning import assign
    from annotation.desk.studies import create_study, play_agents
    from annotation.desk.working import desk_of
    from wrb_web.accounts.services import create_user
    from wrb_web.jobs.services import Job, cancel

    study = create_study(admin, name="study", task_set=run.task_set, size=6, open_to_all=True)
    cancel(Job.objects.get(kind="desk.play_agents"))
    play_agents(study, ["fixed-sop"], lambda *_: None)
    for name in ("first", "second"):
        forecaster = create_user(name, ["forecaster"])
        while assignment := assign(forecaster, study):
            with desk_of(assignment.pk) as desk:
                desk.call("abstain", {"reason": "No view."})
    # The release also listed a track with no range, with NaN for every figure.
    return [
        row for row in results.comparisons(study, results.counted(study)) if not math.isnan(row["people"])
    ]


def _certificate(run: Any, file: Path) -> None:
    from agentrun.episode.engine import Episode
    from agentrun.ledger.certificate import issue_certificate
    from agentrun.runs.cases import stage

    row = run.results.filter(outcome="answered", position=0).first().episode
    record = Episode.replay(stage(row).case, row.ledger()).work.record
    file.write_text(json.dumps(issue_certificate(row.ledger(), record, row.seed, "answer1", simulated=True)))


def main(folder: Path, radar: str) -> None:
    start()
    import wrb_web
    from agentrun.runs.models import Run
    from wrb_web.accounts.services import first_admin

    assert Path(wrb_web.__file__).is_relative_to(folder), "today's code was imported in place of the release"
    _cubes_and_fit(radar)
    documents = {name: wrb("run", "--agent", *arguments) for name, arguments in RUNS.items()}
    assert documents["faults"]["faulted_episodes"] and documents["clean"]["gwas"]
    runs = {name: Run.objects.get(pk=document["run"]) for name, document in documents.items()}
    _labels(runs["clean"])
    _certificate(runs["chains"], folder / "certificate.json")
    study = _study(first_admin(), runs["clean"])
    published = [runs[name].pk for name in ("real", "clean", "rival", "faults", "chains", "memory")]
    published += Run.objects.filter(kind="person").values_list("pk", flat=True)
    version = wrb("leaderboard", "publish", "v1", "--run", *published)
    assert study and any(board["people"] for board in version["boards"])
    expected = {
        "runs": {name: {"arguments": RUNS[name], "document": documents[name]} for name in RUNS},
        "comparison": wrb("compare", runs["clean"].pk, runs["rival"].pk),
        "study": study,
        "published": [str(pk) for pk in published],
        "boards": version["boards"],
    }
    (folder / "expected.json").write_text(json.dumps(expected))
    (folder / "token").write_text(wrb("user", "token", "admin")["token"])
    wrb("manifest", "export", folder / "manifest.json", "--cube", "real")
    wrb("leaderboard", "export", "v1", folder / "bundle")
    wrb("backup", folder / "backup")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
