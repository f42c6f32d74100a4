"""Runs a request: rights, cooldowns, validation, the handler, and turning failures into replies."""

import dataclasses
import errno
import logging
import secrets
import time
from typing import Any

from bot.commands.app import App
from bot.commands.censor import censored
from bot.commands.context import Context
from bot.commands.options import Attachment, Upload, UsageError
from bot.commands.parser import Request
from bot.commands.reply import Reply, Status
from bot.commands.spec import Command
from bot.store.database import StoreFault
from bot.store.places import TERMINAL_SERVER
from lm.errors import Refusal

log = logging.getLogger(__name__)


def _is_full_disk(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def failure(error: Exception) -> Reply:
    """The reply for an exception. One that was not expected is logged under a reference."""
    if isinstance(error, Refusal):
        message = str(error)
    elif _is_full_disk(error):
        message = "The bot's disk is full, so nothing was saved. Its operator must free some space."
    elif isinstance(error, MemoryError):
        message = "That needs more memory than the bot has. Try a lower order or a smaller corpus."
    else:
        reference = secrets.token_hex(4)
        log.error("Unexpected failure, reference %s", reference, exc_info=error)
        message = f"Something went wrong in the bot. Its operator can find reference {reference} in the log."
    status = Status.WRONG_USAGE if isinstance(error, UsageError) else Status.REFUSED
    return Reply(message, status=status, data={"error": message}, conversational=True)


def dispatch(context: Context, request: Request) -> Reply:
    """Run the request on this thread. It never raises."""
    command, caller = request.command, context.caller
    try:
        _admit(context, command)
        arguments = arguments_of(context, request)
        context.app.register(caller.server_id, caller.channel_id)
        reply = command.handler(context, **arguments)
        reply = dataclasses.replace(
            reply, notes=[*reply.notes, *context.notes], private=reply.private or command.private
        )
    except Exception as error:
        reply = dataclasses.replace(failure(error), private=command.private)
        if isinstance(error, StoreFault) or _is_full_disk(error):
            log.warning("%s", reply.text)
    try:
        return censored(reply, context.preferences, caller.age_restricted)
    except Exception as error:
        return failure(error)


def arguments_of(context: Context, request: Request) -> dict[str, Any]:
    """The value of every option, by the handler's name for it."""
    arguments = {}
    for option in request.command.options:
        typed = request.typed.get(option.name)
        if typed is None and option.required:
            wanted = "an attached file" if isinstance(option, Attachment) else f"`{option.name}`"
            example = "".join(f" For example: `!{line}`" for line in request.command.examples[:1])
            raise UsageError(f"`!{request.command.name}` needs {wanted}.{example}")
        if typed is None:
            arguments[option.parameter] = option.default
        else:
            arguments[option.parameter] = (
                typed if isinstance(typed, Upload) else option.convert(typed, context.caller)
            )
    return arguments


def is_silenced(context: Context, command: Command | None) -> bool:
    answers = context.preferences.answers_in(context.caller.channel_id)
    return not (answers or (command and command.essential) or context.caller.route == "terminal")


def _admit(context: Context, command: Command) -> None:
    if is_silenced(context, command):
        raise Refusal("The bot is switched off in this channel. `!settings` shows where it answers.")
    if command.rights != "everyone" and context.caller.is_direct:
        raise Refusal(f"`!{command.name}` works in a server's channel, not in a direct message.")
    if command.rights == "moderator" and not context.is_moderator:
        raise Refusal(f"`!{command.name}` needs the Manage Channels permission or the bot's moderator role.")
    if command.rights == "server" and not context.is_server_moderator:
        raise Refusal(
            f"`!{command.name}` affects the whole server, so it needs Manage Channels for the whole server "
            "or the bot's moderator role."
        )
    if (
        command.rights == "server"
        and context.caller.channel_id > 0
        and context.caller.server_id == TERMINAL_SERVER
    ):
        raise Refusal(
            "The bot has not seen that channel yet, so its server is unknown. Run a command there first."
        )
    if context.preferences.cooldown and not (command.essential or command.hidden or context.is_moderator):
        context.app.service(_Cooldowns).spend(context)


class _Cooldowns:
    def __init__(self, app: App) -> None:
        self._free_at: dict[tuple[int, int], float] = {}

    def spend(self, context: Context) -> None:
        now, key = time.monotonic(), (context.caller.channel_id, context.caller.user_id)
        self._free_at = {other: free_at for other, free_at in self._free_at.copy().items() if free_at > now}
        if key in self._free_at:
            raise Refusal(
                f"This channel has a cooldown. Try again in {self._free_at[key] - now + 0.5:.0f} s."
            )
        self._free_at[key] = now + context.preferences.cooldown
