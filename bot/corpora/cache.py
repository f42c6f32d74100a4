"""The one cache of everything derived from text, bounded in bytes."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from enum import Enum
from typing import Any, TypeVar

Value = TypeVar("Value")
Key = tuple[Hashable, ...]  # It begins with what the value was derived from, and its name.
_SAMPLE = 200


def size_of(value: Any) -> int:
    """The value's `nbytes`, or an estimate from a sample of what it holds."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if isinstance(value, dict):
        parts = [*value, *value.values()]
    elif isinstance(value, list | tuple | set | frozenset):
        parts = list(value)
    else:
        parts = [] if isinstance(value, Enum) else list(getattr(value, "__dict__", {}).values())
    sample = parts[:: len(parts) // _SAMPLE + 1]
    return sys.getsizeof(value) + (sum(map(size_of, sample)) * len(parts) // len(sample) if sample else 0)


class Cache:
    """Drops the least recently used values past its bound. Concurrent requests for a key share one build."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.used_bytes = 0
        self._kept: OrderedDict[Key, tuple[Any, int]] = OrderedDict()
        self._by_origin: dict[Any, set[Key]] = {}
        self._building: dict[Key, Future[Any]] = {}
        self._lock = threading.Lock()

    def get(self, key: Key, build: Callable[[], Value], size: Callable[[Value], int] = size_of) -> Value:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key][0]
            mine: Future[Value] = Future()
            shared = self._building.setdefault(key, mine)
        if shared is mine:
            try:
                value = build()
                self._keep(key, value, size(value))
                mine.set_result(value)
            except BaseException as error:
                mine.set_exception(error)
            finally:
                with self._lock:
                    del self._building[key]
        return shared.result()

    def peek(self, key: Key) -> Any:
        """The value if it is kept, else None."""
        return self._kept.get(key, (None,))[0]

    def _keep(self, key: Key, value: Any, size: int) -> None:
        if size > self.max_bytes:
            return
        with self._lock:
            self._kept[key] = (value, size)
            self._by_origin.setdefault(key[0], set()).add(key)
            self.used_bytes += size
            while self.used_bytes > self.max_bytes:
                self._drop(next(iter(self._kept)))

    def _drop(self, key: Key) -> None:
        self.used_bytes -= self._kept.pop(key)[1]
        self._by_origin[key[0]].remove(key)
        if not self._by_origin[key[0]]:
            del self._by_origin[key[0]]

    def wait_for_builds(self, seconds: float) -> None:
        with self._lock:
            running = list(self._building.values())
        wait(running, seconds)

    def origins(self) -> list[Any]:
        with self._lock:
            return list(self._by_origin)

    def discard(self, origin: Any, unwanted: Callable[[Hashable], bool] = lambda name: True) -> None:
        """Drop the values of one origin whose names are unwanted."""
        with self._lock:
            for key in [key for key in self._by_origin.get(origin, ()) if unwanted(key[1])]:
                self._drop(key)
