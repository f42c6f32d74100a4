"""Delivers a reply by the route that its command came on."""

import asyncio
import contextlib
import logging
import secrets
from abc import ABC, abstractmethod
from typing import Any

import aiohttp
import discord

from bot.commands.reply import Reply, Status
from bot.discord import callers
from bot.discord.render import Abilities, render

AUTOMOD_CODES = (200000, 200001)
RETRY_SECONDS = (0.5, 2)
SEND_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)

log = logging.getLogger(__name__)


def cause_of(error: Exception) -> str:
    """For the log, which holds no text of messages."""
    if isinstance(error, discord.HTTPException):
        return f"HTTP {error.status}, code {error.code}"
    return type(error).__name__


def _as_edit(message: dict[str, Any]) -> dict[str, Any]:
    edit = {"view": None, **message}
    edit["attachments"] = edit.pop("files")
    return edit


def _notice(text: str) -> Reply:
    return Reply(text, conversational=True)


class Responder(ABC):
    def __init__(self, able: Abilities) -> None:
        self.able = able
        self._nonce: str | None = None
        self.placeholder: Any = None  # The message that the reply will replace: "thinking", or the progress.

    async def acknowledge(self) -> None:  # noqa: B027
        """Show that an answer is on its way."""

    @abstractmethod
    async def show_progress(self, reply: Reply) -> None:
        """Show progress in one message, which the reply then replaces."""

    @abstractmethod
    async def _send(self, reply: Reply) -> int | None: ...

    async def deliver(self, reply: Reply) -> int | None:
        """Send the reply and its follow-ups, and give the first message's id if it arrived."""
        try:
            message_id = await self._send_patiently(reply)
        except SEND_ERRORS as error:
            log.warning("A reply was not delivered: %s", cause_of(error))
            if isinstance(error, discord.HTTPException) and error.status in (400, 413):
                blocked = error.code in AUTOMOD_CODES
                cause = "This server's AutoMod blocked" if blocked else "Discord did not accept"
                with contextlib.suppress(*SEND_ERRORS):
                    await self._send(_notice(f"{cause} the reply. Try again, or with other options."))
            return None
        self.placeholder = None
        if reply.on_sent and message_id:
            reply.on_sent(message_id)
        if reply.follow_up:
            await self.deliver(reply.follow_up)
        return message_id

    async def _send_patiently(self, reply: Reply) -> int | None:
        """discord.py retries some server errors, but neither a 503 nor a dropped connection."""
        self._nonce = secrets.token_hex(8)  # Discord drops a second message with the same one.
        for pause in RETRY_SECONDS:
            with contextlib.suppress(discord.DiscordServerError, aiohttp.ClientError, OSError):
                return await self._send(reply)
            await asyncio.sleep(pause)
        return await self._send(reply)


class ChannelResponder(Responder):
    """Answers in a channel, as a reply to `message` if there is one. A private reply goes to its author."""

    def __init__(self, place: Any, message: discord.Message | None, prefix: str) -> None:
        able = Abilities(prefix)
        self._reference = None
        if guild := getattr(place, "guild", None):
            allowed = callers.permissions_in(place, guild.me)
            able = Abilities(prefix, allowed.embed_links, guild.filesize_limit if allowed.attach_files else 0)
            if message and allowed.read_message_history:
                self._reference = message.to_reference(fail_if_not_exists=False)
        super().__init__(able)
        self._place, self._message = place, message

    async def acknowledge(self) -> None:
        await self._place.typing()

    async def show_progress(self, reply: Reply) -> None:
        self.placeholder = await self._post(reply)

    async def _send(self, reply: Reply) -> int | None:
        if reply.private and self._message and self._message.guild and reply.status is not Status.WRONG_USAGE:
            try:
                await self._message.author.send(**render(reply, Abilities()))
                reply = _notice("The answer is in your direct messages.")
            except discord.Forbidden:
                reply = _notice(
                    "The answer is private, and your direct messages are closed. Use the slash command."
                )
        return (await self._post(reply)).id

    async def _post(self, reply: Reply) -> discord.Message:
        if self.placeholder:
            with contextlib.suppress(discord.NotFound):
                return await self.placeholder.edit(**_as_edit(render(reply, self.able)))
        return await self._place.send(
            **render(reply, self.able), reference=self._reference, nonce=self._nonce
        )


class EditResponder(Responder):
    """Rewrites one message."""

    def __init__(self, message: discord.PartialMessage, able: Abilities) -> None:
        super().__init__(able)
        self._message = message

    async def show_progress(self, reply: Reply) -> None:
        await self._send(reply)

    async def _send(self, reply: Reply) -> int | None:
        return (await self._message.edit(**_as_edit(render(reply, self.able)))).id


class InteractionResponder(Responder):
    """Answers a slash command, a button or a form."""

    def __init__(self, interaction: discord.Interaction, private: bool, prefix: str) -> None:
        allowed, direct = interaction.app_permissions, interaction.guild_id is None
        file_bytes = interaction.filesize_limit if direct or allowed.attach_files else 0
        super().__init__(Abilities(prefix, direct or allowed.embed_links, file_bytes))
        self._interaction = interaction
        self._private = private
        self._responded = False

    async def acknowledge(self) -> None:
        if not self._responded:
            await self._interaction.response.defer(ephemeral=self._private)
            self._responded = True
            if self._interaction.message is None:
                self.placeholder = _OriginalResponse(self._interaction)

    async def show_progress(self, reply: Reply) -> None:
        await self.acknowledge()
        message = render(reply, self.able)
        if self.placeholder:
            await self.placeholder.edit(**_as_edit(message))
        else:
            self.placeholder = await self._interaction.followup.send(
                **message, ephemeral=self._private, wait=True
            )

    async def _send(self, reply: Reply) -> int | None:
        interaction, message = self._interaction, render(reply, self.able)
        private = reply.private or reply.status is not Status.DONE
        replaces = reply.replace and interaction.message is not None
        placeholder = self.placeholder
        if not self._responded:
            if replaces:
                response = await interaction.response.edit_message(**_as_edit(message))
            else:
                response = await interaction.response.send_message(**message, ephemeral=private)
            self._responded = True
            return response.message_id if response else None
        if interaction.is_expired():
            place: Any = interaction.user if private else interaction.channel
            return (await place.send(**message)).id
        if placeholder and not replaces and (self._private or not reply.private):
            return (await placeholder.edit(**_as_edit(message))).id
        if placeholder:  # Deferring in public fixed that message as public.
            await placeholder.delete()
            self.placeholder = None
        if replaces:
            return (await interaction.edit_original_response(**_as_edit(message))).id
        return (await interaction.followup.send(**message, ephemeral=private, wait=True)).id


class _OriginalResponse:
    def __init__(self, interaction: discord.Interaction) -> None:
        self.edit = interaction.edit_original_response
        self.delete = interaction.delete_original_response
