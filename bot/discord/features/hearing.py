"""Follows messages, edits and deletes in channels that learn from chat, and catches up after an outage."""

from __future__ import annotations

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import discord

from bot.commands.link import scribe
from bot.corpora.hearing import Sighting
from bot.discord.sightings import is_heard, read_page, sighting_of
from bot.store import listening
from lm.errors import Refusal

if TYPE_CHECKING:
    from bot.discord.client import Chattergram

RECHECKED_MESSAGES = 500  # The newest stored messages of each channel are compared with Discord at start-up.
MOST_PAGES = 20  # For the messages missed in one place, and again for those rechecked.
UNKNOWN_CHANNEL, UNKNOWN_MESSAGE = 10003, 10008

log = logging.getLogger(__name__)


def attach(client: Chattergram) -> None:
    hearing = Hearing(client)
    for name in vars(Hearing):
        if name.startswith("on_"):
            client.add_listener(getattr(hearing, name), name)


class Hearing:
    """The scribe knows which channels listen, and drops what is heard in the others."""

    def __init__(self, client: Chattergram) -> None:
        self._client, self._app, self._scribe = client, client.app, scribe(client.app)
        # Without the intent, every message would seem to have been edited to nothing.
        self._reads_content = not client.app.settings.slash_only
        self._learns = self._reads_content and client.app.settings.learn_from_messages

    async def on_chat(self, message: discord.Message) -> None:
        if self._learns and is_heard(message.channel):
            self._scribe.submit([sighting_of(self._client, message)])

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        message = event.message
        if event.guild_id is None or message.edited_at is None or message.author.bot:
            return
        if self._reads_content and is_heard(message.channel):
            self._scribe.submit([sighting_of(self._client, message)])
        else:  # What it says now is unknown, so the old text must go.
            self._deleted(event.guild_id, event.channel_id, [message.id])

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self._deleted(event.guild_id, event.channel_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        self._deleted(event.guild_id, event.channel_id, event.message_ids)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await asyncio.to_thread(self._drop_thread, event.parent_id, event.thread_id)

    async def on_shard_ready(self, shard_id: int) -> None:
        """A new session: whatever happened since the last one was never sent."""
        for state in await asyncio.to_thread(self._states):
            channel: Any = self._client.get_channel(state.channel_id)
            if channel is not None and channel.guild.shard_id == shard_id:
                await self._reconcile(channel, state)

    def _deleted(self, server_id: int | None, place_id: int, message_ids: Iterable[int]) -> None:
        if server_id is not None:
            self._scribe.submit(Sighting.deleted(server_id, place_id, each) for each in message_ids)

    def _states(self) -> list[listening.Listening]:
        with self._app.store.read() as db:
            return listening.with_chat(db)

    def _recent(self, state: listening.Listening) -> dict[int, set[int]]:
        """The ids of the newest stored messages, by channel or thread."""
        places: dict[int, set[int]] = defaultdict(set, {state.channel_id: set()})
        with self._app.store.read() as db:
            for thread_id, message_id in listening.recent(db, state.source_id or 0, RECHECKED_MESSAGES):
                places[thread_id or state.channel_id].add(message_id)
        return places

    def _drop_thread(self, channel_id: int, thread_id: int) -> None:
        self._scribe.wait(5)
        with self._app.store.write() as db:
            if source_id := listening.of_channel(db, channel_id).source_id:
                listening.drop_thread(db, source_id, thread_id)

    async def _reconcile(self, channel: Any, state: listening.Listening) -> None:
        for place_id, stored in (await asyncio.to_thread(self._recent, state)).items():
            try:
                place = self._client.get_channel(place_id) or await self._client.fetch_channel(place_id)
                if stored:
                    await self._recheck(place, stored)
                if self._learns and state.since_id:
                    await self._read_back(place, None, max([state.since_id, *stored]))
            except (discord.HTTPException, Refusal) as error:
                if getattr(error, "code", None) == UNKNOWN_CHANNEL and place_id != channel.id:
                    await asyncio.to_thread(self._drop_thread, channel.id, place_id)
                else:
                    log.info("Recent messages in channel %d could not be checked: %s", place_id, error)

    async def _recheck(self, place: Any, stored: set[int]) -> None:
        seen, is_all = await self._read_back(place, max(stored) + 1, min(stored))
        oldest_seen = min(seen, default=max(stored) + 1)
        gone = [each for each in stored - seen if each > oldest_seen]
        beyond = [each for each in stored if each < oldest_seen]
        # An empty page may also mean a missing permission, so Discord must say that a message is gone.
        if beyond and is_all and await _is_deleted(place, max(beyond)):
            gone += beyond
        self._deleted(place.guild.id, place.id, gone)

    async def _read_back(self, place: Any, before_id: int | None, oldest_id: int) -> tuple[set[int], bool]:
        """Hand the scribe the messages back to `oldest_id`. Gives their ids, and whether history ran out."""
        seen: set[int] = set()
        for _ in range(MOST_PAGES):
            sightings, is_last = await read_page(self._client, place, before_id)
            seen.update(sighting.message_id for sighting in sightings)
            if self._reads_content:
                self._scribe.submit(sightings)
            if is_last or (before_id := sightings[-1].message_id) <= oldest_id:
                return seen, is_last
        return seen, False


async def _is_deleted(place: Any, message_id: int) -> bool:
    try:
        await place.fetch_message(message_id)
    except discord.NotFound as error:
        return error.code == UNKNOWN_MESSAGE
    return False
