"""Posts what no command has just asked for, such as a reminder or the result of a job."""

from __future__ import annotations

from collections.abc import Coroutine
from concurrent.futures import CancelledError
from typing import TYPE_CHECKING, Any

from bot.commands.censor import censored
from bot.commands.reply import Reply
from bot.discord import callers
from bot.discord.responders import SEND_ERRORS, ChannelResponder, EditResponder, Responder

if TYPE_CHECKING:
    from bot.discord.client import Chattergram

POST_SECONDS = 60


class ChannelOutbox:
    def __init__(self, client: Chattergram) -> None:
        self._client = client

    def post(self, place_id: int, reply: Reply) -> int | None:
        return self._wait_for(self.send(place_id, reply))

    def edit(self, place_id: int, message_id: int, reply: Reply) -> bool:
        return self._wait_for(self.send(place_id, reply, message_id)) is not None

    async def send(self, place_id: int, reply: Reply, message_id: int | None = None) -> int | None:
        """`post` and `edit`, for the event loop."""
        client = self._client
        if place_id < 0:  # A channel of the terminal.
            return None
        try:
            place: Any = client.get_channel(place_id) or await client.fetch_channel(place_id)
        except SEND_ERRORS:
            return None
        reply = censored(reply, client.preferences_in(place), callers.is_age_restricted(place))
        responder: Responder = ChannelResponder(place, None, client.prefix_in(place))
        if message_id:
            responder = EditResponder(place.get_partial_message(message_id), responder.able)
        return await responder.deliver(await client.painter.painted(reply))

    def _wait_for(self, sending: Coroutine[Any, Any, int | None]) -> int | None:
        try:
            return self._client.result_of(sending, POST_SECONDS)
        except (TimeoutError, CancelledError):
            return None
