"""Deletes the data of a deleted channel, and of a server that the bot has left."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable
from typing import TYPE_CHECKING

import discord

from bot.corpora.forgetting import purge_channels
from bot.store import facts, purging

if TYPE_CHECKING:
    from bot.commands.app import App
    from bot.discord.client import Chattergram

log = logging.getLogger(__name__)


def attach(client: Chattergram) -> None:
    app = client.app

    async def on_guild_channel_delete(channel: discord.abc.GuildChannel) -> None:
        await asyncio.to_thread(purge_channels, app.corpora, [channel.id])

    async def on_guild_remove(guild: discord.Guild) -> None:
        """An outage is another event, `guild_unavailable`."""
        await asyncio.to_thread(_purge_server, app, guild.id)

    async def on_ready() -> None:
        """What went while the bot was down. Absence from the cache is only a reason to ask Discord."""
        known = await asyncio.to_thread(_known_channels, app, client.user.id if client.user else 0)
        for server_id, channel_ids in known.items():
            guild = client.get_guild(server_id)
            if guild is None and await _is_gone(client.fetch_guild(server_id)):
                await asyncio.to_thread(_purge_server, app, server_id)
            elif guild and not guild.unavailable:
                missing = [each for each in channel_ids if guild.get_channel(each) is None]
                if gone := [each for each in missing if await _is_gone(client.fetch_channel(each))]:
                    await asyncio.to_thread(purge_channels, app.corpora, gone)

    for listener in (on_guild_channel_delete, on_guild_remove, on_ready):
        client.add_listener(listener)


async def _is_gone(lookup: Awaitable[object]) -> bool:
    try:
        await lookup
    except discord.HTTPException as error:
        return isinstance(error, discord.NotFound)
    return False


def _purge_server(app: App, server_id: int) -> None:
    with app.store.read() as db:
        channel_ids = purging.channels_of(db, server_id)
    purge_channels(app.corpora, channel_ids, server_id)


def _known_channels(app: App, bot_id: int) -> dict[int, list[int]]:
    """Nothing under another bot's token, to which every server would seem to have been left."""
    with app.store.write() as db:
        owner = facts.recall(db, "bot id")
        if owner is None:
            facts.remember(db, "bot id", str(bot_id))
        elif owner != str(bot_id):
            log.warning(
                "This store was made by another bot account, so servers that are missing are not purged"
            )
            return {}
        return purging.discord_channels(db)
