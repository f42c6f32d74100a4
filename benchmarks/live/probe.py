"""Loaded into the bot's process: logs each time that its event loop is late."""

import asyncio
import sys
import time

from bot.discord.client import Chattergram

TICK_SECONDS = 0.005
WORTH_LOGGING = 0.01

_setup_hook = Chattergram.setup_hook


async def _watch() -> None:
    while True:
        start = time.perf_counter()
        await asyncio.sleep(TICK_SECONDS)
        if (late := time.perf_counter() - start - TICK_SECONDS) > WORTH_LOGGING:
            print(f"stall {late:.4f}", file=sys.stderr, flush=True)


async def _watched_setup_hook(client: Chattergram) -> None:
    client.watcher = asyncio.create_task(_watch())
    await _setup_hook(client)


Chattergram.setup_hook = _watched_setup_hook
