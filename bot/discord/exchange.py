"""One command from arrival to answer: admission, a worker thread, deferral, paced progress and delivery."""

from __future__ import annotations

import asyncio
import contextlib
import logging
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

import discord

from bot.commands.caller import Caller
from bot.commands.censor import censored
from bot.commands.context import Context
from bot.commands.dispatcher import dispatch, failure
from bot.commands.options import Upload
from bot.commands.parser import Request
from bot.commands.reply import Reply, progress_text
from bot.discord.gate import Busy
from bot.discord.responders import SEND_ERRORS, Responder, cause_of
from lm.errors import Refusal

if TYPE_CHECKING:
    from bot.discord.client import Chattergram

ACKNOWLEDGE_SECONDS = 1.0  # Discord allows three.
PROGRESS_SECONDS = 3.0
DOWNLOAD_SECONDS = 600

log = logging.getLogger(__name__)


class _LatestProgress:
    report: tuple[str, float | None] | None = None

    def __call__(self, text: str, fraction: float | None = None) -> None:
        self.report = (text, fraction)


class Exchange:
    def __init__(self, client: Chattergram, caller: Caller, responder: Responder) -> None:
        self._client = client
        self._responder = responder
        self._progress = _LatestProgress()
        self._context = Context(client.app, caller, self._progress)

    def upload(self, attachment: discord.Attachment, from_message: bool = False) -> Upload:
        """The attachment, to be downloaded only once the dispatcher has let the command through."""
        limit = self._client.app.settings.max_upload_mb

        @cache
        def fetch() -> bytes:
            if attachment.size > limit << 20:
                raise Refusal(f"{attachment.filename} is over the limit of {limit} MB. Compress or split it.")
            try:
                return self._client.result_of(attachment.read(), DOWNLOAD_SECONDS)
            except SEND_ERRORS:
                raise Refusal(f"Discord did not hand over {attachment.filename}. Attach it again.") from None

        return Upload(attachment.filename, fetch, from_message)

    async def run(self, read_request: Callable[[], Request], turn: asyncio.Lock | None = None) -> None:
        """Answer the request. Exchanges that share a `turn` run and answer one after another."""
        caller, gate = self._context.caller, self._client.gate
        try:
            request: Request | Refusal = read_request()
        except Refusal as refusal:
            request = refusal
        slow = isinstance(request, Request) and request.command.slow
        try:
            with gate.admitted(caller, slow):
                if isinstance(request, Refusal):
                    await self._responder.deliver(self._censored(failure(request)))
                else:
                    await self._answer(request, None if slow else turn)
        except Busy as busy:
            if caller.route != "message" or not busy.repeated:
                await self._responder.deliver(failure(busy))

    async def _answer(self, request: Request, turn: asyncio.Lock | None) -> None:
        sending = asyncio.Lock()  # The reply waits for an acknowledgement or progress that is on its way.
        waiting = asyncio.create_task(self._keep_posted(sending))
        try:
            async with turn or contextlib.nullcontext():
                reply = await self._reply_to(request)
                async with sending:
                    waiting.cancel()
                    await self._responder.deliver(reply)
        finally:
            waiting.cancel()

    async def _reply_to(self, request: Request) -> Reply:
        context, client = self._context, self._client
        reply = await client.gate.run(
            context.caller, lambda: dispatch(context, request), request.command.slow
        )
        try:  # Draw now, while the interaction can still be deferred.
            return await client.painter.painted(reply)
        except Exception as error:
            return failure(error)

    async def _keep_posted(self, sending: asyncio.Lock) -> None:
        try:
            await asyncio.sleep(ACKNOWLEDGE_SECONDS)
            async with sending:
                await self._responder.acknowledge()
            shown = None
            while True:
                await asyncio.sleep(PROGRESS_SECONDS if shown else ACKNOWLEDGE_SECONDS)
                if (latest := self._progress.report) and latest != shown:
                    shown = latest
                    async with sending:
                        await self._responder.show_progress(self._censored(Reply(progress_text(*shown))))
        except SEND_ERRORS as error:
            log.info("A progress message was not delivered: %s", cause_of(error))

    def _censored(self, reply: Reply) -> Reply:
        return censored(reply, self._context.preferences, self._context.caller.age_restricted)
