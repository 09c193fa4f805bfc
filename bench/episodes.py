"""What a tool call costs beyond the tool's own work: in process, and over HTTP to a real server."""

import statistics
import time
from collections.abc import Callable
from typing import Any

from bench.measure import scratch_installation

CALLS = 250


def _report(where: str, call: Callable[[int], Any]) -> None:
    taken = []
    for number in range(CALLS):
        started = time.perf_counter()
        call(number)
        taken.append(1000 * (time.perf_counter() - started))
    median, tail = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
    print(f"A tool call {where}: median {median:.2f} ms, 95th percentile {tail:.2f} ms")


def main() -> None:
    with scratch_installation():
        from agentrun.client import Client
        from agentrun.episode.engine import Episode
        from tests.support.cubes import CubeBuilder, case_of, minute, moving_storm, pose, setting_at
        from tests.support.stack import Stack

        setting = setting_at(CubeBuilder().radar(moving_storm()).build(), minute(35))
        episode = Episode(case_of(setting, pose(setting, "point-rain"), budget="high"))
        _report(
            "in process",
            lambda n: episode.call("fetch", source="radar", variable="precipitation_rate", hours=n / 100),
        )

        stack = Stack()
        try:
            stack.wrb("simulate", "--cube", "bench", "--events", 5, "--seed", 1)
            selection = ("--cube", "bench", "--track", "T1", "--split", "train", "--limit", 1)
            tasks = stack.wrb("run", "--agent", "always-abstain", *selection)["task_set"]["id"]
            stack.up()
            client = Client(stack.url, stack.wrb("user", "token", "admin")["token"])
            remote = client.next_episode(client.start_run("bench", task_set=tasks, budget="high"))
            assert remote
            _report(
                "over HTTP",
                lambda n: remote.call("fetch", source="radar", variable="precipitation_rate", hours=n / 100),
            )
        finally:
            stack.close()
