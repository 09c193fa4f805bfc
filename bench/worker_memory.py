"""A worker's peak memory at a tenth of the planned size and at all of it, in processes that have done nothing else."""

import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import patch

from bench.growing import grow_in_two_steps
from bench.measure import scratch_installation


def _print_peak(after: str) -> None:
    status = Path("/proc/self/status").read_text()
    print(f"  {int(status.split('VmHWM:')[1].split()[0]) // 1024} MB after {after}", flush=True)


def play_and_summarise(large_id: str, real_id: str) -> None:
    from django.db import transaction

    from agentrun.runs import services
    from agentrun.runs.models import Run
    from agentrun.runs.playing import play_batch

    large, real = Run.objects.get(pk=large_id), Run.objects.get(pk=real_id)
    with transaction.atomic():
        runs = [
            services.create_run(real.owner, services.RunSettings(agent="fixed-sop", repeats=n), one.task_set)
            for one, n in ((real, 2), (large, 1))
        ]
        services.plan_episodes(runs[0])
        play_batch(runs[0], 0, runs[0].planned, lambda *_: None)
        _print_peak("playing")
        services.plan_episodes(runs[1])
        _print_peak("laying out a run of every task")
        services.summarise_run(large)
        _print_peak("summarising one")
        transaction.set_rollback(True)


def publish_runs(*run_ids: str) -> None:
    from django.db import transaction

    from wrb_web.leaderboard.publishing import publish, publishable_runs

    runs, started = list(publishable_runs().filter(pk__in=run_ids)), time.perf_counter()
    # Generated episodes have no ledgers to check.
    with transaction.atomic(), patch("wrb_web.leaderboard.checks.ledgers_intact", lambda _: ()):
        items = publish(runs[0].owner, "generated", runs).listed.count()
        _print_peak(f"publishing {items:,} items, in {time.perf_counter() - started:.0f} s")
        transaction.set_rollback(True)


def main() -> None:
    with scratch_installation():
        from tests.support.pages import furnish

        growth, _ = furnish()
        for _full in grow_in_two_steps(growth):
            for work, runs in (
                (play_and_summarise, [growth.runs[0], growth.run]),
                (publish_runs, growth.runs + growth.chain_runs),
            ):
                ids = [str(run.pk) for run in runs]
                script = f"import {__name__} as bench; bench.{work.__name__}(*{ids})"
                subprocess.run([sys.executable, "-m", "wrb_web", "shell", "-v0", "-c", script], check=True)
