"""The controller against its rivals, paired by task. WRB_BENCH_SPLIT is dev (default) or test."""

import os
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from bench.health import print_by_kind
from bench.measure import real_data, scratch_installation
from bench.short_term import wrb

AGENTS = (
    "reliability-aware",
    "fixed-sop",
    "all-sources",
    "static-fusion",
    "value-without-health",
    "screened-sop",
    "screened-all",
)
EVENTS, TRAINING_EVENTS = 150, 60
STATIONS = ("uw_temperature", "uw_precipitation", "frankfurt_precipitation", "innsbruck")
RADAR = {
    "dev": ("mch_20150515", "fmi_20170509", "knmi_20100826"),
    "test": tuple(f"mrms_storm_0{n}" for n in "0134568"),
}
"""No radar case is trained on, so each is held out, whichever split its name draws."""
_LEAST_RANGE, _LEAST_FAMILIES, _LEAST_BELIEFS = 0.01, 3, 20


def _tasks(split: str) -> Iterator[tuple[str, Any, Any]]:
    from agentrun.training.cases import draw_tasks
    from benchmark.evidence.models import EventCube
    from benchmark.tasks.models import Family

    splits = dict(Family.objects.filter(stream="").values_list("name", "split"))
    for cube in EventCube.objects.order_by("name"):
        if cube.name in RADAR[split]:
            for own in ("train", "dev", "test"):
                yield from (("real radar", *task) for task in draw_tasks(cube, own, 1, 2))
        elif cube.name in STATIONS or (cube.simulated and splits.get(cube.family) == split):
            data = "simulated" if cube.simulated else "real stations"
            yield from ((data, *task) for task in draw_tasks(cube, split, 1))


