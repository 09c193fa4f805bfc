"""Runs a command, and reports its wall time and the peak memory of all its processes."""

import subprocess
import time
from contextlib import suppress
from typing import Any

import psutil

from tests.support.stack import Stack


def _memory(process: "subprocess.Popen[str]") -> int:
    """Pages that processes share are counted once."""
    with suppress(psutil.Error):
        root = psutil.Process(process.pid)
        return sum(one.memory_full_info().pss for one in (root, *root.children(recursive=True)))
    return 0


def measured(stack: Stack, title: str, *arguments: object) -> Any:
    """The command's JSON document."""
    started, process, peak = time.perf_counter(), stack.start(*arguments), 0
    while process.returncode is None:
        peak = max(peak, _memory(process))
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=0.5)
    print(f"{title}: {time.perf_counter() - started:.0f} s, at most {peak / 1e9:.2f} GB", flush=True)
    return stack.finish(process)
