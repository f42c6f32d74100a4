"""The store under kills, a full disk, damage and the wrong key, and restored beneath the running bot."""

import contextlib

import psutil
import pytest

from bot.store.database import STORE_NAME, Store
from tests.support.kills import kill_under_writes
from tests.support.standin import BotProcess, StandIn
from tests.support.standin.process import DATA_KEY
from tests.support.waiting import eventually


def add(discord, name, lines=3):
    content = "\n".join(["text", *(f"{name} has line {number}" for number in range(lines))])
    return discord.slash("corpus add", file=(f"{name}.csv", content.encode()))


async def test_no_acknowledged_write_is_lost_to_a_kill(tmp_path):
    audit = await kill_under_writes(tmp_path, kills=3)
    assert len(audit.acknowledged) >= 3
    assert audit.in_flight >= 3
    assert (audit.lost, audit.partial, audit.damaged) == (set(), set(), 0)


@pytest.mark.skipif(
    not hasattr(psutil, "RLIMIT_FSIZE"), reason="This system cannot cap another process's files"
)
async def test_a_full_disk_is_explained_and_survived(tmp_path):
    async with StandIn(interaction_seconds=60) as discord, BotProcess(discord, tmp_path) as bot:
        await bot.ready()
        await add(discord, "before").reply("Added")
        process = psutil.Process(bot.process.pid)
        unlimited = process.rlimit(psutil.RLIMIT_FSIZE)
        for room in (1_000_000, 1):  # Enough for the download but not the import, then for neither.
            process.rlimit(psutil.RLIMIT_FSIZE, (room, unlimited[1]))
            await add(discord, "during", 40_000).reply("disk", patience=30)
            listed = await discord.say("!corpus").reply("before")
            assert "during" not in listed.text
        process.rlimit(psutil.RLIMIT_FSIZE, unlimited)
        await add(discord, "during", 40_000).reply("Added")
        assert "Traceback" not in bot.log


def from_the_future(path):
    with contextlib.closing(Store(path.parent, DATA_KEY)) as store, store.write() as db:
        db.pragma("user_version", 99)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:10_000])


@pytest.mark.parametrize(
    ("harm", "key", "words"),
    [
        (None, "another-key", "CHATTERGRAM_DATA_KEY is not its key"),
        (None, None, "CHATTERGRAM_DATA_KEY is not set"),
        (from_the_future, DATA_KEY, "format 99.*Upgrade"),
        (cut_short, DATA_KEY, "damaged.*[Rr]estore"),
    ],
)
async def test_a_store_that_cannot_be_used_is_refused_and_left_alone(tmp_path, harm, key, words):
    Store(tmp_path / "data", DATA_KEY).close()
    path = tmp_path / "data" / STORE_NAME
    if harm:
        harm(path)
    before = path.read_bytes()
    async with StandIn() as discord, BotProcess(discord, tmp_path, CHATTERGRAM_DATA_KEY=key) as bot:
        assert await bot.finished() == 1
        await bot.logged(words)
        assert bot.log.count("\n") == 1
        assert not discord.rest.requests
    assert path.read_bytes() == before


async def test_backup_and_restore_while_the_bot_runs(tmp_path):
    async def shell(*arguments):
        async with BotProcess(discord, tmp_path, *arguments) as command:
            assert await command.finished() == 0

    async with StandIn(interaction_seconds=60) as discord, BotProcess(discord, tmp_path) as bot:
        await bot.ready()
        await add(discord, "older").reply("Added")
        await shell("backup", tmp_path / "backup.db")
        await add(discord, "newer").reply("Added")
        await discord.say("!corpus").reply("newer")
        await shell("restore", tmp_path / "backup.db", "--yes")
        await eventually(lambda: bot.log.count("Ready in") == 2)
        listed = await discord.say("!corpus").reply("older")
        assert "newer" not in listed.text
        await discord.say("!stats").reply(lambda post: post.files)
        await shell("health")
        assert "Traceback" not in bot.log
