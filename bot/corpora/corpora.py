"""Finds the corpus that a command means."""

import time
from collections.abc import Callable

from bot.corpora import importing, library
from bot.corpora.cache import Cache
from bot.corpora.corpus import ChannelCorpus
from bot.corpora.editions import Editions
from bot.progress import Progress, no_progress
from bot.store import sources
from bot.store.database import Db, Store


class Corpora:
    def __init__(
        self,
        store: Store,
        cache: Cache,
        learn_from_messages: bool = False,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.store = store
        self.cache = cache
        self.learn_from_messages = learn_from_messages
        self.is_idle: Callable[[], bool] = lambda: True  # A front end that serves many people replaces this.
        self.catch_up: Callable[[], object] = lambda: None  # Waits a moment for messages just heard.
        self.editions = Editions(store, cache, self._sources_of, clock)

    def of(self, channel_id: int) -> ChannelCorpus:
        """The channel's corpus, or the starter corpus if it has no text."""
        if idle := self.is_idle():
            self.catch_up()
        with self.store.read() as db:
            members = self._sources_of(db, channel_id)
            if any(source.kind == "chat" for source in members):
                return self.editions.fresh(channel_id, members, idle)
        self.editions.drop(channel_id)
        if members:
            return ChannelCorpus(self.store, self.cache, members)
        starter = self.from_library(library.STARTER)
        return ChannelCorpus(self.store, self.cache, starter.sources, is_starter=True)

    def settled(self, channel_id: int, fresh: ChannelCorpus) -> ChannelCorpus:
        """For statistics and topics: what `of` gave or, on a busy bot, an edition some minutes older."""
        return self.editions.settled(channel_id, fresh, self.is_idle())

    def from_library(self, name: str, progress: Progress = no_progress) -> ChannelCorpus:
        """A library corpus by itself."""
        return ChannelCorpus(self.store, self.cache, [importing.library_source(self.store, name, progress)])

    def named(self, channel_id: int, name: str, progress: Progress = no_progress) -> ChannelCorpus:
        """What a user means by `name`: `here`, one of the channel's sources, or a library corpus."""
        here = self.of(channel_id)
        if name.casefold() == "here":
            return here
        own = [source for source in here.sources if source.name.casefold() == name.casefold()]
        if not own:
            return self.from_library(name, progress)
        if len(own) == len(here.sources):
            return here
        return (
            here.part(own)
            if any(s.kind == "chat" for s in own)
            else ChannelCorpus(self.store, self.cache, own)
        )

    def forget_withdrawn(self) -> None:
        """Drop from memory whatever was derived from text that has been removed or erased."""
        with self.store.read() as db:
            present = sources.digests(db)
            self.editions.drop_outdated(db, present)
        for edition in self.cache.origins():
            if not present.issuperset(edition.digests):
                self.cache.discard(edition)

    def close(self) -> None:
        self.editions.close()

    def _sources_of(self, db: Db, channel_id: int) -> list[sources.Source]:
        return sources.usable(db, channel_id, self.learn_from_messages)
