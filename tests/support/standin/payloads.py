"""The JSON objects of Discord's API, with the fields that discord.py reads."""

import itertools
import time
from datetime import UTC, datetime

from discord import Permissions

TOKEN = "stand-in.token.of-no-value"
BOT = 900_000_000_000_000_001  # The bot's user id and its application's.
MODERATOR = 900_000_000_000_000_002  # Owns every server.
MEMBER = 900_000_000_000_000_003  # So is any other id below MODERATORS.
MODERATORS = 910_000_000_000_000_000  # Ids from here up have a role with every permission.
EPOCH_MILLISECONDS = 1_420_070_400_000
CONTENT_INTENT_FLAG = 1 << 19
EVERYONE = Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
    use_application_commands=True,
)

_serial = itertools.count()


def snowflake(seconds=None):
    """A new id. It encodes its time, by which discord.py judges whether an interaction has expired."""
    milliseconds = int((seconds or time.time()) * 1000) - EPOCH_MILLISECONDS
    return milliseconds << 22 | next(_serial) % (1 << 22)


def timestamp(identifier):
    return datetime.fromtimestamp(((identifier >> 22) + EPOCH_MILLISECONDS) / 1000, UTC).isoformat()


def user(identifier):
    name = {BOT: "Chattergram", MODERATOR: "moderator"}.get(identifier, f"member{identifier % 10_000}")
    return {
        "id": str(identifier),
        "username": name,
        "discriminator": "0",
        "avatar": None,
        "bot": identifier == BOT,
    }


def member(identifier):
    roles = [str(MODERATORS)] if identifier >= MODERATORS else []
    return {"user": user(identifier), "roles": roles, "flags": 0, "joined_at": timestamp(0)}


def application(content_intent):
    return {
        "id": str(BOT),
        "name": "Chattergram",
        "description": "",
        "icon": None,
        "bot_public": True,
        "bot_require_code_grant": False,
        "owner": user(MODERATOR),
        "verify_key": "",
        "flags": CONTENT_INTENT_FLAG if content_intent else 0,
    }


def channel(identifier, server):
    return {
        "id": str(identifier),
        "guild_id": str(server),
        "type": 0,
        "name": f"channel-{identifier % 10_000}",
        "position": 0,
        "permission_overwrites": [],
    }


def guild(identifier, channels, permissions):
    return {
        "id": str(identifier),
        "name": f"server-{identifier % 10_000}",
        "unavailable": False,
        "owner_id": str(MODERATOR),
        "member_count": 2,
        "roles": [
            {"id": str(identifier), "name": "@everyone", "permissions": str(permissions.value)},
            {"id": str(MODERATORS), "name": "staff", "permissions": str(Permissions.all().value)},
        ],
        "members": [member(BOT)],
        "channels": [channel(each, identifier) for each in channels],
    }


def message(identifier, channel_id, server, author, content="", **more):
    return {
        "id": str(identifier),
        "channel_id": str(channel_id),
        "guild_id": str(server),
        "type": 0,
        "author": user(author),
        "member": member(author),
        "content": content,
        "timestamp": timestamp(identifier),
        "edited_timestamp": None,
        "mentions": [user(BOT)] if f"<@{BOT}>" in content else [],
        "mention_roles": [],
        "attachments": [],
        "embeds": [],
        **more,
    }


def interaction(identifier, kind, data, channel_id, server, author, permissions):
    rights = Permissions.all() if author == MODERATOR or author >= MODERATORS else permissions
    return {
        "id": str(identifier),
        "application_id": str(BOT),
        "type": kind,
        "token": f"interaction-{identifier}",
        "version": 1,
        "guild_id": str(server),
        "channel_id": str(channel_id),
        "channel": channel(channel_id, server),
        "member": member(author) | {"permissions": str(rights.value)},
        "app_permissions": str(permissions.value),
        "attachment_size_limit": 10 << 20,
        "context": 0,
        "data": data,
    }
