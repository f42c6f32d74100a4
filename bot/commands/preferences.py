"""What moderators have set for a server and its channels."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bot.store import places
from bot.store.database import Store

REREAD_SECONDS = 5  # How soon the bot sees a change made from the shell.


@dataclass(frozen=True)
class Preferences:
    # For the whole server.
    prefix: str = "!"
    role: int | None = None  # Its members are moderators.
    channels: Sequence[int] = ()  # The only channels that the bot answers in; empty for all.
    blocked: Sequence[str] = ()
    block_slurs: bool = True
    # For one channel.
    muted: bool = False
    cooldown: float = 0
    defaults: Mapping[str, str] = field(default_factory=dict)  # Options of `generate`, as typed.
    chime_percent: float = 0
    chime_cooldown: float = 300

    def answers_in(self, channel_id: int) -> bool:
        return not self.muted and (not self.channels or channel_id in self.channels)


class PreferenceBook:
    """Keeps preferences in memory, since every heard message needs its server's prefix."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._read: dict[int, tuple[float, dict[int | None, dict[str, Any]]]] = {}

    def of(self, server_id: int, channel_id: int) -> Preferences:
        read_at, stored = self._read.get(server_id, (None, {}))
        if read_at is None or time.monotonic() - read_at > REREAD_SECONDS:
            stored = self._reread(server_id)
        return Preferences(**stored.get(None, {}), **stored.get(channel_id, {}))

    def set(self, server_id: int, channel_id: int | None, **values: Any) -> None:
        """Change preferences of a channel or, with None, of the server."""
        with self._store.write() as db:
            for name, value in values.items():
                places.set_preference(db, server_id, channel_id, name, value)
        self._reread(server_id)

    def _reread(self, server_id: int) -> dict[int | None, dict[str, Any]]:
        with self._store.read() as db:
            stored = places.preferences(db, server_id)
        self._read[server_id] = (time.monotonic(), stored)
        return stored
