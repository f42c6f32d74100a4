"""A loopback stand-in for Discord's REST API and gateway, and the real bot process against it.

    async with StandIn(channels=200) as discord, BotProcess(discord, folder) as bot:
        await bot.ready()
        reply = await discord.say("!generate once").reply()
        reply = await discord.slash("corpus add", source="brown/news").reply("Added")

It follows the API's documentation and has never been compared with the live service.
"""

from tests.support.standin.exchange import Exchange, Post
from tests.support.standin.payloads import MEMBER, MODERATOR, TOKEN
from tests.support.standin.process import BotProcess
from tests.support.standin.server import StandIn

__all__ = ["MEMBER", "MODERATOR", "TOKEN", "BotProcess", "Exchange", "Post", "StandIn"]
