"""Shares the worker threads fairly, and says "busy" instead of queueing without bound."""

import asyncio
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar
from weakref import WeakValueDictionary

from bot.commands.caller import Caller
from lm.errors import Refusal

Result = TypeVar("Result")

MEMBER_BURST, MEMBER_RATE = 20, 2.0  # Commands at once, then per second.
MEMBER_PENDING, SERVER_PENDING, ALL_PENDING = 3, 400, 1200
QUICK_THREADS, SLOW_THREADS = 8, 32
SERVER_THREADS = 3  # The most threads of either kind that one server holds. No member holds them all.
WARNING_SECONDS = 10
FORGET_SECONDS = 60
DRAIN_SECONDS = 4
IDLE_COMMANDS, IDLE_SECONDS = 20, 4  # Idle is fewer commands than this in that time,
IDLE_PENDING = 2  # and no more quick ones than this at once.


class Busy(Refusal):
    """`repeated` is true if this caller has only just been told."""

    def __init__(self, message: str, repeated: bool) -> None:
        super().__init__(message)
        self.repeated = repeated


class Gate:
    """Used from the event loop only."""

    def __init__(self) -> None:
        self._pools = {
            False: ThreadPoolExecutor(QUICK_THREADS, "quick"),
            True: ThreadPoolExecutor(SLOW_THREADS, "slow"),
        }
        self._turns: WeakValueDictionary[tuple[int, int, bool], asyncio.Semaphore] = WeakValueDictionary()
        self._pending: Counter[tuple[str, int]] = Counter()
        self._paid_until: dict[int, float] = {}
        self._warned_until: dict[int, float] = {}
        self._forget_at = 0.0
        self._admitted_at = deque([-math.inf], maxlen=IDLE_COMMANDS)

    def is_idle(self) -> bool:
        """Whether commands come slowly enough for each to rebuild a small model."""
        return (
            self._pending["quick", 0] <= IDLE_PENDING
            and time.monotonic() - self._admitted_at[0] > IDLE_SECONDS
        )

    @contextmanager
    def admitted(self, caller: Caller, slow: bool = False) -> Iterator[None]:
        """Hold a place in the queue, or raise Busy."""
        now = time.monotonic()
        if now > self._forget_at:
            self._forget_old(now)
        member = ("slow member" if slow else "member", caller.user_id)
        server, everyone = ("server", caller.server_id), ("all", 0)
        paid_until = max(now, self._paid_until.get(caller.user_id, now)) + 1 / MEMBER_RATE
        if self._pending[member] >= MEMBER_PENDING or paid_until - now > MEMBER_BURST / MEMBER_RATE:
            raise self._busy(
                "You are sending commands faster than the bot answers them.", caller.user_id, now
            )
        if self._pending[server] >= SERVER_PENDING or self._pending[everyone] >= ALL_PENDING:
            raise self._busy("The bot is busy.", caller.place_id, now)
        self._paid_until[caller.user_id] = paid_until
        self._admitted_at.append(now)
        held = Counter([member, server, everyone, ("slow" if slow else "quick", 0)])
        self._pending += held
        try:
            yield
        finally:
            self._pending -= held

    async def run(self, caller: Caller, work: Callable[[], Result], slow: bool = False) -> Result:
        """Wait for the caller's turn, then do the work on a thread."""
        own = self._turns.setdefault((caller.server_id, caller.user_id, slow), asyncio.Semaphore(1 + slow))
        async with (
            own,
            self._turns.setdefault((caller.server_id, 0, slow), asyncio.Semaphore(SERVER_THREADS)),
        ):
            return await asyncio.get_running_loop().run_in_executor(self._pools[slow], work)

    async def close(self) -> None:
        """Give the commands in flight a moment to be answered, then take no more."""
        deadline = time.monotonic() + DRAIN_SECONDS
        while self._pending["all", 0] and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        for pool in self._pools.values():
            pool.shutdown(wait=False, cancel_futures=True)

    def join(self) -> None:
        """Wait for the handlers that were still running at `close`."""
        for pool in self._pools.values():
            pool.shutdown()

    def _forget_old(self, now: float) -> None:
        self._forget_at = now + FORGET_SECONDS
        self._paid_until = {key: until for key, until in self._paid_until.items() if until > now}
        self._warned_until = {key: until for key, until in self._warned_until.items() if until > now}

    def _busy(self, cause: str, audience: int, now: float) -> Busy:
        repeated = self._warned_until.get(audience, now) > now
        if not repeated:
            self._warned_until[audience] = now + WARNING_SECONDS
        return Busy(f"{cause} Try again in a few seconds.", repeated)
