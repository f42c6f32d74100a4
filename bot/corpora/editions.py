"""Decides when a corpus that learns from chat is due for a new edition, and builds that in the background."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from bot.corpora.cache import Cache
from bot.corpora.corpus import ChannelCorpus
from bot.store.database import Db, Store
from bot.store.sources import Source
from lm.errors import Refusal

MAX_STALE_SECONDS = 60
REFRESH_AFTER_SECONDS = 50  # At the latest, which leaves time to build the next edition.
REFRESH_SPREAD_SECONDS = 15  # Channels that began together must not stay in step.
GIVE_WAY_SECONDS = 0.5  # How long a refresh waits for builds that a command is waiting on.
SETTLED_SECONDS = 600
WARM_SECONDS = 300  # How long a model that nobody asks for is still rebuilt.
UNUSED_SECONDS = 600  # After which an outdated edition is dropped, though no command has replaced it.
CHEAP_CHARACTERS = 1_000_000

log = logging.getLogger(__name__)


@dataclass
class _Held:
    corpus: ChannelCorpus
    current_at: float  # When it was last known to hold every heard message.
    outdated: bool = False  # It has answered although newer messages were waiting.
    refreshing: bool = False
    haste: float = field(default_factory=lambda: REFRESH_SPREAD_SECONDS * random.random())


class Editions:
    """Holds two for each channel: a fresh one for n-grams, and a settled one for statistics and topics."""

    def __init__(
        self,
        store: Store,
        cache: Cache,
        sources_of: Callable[[Db, int], list[Source]],
        clock: Callable[[], float],
    ) -> None:
        self._store, self._cache, self._sources_of, self._clock = store, cache, sources_of, clock
        self._fresh: dict[int, _Held] = {}
        self._settled: dict[int, _Held] = {}
        self._background = ThreadPoolExecutor(1, "refresh")

    def fresh(self, channel_id: int, members: Sequence[Source], idle: bool) -> ChannelCorpus:
        """At most a minute behind the chat, and not at all if it is small and the bot is idle."""
        now, held = self._clock(), self._fresh.get(channel_id)
        if held and held.corpus.edition.digests == tuple(source.digest for source in members):
            if held.corpus.sources == tuple(members):
                held.current_at = now
                return held.corpus
            cheap = idle and held.corpus.characters < CHEAP_CHARACTERS
            if now - held.current_at < MAX_STALE_SECONDS and not cheap:
                held.outdated = True
                self._refresh_if_due(channel_id, held)
                return held.corpus
        corpus = (
            held.corpus.next_edition(members) if held else ChannelCorpus(self._store, self._cache, members)
        )
        self._replace(self._fresh, channel_id, _Held(corpus, now))
        return corpus

    def settled(self, channel_id: int, fresh: ChannelCorpus, idle: bool) -> ChannelCorpus:
        """The fresh edition or, on a busy bot, one from the last few minutes with the same sources."""
        held = self._settled.get(channel_id)
        recent = held and self._clock() - held.current_at < SETTLED_SECONDS
        if held and recent and not idle and held.corpus.edition.digests == fresh.edition.digests:
            return held.corpus
        self._replace(self._settled, channel_id, self._fresh.get(channel_id))
        return fresh

    def refresh_due(self) -> None:
        """Start on the next edition of each channel in use, without waiting for its next command."""
        for channel_id, held in list(self._fresh.items()):
            self._refresh_if_due(channel_id, held)

    def drop(self, channel_id: int) -> None:
        for holder in (self._fresh, self._settled):
            self._replace(holder, channel_id, None)

    def drop_outdated(self, db: Db, present_digests: set[str]) -> None:
        now = self._clock()
        for channel_id, held in list(self._fresh.items()):
            unused = now - held.current_at > UNUSED_SECONDS
            withdrawn = not present_digests.issuperset(held.corpus.edition.digests)
            if withdrawn or (unused and list(held.corpus.sources) != self._sources_of(db, channel_id)):
                self.drop(channel_id)
        for channel_id, held in list(self._settled.items()):
            if now - held.current_at > SETTLED_SECONDS:
                self._replace(self._settled, channel_id, None)

    def close(self) -> None:
        self._background.shutdown(cancel_futures=True)

    def _replace(self, holder: dict[int, _Held], channel_id: int, new: _Held | None) -> None:
        """What was derived from the old edition goes, except what a channel still needs of it."""
        old = holder.get(channel_id)
        if new:
            holder[channel_id] = new
        else:
            holder.pop(channel_id, None)
        if old is None:
            return
        edition, recipes = old.corpus.edition, old.corpus.recipes
        is_fresh, is_settled = (  # In any channel, since one may use another's corpus.
            any(held.corpus.edition == edition for held in list(each.values()))
            for each in (self._fresh, self._settled)
        )
        if not is_fresh:
            self._cache.discard(edition, lambda name: not is_settled or name in recipes)

    def _refresh_if_due(self, channel_id: int, held: _Held) -> None:
        due = self._clock() - held.current_at > REFRESH_AFTER_SECONDS - held.haste
        if due and held.outdated and not held.refreshing:
            held.refreshing = True
            self._background.submit(self._refresh, channel_id, held)

    def _refresh(self, channel_id: int, old: _Held) -> None:
        self._cache.wait_for_builds(GIVE_WAY_SECONDS)
        if self._fresh.get(channel_id) is not old:
            return
        try:
            with self._store.read() as db:
                read_at = self._clock()
                corpus = old.corpus.next_edition(self._sources_of(db, channel_id))
            new = _Held(corpus, read_at)
            for name, (build, wanted_at) in list(old.corpus.recipes.items()):
                if time.monotonic() - wanted_at < WARM_SECONDS and old.corpus.keeps(name):
                    corpus.derived(name, build)
                    corpus.recipes[name] = build, wanted_at
            if self._fresh.get(channel_id) is old:
                self._replace(self._fresh, channel_id, new)
            else:  # Overtaken meanwhile, perhaps by an erasure.
                self._replace({channel_id: new}, channel_id, None)
        except Refusal:  # The next command builds for itself, and tells its caller.
            log.info("The models of channel %d were not refreshed", channel_id)
        except Exception:
            log.exception("Refreshing the models of channel %d failed", channel_id)
