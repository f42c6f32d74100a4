"""Answers mentions, replies and direct messages, and chimes in where a moderator has asked for that."""

from __future__ import annotations

import contextlib
import random
import time
from typing import TYPE_CHECKING

import discord

from bot.commands.censor import censored
from bot.commands.context import Context
from bot.commands.families.reply import reply
from bot.commands.parser import Request
from bot.discord import callers
from bot.discord.responders import ChannelResponder
from lm.errors import Refusal

if TYPE_CHECKING:
    from bot.discord.client import Chattergram


class Talker:
    def __init__(self, client: Chattergram) -> None:
        self._client = client
        self._chimed_at: dict[int, float] = {}  # By channel; its threads share its cooldown.

    async def on_addressed(self, message: discord.Message, text: str) -> None:
        await self._client.answer_message(message, Request.of("reply", {"text": text}))

    async def on_chat(self, message: discord.Message) -> None:
        if not message.content:
            return
        if message.guild is None:
            await self.on_addressed(message, message.content)
        elif self._is_due(message):
            channel_id = callers.corpus_channel_id(message.channel)
            self._chimed_at[channel_id] = time.monotonic()  # Now, so that a burst gets one answer.
            with contextlib.suppress(Refusal):  # Nobody asked, so nobody is told.
                await self._chime_in(message)

    def _is_due(self, message: discord.Message) -> bool:
        preferences = self._client.preferences_in(message.channel)
        if random.random() * 100 >= preferences.chime_percent:
            return False
        channel_id = callers.corpus_channel_id(message.channel)
        quiet_for = time.monotonic() - self._chimed_at.get(channel_id, float("-inf"))
        return preferences.answers_in(channel_id) and quiet_for >= preferences.chime_cooldown

    async def _chime_in(self, message: discord.Message) -> None:
        client, caller = self._client, callers.of_message(message)
        context = Context(client.app, caller)
        with client.gate.admitted(caller):
            remark = await client.gate.run(
                caller,
                lambda: censored(reply(context, message.content), context.preferences, caller.age_restricted),
            )
            await ChannelResponder(message.channel, None, client.prefix_in(message.channel)).deliver(remark)


def attach(client: Chattergram) -> None:
    talker = Talker(client)
    client.add_listener(talker.on_addressed)
    client.add_listener(talker.on_chat)
