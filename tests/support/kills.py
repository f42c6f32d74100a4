"""Kills the real process at random moments while it writes, and audits the store after each."""

import asyncio
import contextlib
import itertools
import random
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from bot.corpora.importing import DOCUMENTS_PER_WRITE
from bot.store import documents, sources
from bot.store.database import Store
from tests.support.standin import BotProcess, StandIn
from tests.support.standin.payloads import MODERATORS
from tests.support.standin.process import DATA_KEY
from tests.support.waiting import eventually

WRITERS = 4
SIZES = (3, 3, 3, 200, 2 * DOCUMENTS_PER_WRITE + 2000)  # Lines. The largest file takes several transactions.


@dataclass
class Audit:
    kills: int = 0
    acknowledged: set = field(default_factory=set)
    in_flight: int = 0  # Writes that had been sent and not answered when the process was killed.
    lost: set = field(default_factory=set)  # Acknowledged, but not in the store.
    partial: set = field(default_factory=set)  # In a corpus, but not whole.
    damaged: int = 0


def lines_of(name, size):
    return [f"line {number} of {name}" for number in range(size)]


async def kill_under_writes(folder, kills, seed=0):
    chance, audit, sent = random.Random(seed), Audit(), {}
    numbers = itertools.count()

    async def write(discord, channel):
        while True:
            name, size = f"part-{next(numbers)}.csv", chance.choice(SIZES)
            sent[name] = size
            content = "\n".join(["text", *lines_of(name, size)]).encode()
            # A new moderator each time, whom the flood limit does not know.
            exchange = discord.slash(
                "corpus add", file=(name, content), channel=channel, author=MODERATORS + len(sent)
            )
            try:
                await exchange.reply("Added")
            finally:
                answered = any("Added" in post.text for post in exchange.posts)
                audit.in_flight += not answered
                audit.acknowledged |= {(channel, name)} if answered else set()

    async with StandIn(WRITERS * kills, servers=WRITERS, interaction_seconds=60) as discord:
        for audit.kills in range(1, kills + 1):
            discord.gateway.sessions.clear()
            async with BotProcess(discord, folder) as bot:
                await eventually(lambda: discord.gateway.sessions)
                channels, before = (
                    discord.channels[WRITERS * (audit.kills - 1) :][:WRITERS],
                    len(audit.acknowledged),
                )
                writers = [asyncio.create_task(write(discord, channel)) for channel in channels]
                await eventually(lambda: len(audit.acknowledged) > before)  # noqa: B023
                await asyncio.sleep(chance.uniform(0, 0.6))
                await bot.kill()
            for writer in writers:
                writer.cancel()
                with contextlib.suppress(asyncio.CancelledError):
                    await writer
            # The audit reads a copy, so that recovering from the log is left to the next process.
            _audit_copy(bot.data, discord.channels if audit.kills == kills else channels, sent, audit)
    return audit


def _audit_copy(data, channels, sent, audit):
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(data, scratch, dirs_exist_ok=True)
        with contextlib.closing(Store(Path(scratch), DATA_KEY)) as store, store.read() as db:
            audit.damaged += db.pragma("integrity_check") != "ok"
            stored = {
                (channel, each.name): each for channel in channels for each in sources.of_channel(db, channel)
            }
            audit.lost |= {write for write in audit.acknowledged if write[0] in channels} - stored.keys()
            for (_, name), source in stored.items():
                if documents.column(db, source.id, "text") != lines_of(name, sent[name]):
                    audit.partial.add(name)
