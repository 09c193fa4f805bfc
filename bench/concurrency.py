"""600 episodes of three turns against a stand-in that takes 8 s a reply, 64 at once: our engine, then Inspect AI."""

import math
import os
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import inspect_ai
import pytest

from agentrun import Environment
from agentrun.evaluation.evaluating import play_set
from agentrun.evaluation.inspect_task import task_of
from agentrun.evaluation.participants import Participant
from agentrun.evaluation.staging import PlayRules
from agentrun.evaluation.workers import Workers
from bench.agent_view import point_rain_tasks
from tests.support.model_server import scripted_model
from tests.support.scripted_forecaster import in_three_turns

EPISODES, TURNS, REPLY_SECONDS, CONCURRENCY = 600, 3, 8, 64
TASKS = 6


class SlowModel:
    def __init__(self) -> None:
        self.lock, self.in_flight, self.most, self.requests = threading.Lock(), 0, 0, 0

    def __call__(self, body: Any) -> Any:
        with self.lock:
            self.in_flight, self.requests = self.in_flight + 1, self.requests + 1
            self.most = max(self.most, self.in_flight)
        time.sleep(REPLY_SECONDS)
        with self.lock:
            self.in_flight -= 1
        return in_three_turns(body)


def measure(name: str, play: Callable[[], int]) -> None:
    model, ideal = SlowModel(), EPISODES * TURNS * REPLY_SECONDS / CONCURRENCY
    with pytest.MonkeyPatch.context() as patch, scripted_model(patch, model):
        started, cpu = time.perf_counter(), time.process_time()
        answered = play()
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    print(
        f"{name}: {answered} answered in {seconds:.0f} s, {seconds / ideal:.2f} times the ideal {ideal:.0f} s; "
        f"requests in flight: mean {model.requests * REPLY_SECONDS / seconds:.0f}, most {model.most}; CPU {cpu:.0f} s",
        flush=True,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder
        posed = point_rain_tasks(Path(folder), 2)
        tasks = posed.model_copy(update={"tasks": posed.tasks[:TASKS]})
        repeats = math.ceil(EPISODES / len(tasks.tasks))

        def ours() -> int:
            result = play_set(
                Participant("direct-tools"),
                tasks,
                PlayRules(),
                Workers(1),
                repeats=repeats,
                concurrency=CONCURRENCY,
            )
            return sum(item.outcome == "answered" for item in result.scored)

        def inspect() -> int:
            [log] = inspect_ai.eval(
                task_of(Environment(tasks, repeats=repeats)),
                model="openai-api/local/scripted",
                model_base_url=os.environ["WRB_LLM_URL"],
                model_args={"api_key": "none"},
                max_connections=CONCURRENCY,
                log_dir=folder,
                display="none",
            )
            scores = (score for sample in log.samples or () for score in (sample.scores or {}).values())
            return sum(score.explanation == "answered" for score in scores)

        measure("wrb eval", ours)
        measure("Inspect AI", inspect)
