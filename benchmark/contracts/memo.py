"""Caches for values whose key is cheaper than their arguments, bounded in number or in bytes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._values: OrderedDict[Hashable, T] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
        value = make()
        with self._lock:
            value = self._values.setdefault(key, value)
            if len(self._values) > self._capacity:
                self._values.popitem(last=False)
        return value


class SizedCache:
    """Drops the least recently used entries. The newest always stays, however large."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.size = 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.RLock()

    def get(self, key: Hashable, make: Callable[[Any], tuple[Any, int]]) -> Any:
        """The value under a key. If there is none, `make(key)` gives it and its size."""
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        value, size = make(key)
        self.put(key, value, size)
        return value

    def put(self, key: Hashable, value: Any, size: int) -> None:
        """Keeps a value as the newest, in place of any other under its key."""
        with self._lock:
            self.pop(key)
            self._entries[key] = (value, size)
            self.size += size
            while self.size > self.capacity and len(self._entries) > 1:
                self.pop(next(iter(self._entries)))

    def pop(self, key: Hashable) -> Any:
        """Takes a value out, or gives None."""
        with self._lock:
            value, size = self._entries.pop(key, (None, 0))
            self.size -= size
        return value

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.size = 0
