"""`python -m tests.support.launcher URL ...` is `chattergram ...` with Discord at that URL."""

import importlib
import os
import sys

import yarl
from discord import Client
from discord.asset import Asset
from discord.gateway import DiscordWebSocket
from discord.http import Route
from discord.state import ConnectionState

from tests.support.loopback import refuse_other_hosts


def skip_pauses():
    """discord.py waits 2 s for more servers and 5 s between logins. The stand-in needs neither."""
    start_state = ConnectionState.__init__

    async def at_once(self, shard_id, *, initial=False):
        pass

    ConnectionState.__init__ = lambda self, **options: start_state(self, guild_ready_timeout=0.3, **options)
    Client.before_identify_hook = at_once


if __name__ == "__main__":
    refuse_other_hosts()
    url = sys.argv.pop(1)
    Route.BASE = f"{url}/api"
    Asset.BASE = f"{url}/assets"
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(url).with_scheme("ws") / "gateway"
    if os.environ.get("LAUNCHER_HASTY"):
        skip_pauses()
    if probe := os.environ.get("LAUNCHER_PROBE"):  # A module that measures or disturbs from inside.
        importlib.import_module(probe)

    from bot.terminal.cli import main

    sys.argv[0] = "chattergram"
    main()
