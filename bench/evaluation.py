"""Episodes a second of `wrb eval` and of `wrb run`, beside the released `wrb run` on the same tasks.

Each is the wall time of the whole command, on two workers. `wrb eval` also reads the files within that time,
while a server has ingested them, and started its workers, before.
"""

import os
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import chdir, closing
from pathlib import Path
from typing import Any

from bench.measure import real_data
from tests.support.stack import Stack
from tools.release.source import RELEASE, unpack

PLAY = ("--agent", "fixed-sop", "--all")


def _timed(stack: Stack, *arguments: object) -> tuple[float, Any]:
    started = time.perf_counter()
    document = stack.wrb(*arguments, *PLAY)
    return document["episodes"] / (time.perf_counter() - started), document


def _served(stack: Stack, fill: Sequence[object]) -> tuple[float, Any]:
    with closing(stack):
        stack.wrb(*fill, "--cube", "bench")
        stack.up(workers=2)
        return _timed(stack, "run", "--cube", "bench")


def _compare(title: str, release: Path, fill: Sequence[object], weather: Sequence[object]) -> None:
    with chdir(release):  # Celery's workers import from the working folder first.
        program = (sys.executable, str(release / "manage.py"))
        then, released = _served(Stack(program, PYTHONPATH=str(release)), fill)
    now, served = _served(Stack(), fill)
    with closing(Stack()) as stack:
        alone, evaluated = _timed(stack, "eval", "--workers", 2, *weather)
    assert released["episodes"] == served["episodes"] == evaluated["episodes"]
    print(
        f"{title}, {served['episodes']} episodes, a second: {RELEASE}'s `wrb run` {then:.1f}; "
        f"`wrb run` {now:.1f} ({now / then:.2f} times); `wrb eval` {alone:.1f} ({alone / then:.2f} times)",
        flush=True,
    )


def main() -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with tempfile.TemporaryDirectory(prefix="wrb-bench-") as scratch:
        release = unpack(Path(scratch))
        _compare(
            "Simulated events",
            release,
            ("simulate", "--events", 4, "--seed", 1),
            ("--simulate", 4, "--seed", 1),
        )
        case = (real_data() / "cases" / "frankfurt_precipitation", "--latency", "7h")
        _compare("Frankfurt's rain", release, ("ingest", *case), ("--data", *case))
