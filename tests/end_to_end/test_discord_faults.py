"""Discord misbehaves, and the real process recovers or says so once."""

import asyncio

from tests.support.standin import BotProcess, StandIn
from tests.support.waiting import eventually


async def test_an_outage_at_start_and_a_dropped_gateway(tmp_path):
    async with StandIn() as discord:
        gateway = discord.gateway
        discord.rest.fail(503, "/users/@me")
        async with BotProcess(discord, tmp_path) as bot:
            await bot.ready()
            assert "No connection to Discord: DiscordServerError (status 503" in bot.log

            await gateway.drop()
            missed = discord.say("!help")
            await missed.reply()
            assert (gateway.resumes, len(gateway.identifies)) == (1, 1)

            gateway.hang_ups = 2
            await gateway.drop()
            await discord.say("!help").reply()
            *_, first, second, third = gateway.connections
            assert second - first >= 0.8
            assert third - second >= 1.6
            assert len(missed.posts) == 1

            await gateway.drop(4004)  # The token was reset.
            assert await bot.finished() == 1
            assert "Discord does not accept the token" in bot.log.splitlines()[-1]


async def test_a_lost_session_is_started_afresh(tmp_path):
    async with StandIn() as discord, BotProcess(discord, tmp_path) as bot:
        await bot.ready()
        await discord.gateway.drop(4009, resumable=False)
        await eventually(lambda: discord.gateway.sessions)
        await discord.say("!help").reply()
        assert len(discord.gateway.identifies) == 2
        assert sum(method == "PUT" for method, _, _ in discord.rest.requests) == 1


async def test_rate_limits_and_server_errors(tmp_path):
    async with StandIn(channels=4) as discord, BotProcess(discord, tmp_path) as bot:
        await bot.ready()
        exchanges = []
        for channel, status in zip(discord.channels, (429, 500, 503), strict=False):
            discord.rest.fail(status, f"POST .*/{channel}/messages")
            exchanges.append(discord.say("!help", channel=channel, author=channel))
        discord.rest.fail(429, "/callback")
        exchanges.append(discord.slash("help", channel=discord.channels[3]))
        await asyncio.gather(*(exchange.reply(patience=30) for exchange in exchanges))
        assert await bot.stop() == 0
        assert [len(exchange.posts) for exchange in exchanges] == [1, 1, 1, 1]
        assert "interaction-" not in bot.log
        assert "Traceback" not in bot.log


async def test_missing_permissions(tmp_path):
    async with StandIn(channels=2) as discord:
        discord.permissions.update(embed_links=False, attach_files=False, read_message_history=False)
        async with BotProcess(discord, tmp_path) as bot:
            await bot.ready()
            plain = await discord.say("!stats").reply("(?i)tokens")
            assert not plain.files
            assert not plain.message["embeds"]

            discord.rest.fail(400, "POST .*/messages", code=200000)
            await discord.say("!help").reply("AutoMod")

            discord.permissions.send_messages = False
            discord.say("!help")
            await bot.logged("HTTP 403, code 50013")
            await discord.slash("help").reply()
            assert "Traceback" not in bot.log
