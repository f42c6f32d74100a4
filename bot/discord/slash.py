"""Builds slash commands and message menu items from the declarations, and syncs them when they change."""

from __future__ import annotations

import asyncio
import hashlib
import inspect
import json
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

import discord
from discord import app_commands

from bot.commands import catalogue
from bot.commands.context import Context
from bot.commands.options import (
    Attachment,
    Channel,
    Choice,
    Integer,
    Member,
    Number,
    Option,
    Role,
    String,
    Switch,
)
from bot.commands.spec import Command
from bot.discord import callers
from bot.store import facts

if TYPE_CHECKING:
    from bot.discord.client import Chattergram

_TYPES: dict[type[Option], Any] = {
    Switch: bool,
    Attachment: discord.Attachment,
    Member: discord.User,
    Channel: discord.abc.GuildChannel,
    Role: discord.Role,
}
_LARGEST_INTEGER = 2**53


def _annotation(option: Option) -> Any:
    if isinstance(option, Integer):
        return app_commands.Range[int, int(option.low), min(int(option.high), _LARGEST_INTEGER)]
    if isinstance(option, Number):
        return app_commands.Range[float, float(option.low), float(option.high)]
    if isinstance(option, String):
        return app_commands.Range[str, 1, min(option.longest, 6000)]
    return _TYPES.get(type(option), str)


def _completer(client: Chattergram, option: Option) -> Callable[..., Coroutine[Any, Any, list[Any]]]:
    async def complete(interaction: discord.Interaction, typed: str) -> list[app_commands.Choice[str]]:
        context = Context(client.app, callers.of_interaction(interaction))
        found = await client.gate.run(context.caller, lambda: option.completions(context, typed))
        return [app_commands.Choice(name=text, value=text) for text in found if 0 < len(text) <= 100][:25]

    return complete


def _slash_command(client: Chattergram, command: Command) -> app_commands.Command[Any, ..., None]:
    async def callback(interaction: discord.Interaction, **values: Any) -> None:
        await client.answer_slash(
            interaction, command, {o.name: values.get(o.parameter) for o in command.options}
        )

    kind = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter("interaction", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
    for option in command.options:
        default = inspect.Parameter.empty if option.required else None
        parameters.append(
            inspect.Parameter(option.parameter, kind, default=default, annotation=_annotation(option))
        )
    callback.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    for option in command.options:
        app_commands.rename(**{option.parameter: option.name})(callback)
        app_commands.describe(**{option.parameter: option.help})(callback)
        if isinstance(option, Choice):
            choices = [app_commands.Choice(name=choice, value=choice) for choice in option.choices]
            app_commands.choices(**{option.parameter: choices})(callback)
        elif option.complete:
            app_commands.autocomplete(**{option.parameter: _completer(client, option)})(callback)
    return app_commands.Command(name=command.name.split()[-1], description=command.summary, callback=callback)


def _menu_item(client: Chattergram, command: Command) -> app_commands.ContextMenu:
    async def callback(interaction: discord.Interaction, message: discord.Message) -> None:
        assert command.free_text
        await client.answer_slash(interaction, command, {command.free_text.name: callers.said_in(message)})

    return app_commands.ContextMenu(name=command.menu, callback=callback)


def fill_tree(client: Chattergram) -> None:
    groups: dict[str, app_commands.Group] = {}
    for command in catalogue.listed():
        first, _, second = command.name.partition(" ")
        if second and first not in groups:
            groups[first] = app_commands.Group(name=first, description=catalogue.summary_of(first))
        (groups[first] if second else client.tree).add_command(_slash_command(client, command))
    for group in groups.values():
        client.tree.add_command(group)
    for command in catalogue.commands().values():
        if command.menu:
            client.tree.add_command(_menu_item(client, command))


def schema(client: Chattergram) -> list[dict[str, Any]]:
    return [command.to_dict(client.tree) for command in client.tree.get_commands()]


async def sync(client: Chattergram) -> None:
    """Discord allows 200 command creations a day, so only a changed tree is sent."""
    digest = hashlib.sha256(
        json.dumps([client.application_id, schema(client)], sort_keys=True).encode()
    ).hexdigest()

    def remember() -> None:
        with client.app.store.write() as db:
            facts.remember(db, facts.SLASH_COMMANDS, digest)

    with client.app.store.read() as db:
        changed = facts.recall(db, facts.SLASH_COMMANDS) != digest
    if changed:
        await client.tree.sync()
        await asyncio.to_thread(remember)
