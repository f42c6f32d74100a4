"""Greets a server once, when the bot joins it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import discord

from bot.commands.welcome import WELCOME
from bot.discord.outbox import ChannelOutbox

if TYPE_CHECKING:
    from bot.discord.client import Chattergram


def attach(client: Chattergram) -> None:
    @client.listen()
    async def on_guild_join(guild: discord.Guild) -> None:
        for channel in filter(None, [guild.system_channel, *guild.text_channels]):
            if channel.permissions_for(guild.me).send_messages:
                await ChannelOutbox(client).send(channel.id, WELCOME)
                return
