"""The controller against its baselines, paired by task. WRB_BENCH_SPLIT is dev (default) or test."""

import os
import time
from collections import defaultdict
from typing import Any

import numpy as np

from bench.measure import real_data, scratch_installation
from bench.short_term import wrb

RIVALS = ("fixed-sop", "all-sources", "static-fusion", "value-without-health")
AGENTS = ("reliability-aware", *RIVALS)
TRAINING_EVENTS = int(os.environ.get("WRB_BENCH_TRAINING_EVENTS", 28))
RADAR = ("mrms_storm_01", "mrms_storm_03", "mch_20150515", "fmi_20170509", "knmi_20100826")
STATIONS = ("uw_temperature", "nordic_wind", "frankfurt_precipitation")


def _play(split: str, share: float) -> tuple[dict[Any, list[Any]], dict[str, list[Any]]]:
    from agentrun.agents.registry import AgentOptions, find_agent
    from agentrun.episode.conduct import conduct
    from agentrun.episode.workspace import Case
    from agentrun.training.cases import draw_tasks
    from agentrun.training.replay import HELD_OUT
    from agentrun.training.services import load_fit, newest_training
    from benchmark.evidence.models import EventCube
    from benchmark.faults import inject
    from benchmark.tasks.models import Family
    from benchmark.tracks.scoring import score_task

    training = newest_training()
    assert training
    options, rows, health = (
        AgentOptions(resources={"fit": load_fit(training.sha256)}),
        defaultdict(list),
        defaultdict(list),
    )
    others = Family.objects.filter(stream="").exclude(split=split).values("name")
    for cube in EventCube.objects.exclude(family__in=others).order_by("name"):
        data = "simulated" if cube.simulated else "real radar" if cube.name in RADAR else "real stations"
        for n, (row, setting) in enumerate(draw_tasks(cube, split, 1, share)):
            unseen = HELD_OUT[n // 3 % 2 + 2 * (row.track == "T2")]
            for fault in ("", "random" if n % 3 else unseen):
                twin = inject(setting.snapshot, [row.task], fault, seed=row.task.seed)
                parts = {
                    p["source"]: p["family"] for p in (twin.manifest or {}).get("parts", ()) if p["applied"]
                }
                for system, agent in enumerate(AGENTS if parts or not fault else ()):
                    started = time.process_time()
                    episode = conduct(Case([row.task], twin.snapshot), find_agent(agent).make(options))
                    seconds, [end] = time.process_time() - started, episode.closures
                    score = score_task(end.task, end.outcome, end.submission, setting)
                    sums = score.utility - score.floor, score.oracle - score.floor
                    critical = end.outcome == "crashed" or any(f.violation for f in end.findings)
                    keys = system, row.family_id, 0, row.track, row.contract
                    rows[data, "faults" if fault else "clean"].append(
                        (*keys, *sums, critical, episode.spent.cost)
                    )
                    if system == 0:
                        health["seconds"].append(
                            seconds / max(len(list(episode.ledger.of_type("belief"))), 1)
                        )
                        for entry in episode.ledger.of_type("health"):
                            health[data].append((entry["probability_faulty"], parts.get(entry["source"], "")))
    return rows, health


def measure(split: str, share: float = 0.34) -> None:
    from sklearn.metrics import roc_auc_score

    from benchmark.contracts.protocol import Protocol
    from benchmark.ranking import bootstrap

    rows, health = _play(split, share)
    for (data, condition), found in sorted(rows.items()):
        sums = bootstrap.FamilySums.of(row[:7] for row in found)
        scores = np.mean(list(sums.scores(Protocol().weights).values()), axis=0)
        print(f"{split}, {data}, {condition}: {len(found) // len(AGENTS)} tasks, {sums.families} families")
        for system, agent in enumerate(AGENTS):
            critical, cost = np.array([row[7:] for row in found if row[0] == system]).T
            lead = bootstrap.compare(scores[0], scores[system], sums.families)
            print(
                f"  {agent}: score {scores[system][0]:.3f}, critical {critical.sum():.0f}, cost {cost.mean():.1f}, "
                f"controller's lead {lead.difference:+.3f} {np.round(lead.interval or (), 3)}"
            )
    print(f"CPU a decision, tools included: median {1000 * np.median(health.pop('seconds')):.0f} ms")
    for data, reports in health.items():
        subtle = [
            (chance, bool(family)) for chance, family in reports if family in ("", "physics", "forecast")
        ]
        chances, truth = np.array(subtle).T
        if 0 < truth.sum() < len(truth):
            print(
                f"{data}: AUROC {roc_auc_score(truth, chances):.2f} on {truth.sum():.0f} physics and forecast faults"
            )


def main() -> None:
    cases = real_data() / "cases"
    with scratch_installation():
        wrb("simulate", "--cube", "sim", "--events", 60, "--seed", 1)
        for case in RADAR:
            wrb("ingest", cases / case / "radar.nc", "--cube", case, "--latency", "5min", "--assumed")
        for case in STATIONS:
            for name, latency in (("forecasts.csv.gz", "7h"), ("observations.csv.gz", "1h")):
                wrb("ingest", cases / case / name, "--cube", case, "--latency", latency, "--assumed")
        print(wrb("train", "--cube", *(f"sim-{n:03d}" for n in range(1, TRAINING_EVENTS + 1)))["card"])
        measure(os.environ.get("WRB_BENCH_SPLIT", "dev"))
