"""What Discord says about a token, asked without connecting to the gateway."""

import asyncio
import base64
import re
from dataclasses import dataclass

import aiohttp
import discord

from lm.errors import Refusal

PORTAL = "https://discord.com/developers/applications"
ASK_SECONDS = 15
NETWORK_ERRORS = (OSError, aiohttp.ClientError, discord.DiscordServerError, discord.GatewayNotFound)
PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
)

NO_TOKEN = (
    "DISCORD_TOKEN is not set. Run `chattergram setup`, or try the bot without Discord: `chattergram chat`."
)
BAD_TOKEN = (
    f"Discord does not accept the token. Press Reset Token on the Bot page at {PORTAL}, "
    "and give the new one to `chattergram setup` or in DISCORD_TOKEN."
)
NO_INTENT = (
    f"`!` commands need the Message Content Intent. Switch it on under Bot, "
    f"Privileged Gateway Intents, at {PORTAL}, "
    "or set CHATTERGRAM_SLASH_ONLY=true to run with slash commands alone."
)

# There is no voice, so its missing libraries deserve no warning.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


class Unreachable(Refusal):
    """Discord gave no answer, which says nothing about the token."""


@dataclass(frozen=True)
class Account:
    name: str
    application_id: int
    content_intent: bool
    servers: int


def bare_token(pasted: str) -> str:
    """The token without the spaces, quotes or "Bot" that come along when it is copied."""
    token = pasted.strip().strip("\"'").removeprefix("Bot ").strip()
    if not re.fullmatch(r"[\w-]+\.[\w-]+\.[\w-]+", token, re.ASCII):
        raise Refusal(
            "That is not a bot token, which has three parts joined by dots. It is on the Bot page "
            f"at {PORTAL}, and is not the application id, the public key or the client secret."
        )
    return token


def id_in_token(token: str) -> int | None:
    """A token begins with its bot's id, which is also the application's."""
    try:
        return int(base64.urlsafe_b64decode(token.split(".")[0] + "=="))
    except ValueError:
        return None


def invite_link(application_id: int) -> str:
    return discord.utils.oauth_url(application_id, permissions=PERMISSIONS)


def look_up(token: str) -> Account:
    async def ask() -> Account:
        async with (
            asyncio.timeout(ASK_SECONDS),
            discord.Client(intents=discord.Intents(guilds=True)) as client,
        ):
            await client.login(token)
            application = client.application
            assert application and client.user
            flags = application.flags
            intent = flags.gateway_message_content or flags.gateway_message_content_limited
            return Account(client.user.name, application.id, intent, application.approximate_guild_count)

    try:
        return asyncio.run(ask())
    except discord.LoginFailure:
        raise Refusal(BAD_TOKEN) from None
    except (*NETWORK_ERRORS, discord.HTTPException):
        raise Unreachable(
            "Discord cannot be reached. Check this machine's network, then try again."
        ) from None
