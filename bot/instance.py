"""The files through which the one running bot and the operator's commands know of each other.

The system frees a lock however its process ends, so none is ever stale.
"""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from lm.errors import Refusal

HEARTBEAT_SECONDS = 5
SILENT_SECONDS = 60
PROBE_SECONDS = 1  # Whoever only tests a lock holds it for far less.
PAUSE_SECONDS = 60


def lock_on(path: Path) -> FileLock:
    return FileLock(path, thread_local=False)


def is_locked(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        with lock_on(path).acquire(blocking=False):
            return False
    except Timeout:
        return True


class Instance:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._heartbeat = folder / "heartbeat"

    def running(self) -> contextlib.AbstractContextManager[None]:
        """Held by `run` from start to end."""
        refusal = (
            f"Another `chattergram run` is using {self._folder}. Stop it first, "
            f"or give this one its own --data."
        )
        return self._holding("run.lock", PROBE_SECONDS, refusal)

    def using_store(self) -> contextlib.AbstractContextManager[None]:
        """Held by `run` while it has the store open, and by `restore` while it replaces the store."""
        refusal = "The store is still in use by the bot or by a restore. Stop the bot, then try again."
        return self._holding("store.lock", PAUSE_SECONDS, refusal)

    @contextlib.contextmanager
    def restoring(self) -> Iterator[None]:
        """Makes a running bot let go of the store until the block ends."""
        refusal = "Another `chattergram restore` is running. Wait for it to finish."
        with self._holding("restore.lock", PROBE_SECONDS, refusal), self.using_store():
            yield

    def is_running(self) -> bool:
        return is_locked(self._folder / "run.lock")

    def is_restoring(self) -> bool:
        return is_locked(self._folder / "restore.lock")

    def beat(self) -> None:
        with contextlib.suppress(OSError):  # The health check then fails, as it should.
            self._heartbeat.touch()

    def stop_beating(self) -> None:
        with contextlib.suppress(OSError):
            self._heartbeat.unlink()

    def is_beating(self) -> bool:
        try:
            return time.time() - self._heartbeat.stat().st_mtime < SILENT_SECONDS
        except FileNotFoundError:
            return False

    @contextlib.contextmanager
    def _holding(self, name: str, seconds: float, refusal: str) -> Iterator[None]:
        lock = lock_on(self._folder / name)
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock.acquire(seconds)
        except Timeout:
            raise Refusal(refusal) from None
        except OSError as error:
            raise Refusal(
                f"The data folder {self._folder} cannot be written: {error.strerror}. Mend that, "
                f"or choose another."
            ) from None
        try:
            yield
        finally:
            lock.release()
