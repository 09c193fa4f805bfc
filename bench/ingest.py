"""Ingest of full MRMS frames, beside their bare ecCodes decode."""

import resource
import statistics
from functools import partial
from pathlib import Path

from bench.measure import cpu_seconds, real_data, scratch_installation

FRAMES_AT_ONCE = 12


def _decode(path: Path) -> None:
    import eccodes

    handle = eccodes.codes_new_from_message(path.read_bytes())
    eccodes.codes_get_values(handle)
    eccodes.codes_release(handle)


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    files = sorted((real_data() / "radar/mrms_preciprate_20190610").iterdir())
    with scratch_installation():
        from benchmark.evidence.ingestion import ingest

        ingest(files[:1], cube="warm-up")
        pairs = [
            (cpu_seconds(partial(ingest, [file], cube="singly")), cpu_seconds(partial(_decode, file)))
            for file in files[1:6]
        ]
        ours, bare = (statistics.median(times) for times in zip(*pairs, strict=True))
        print(
            f"Ingest of a full frame: {ours:.2f} s; ecCodes' decode {bare:.2f} s; {ours / bare:.2f} times as long"
        )
        singly = _peak_megabytes()
        ingest(files[-FRAMES_AT_ONCE:], cube="together")
        print(f"Peak memory: {singly:.0f} MB for one frame, {_peak_megabytes():.0f} MB for {FRAMES_AT_ONCE}")
