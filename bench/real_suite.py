"""From an empty home to real-1's test scores: the time of the two commands, and the memory of all their processes."""

import subprocess
import time
from contextlib import closing, suppress
from typing import Any

import psutil

from bench.measure import real_data
from tests.support.stack import Stack


def _memory(process: "subprocess.Popen[str]") -> int:
    """Pages that processes share are counted once."""
    with suppress(psutil.Error):
        root = psutil.Process(process.pid)
        return sum(one.memory_full_info().pss for one in (root, *root.children(recursive=True)))
    return 0


def _measured(stack: Stack, title: str, *arguments: object) -> Any:
    started, process, peak = time.perf_counter(), stack.start(*arguments), 0
    while process.returncode is None:
        peak = max(peak, _memory(process))
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=0.5)
    print(f"{title}: {time.perf_counter() - started:.0f} s, at most {peak / 1e9:.2f} GB", flush=True)
    return stack.finish(process)


def main() -> None:
    with closing(Stack()) as stack:
        card = _measured(stack, "wrb suite get", "suite", "get", "real-1", "--from", real_data())
        played = _measured(
            stack, "wrb eval", "eval", "--suite", "real-1", "--agent", "screened-sop", "--split", "test"
        )
    families = {
        track: len({item["family"] for item in played["items"] if item["track"] == track})
        for track in played["tracks"]
    }
    print(
        f"Digest {card['digest'][:16]}; failed {played['failed']}; GWAS {played['gwas']:.3f}; families {families}"
    )
