"""The reference agent against each suite's best script and informed agent, paired by task.

WRB_BENCH_SPLIT is dev (default) or test. WRB_BENCH_DRAW takes another draw of sim-1, and leaves real-1 out.
Suites are built in WRB_HOME, and kept.
"""

import os
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from agentrun.controller.fit import BINS
from agentrun.evaluation.evaluating import play_set
from agentrun.evaluation.participants import Participant
from agentrun.evaluation.result import Evaluation
from agentrun.evaluation.staging import PlayRules
from agentrun.evaluation.workers import Workers
from bench.measure import real_data
from benchmark.contracts.protocol import PROTOCOL_2
from benchmark.ranking import estimator
from benchmark.ranking.item import ScoredItem
from benchmark.suites.cache import get_suite
from benchmark.suites.reference import INFORMED, shipped_table
from benchmark.suites.suite import Suite
from benchmark.tasks.selection import Selection

AGENT, TRACKS = "reliability-aware", ("T1", "T2", "T3")
_DECIDED_BY_RULES = "coordinate-shift"
_LEAST_BELIEFS = 20


def _play(suite: Suite, split: str, agent: str, tracks: Sequence[str], pool: Workers) -> Evaluation:
    tasks = suite.select(Selection.model_validate({"splits": [split], "tracks": tracks}))
    return play_set(Participant(agent, protocol=2), tasks, PlayRules(), pool)


def _mean_scores(lines: Sequence[Sequence[ScoredItem]], tracks: Collection[str]) -> np.ndarray:
    """By line: the mean of the tracks' scores, and then that of each resample of families."""
    scores = estimator.Resampled.paired(
        [[i for i in items if i.track in tracks] for items in lines], PROTOCOL_2
    ).scores
    return np.mean([[draws.values for draws in scores[track]] for track in tracks if track in scores], axis=0)


def _with_interval(values: np.ndarray) -> str:
    return "{:+.3f} ({:+.3f} to {:+.3f})".format(values[0], *np.nanquantile(values[1:], [0.025, 0.975]))


def _print_leads(title: str, lines: Sequence[Sequence[ScoredItem]]) -> None:
    """The lines are the agent's items, the best script's and the informed agent's."""
    held = {item.track for item in lines[0]}
    for tracks in (*([track] for track in TRACKS), TRACKS[:2], TRACKS):
        if held.issuperset(tracks):
            ours, script, informed = _mean_scores(lines, tracks)
            credits = [np.mean([i.credits for i in items if i.track in tracks]) for items in lines[:2]]
            print(
                f"  {title}, {'+'.join(tracks)}: {ours[0]:.3f}, script {script[0]:.3f}, informed {informed[0]:.3f}; "
                f"lead {_with_interval(ours - script)}; credits {credits[0]:.2f} against {credits[1]:.2f}"
            )


def _final_beliefs(suite: Suite, played: Evaluation) -> Iterator[dict[str, object]]:
    hidden = {posed.id: posed.task.hidden for posed in suite.tasks}
    for episode in played.episodes:
        item = episode.tasks[0].item
        notes = [
            note["details"] for note in episode.ledger().of_type("belief") if "health" in note["details"]
        ]
        conditions = hidden[item.task]
        if notes and conditions and item.fault != _DECIDED_BY_RULES:
            hit = {source for source, _ in conditions.series}
            for source, belief in notes[-1]["health"].items():
                if belief["inspected"]:  # Drifting stations spoil every model's record.
                    yield belief["any"] | {"faulty": source in hit or item.fault == "sensor-drift"}


def _print_health(beliefs: pd.DataFrame) -> None:
    auroc = roc_auc_score(beliefs["faulty"], beliefs["mean"])
    print(
        f"  AUROC {auroc:.3f} over {len(beliefs)} inspected sources, {beliefs['faulty'].sum()} of them faulty"
    )
    bins = beliefs.groupby(np.searchsorted(BINS, beliefs["mean"], side="right"))
    cells = bins[["faulty", "low", "high"]].mean().assign(n=bins.size()).query(f"n >= {_LEAST_BELIEFS}")
    # A held-out frequency has a sampling error of its own.
    centre, half = (cells["high"] + cells["low"]) / 2, (cells["high"] - cells["low"]) / 2
    covered = abs(cells["faulty"] - centre) <= np.hypot(
        half, 1.645 * np.sqrt(centre * (1 - centre) / cells["n"])
    )
    print(f"  90% intervals cover the frequency of faults in {covered.sum()} of {len(covered)} bins")
    print(cells.round(2).to_string())


def report(suite: Suite, named_after: str, split: str, pool: Workers) -> None:
    """Each track's best script is the one that the shipped table of `named_after` has."""
    table = shipped_table(named_after)
    assert table
    best = {track: table.splits[split].room[track].best_script for track in TRACKS}
    ours = _play(suite, split, AGENT, ("T0", *TRACKS), pool)
    print(f"\n{ours!r}\nBest scripts: {best}")
    script = [item for track in TRACKS for item in _play(suite, split, best[track], [track], pool).scored]
    lines = [
        [i for i in ours.scored if i.track in TRACKS],
        script,
        _play(suite, split, INFORMED, TRACKS, pool).scored,
    ]
    _print_leads("All", lines)
    for title, faults in (("Clean and look-alikes", {""}), ("Natural", {"natural"})):
        _print_leads(title, [[item for item in items if item.fault in faults] for items in lines])
    _print_leads(
        "Injected", [[item for item in items if item.fault not in ("", "natural")] for items in lines]
    )
    agent, rival, informed = _mean_scores(lines, TRACKS[:2])
    print(f"  Share of the room closed on T1 and T2: {_with_interval((agent - rival) / (informed - rival))}")
    _print_health(pd.DataFrame(_final_beliefs(suite, ours)))


def main() -> None:
    split, draw = os.environ.get("WRB_BENCH_SPLIT", "dev"), int(os.environ.get("WRB_BENCH_DRAW", "0"))
    with Workers() as pool:
        report(get_suite("sim-1", draw, mapper=pool.map), "sim-1", split, pool)
        if not draw:
            report(get_suite("real-1", origin=real_data(), mapper=pool.map), "real-1", split, pool)
