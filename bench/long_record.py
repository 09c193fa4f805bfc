"""The reference agent beside fixed-sop on twelve years of one station, under protocol 2: CPU time, year by year."""

import tempfile
import time
from pathlib import Path

import pandas as pd

from agentrun.evaluation.participants import Participant
from agentrun.evaluation.playing import plan_episodes, play
from agentrun.evaluation.staging import PlayRules
from agentrun.evaluation.weather import cube_of_files
from agentrun.evaluation.workers import Workers
from bench.measure import real_data, report
from benchmark.contracts.protocol import PROTOCOL_2
from benchmark.tasks.posed import PosedSet, pose_set
from benchmark.tasks.selection import Selection


def _seconds(job: tuple[PosedSet, str]) -> pd.Series:
    """Of each episode, by its year."""
    (tasks, agent), rules, years, seconds = job, PlayRules(), [], []
    participant = Participant(agent, protocol=2)
    for episode in plan_episodes(tasks, rules, seed=0, repeats=1):
        started = time.process_time()
        play(episode, tasks.cubes[episode.tasks[0].cube_id], PROTOCOL_2, rules, participant)
        seconds.append(time.process_time() - started)
        years.append(episode.tasks[0].decision_time.year)
    return pd.Series(seconds, years)


def main() -> None:
    files = [
        real_data() / "cases/magdeburg_temperature" / name
        for name in ("forecasts.csv.gz", "observations.csv.gz")
    ]
    with tempfile.TemporaryDirectory(prefix="wrb-bench-") as scratch:
        cube = cube_of_files(
            Path(scratch), files, lambda *_: None, source=None, latency="7h", assumed=True, bbox=None
        )
        selection = Selection(cubes=("magdeburg",), tracks=("T2",), every_time=True, protocol=2)
        tasks = pose_set([cube], PROTOCOL_2, selection, lambda *_: None)
        times = []
        for agent in ("fixed-sop", "reliability-aware"):
            with Workers(2) as pool:  # A fresh process each, so that neither finds the other's caches warm.
                times += pool.as_they_end(_seconds, [(tasks, agent)])
    routine, ours = times
    report(f"reliability-aware, {len(ours):,} episodes", ours.sum(), "fixed-sop", routine.sum())
    yearly = ours.groupby(level=0).mean()[ours.groupby(level=0).size() > 300]
    print(f"Its last whole year takes {yearly.iloc[-1] / yearly.iloc[1]:.2f} times its second, an episode")
    print("Milliseconds an episode:", (1000 * yearly).round(1).to_dict())
