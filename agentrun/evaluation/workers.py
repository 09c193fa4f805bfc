"""Spreads work over the machine's cores, and shows how far it has come."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import as_completed
from importlib import import_module
from types import TracebackType
from typing import Any, Self, TypeVar

import loky
from tqdm.auto import tqdm

from benchmark.contracts.errors import Refusal

T = TypeVar("T")
# The processes already take every core, so threads inside the libraries would only contend.
_ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "NUMBA_NUM_THREADS",
        "OPENCV_FOR_THREADS_NUM",
    ),
    "1",
)
# A worker's cache of evidence grows by design, which loky would take for a leak.
_ENVIRONMENT = _ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}


def _warm_up() -> None:
    import_module("agentrun.episode.toolbox").all_tools()


class Workers:
    """Fresh processes, which take functions from a notebook too. With a count of 1, all runs in this process.

    They are not kept between evaluations, since they would keep an agent's module as it was before an edit.
    """

    def __init__(self, count: int | None = None) -> None:
        self.count = count or loky.cpu_count()
        self._pool = loky.ProcessPoolExecutor(self.count, env=_ENVIRONMENT) if self.count > 1 else None
        if self._pool:
            for _ in range(self.count):  # They import while the caller reads its files.
                self._pool.submit(_warm_up)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def map(self, function: Callable[[Any], T], jobs: Iterable[Any]) -> Iterator[T]:
        """In order. A lone job runs here."""
        jobs = list(jobs)
        return self._pool.map(function, jobs) if self._pool and len(jobs) > 1 else map(function, jobs)

    def as_they_end(self, function: Callable[[Any], T], jobs: Iterable[Any]) -> Iterator[T]:
        if not self._pool:
            yield from map(function, jobs)
            return
        try:
            for future in as_completed([self._pool.submit(function, job) for job in jobs]):
                yield future.result()
        except pickle.PicklingError as error:
            raise Refusal("the agent cannot be copied to other processes; play it with one worker") from error
        except loky.BrokenProcessPool as error:
            raise Refusal(
                "a worker process ended abruptly: the agent exited, could not be loaded there, or ran out of memory. "
                "Play it with one worker to see why"
            ) from error


class ProgressBars:
    """One bar for each stage, on standard error or in a notebook."""

    def __init__(self, *, shown: bool) -> None:
        self._shown, self._text = shown, ""
        self._bar: tqdm | None = None

    def __call__(self, done: int, total: int, text: str) -> None:
        if self._bar is None or text != self._text:
            self.close()
            self._text = text
            self._bar = tqdm(
                desc=text, total=total, initial=done, disable=not self._shown, leave=False, mininterval=1
            )
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
