"""An episode's time limit, against which waiting for a provider or for other episodes does not count."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class _Waited(threading.local):
    seconds = 0.0


_waited = _Waited()


@contextmanager
def off_the_clock() -> Iterator[None]:
    started = time.monotonic()
    try:
        yield
    finally:
        _waited.seconds += time.monotonic() - started


def working_time() -> float:
    """Like `time.monotonic`, but it stands still while this thread is off the clock."""
    return time.monotonic() - _waited.seconds
