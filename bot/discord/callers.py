"""Describes the author of a message or an interaction to the command layer."""

from typing import Any

import discord

from bot.commands.caller import Caller, Route
from bot.discord.render import main_text


def corpus_channel_id(place: Any) -> int:
    """A thread uses its parent's corpus."""
    return place.parent_id if isinstance(place, discord.Thread) else place.id


def is_age_restricted(place: Any) -> bool:
    """Whether adult words may be shown. A thread whose parent is unknown is not trusted with them."""
    return bool(getattr(place, "is_nsfw", bool)())


def said_in(message: discord.Message) -> str:
    """A message's text: for one of the bot's cards, the text of the card."""
    return main_text(message.content, message.embeds) if message.author.bot else message.content


def _caller(
    user: discord.User | discord.Member,
    server_id: int | None,
    place: Any,
    permissions: discord.Permissions,
    route: Route,
    **more: Any,
) -> Caller:
    member = user if isinstance(user, discord.Member) else None
    return Caller(
        server_id=server_id or place.id,
        channel_id=corpus_channel_id(place),
        place_id=place.id,
        user_id=user.id,
        user_name=user.display_name,
        route=route,
        manages_channel=bool(member and permissions.manage_channels),
        manages_server=bool(member and member.guild_permissions.manage_channels),
        role_ids=frozenset(role.id for role in member.roles) if member else frozenset(),
        is_direct=server_id is None,
        age_restricted=is_age_restricted(place),
        **more,
    )


def permissions_in(place: Any, member: Any) -> discord.Permissions:
    try:
        return place.permissions_for(member)
    except discord.ClientException:  # A thread whose parent is not cached.
        return discord.Permissions.none()


def replied_message(message: discord.Message) -> discord.Message | None:
    replied = message.reference.resolved if message.reference else None
    return replied if isinstance(replied, discord.Message) else None


def of_message(message: discord.Message) -> Caller:
    replied = replied_message(message)
    return _caller(
        message.author,
        message.guild.id if message.guild else None,
        message.channel,
        permissions_in(message.channel, message.author),
        "message",
        sent_at=message.created_at.timestamp(),
        replied_text=said_in(replied) if replied else "",
    )


def of_interaction(interaction: discord.Interaction) -> Caller:
    return _caller(
        interaction.user,
        interaction.guild_id,
        interaction.channel,
        interaction.permissions,
        "slash" if interaction.message is None else "button",
        sent_at=interaction.created_at.timestamp(),
    )
