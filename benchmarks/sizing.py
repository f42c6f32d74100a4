"""What servers and text cost the real process: `python -m benchmarks.sizing [SERVERS...]`."""

import asyncio
import math
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psutil

from benchmarks.live import stores
from benchmarks.report import heading, row
from bot.commands.app import App
from bot.commands.text import counted
from bot.store.database import STORE_NAME
from config.settings import Settings
from tests.support.chat import Chat
from tests.support.standin import BotProcess, StandIn
from tests.support.standin.process import DATA_KEY

CHANNELS_PER_SERVER, SERVERS_PER_SHARD = 20, 1000
TOKENS = (100_000, 3_000_000)
COMMANDS = ("generate the", "perplexity how do i install it", "stats", "topics")
MESSAGES = 20_000


async def idle_servers(servers: int) -> None:
    shards = math.ceil(servers / SERVERS_PER_SHARD)
    with tempfile.TemporaryDirectory() as folder:
        async with (
            StandIn(servers * CHANNELS_PER_SERVER, servers, shards) as discord,
            BotProcess(discord, folder, LAUNCHER_HASTY=1) as bot,
        ):
            await bot.ready()
            process = psutil.Process(bot.process.pid)

            async def seconds_so_far() -> float:
                """Processor time, once every shard has worked through its events."""
                for channel in discord.channels[:shards]:
                    await discord.say("!jobs", channel=channel, author=channel).reply()
                return sum(process.cpu_times()[:2])

            starting, memory = await seconds_so_far(), process.memory_info().rss
            row(
                f"{counted(servers, 'server')} of {CHANNELS_PER_SERVER} channels, idle",
                f"{memory / 1e6:,.0f} MB; {starting:.1f} s of a core to start",
            )
            before = await seconds_so_far()
            for number in range(MESSAGES):
                discord.chat("just chatting", channel=discord.channels[number % len(discord.channels)])
            rate = MESSAGES / (await seconds_so_far() - before)
            row("… other messages that one core can pass over", f"{rate:,.0f} a second")


def text_in_a_channel(tokens: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stores.fill(Path(folder), {10: 1}, {10: tokens})
        stored = (Path(folder) / STORE_NAME).stat().st_size
        with closing(App(Settings(data_dir=folder, data_key=DATA_KEY))) as app:
            for line in COMMANDS:
                Chat(app)(line)
            cached = app.corpora.cache.used_bytes
    row(
        f"A channel of {tokens:,} tokens, after the four main commands",
        f"{stored / 1e6:,.1f} MB stored; {cached / 1e6:,.0f} MB of models",
    )


if __name__ == "__main__":
    heading("Sizing")
    for count in map(int, sys.argv[1:] or (1, 1000, 10_000, 100_000)):
        asyncio.run(idle_servers(count))
    for size in TOKENS:
        text_in_a_channel(size)
