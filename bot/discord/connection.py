"""The client as it runs for months: it paces its connections, and never uses up the day's logins."""

import asyncio
import logging
import random
import time
from typing import Any

from bot.commands.app import App
from bot.discord.client import Chattergram

SPARE_IDENTIFIES = 10  # Discord resets the token of a bot that uses more than its daily number.
LONGEST_GATEWAY_PAUSE = 45  # discord.py gives a connection 60 seconds.
STABLE_SECONDS = 300

log = logging.getLogger(__name__)


class BackOff:
    """Pauses that double while attempts keep coming, and start over after a stable spell."""

    def __init__(self, longest: float) -> None:
        self._longest = longest
        self._attempts = 0
        self._calm_at = 0.0

    def pause(self, free_attempts: int = 0) -> float:
        self._attempts = 1 if time.monotonic() > self._calm_at else self._attempts + 1
        excess = min(self._attempts - free_attempts, 20)
        seconds = min(2.0 ** (excess - 1), self._longest) * random.uniform(0.8, 1) if excess > 0 else 0
        self._calm_at = time.monotonic() + seconds + STABLE_SECONDS
        return seconds


class HostedClient(Chattergram):
    def __init__(self, app: App) -> None:
        super().__init__(app)
        self.logins_return_in: float | None = None  # Set when the day's logins are nearly gone.
        # discord.py resumes a dropped connection at once, however often that happens.
        back_off, connect = BackOff(LONGEST_GATEWAY_PAUSE), self.http.ws_connect

        async def paced_connect(url: str, **options: Any) -> Any:
            if seconds := back_off.pause(free_attempts=3 * (self.shard_count or 1)):
                log.warning("The gateway keeps dropping. Connecting again in %.0f s.", seconds)
                await asyncio.sleep(seconds)
            return await connect(url, **options)

        self.http.ws_connect = paced_connect  # type: ignore[method-assign]

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        limits = await self.fetch_session_start_limits()
        if limits.remaining <= SPARE_IDENTIFIES:
            self.logins_return_in = limits.reset_after / 1000
            await asyncio.Future()  # Until whoever runs the client closes it.
        await super().before_identify_hook(shard_id, initial=initial)

    async def on_shard_resumed(self, shard_id: int) -> None:
        log.info("Shard %d resumed", shard_id)
