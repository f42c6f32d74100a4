"""Tells which processes on a data folder are alive.

Each holds a lock on a file of its own, which the system frees however the process ends. Process ids would
not do: they are reused, and containers that share a volume do not share them.
"""

import contextlib
import secrets
from pathlib import Path

from bot.instance import is_locked, lock_on
from lm.errors import Refusal


class Presence:
    def __init__(self, folder: Path) -> None:
        self.name = secrets.token_hex(8)
        self._folder = folder / "runners"
        self._lock = lock_on(self._folder / self.name)
        try:
            self._folder.mkdir(exist_ok=True)
            self._lock.acquire()
        except OSError as error:
            raise Refusal(f"The data folder cannot be written: {error.strerror}. Jobs need it.") from None

    def is_alive(self, name: str) -> bool:
        if name == self.name or is_locked(self._folder / name):
            return True
        self._remove(name)
        return False

    def close(self) -> None:
        self._lock.release()
        self._remove(self.name)

    def _remove(self, name: str) -> None:
        with contextlib.suppress(OSError):
            (self._folder / name).unlink()
