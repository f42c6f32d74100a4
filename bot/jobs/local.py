"""Workers on this machine, at low priority."""

import concurrent.futures
import contextlib
import multiprocessing
import os
import signal
import threading
from multiprocessing.connection import Connection
from typing import Any

import loky
import psutil
from loky.backend.context import LokyContext

from bot.jobs.executor import POLL_SECONDS, Cancelled, Work, WorkerDied, call_on_worker
from bot.progress import Progress

IDLE_SECONDS = 20.0  # Long enough to serve a burst of jobs warm, then the memory goes back.
LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 15)  # Windows has classes, not nice values.
BLANK_SECRETS = {"DISCORD_TOKEN": "", "CHATTERGRAM_DATA_KEY": ""}

_reports: Connection  # In a worker: its end of the pipe.


class LocalExecutor:
    """One single-process pool for each running job, so that killing one job spares the others."""

    def __init__(self) -> None:
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()

    def run(self, work: Work, snapshot: Any, progress: Progress, cancel: threading.Event) -> Any:
        with self._lock:
            worker = self._idle.pop() if self._idle else _Worker()
        try:
            outcome = worker.run(work, snapshot, progress, cancel)
        except BaseException:
            worker.kill()
            raise
        with self._lock:
            self._idle.append(worker)
        return outcome.result()

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().kill()


class _Worker:
    def __init__(self) -> None:
        self._pipe, self._far_end = multiprocessing.Pipe(duplex=False)
        self._pool = loky.ProcessPoolExecutor(
            1,
            context=LokyContext(),  # By name it would get joblib's copy, once scikit-learn is imported.
            timeout=IDLE_SECONDS,
            initializer=_start,
            initargs=(os.getpid(), self._far_end),
            env=BLANK_SECRETS,
        )

    def run(
        self, work: Work, snapshot: Any, progress: Progress, cancel: threading.Event
    ) -> concurrent.futures.Future[Any]:
        """The finished future of the work. The worker is of no further use if this raises."""
        try:
            future = self._pool.submit(_call, work, snapshot)
        except loky.BrokenProcessPool as error:
            raise WorkerDied from error
        finished = False
        while not finished:
            if cancel.is_set():
                raise Cancelled
            finished = bool(concurrent.futures.wait([future], POLL_SECONDS).done)
            if finished and isinstance(future.exception(), loky.BrokenProcessPool):
                raise WorkerDied from future.exception()
            while self._pipe.poll():
                progress(*self._pipe.recv())
        return future

    def kill(self) -> None:
        self._pool.shutdown(kill_workers=True)
        self._pipe.close()
        self._far_end.close()


def belong_to(parent_id: int) -> None:
    """Start a helper process: it ends with its parent, even after kill -9, and leaves Ctrl+C
    to the parent."""

    def exit_with_parent() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            psutil.Process(parent_id).wait()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _start(parent_id: int, reports: Connection) -> None:
    global _reports
    _reports = reports
    belong_to(parent_id)
    with contextlib.suppress(psutil.AccessDenied):  # It is lower already.
        psutil.Process().nice(LOW_PRIORITY)
    # A nice process still makes its core look taken, so the bot's threads queue up on the others.
    with contextlib.suppress(
        AttributeError, OSError
    ):  # Only Linux has this class, and a sandbox may deny it.
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def _call(work: Work, snapshot: Any) -> Any:
    return call_on_worker(work, snapshot, _reports.send)
