"""Tells commands who can see a channel, and ends shares whose audience has widened."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, Any

import discord

from bot.commands.caller import Caller
from bot.commands.link import LinkHolder, Page
from bot.commands.reply import Reply
from bot.commands.text import channel
from bot.corpora.audience import Audience
from bot.discord.sightings import read_page
from bot.store import shares
from lm.errors import Refusal

if TYPE_CHECKING:
    from bot.discord.client import Chattergram

PAGE_SECONDS = 120


def attach(client: Chattergram) -> None:
    link = client.app.service(LinkHolder).link = DiscordLink(client)

    async def on_change(*things: Any) -> None:
        guild = getattr(things[-1], "guild", things[-1])
        await asyncio.to_thread(link.end_widened_shares, guild.id)

    for event in ("available", "channel_update", "role_create", "role_update", "role_delete"):
        client.add_listener(on_change, f"on_guild_{event}")


class DiscordLink:
    def __init__(self, client: Chattergram) -> None:
        self._client = client

    def audience(self, server_id: int, channel_id: int) -> Audience | None:
        guild = self._client.get_guild(server_id)
        place = guild.get_channel(channel_id) if guild else None
        if guild is None or place is None:
            return None
        # The bot itself has the text anyway.
        unconcerned = {role.id for role in guild.roles if role.permissions.administrator}
        unconcerned |= {each.id for each in (guild.me, guild.self_role) if each} | {guild.owner_id or 0}
        roles: dict[int, bool] = {}
        members: dict[int, bool] = {}
        for target, overwrite in place.overwrites.items():
            if overwrite.view_channel is not None and target.id not in unconcerned:
                is_role = isinstance(target, discord.Role) or getattr(target, "type", None) is discord.Role
                (roles if is_role else members)[target.id] = overwrite.view_channel
        viewing = {role.id for role in guild.roles if role.permissions.view_channel} - unconcerned
        everyone_here = roles.pop(guild.id, None)
        restricted = bool(getattr(place, "nsfw", True))
        return Audience(viewing - {guild.id}, guild.id in viewing, everyone_here, roles, members, restricted)

    def may_view(self, caller: Caller, channel_id: int) -> bool:
        guild, audience = (
            self._client.get_guild(caller.server_id),
            self.audience(caller.server_id, channel_id),
        )
        if guild is None or audience is None:
            return False
        return (
            caller.user_id == guild.owner_id
            or any(role.permissions.administrator for role in guild.roles if role.id in caller.role_ids)
            or audience.admits(caller.role_ids, caller.user_id)
        )

    def is_public_thread(self, place_id: int) -> bool:
        place = self._client.get_channel(place_id)
        return isinstance(place, discord.Thread) and not place.is_private()

    def history(self, channel_id: int, before_id: int | None) -> Page:
        reading = read_page(self._client, self._client.get_channel(channel_id), before_id)
        try:
            return self._client.result_of(reading, PAGE_SECONDS)
        except TimeoutError:
            raise Refusal(
                "Discord did not answer. `!listen history` goes on from where it stopped."
            ) from None

    def end_widened_shares(self, server_id: int) -> None:
        app = self._client.app
        with app.store.read() as db:
            pairs = shares.in_server(db, server_id)
        for channel_id, lender_id in pairs:
            here, lender = self.audience(server_id, channel_id), self.audience(server_id, lender_id)
            if here is None or (lender and here.within(lender)):
                continue
            with app.store.write() as db:
                ended = lender_id in shares.lenders(db, channel_id)
                shares.stop(db, channel_id, lender_id)
            if ended and app.outbox:
                why = ", because some who can see this channel cannot see that one."
                app.outbox.post(
                    channel_id, Reply(["This channel no longer uses the corpus of ", channel(lender_id), why])
                )
