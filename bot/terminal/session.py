"""The person at the terminal: their store, their channel, and running a command for them."""

import getpass
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bot.commands.app import App
from bot.commands.caller import Caller
from bot.commands.context import Context
from bot.commands.dispatcher import dispatch, failure
from bot.commands.options import local_id
from bot.commands.parser import Request
from bot.commands.reply import Reply
from bot.logs import DiscreetFormatter
from bot.progress import Progress, no_progress
from bot.store import places
from bot.terminal.progress import progress_bar
from config.settings import Settings, load_settings

LOG_NAME = "errors.log"


@dataclass
class Session:
    data: Path | None = None
    channel: str | None = None
    user: str | None = None

    @cached_property
    def settings(self) -> Settings:
        return load_settings(data_dir=self.data)

    @cached_property
    def app(self) -> App:
        app = App(self.settings)
        errors = logging.FileHandler(self.settings.data_dir / LOG_NAME, encoding="utf-8", delay=True)
        errors.setLevel(logging.ERROR)
        errors.setFormatter(DiscreetFormatter())
        logging.getLogger("bot").handlers = [errors]
        return app

    @property
    def channel_name(self) -> str:
        return self.channel or "general"

    def context(self, progress: Progress = no_progress) -> Context:
        channel_id, user_name = local_id(self.channel_name), self.user or _login_name()
        with self.app.store.read() as db:
            server_id = places.server_of(db, channel_id) or places.TERMINAL_SERVER
        caller = Caller(
            server_id,
            channel_id,
            channel_id,
            local_id(user_name),
            user_name,
            "terminal",
            manages_channel=True,
            manages_server=True,
        )
        return Context(self.app, caller, progress)

    def run(self, read_request: Callable[[], Request]) -> Reply:
        try:
            request = read_request()
            with progress_bar() as progress:
                return dispatch(self.context(progress), request)
        except Exception as error:
            return failure(error)

    def close(self) -> None:
        if "app" in self.__dict__:
            self.app.close()


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "you"
