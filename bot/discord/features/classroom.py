"""Lets contests find a student's channels, write to a student, and notice outages."""

from __future__ import annotations

from collections.abc import Coroutine
from concurrent.futures import CancelledError
from typing import TYPE_CHECKING, Any

import discord

from bot.commands.classroom import ClassroomHolder
from bot.commands.reply import Reply
from bot.discord.callers import permissions_in
from bot.discord.render import Abilities, render
from bot.discord.responders import SEND_ERRORS

if TYPE_CHECKING:
    from bot.discord.client import Chattergram

REQUEST_SECONDS = 30


def attach(client: Chattergram) -> None:
    client.app.service(ClassroomHolder).classroom = DiscordClassroom(client)


class DiscordClassroom:
    def __init__(self, client: Chattergram) -> None:
        self._client = client

    def is_connected(self) -> bool:
        return self._client.is_connected()

    def admits(self, member_id: int, channel_id: int) -> bool:
        place = self._client.get_channel(channel_id)
        if not isinstance(place, discord.abc.GuildChannel):
            return False
        member = self._result(place.guild.fetch_member(member_id))
        return member is not None and permissions_in(place, member).view_channel

    def tell(self, member_id: int, reply: Reply) -> None:
        async def send() -> None:
            direct = await self._client.create_dm(discord.Object(member_id))
            await direct.send(**render(reply, Abilities(self._client.prefix_in(direct))))

        self._result(send())

    def _result(self, request: Coroutine[Any, Any, Any]) -> Any:
        """None if Discord refuses or does not answer."""
        try:
            return self._client.result_of(request, REQUEST_SECONDS)
        except (*SEND_ERRORS, TimeoutError, CancelledError):
            return None
