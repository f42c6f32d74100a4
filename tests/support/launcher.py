"""`python -m tests.support.launcher URL ...` is `chattergram ...` with Discord at that URL."""

import importlib
import os
import sys

import yarl
from discord.asset import Asset
from discord.gateway import DiscordWebSocket
from discord.http import Route

from tests.support.loopback import refuse_other_hosts

if __name__ == "__main__":
    refuse_other_hosts()
    url = sys.argv.pop(1)
    Route.BASE = f"{url}/api"
    Asset.BASE = f"{url}/assets"
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(url).with_scheme("ws") / "gateway"
    if probe := os.environ.get("LAUNCHER_PROBE"):  # A module that measures or disturbs from inside.
        importlib.import_module(probe)

    from bot.terminal.cli import main

    sys.argv[0] = "chattergram"
    main()
