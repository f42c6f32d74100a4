"""What the local pool and the cluster have in common."""

import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, Protocol

from bot.progress import Progress

Work = Callable[[Any, Progress], Any]
"""A module-level function from a snapshot to a result. It sees no store and writes no file."""

POLL_SECONDS = 0.1


class Cancelled(Exception):
    """The work was stopped on request."""


class WorkerDied(Exception):
    """The process that did the work is gone. The work may be tried again."""


class Executor(Protocol):
    """Somewhere for work to run. Snapshots and results travel through memory and sockets only."""

    def run(self, work: Work, snapshot: Any, progress: Progress, cancel: threading.Event) -> Any:
        """Wait for `work(snapshot, progress)` and give its result or raise its error.

        Raises Cancelled soon after `cancel` is set, and WorkerDied. Several threads may call it at once.
        """

    def close(self) -> None:
        """Let go of the workers. Cancel what runs first."""


class _PacedProgress:
    """Sends a worker's progress on, dropping reports that come faster than anyone reads."""

    def __init__(self, send: Callable[[tuple[str, float | None]], None]) -> None:
        self._send = send
        self._due = 0.0

    def __call__(self, text: str, fraction: float | None = None) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + POLL_SECONDS
            self._send((str(text), None if fraction is None else float(fraction)))


def call_on_worker(work: Work, snapshot: Any, send: Callable[[tuple[str, float | None]], None]) -> Any:
    try:
        return work(snapshot, _PacedProgress(send))
    except Exception as error:
        # Pickling drops the traceback, and the log shows no message.
        error.worker_frames = "".join(traceback.format_tb(error.__traceback__))  # type: ignore[attr-defined]
        raise