def play(split: str) -> tuple[pd.DataFrame, pd.DataFrame, list[float]]:
    """Each episode, the controller's last beliefs, and the CPU seconds of each of its decisions."""
    from agentrun.agents.registry import AgentOptions, find_agent
    from agentrun.controller.meta import MetaController
    from agentrun.episode.conduct import conduct
    from agentrun.episode.workspace import Case
    from agentrun.training.replay import HELD_OUT, faulty_aspects
    from agentrun.training.services import load_fit, newest_training
    from benchmark.faults import inject
    from benchmark.tracks.scoring import score_task

    def timed(controller: MetaController) -> Any:
        started = time.process_time()
        found = decide(controller)
        if controller.design.health:
            seconds.append(time.process_time() - started)
        return found

    training, decide = newest_training(), MetaController.decide
    assert training
    options = AgentOptions(resources={"fit": load_fit(training.sha256)})
    episodes, beliefs, seconds = [], [], list[float]()
    for n, (data, row, setting) in enumerate(_tasks(split)):
        unseen = HELD_OUT[n // 3 % 2 + 2 * (row.track == "T2")]
        for fault in ("", "random" if n % 3 else unseen):
            twin = inject(setting.snapshot, [row.task], fault, seed=row.task.seed)
            applied = [part for part in (twin.manifest or {}).get("parts", ()) if part["applied"]]
            about = {"data": data, "family": row.family_id, "track": row.track, "contract": row.contract}
            about |= {"condition": "faults" if fault else "clean", "unseen": len(applied) > 1}
            for system, agent in enumerate(AGENTS if applied or not fault else ()):
                with patch.object(MetaController, "decide", timed):
                    episode = conduct(Case([row.task], twin.snapshot), find_agent(agent).make(options))
                [end] = episode.closures
                score = score_task(end.task, end.outcome, end.submission, setting)
                last = [entry["details"] for entry in episode.ledger.of_type("belief")][-1:] or [{}]
                episodes.append(
                    about
                    | {
                        "system": system,
                        "gain": score.utility - score.floor,
                        "range": score.oracle - score.floor,
                    }
                    | {"critical": end.outcome == "crashed" or any(f.violation for f in end.findings)}
                    | {"cost": episode.spent.cost, "variable": str(row.task.params.get("variable"))}
                    | {"value": last[0].get("value"), "margin": last[0].get("value_margin")}
                    | {"answered": end.outcome == "answered"}
                )
                for source, belief in last[0].get("health", {}).items() if system == 0 else ():
                    kinds = {part["family"] for part in applied if part["source"] == source}
                    beliefs += [
                        about
                        | estimate
                        | {
                            "target": target,
                            "faulty": target in faulty_aspects(twin.manifest).get(source, ()),
                        }
                        | {"subtle": kinds <= {"physics", "forecast"}}
                        for target, estimate in belief.items()
                    ]
    return pd.DataFrame(episodes), pd.DataFrame(beliefs), seconds


def _with_weather(episodes: pd.DataFrame) -> pd.DataFrame:
    """A contract with nothing to forecast has a range near 0, and any score. The truth alone decides this."""
    families = episodes[episodes["range"] > _LEAST_RANGE].groupby("contract")["family"].nunique()
    return episodes[episodes["contract"].isin(families.index[families >= _LEAST_FAMILIES])]


def _compare(title: str, episodes: pd.DataFrame) -> None:
    from benchmark.contracts.protocol import Protocol
    from benchmark.ranking import bootstrap

    if _with_weather(episodes).empty:
        print(f"{title}: too few families with weather")
        return
    columns = ["system", "family", "repeat", "track", "contract", "gain", "range"]
    sums = bootstrap.FamilySums.of(_with_weather(episodes).assign(repeat=0)[columns].itertuples(index=False))
    scores = np.mean(list(sums.scores(Protocol().weights).values()), axis=0)
    by_family = episodes.assign(tasks=1).groupby(["system", "family"])[["critical", "cost", "tasks"]].sum()
    totals = by_family.to_numpy(float).reshape(len(AGENTS), -1, 3)
    count = totals.shape[1]
    draws = np.vstack(
        [np.ones(count), np.random.default_rng(0).multinomial(count, [1 / count] * count, 1000)]
    )
    critical, cost, tasks = np.moveaxis(draws @ totals, -1, 0)
    print(f"{title}: {tasks[0, 0]:.0f} tasks, {count} families. Own figure, and the controller's less that")
    for system, agent in enumerate(AGENTS):
        cells = []
        for name, values, digits in (
            ("score", scores, 3),
            ("critical %", 100 * critical / tasks, 1),
            ("cost", cost / tasks, 1),
        ):
            lead = bootstrap.compare(values[0], values[system], count)
            shown = (
                f", {lead.difference:+.{digits}f} {np.round(lead.interval or (), digits)}" if system else ""
            )
            cells.append(f"{name} {values[system][0]:.{digits}f}{shown}")
        print(f"  {agent}: {'; '.join(cells)}")


def _calibration(data: str, episodes: pd.DataFrame, beliefs: pd.DataFrame) -> None:
    from sklearn.metrics import roc_auc_score

    from agentrun.controller.fit import BINS

    subtle = beliefs[beliefs["subtle"] & (beliefs["target"] == "any")]
    area = np.nan if subtle["faulty"].nunique() < 2 else roc_auc_score(subtle["faulty"], subtle["mean"])
    print(f"{data}: AUROC {area:.2f} on {subtle['faulty'].sum()} physics and forecast faults")
    # Faulted twins alone, as nearly all of training is. A held-out frequency has a sampling error of its own.
    faulted = beliefs[beliefs["condition"] == "faults"]
    bins = faulted.groupby(["target", np.searchsorted(BINS, faulted["mean"], side="right")])
    cells = bins[["faulty", "low", "high"]].mean().assign(n=bins.size()).query(f"n >= {_LEAST_BELIEFS}")
    centre, half = (cells["high"] + cells["low"]) / 2, (cells["high"] - cells["low"]) / 2
    covered = abs(cells["faulty"] - centre) <= np.hypot(
        half, 1.645 * np.sqrt(centre * (1 - centre) / cells["n"])
    )
    print(f"  90% health intervals cover the held-out frequency in {covered.sum()} of {len(covered)} bins")
    own = episodes[episodes["system"] == 0]
    worth = own["gain"] / own.groupby(["contract", "variable"])["range"].transform("mean").clip(lower=1e-3)
    inside = (abs(worth - own["value"]) <= own["margin"])[own["answered"]]
    print(f"  90% value intervals cover {inside.mean():.0%} of {len(inside)} answers")


def summarise(episodes: pd.DataFrame, beliefs: pd.DataFrame, seconds: list[float]) -> None:
    for data, found in episodes.groupby("data"):
        for condition, part in found.groupby("condition"):
            _compare(f"{data}, {condition}", part)
        _compare(f"{data}, unseen compound faults alone", found[found["unseen"]])
        _calibration(str(data), found, beliefs[beliefs["data"] == data])
    median, high = 1000 * np.quantile(seconds, [0.5, 0.95])
    print(f"CPU a decision, without its tools: median {median:.1f} ms, 95th percentile {high:.1f} ms")


def main() -> None:
    cases, split = real_data() / "cases", os.environ.get("WRB_BENCH_SPLIT", "dev")
    with scratch_installation():
        wrb("simulate", "--cube", "sim", "--events", EVENTS, "--seed", 1)
        for case in STATIONS:
            for name, latency in (("forecasts.csv.gz", "7h"), ("observations.csv.gz", "1h")):
                wrb("ingest", cases / case / name, "--cube", case, "--latency", latency, "--assumed")
        for case in RADAR[split]:
            family = "mrms_storm_00" if case == "mrms_storm_05" else case  # One storm system.
            wrb("ingest", cases / case, "--cube", case, "--latency", "5min", "--assumed", "--family", family)
        events = [f"sim-{n:03d}" for n in range(1, TRAINING_EVENTS + 1)]
        print(wrb("train", "--cube", *events, *STATIONS)["card"]["out_of_fold"], flush=True)
        summarise(*play(split))
        if split == "dev":
            print_by_kind(islice(_tasks(split), 0, None, 2))
