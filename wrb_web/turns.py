"""Makes requests that compute wait their turn, without a database connection, so that pages stay quick."""

import threading
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from django.db import connection


class Crowded(Exception):
    """The caller has too many requests waiting, or this one has waited too long."""


class Turns:
    """Lets `at_once` callers work, each on one request at a time. The others wait in order of arrival.

    A caller's next request joins the line only when the last has ended, so many requests gain them nothing.
    """

    def __init__(self, at_once: int, *, most_waiting: int = 64, patience_seconds: float = 90) -> None:
        self.at_once, self.most_waiting, self.patience_seconds = at_once, most_waiting, patience_seconds
        self._changed = threading.Condition()
        self._line: list[tuple[Hashable, object]] = []
        self._working: set[Hashable] = set()

    def _next_up(self) -> tuple[Hashable, object] | None:
        if len(self._working) >= self.at_once:
            return None
        return next((place for place in self._line if place[0] not in self._working), None)

    @contextmanager
    def taken_by(self, caller: Hashable) -> Iterator[None]:
        """Waits for the caller's turn. Raises `Crowded` rather than wait without end."""
        place = (caller, object())
        with self._changed:
            if Counter(who for who, _ in self._line)[caller] >= self.most_waiting:
                raise Crowded(f"You have {self.most_waiting} requests waiting already.")
            self._line.append(place)
            try:
                if self._next_up() is not place and not connection.in_atomic_block:
                    connection.close()  # Back to the pool.
                if not self._changed.wait_for(lambda: self._next_up() is place, self.patience_seconds):
                    raise Crowded(f"This request waited {self.patience_seconds:g} s for its turn.")
                self._working.add(caller)
            finally:
                self._line.remove(place)
                self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._working.remove(caller)
                self._line.sort(key=lambda waiting: waiting[0] == caller)
                self._changed.notify_all()
