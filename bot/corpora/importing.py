"""Brings documents into the store as a source: streamed, within the limits, and all or nothing."""

from __future__ import annotations

import hashlib
import json
import secrets
import time
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain, count
from typing import TYPE_CHECKING, Any, NamedTuple

from bot.corpora import library
from bot.progress import Progress
from bot.store import documents, listening, places, sources
from bot.store.database import Db, Store
from bot.store.document import Document
from bot.store.sources import Kind, Source
from lm.errors import Refusal

if TYPE_CHECKING:
    from config.settings import Settings

# A Document as a plain tuple, which the garbage collector stops visiting.
Row = tuple[Any, ...]

DOCUMENTS_PER_WRITE = 10_000
CHARACTERS_PER_WRITE = 2_000_000
CHARACTERS_PER_TOKEN = 5
SOURCES_PER_CHANNEL = 500
PAUSE_SECONDS = 0.005  # Between the writes of a long deletion, to let other writers in.


class Room(NamedTuple):
    """How much a channel and its server may hold."""

    characters: int
    bytes: int

    @classmethod
    def of(cls, settings: Settings) -> Room:
        return cls(settings.max_channel_tokens * CHARACTERS_PER_TOKEN, settings.max_server_mb << 20)

    def check(self, db: Db, channel_id: int, more_characters: int = 0) -> None:
        if sources.characters_in(db, channel_id) + more_characters > self.characters:
            raise Refusal(
                f"That would take the channel past {self.characters // CHARACTERS_PER_TOKEN:,} tokens "
                f"({self.characters:,} characters), so nothing was added. Remove a source, or ask the "
                "operator to raise CHATTERGRAM_MAX_CHANNEL_TOKENS."
            )
        if sources.bytes_in_server_of(db, channel_id) > self.bytes:
            raise Refusal(
                f"That would take the server past {self.bytes >> 20:,} MB of stored text, so nothing was "
                "added. Remove a source, or ask the operator to raise CHATTERGRAM_MAX_SERVER_MB."
            )


UNLIMITED = Room(1 << 62, 1 << 62)


class Import:
    """Writes a source in short transactions, so that others can write too. No channel has it until `attach`.

    `kind` and `from_messages` may be changed while the documents are being read."""

    def __init__(
        self, store: Store, owner_id: int | None, kind: Kind, name: str, room: Room = UNLIMITED
    ) -> None:
        self.kind = kind
        self.from_messages = False
        self.offered = 0
        self._store, self._owner_id, self._name, self._room = store, owner_id, name, room

    def run(self, stream: Iterable[Document]) -> Source:
        batches = _batches(stream)
        first = next(batches, [])  # Any download, and most refusals, come before anything is written.
        with self._store.write() as db:
            if self._owner_id is not None and places.server_of(db, self._owner_id) is None:
                raise self._interrupted()
            source_id = sources.begin(db, self._owner_id, self.kind, self._name)
        try:
            with documents.in_bulk(self._store), closing(_read_ahead(first, batches)) as ahead:
                return self._fill(source_id, ahead)
        except BaseException:
            with self._store.write() as db:
                sources.retire(db, source_id)
            sweep(self._store)
            raise

    def _fill(self, source_id: int, batches: Iterable[list[Row]]) -> Source:
        whole, texts, tokenized = hashlib.blake2b(digest_size=16), hashlib.blake2b(digest_size=16), False
        for batch in batches:
            # Tokenized is the one subclass of str, and importing it would load Numba.
            tokenized = bool(batch) and type(batch[0][0]) is not str
            rows = json.dumps(batch, ensure_ascii=False, check_circular=False, separators=(",", ":"))
            whole.update(rows.encode())
            texts.update("\0".join([*(row[0] for row in batch), ""]).encode())
            self.offered += len(batch)
            with self._store.write() as db:
                self._alive(db, source_id)
                documents.append(db, source_id, rows)
                if self._owner_id is not None:
                    self._room.check(db, self._owner_id, self._alive(db, source_id).characters)
        with self._store.write() as db:
            source = self._alive(db, source_id)
            if not source.documents:
                why = "text but that of members who have opted out" if self.offered else "text to learn from"
                raise Refusal(f"“{self._name}” holds no {why}, so nothing was added.")
            source = source._replace(
                kind=self.kind,
                # Equal digests share models, so the hash may name only a source that lacks nothing.
                digest=whole.hexdigest() if source.documents == self.offered else secrets.token_hex(16),
                tokenized=tokenized,
                from_messages=self.from_messages or self.kind in ("chat", "export"),
            )
            sources.complete(db, source, texts.hexdigest())
        return source

    def _alive(self, db: Db, source_id: int) -> Source:
        if sources.touch(db, source_id) and (source := sources.get(db, source_id)):
            return source
        raise self._interrupted()

    def _interrupted(self) -> Refusal:
        return Refusal(
            "The import stopped because its channel is gone or it stood still too long. Try again."
        )


def store_source(
    store: Store, owner_id: int | None, kind: Kind, name: str, stream: Iterable[Document]
) -> Source:
    return Import(store, owner_id, kind, name).run(stream)


def library_source(store: Store, name: str, progress: Progress) -> Source:
    """A library corpus, which is stored once for all channels."""
    name = library.resolve(name)
    with store.read() as db:
        source = sources.in_library(db, name)
    return source or store_source(store, None, "library", name, library.read(name, progress))


def attach(store: Store, channel_id: int, source: Source, room: Room = UNLIMITED) -> Source | None:
    """Add a source to a channel. If the channel has that text already, return the source that holds it."""
    attached = False
    try:
        with store.write() as db:
            if twin := sources.twin(db, channel_id, source.id):
                return twin
            present = sources.of_channel(db, channel_id)
            if len(present) >= SOURCES_PER_CHANNEL:
                raise Refusal(
                    f"A channel has at most {SOURCES_PER_CHANNEL} sources. Add many files as one zip."
                )
            room.check(db, channel_id, source.characters)
            if source.kind not in ("library", "chat"):
                sources.rename(db, source.id, _free_name(source.name, present))
            sources.attach(db, channel_id, source.id)
        attached = True
        return None
    finally:
        if not attached and source.kind != "library":
            with store.write() as db:
                sources.retire(db, source.id)
            sweep(store)


def sweep(store: Store) -> None:
    """Delete the text of removed sources and of imports that were killed."""
    with store.read() as db:
        retired = sources.retired(db)
    for source_id in retired:
        gone = False
        with documents.in_bulk(store):
            while not gone:
                with store.write() as db:
                    gone = sources.delete_some_retired(db, source_id)
                time.sleep(0 if gone else PAUSE_SECONDS)


def _free_name(name: str, present: list[Source]) -> str:
    taken = {source.name.casefold() for source in present} | {listening.CHAT_NAME, "here"}
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(free for free in names if free.casefold() not in taken)


def _read_ahead(batch: list[Row], rest: Iterator[list[Row]]) -> Generator[list[Row]]:
    """Each batch, while another thread reads the next: SQLite writes without the interpreter lock."""
    with ThreadPoolExecutor(1, "reader") as reader:
        while batch:
            coming = reader.submit(lambda: next(rest, []))
            yield batch
            batch = coming.result()


def _batches(stream: Iterable[Document]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    size = 0
    for document in stream:
        batch.append(tuple(document))
        size += len(document.text)
        if len(batch) == DOCUMENTS_PER_WRITE or size > CHARACTERS_PER_WRITE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
