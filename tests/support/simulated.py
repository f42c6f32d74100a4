"""The real Discord client inside simcord."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from types import SimpleNamespace

_DRAWING = ThreadPoolExecutor(1)


def new_client(app):
    """simcord waits out every sleep shorter than its timeout, so tests call chores themselves."""
    from bot.discord.client import Chattergram

    return Chattergram(app, drawing=_DRAWING, chores=(), shard_count=1)


@asynccontextmanager
async def simulated_server(app):
    """A server with one channel, a moderator and a member."""
    import discord
    import simcord

    env = simcord.Env(new_client(app), settle_timeout=120)
    await env.start()
    try:
        guild = env.create_guild()
        moderators = guild.create_role("Moderators", permissions=discord.Permissions(manage_channels=True))
        yield SimpleNamespace(
            env=env,
            guild=guild,
            channel=guild.create_text_channel("general"),
            moderator=guild.add_member(env.create_user("moderator"), roles=[moderators]),
            member=guild.add_member(env.create_user("member")),
        )
    finally:
        await env.shutdown()
    env.raise_errors()


def shown(message):
    """All the text of a Discord message, as Markdown."""
    parts = [message.content]
    for embed in message.embeds:
        fields = [f"{field.name}: {field.value}" for field in embed.fields]
        parts += [embed.title, embed.description, *fields, embed.footer.text]
    return "\n".join(filter(None, parts))
