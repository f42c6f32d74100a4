"""What there is to learn in a Discord message, live or in a channel's history."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import discord

from bot.commands.link import Page
from bot.corpora.hearing import Sighting
from bot.corpora.scrubbing import is_command, scrubbed
from bot.discord import callers
from bot.store.document import Document
from lm.errors import Refusal

if TYPE_CHECKING:
    from bot.discord.client import Chattergram

PAGE_MESSAGES = 100


def is_heard(place: Any) -> bool:
    """A server's channels and their public threads."""
    if isinstance(place, discord.Thread):
        return not place.is_private() and (place.parent is not None)
    return isinstance(place, discord.abc.GuildChannel)


def sighting_of(client: Chattergram, message: discord.Message) -> Sighting:
    """For a message in a place that `is_heard`."""
    place: Any = message.channel
    return Sighting(
        place.guild.id,
        callers.corpus_channel_id(place),
        message.id,
        _document(client, message),
        place.id if isinstance(place, discord.Thread) else None,
        message.edited_at.timestamp() if message.edited_at else 0,
    )


def _document(client: Chattergram, message: discord.Message) -> Document | None:
    """Forwarded text is not in a message's content, so it is never seen here."""
    author, text = message.author, message.content.replace("\0", "").strip()
    if author.bot or message.webhook_id or message.is_system() or client.user is None:
        return None
    replied = callers.replied_message(message)
    if client.user.id in message.raw_mentions or (replied and replied.author == client.user):
        return None  # A prompt for the bot.
    if is_command(text, client.preferences_in(message.channel).prefix) or not (text := scrubbed(text)):
        return None
    return Document(text, author.id, author.display_name, int(message.created_at.timestamp()), message.id)


async def read_page(client: Chattergram, place: Any, before_id: int | None) -> Page:
    """Without Read Message History, Discord gives an empty list rather than an error, so ask first."""
    missing = Refusal(
        "The bot needs the View Channel and Read Message History permissions in this channel. Grant them, "
        "and `!listen history` goes on from where it stopped."
    )
    if not is_heard(place) or not isinstance(place, discord.abc.Messageable):
        raise Refusal("This channel has no history of its own to read. New posts in it are learned.")
    allowed = callers.permissions_in(place, place.guild.me)  # type: ignore[attr-defined]
    if not (allowed.view_channel and allowed.read_message_history):
        raise missing
    before = discord.Object(before_id) if before_id else None
    try:
        messages = [message async for message in place.history(limit=PAGE_MESSAGES, before=before)]
    except discord.Forbidden:
        raise missing from None
    except (discord.HTTPException, OSError):
        raise Refusal(
            "Discord did not hand over the messages. `!listen history` goes on from here."
        ) from None
    return Page([sighting_of(client, message) for message in messages], len(messages) < PAGE_MESSAGES)
