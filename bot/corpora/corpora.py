"""Finds each channel's corpus, and decides when one that learns from chat is due for a new edition."""

import logging
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from bot.corpora import importing, library
from bot.corpora.cache import Cache
from bot.corpora.corpus import ChannelCorpus
from bot.progress import Progress, no_progress
from bot.store import sources
from bot.store.database import Store
from lm.errors import Refusal

MAX_STALE_SECONDS = 60
REFRESH_AFTER_SECONDS = 50  # At the latest, which leaves time to build the next edition in the background.
REFRESH_SPREAD_SECONDS = 15  # Channels that began together must not stay in step.
SETTLED_SECONDS = 600
WARM_SECONDS = 300  # How long a model that nobody asks for is still rebuilt.
CHEAP_CHARACTERS = 1_000_000
UNUSED_SECONDS = 600  # After which an outdated edition is dropped, though no command has replaced it.

log = logging.getLogger(__name__)


@dataclass
class _Serving:
    corpus: ChannelCorpus
    current_at: float  # When it was last known to hold every heard message.
    outdated: bool = False  # It has answered although newer messages were waiting.
    refreshing: bool = False
    patience: float = field(
        default_factory=lambda: REFRESH_AFTER_SECONDS - REFRESH_SPREAD_SECONDS * random.random()
    )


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
        self._clock = clock
        self._serving: dict[int, _Serving] = {}
        self._settled: dict[int, _Serving] = {}
        self._background = ThreadPoolExecutor(1, "refresh")

    def of(self, channel_id: int) -> ChannelCorpus:
        """The channel's corpus, or the starter corpus if it has no text."""
        if self.is_idle():
            self.catch_up()
        with self.store.read() as db:
            members = sources.usable(db, channel_id, self.learn_from_messages)
            if any(source.kind == "chat" for source in members):
                return self._with_chat(channel_id, members)
        self._stop_serving(channel_id)
        if members:
            return ChannelCorpus(self.store, self.cache, members)
        return ChannelCorpus(
            self.store, self.cache, self.from_library(library.STARTER).sources, is_starter=True
        )

    def settled(self, channel_id: int) -> ChannelCorpus:
        """`of`, for statistics and topics: a busy bot keeps them for some minutes while chat comes in."""
        corpus, held = self.of(channel_id), self._settled.get(channel_id)
        if channel_id not in self._serving:
            return corpus
        if (
            held
            and held.corpus.edition.digests == corpus.edition.digests
            and not self.is_idle()
            and self._clock() - held.current_at < SETTLED_SECONDS
        ):
            return held.corpus
        self._settled[channel_id] = self._serving.get(channel_id) or _Serving(corpus, self._clock())
        self._release(channel_id, held)
        return corpus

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
            for channel_id, serving in list(self._serving.items()):
                unused = self._clock() - serving.current_at > UNUSED_SECONDS
                if not present.issuperset(serving.corpus.edition.digests) or (
                    unused
                    and list(serving.corpus.sources)
                    != sources.usable(db, channel_id, self.learn_from_messages)
                ):
                    self._stop_serving(channel_id)
        for channel_id, held in list(self._settled.items()):
            if self._clock() - held.current_at > SETTLED_SECONDS:
                self._release(channel_id, self._settled.pop(channel_id, None))
        self.cache.discard(lambda key: not present.issuperset(key[0].digests))

    def refresh_due(self) -> None:
        """Start on the next edition of each channel in use, without waiting for its next command."""
        for channel_id, serving in list(self._serving.items()):
            self._refresh_if_due(channel_id, serving)

    def close(self) -> None:
        self._background.shutdown(cancel_futures=True)

    def _with_chat(self, channel_id: int, members: list[sources.Source]) -> ChannelCorpus:
        now = self._clock()
        serving = self._serving.get(channel_id)
        if serving and serving.corpus.edition.digests == tuple(source.digest for source in members):
            if serving.corpus.sources == tuple(members):
                serving.current_at = now
                return serving.corpus
            age = now - serving.current_at
            if age < MAX_STALE_SECONDS and not (
                serving.corpus.characters < CHEAP_CHARACTERS and self.is_idle()
            ):
                serving.outdated = True
                self._refresh_if_due(channel_id, serving)
                return serving.corpus
        return self._serve(channel_id, _Serving(ChannelCorpus(self.store, self.cache, members), now))

    def _refresh_if_due(self, channel_id: int, serving: _Serving) -> None:
        if (
            serving.outdated
            and not serving.refreshing
            and self._clock() - serving.current_at > serving.patience
        ):
            serving.refreshing = True
            self._background.submit(self._refresh, channel_id, serving)

    def _serve(self, channel_id: int, serving: _Serving) -> ChannelCorpus:
        previous, self._serving[channel_id] = self._serving.get(channel_id), serving
        self._release(channel_id, previous)
        return serving.corpus

    def _stop_serving(self, channel_id: int) -> None:
        for holder in (self._serving, self._settled):
            self._release(channel_id, holder.pop(channel_id, None))

    def _release(self, channel_id: int, old: _Serving | None) -> None:
        """Drop what was derived from an edition, except what the channel still needs of it."""
        if old is None:
            return
        edition = old.corpus.edition
        served, settled = (
            (held := holder.get(channel_id)) and held.corpus.edition == edition
            for holder in (self._serving, self._settled)
        )
        if not served:
            self.cache.discard(
                lambda key: key[0] == edition and (not settled or key[1] in old.corpus.recipes)
            )

    def _refresh(self, channel_id: int, old: _Serving) -> None:
        if self._serving.get(channel_id) is not old:
            return
        try:
            with self.store.read() as db:
                members = sources.usable(db, channel_id, self.learn_from_messages)
                new = _Serving(ChannelCorpus(self.store, self.cache, members), self._clock())
            for name, (build, wanted_at) in list(old.corpus.recipes.items()):
                if time.monotonic() - wanted_at < WARM_SECONDS:
                    new.corpus.derived(name, build)
                    new.corpus.recipes[name] = build, wanted_at
            if self._serving.get(channel_id) is old:
                self._serve(channel_id, new)
        except Refusal:  # The next command builds for itself, and tells its caller.
            log.info("The models of channel %d were not refreshed", channel_id)
