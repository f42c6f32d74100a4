"""Jobs when real workers, bots and terminals are killed."""

import json
import re
from contextlib import closing

import psutil

from bot.corpora.models import GRU
from bot.store import trained
from bot.store.database import Store
from tests.support.standin import MEMBER, BotProcess, StandIn
from tests.support.standin.process import DATA_KEY
from tests.support.waiting import eventually, has_ended

PROBE = {"LAUNCHER_PROBE": "tests.support.waiting_job"}


async def next_worker(exchange, known=()):
    """The job reports its worker's process id as its progress."""

    def worker_in(post):
        found = re.search(r"^\d+$", post.text, re.MULTILINE)
        return found and int(found[0]) not in known and int(found[0])

    return worker_in(await exchange.reply(worker_in))


async def test_a_job_outlives_its_worker_and_the_bot_in_one_message(tmp_path):
    async with StandIn() as discord:
        async with BotProcess(discord, tmp_path, **PROBE) as bot:
            await bot.ready()
            job = discord.slash("await", path=str(tmp_path / "go"))
            first = await next_worker(job)
            psutil.Process(first).kill()
            second = await next_worker(job, [first])
            await discord.say("!jobs").reply(r"1 +await +running")
        await eventually(lambda: has_ended(second), 20)
        (tmp_path / "go").touch()
        async with BotProcess(discord, tmp_path, **PROBE):
            result = await job.reply("Result")
    assert "Result 1 came on attempt 3" in result.text
    assert not result.buttons
    assert len({post.message["id"] for post in job.posts}) == 1


async def test_the_shell_and_the_bot_see_and_cancel_each_others_jobs(tmp_path):
    never = str(tmp_path / "never")

    async def shell(*arguments):
        async with BotProcess(discord, tmp_path, "--json", *arguments, **PROBE) as command:
            assert await command.finished() == 0
            return json.loads(command.log.splitlines()[-1])

    async with StandIn() as discord, BotProcess(discord, tmp_path, **PROBE) as bot:
        await bot.ready()
        running = discord.say(f"!await {never}")
        worker = await next_worker(running)
        waiting = discord.say(f"!await {never}")
        opening = await waiting.reply("Waiting for its turn")
        await discord.click(opening, "Cancel", author=MEMBER).reply("Manage Channels")
        await discord.click(opening, "Cancel").reply("Job 2 is cancelled")
        await waiting.reply("did not finish")

        assert (await shell("jobs", "cancel", "1"))["cancelled"] == 1
        await running.reply("did not finish")
        assert has_ended(worker)

        async with BotProcess(
            discord, tmp_path, "--channel", discord.channels[0], "await", never, **PROBE
        ) as terminal:
            await terminal.logged(r"\d+\n")
            await discord.say("!jobs").reply(r"3 +await +running")
        await discord.say("!jobs").reply("Job 3: The terminal that ran it was closed")

        worker = await next_worker(discord.say(f"!await {never}"))
        assert await bot.stop() == 0
        assert has_ended(worker)
        assert (await shell("jobs"))["jobs"][0] == {"id": 4, "kind": "await", "state": "queued", "note": ""}
        assert "Traceback" not in bot.log
        assert "without waiting" not in bot.log


async def test_a_kill_during_training_leaves_the_last_model(tmp_path):
    def weights():
        with closing(Store(bot.data, DATA_KEY)) as store, store.read() as db:
            return trained.weights(db, trained.latest(db, discord.channels[0], GRU).id)

    async with StandIn() as discord, BotProcess(discord, tmp_path) as bot:
        await bot.ready()
        await discord.say("!corpus add python").reply("Added")
        await discord.say("!train 0.01").reply(lambda post: post.files)
        before = weights()
        await discord.say("!train 5").reply("%")
        await discord.say("!help").reply()
        await bot.kill()
        assert weights() == before
