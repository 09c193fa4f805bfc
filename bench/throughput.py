"""Episodes a second of a stored run on real workers: one process, then two."""

import os

from tests.support.stack import Stack

RUN = ("run", "--agent", "fixed-sop", "--cube", "bench")
SPAN = """
SELECT extract(epoch FROM max(finished_at) - min(started_at))::float FROM jobs_job
WHERE kind = 'runs.play' AND arguments ->> 'run_id' = %s
"""


def main() -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    stack = Stack()
    try:
        stack.wrb("simulate", "--cube", "bench", "--events", 2, "--seed", 1)
        stack.wrb("simulate", "--cube", "warm", "--events", 1, "--seed", 2)
        for workers in (1, 2):
            stack.up(workers=workers)
            # Each process imports and compiles on other weather, so the timed run still reads and computes all.
            stack.wrb(*RUN[:-1], "warm", "--limit", 60)
            run = stack.wrb(*RUN)
            [(seconds,)] = stack.sql(SPAN, run["run"])
            print(
                f"{workers} worker{'s' * (workers > 1)}: {run['episodes']} episodes played, scored and stored in "
                f"{seconds:.1f} s, or {run['episodes'] / seconds:.0f} a second",
                flush=True,
            )
            stack.interrupt()
    finally:
        stack.close()
