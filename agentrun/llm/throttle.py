"""Fewer requests at once while a provider answers 429."""

import math
import threading
from collections.abc import Callable
from typing import TypeVar

from agentrun.llm.messages import RateLimited

T = TypeVar("T")


class Throttle:
    """Halves the requests in flight after a refusal, and lets one more in for each round of replies."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._limit, self._in_flight, self._halvings = math.inf, 0, 0
        self._last_refusal: RateLimited | None = None

    def run(self, request: Callable[[], T]) -> T:
        """Raises `RateLimited` only when a request that was sent alone is refused, since fewer cannot help."""
        earlier_refusal = self._last_refusal
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._in_flight + 1 <= self._limit)
                if self._last_refusal is not earlier_refusal:
                    raise RateLimited(str(self._last_refusal))
                self._in_flight += 1
                first, halvings = self._in_flight == 1, self._halvings
            try:
                reply = request()
            except RateLimited as refusal:
                with self._changed:
                    if halvings == self._halvings:
                        if first and self._in_flight == 1:
                            self._last_refusal = refusal
                            raise
                        self._limit, self._halvings = max(self._in_flight // 2, 1), halvings + 1
            else:
                with self._changed:
                    self._limit += 1 / self._limit
                return reply
            finally:
                with self._changed:
                    self._in_flight -= 1
                    self._changed.notify_all()
