"""`chattergram run`: stays connected until it is told to stop or its settings prove wrong."""

import asyncio
import contextlib
import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

import discord

from bot.commands.app import App
from bot.commands.text import counted
from bot.discord.account import BAD_TOKEN, NETWORK_ERRORS, NO_INTENT, NO_TOKEN, bare_token, invite_link
from bot.discord.connection import BackOff, HostedClient
from bot.discord.pauses import shorten_pauses
from bot.instance import HEARTBEAT_SECONDS, Instance
from bot.jobs.choice import executor_for
from bot.logs import kind_of, log_to_stderr
from bot.store import copies
from config.settings import Settings
from lm.errors import Refusal

WATCH_SECONDS = 0.25
STOP_SECONDS = 8  # Docker waits 10 before it kills.
LONGEST_PAUSE = 300
AUTHENTICATION_FAILED = 4004

log = logging.getLogger(__name__)


def run(settings: Settings) -> None:
    if not settings.discord_token:
        raise Refusal(NO_TOKEN)
    if not settings.data_key:
        raise Refusal(
            "CHATTERGRAM_DATA_KEY is not set, and Discord requires stored data to be encrypted. "
            "Run `chattergram setup` to make a key."
        )
    token = bare_token(settings.discord_token.get_secret_value())
    executor_for(settings).close()  # An unsafe scheduler is refused now, not at the first job.
    log_to_stderr(settings.log_level, [token, settings.data_key.get_secret_value()])
    shorten_pauses()
    instance = Instance(settings.data_dir)
    with instance.running():
        _Host(settings, token, instance).run()
    log.info("Stopped")


class _Host:
    def __init__(self, settings: Settings, token: str, instance: Instance) -> None:
        self._settings = settings
        self._token = token
        self._instance = instance
        self._stopping = False
        self._back_off = BackOff(LONGEST_PAUSE)

    def run(self) -> None:
        for name in ("SIGTERM", "SIGINT", "SIGBREAK"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), self._on_signal)
        self._instance.stop_beating()
        while self._wait_while(self._instance.is_restoring):
            with self._instance.using_store(), contextlib.closing(App(self._settings)) as app:
                copies.sweep(self._settings.data_dir)
                pause = asyncio.run(self._session(app))
            again_at = time.monotonic() + pause
            self._wait_while(lambda: time.monotonic() < again_at)  # noqa: B023

    def _wait_while(self, condition: Callable[[], bool]) -> bool:
        """False if the process is to stop."""
        while not self._stopping and condition():
            time.sleep(WATCH_SECONDS)
        return not self._stopping

    def _on_signal(self, number: int, frame: Any) -> None:
        """A second signal, or a command that will not end, ends the process. The store is safe either way."""
        if self._stopping:
            os._exit(0)
        self._stopping = True
        deadline = threading.Timer(STOP_SECONDS, _give_up)
        deadline.daemon = True
        deadline.start()

    async def _session(self, app: App) -> float:
        """Connect until there is a reason to stop, and give the seconds to wait before connecting again."""
        client = HostedClient(app)
        try:
            async with client:
                connection = asyncio.create_task(client.start(self._token))
                try:
                    return await self._watch(client, connection)
                finally:
                    connection.cancel()
                    self._instance.stop_beating()
        except (discord.DiscordException, *NETWORK_ERRORS) as error:
            _refuse_bad_settings(error)
            seconds = self._back_off.pause()
            log.warning("No connection to Discord: %s. Trying again in %.0f s.", kind_of(error), seconds)
            return seconds
        finally:
            await asyncio.to_thread(client.gate.join)

    async def _watch(self, client: HostedClient, connection: asyncio.Task[None]) -> float:
        ready, beat_at = False, 0.0
        while not (await asyncio.wait([connection], timeout=WATCH_SECONDS))[0]:
            if self._stopping:
                log.info("Stopping")
                return 0
            if self._instance.is_restoring():
                log.info("Pausing while a backup is restored")
                return 0
            if (seconds := client.logins_return_in) is not None:
                log.error(
                    "The day's gateway logins are nearly used up. Waiting %.0f minutes for more.",
                    seconds / 60,
                )
                return seconds
            if client.is_connected() and time.monotonic() >= beat_at:
                beat_at = time.monotonic() + HEARTBEAT_SECONDS
                self._instance.beat()  # From the event loop, so a stalled loop shows as unhealthy.
                if not ready:
                    ready = True
                    _report_ready(client)
        connection.result()
        return self._back_off.pause()


def _report_ready(client: HostedClient) -> None:
    servers, shards = counted(len(client.guilds), "server"), counted(len(client.shards), "shard")
    log.info("Ready in %s as %s, on %s", servers, client.user, shards)
    if not client.guilds and client.application_id:
        log.info("Invite the bot to a server: %s", invite_link(client.application_id))


def _refuse_bad_settings(error: Exception) -> None:
    closed_with = error.code if isinstance(error, discord.ConnectionClosed) else None
    if isinstance(error, discord.LoginFailure) or closed_with == AUTHENTICATION_FAILED:
        raise Refusal(BAD_TOKEN) from None
    if isinstance(error, discord.PrivilegedIntentsRequired):
        raise Refusal(NO_INTENT) from None


def _give_up() -> None:
    log.warning("Stopped without waiting for unfinished commands")
    os._exit(0)
