"""`chattergram run` starts, refuses and stops, as a real process against the stand-in."""

import signal

import pytest

from bot.instance import Instance
from tests.support.standin import TOKEN, BotProcess, StandIn
from tests.support.standin.process import DATA_KEY
from tests.support.waiting import eventually, has_ended


@pytest.mark.parametrize(
    ("variables", "words", "identifies"),
    [
        ({"DISCORD_TOKEN": "not.the.token"}, "Discord does not accept the token", 0),
        ({}, "Message Content Intent.*CHATTERGRAM_SLASH_ONLY", 1),
    ],
)
async def test_what_discord_refuses_is_explained_in_one_line(tmp_path, variables, words, identifies):
    async with StandIn(content_intent=False) as discord, BotProcess(discord, tmp_path, **variables) as bot:
        assert await bot.finished() == 1
        await bot.logged(words)
        assert len([line for line in bot.log.splitlines() if " INFO " not in line]) == 1
        assert len(discord.gateway.identifies) == identifies


async def test_slash_only_mode_then_ctrl_c(tmp_path):
    async with (
        StandIn(content_intent=False) as discord,
        BotProcess(discord, tmp_path, CHATTERGRAM_SLASH_ONLY="true", DISCORD_TOKEN=f'"Bot {TOKEN}" ') as bot,
    ):
        await bot.ready()
        assert "/generate" in (await discord.slash("help").reply()).text
        bot.process.send_signal(signal.SIGINT)
        assert await bot.finished() == 0
        assert "Traceback" not in bot.log


async def test_a_whole_life_on_two_shards(tmp_path):
    async with StandIn(channels=2, servers=2, shards=2) as discord:
        async with BotProcess(discord, tmp_path, CHATTERGRAM_LOG_LEVEL="debug") as bot:
            await bot.logged("Ready in 2 servers .* 2 shards")
            assert {"generate", "perplexity", "topics", "stats"} <= {
                each["name"] for each in discord.rest.commands
            }
            for channel in discord.channels:
                await discord.say("!generate aubergine", channel=channel).reply("aubergine")
            await discord.say("!stats").reply(lambda post: post.files)
            assert Instance(bot.data).is_beating()

            async with BotProcess(discord, tmp_path) as second:
                assert await second.finished() == 1
                assert second.log.count("\n") == 1
                assert "Another chattergram run" in second.log
            assert Instance(bot.data).is_beating()

            helpers = bot.helpers()
            assert await bot.stop() == 0
        assert discord.gateway.close_codes == [1000, 1000]
        await eventually(lambda: all(has_ended(helper.pid) for helper in helpers), 20)
    assert bot.log.endswith("Stopped\n")
    assert not [line for line in bot.log.splitlines() if " INFO " not in line and "keep up" not in line]
    assert not [secret for secret in ("aubergine", TOKEN, DATA_KEY) if secret in bot.log]
    assert not Instance(bot.data).is_beating()
    assert not (bot.data / "chattergram.db-wal").exists()
    assert b"SQLite" not in (bot.data / "chattergram.db").read_bytes()[:16]


async def test_the_days_last_logins_are_not_used(tmp_path):
    async with StandIn() as discord:
        discord.identifies_left = 5
        async with BotProcess(discord, tmp_path) as bot:
            await bot.logged("logins are nearly used up. Waiting 60 minutes")
            assert await bot.stop() == 0
        assert not discord.gateway.identifies
