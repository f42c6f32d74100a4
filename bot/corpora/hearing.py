"""Writes heard messages, edits and deletes to the store, in order and in batches, on a thread of its own.

Events may come twice, late or out of order, so each says what a message now is rather than what to do.
"""

import logging
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Iterable
from typing import NamedTuple

from bot.corpora.importing import Room
from bot.store import listening
from bot.store.database import Db, Store
from bot.store.document import Document
from lm.errors import Refusal

PAUSE_SECONDS = 0.1  # Between writes while messages stream in, unless somebody waits for them.
RETRY_SECONDS = 5
MOST_WAITING = 200_000
REMEMBERED_CHANGES = 50_000
MESSAGES_PER_WRITE = 5000

log = logging.getLogger(__name__)


class Sighting(NamedTuple):
    """What a message was at some moment."""

    server_id: int
    channel_id: int  # For a message in a thread, the parent.
    message_id: int
    document: Document | None  # None if there is nothing to learn in it.
    thread_id: int | None = None
    changed_at: float = 0  # When it was last edited; infinite once deleted.
    from_history: bool = False  # Asked for by a moderator, so it may be older than the listening.

    @classmethod
    def deleted(cls, server_id: int, channel_id: int, message_id: int) -> "Sighting":
        return cls(server_id, channel_id, message_id, None, changed_at=math.inf)


class Scribe:
    def __init__(self, store: Store, room: Room, learning_allowed: bool) -> None:
        self._store, self._room, self._learning_allowed = store, room, learning_allowed
        self._waiting: list[Sighting] = []
        self._submitted = self._written = 0
        self._changes: OrderedDict[int, float] = OrderedDict()
        self._state = threading.Condition()
        self._hurry = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="scribe", daemon=True)
        self._thread.start()

    def submit(self, sightings: Iterable[Sighting]) -> None:
        """Returns at once."""
        with self._state:
            for sighting in sightings:
                if len(self._waiting) < MOST_WAITING or sighting.changed_at:
                    self._waiting.append(sighting)
                    self._submitted += 1
            self._state.notify_all()

    def wait(self, seconds: float) -> bool:
        """Whether all that was submitted so far has been written in that time."""
        with self._state:
            target = self._submitted
            if self._written < target:
                self._hurry.set()
            return self._state.wait_for(lambda: self._written >= target, seconds)

    def close(self) -> None:
        with self._state:
            self._closed = True
            self._state.notify_all()
        self._hurry.set()
        self._thread.join()

    def _work(self) -> None:
        while True:
            with self._state:
                self._state.wait_for(lambda: self._waiting or self._closed)
                batch = self._waiting[:MESSAGES_PER_WRITE]
                self._hurry.clear()
            if not batch:
                return
            try:
                with self._store.write() as db:
                    self._write(db, self._latest(batch))
            except Refusal as refusal:  # A full disk, say. The batch stays for another try.
                log.warning("Heard messages are waiting: %s", refusal)
                if self._closed:
                    return
                self._hurry.wait(RETRY_SECONDS)
                continue
            except Exception:
                log.exception("%d heard messages were lost", len(batch))
            with self._state:
                del self._waiting[: len(batch)]
                self._written += len(batch)
                self._state.notify_all()
            if len(batch) < MESSAGES_PER_WRITE and not self._closed:
                self._hurry.wait(PAUSE_SECONDS)

    def _latest(self, batch: list[Sighting]) -> list[Sighting]:
        """The newest state of each message, less what a change already seen has overtaken."""
        latest = {}
        for sighting in batch:
            if sighting.changed_at >= self._changes.get(sighting.message_id, 0):
                latest[sighting.message_id] = sighting
                if sighting.changed_at:
                    self._changes[sighting.message_id] = sighting.changed_at
        while len(self._changes) > REMEMBERED_CHANGES:
            self._changes.popitem(last=False)
        return list(latest.values())

    def _write(self, db: Db, sightings: list[Sighting]) -> None:
        channel_ids = list({sighting.channel_id for sighting in sightings})
        states, now = listening.of_channels(db, channel_ids), time.time()
        full = listening.full_channels(db, channel_ids, *self._room)
        heard = [
            (sighting, state, state.source_id)
            for sighting in sightings
            if (state := states.get(sighting.channel_id)) and state.source_id
        ]
        stored = listening.stored_texts(db, [(source_id, each.message_id) for each, _, source_id in heard])
        outdated, new = [], []
        for sighting, state, source_id in heard:
            document, old = sighting.document, stored.get(sighting.message_id)
            if old and document and old[1] == document.text:
                continue
            if old:
                outdated.append(old[0])
            welcome = (
                state.since_id is not None
                and (old or sighting.from_history or sighting.message_id >= state.since_id)
                and (old or sighting.channel_id not in full)
                and sighting.message_id >= state.oldest_kept_id(now)
            )
            if document and welcome and self._learning_allowed:
                new.append((document, source_id, sighting.thread_id))
        if outdated:
            listening.drop(db, outdated)
        if new:
            listening.add(db, new)
        deleted: dict[int, list[int]] = {}
        for sighting in sightings:
            if sighting.changed_at == math.inf:
                deleted.setdefault(sighting.server_id, []).append(sighting.message_id)
        for server_id, message_ids in deleted.items():
            listening.drop_deleted(db, server_id, message_ids)
