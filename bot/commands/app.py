"""What lives as long as the process: settings, the store, the corpora and the families' own services."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from bot.commands.preferences import PreferenceBook
from bot.commands.reply import Reply
from bot.corpora.cache import Cache
from bot.corpora.corpora import Corpora
from bot.store import places
from bot.store.database import Store

if TYPE_CHECKING:
    from config.settings import Settings

Service = TypeVar("Service")


class Outbox(Protocol):
    """Sends what no command has just asked for. Call it from a worker thread."""

    def post(self, place_id: int, reply: Reply) -> int | None:
        """Send to a channel or thread. The result is the message's id, if it arrived."""

    def edit(self, place_id: int, message_id: int, reply: Reply) -> bool:
        """Rewrite one of the bot's public messages, and say whether that worked. A deleted one stays gone."""


class App:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings.data_dir, settings.store_key)
        self.corpora = Corpora(self.store, Cache(settings.model_cache_mb << 20), settings.learn_from_messages)
        self.preferences = PreferenceBook(self.store)
        self.outbox: Outbox | None = None  # Set while connected to Discord.
        self._services: dict[Callable[[App], Any], Any] = {}
        self._starting = threading.RLock()

    def service(self, factory: Callable[[App], Service]) -> Service:
        """The one result of `factory(app)`. Its `close` method, if any, is called when the app closes."""
        with self._starting:
            if factory not in self._services:
                self._services[factory] = factory(self)
            return self._services[factory]

    def register(self, server_id: int, channel_id: int) -> None:
        """Make sure that the store knows the channel, so that other rows can refer to it."""
        with self.store.read() as db:
            known = places.server_of(db, channel_id) == server_id
        if not known:
            with self.store.write() as db:
                places.register(db, server_id, channel_id)

    def close(self) -> None:
        for service in reversed(list(self._services.values())):
            if hasattr(service, "close"):
                service.close()
        self.corpora.close()
        self.store.close()
