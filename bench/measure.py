"""What the benchmarks share."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


class Unavailable(Exception):
    """The benchmark's data or peer is absent. The others still run."""


def _median_seconds(clock: Callable[[], float], work: Callable[[], object], repeats: int) -> float:
    taken = []
    for _ in range(repeats):
        start = clock()
        work()
        taken.append(clock() - start)
    return statistics.median(taken)


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Median CPU time of this process, over all its threads. Warm `work` up first if it compiles."""
    return _median_seconds(time.process_time, work, repeats)


def wall_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    return _median_seconds(time.perf_counter, work, repeats)


def report(what: str, seconds: float, peer: str = "", peer_seconds: float | None = None) -> None:
    line = f"{what}: {seconds:.3g} s"
    if peer_seconds is not None:
        line += f"; {peer} {peer_seconds:.3g} s; {peer_seconds / seconds:.1f} times its speed"
    print(line, flush=True)


def real_data() -> Path:
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        raise Unavailable(f"there is no {folder}")
    return folder


@contextmanager
def scratch_installation() -> Iterator[Path]:
    """Sets Django up on a WRB_HOME and a database that are thrown away. Import models inside it."""
    with tempfile.TemporaryDirectory(prefix="wrb-bench-") as folder:
        home = Path(folder)
        home.chmod(0o711)  # As root, the database's account must pass through.
        for name in ("WRB_DATABASE_URL", "WRB_BROKER_URL", "WRB_STORE_URL"):
            os.environ.pop(name, None)
        os.environ.update(WRB_HOME=folder, DJANGO_SETTINGS_MODULE="wrb_web.settings")
        import django

        django.setup()
        from wrb_web.launcher.database import ensure_database
        from wrb_web.launcher.postgres import PrivatePostgres

        try:
            ensure_database()
            yield home
        finally:
            PrivatePostgres(home).destroy()
