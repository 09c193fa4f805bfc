"""Many episodes at once in one process, for agents that mostly wait for a model.

Each episode's agent has a thread. All that the platform does for it runs on the calling thread, one piece at a
time, so tools need no locks and a worker needs one database connection.
"""

import queue
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from functools import partial
from itertools import count, islice
from typing import Any, TypeVar

from agentrun.episode.clock import off_the_clock
from agentrun.episode.conduct import Host
from agentrun.episode.interface import PlatformFault

Job = TypeVar("Job")
T = TypeVar("T")
MOST_AT_ONCE = 512


class _Abandoned(BaseException):
    """Ends an episode whose result nobody will take. An agent's `except Exception` does not hide it."""


class _Dispatcher:
    """Serves the oldest job first. Served in turn, the jobs would move in step, and all wait for the core at once."""

    def __init__(self) -> None:
        self.requests: queue.PriorityQueue[tuple[int, Callable[[], Any] | None, Future[Any]]] = (
            queue.PriorityQueue()
        )
        """A job's number, and work with the future of its result; or no work, with the result of the whole job.
        A job has one request at a time, so the numbers alone decide the order."""
        self.abandoned, self._numbers = False, count()

    def start(self, job: Callable[[Host], object]) -> None:
        number = next(self._numbers)

        def in_thread() -> None:
            result: Future[object] = Future()
            _settle(result, partial(job, _JobHost(self, number)), BaseException)
            self.requests.put((number, None, result))

        threading.Thread(target=in_thread, daemon=True).start()

    def serve_until_a_job_ends(self) -> Future[Any]:
        while True:
            _, work, result = self.requests.get()
            if work is None:
                return result
            _settle(result, work, (Exception, PlatformFault))


class _JobHost(Host):
    def __init__(self, dispatcher: _Dispatcher, number: int) -> None:
        self._dispatcher, self._number = dispatcher, number

    def run(self, work: Callable[[], T]) -> T:
        if self._dispatcher.abandoned:
            raise _Abandoned
        return self.clean_up(work)

    def clean_up(self, work: Callable[[], T]) -> T:
        result: Future[T] = Future()
        self._dispatcher.requests.put((self._number, work, result))
        with off_the_clock():
            return result.result()


def _settle(result: Future[T], work: Callable[[], T], caught: Any) -> None:
    try:
        result.set_result(work())
    except caught as error:
        result.set_exception(error)


def interleave(
    play: Callable[[Job, Host], T], jobs: Iterable[Job], concurrency: int
) -> Generator[T, None, None]:
    """Results as they end. After a failure no job starts, and those under way, which are paid for, end first."""
    if concurrency == 1:
        yield from (play(job, Host()) for job in jobs)
        return
    dispatcher, waiting, running = _Dispatcher(), iter(jobs), 0
    failure: BaseException | None = None
    try:
        while True:
            for job in islice(waiting, 0 if failure else concurrency - running):
                dispatcher.start(partial(play, job))
                running += 1
            if not running:
                break
            ended = dispatcher.serve_until_a_job_ends()
            running -= 1
            if error := ended.exception():
                failure = failure or error
            else:
                yield ended.result()
    except (GeneratorExit, Exception):
        dispatcher.abandoned = True
        for _ in range(running):  # Each still has its spending to write down.
            dispatcher.serve_until_a_job_ends()
        raise
    finally:
        dispatcher.abandoned = True
    if failure:
        raise failure
