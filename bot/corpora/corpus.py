"""A channel's text as one command sees it, and everything derived from that text."""

from __future__ import annotations

import copy
import time
from array import array
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from bot.corpora.cache import Cache, Key, Value, size_of
from bot.store import documents, sources
from bot.store.database import Db, Store
from bot.store.document import Document
from bot.store.sources import Source
from lm.errors import Refusal

if TYPE_CHECKING:
    from lm.arrays import Offsets
    from lm.text import Corpus

_DRAFT = "draft"


class Edition(NamedTuple):
    """Names a text. Channels with the same sources have the same edition, so they share their models."""

    digests: tuple[str, ...]
    revision: int


class ChannelCorpus:
    """A fixed list of documents: position `i` means the same one in every column and every derived value."""

    def __init__(
        self, store: Store, cache: Cache, members: Sequence[Source], *, is_starter: bool = False
    ) -> None:
        self.store = store
        self.cache = cache
        self.sources = tuple(members)
        self.is_starter = is_starter
        self.edition = Edition(tuple(s.digest for s in members), sum(s.revision for s in members))
        # What is rebuilt ahead of the next edition, and when each was last wanted.
        self.recipes: dict[Hashable, tuple[Callable[[ChannelCorpus], Any], float]] = {}
        self._part: Hashable = None
        with store.read() as db:  # Chat keeps changing, so note which messages belong.
            self._fixed_ids = {
                s.id: array("q", documents.heard_ids(db, s.id)) for s in members if s.kind == "chat"
            }

    def next_edition(self, members: Sequence[Source]) -> ChannelCorpus:
        """The sources as they are now. If only chat has changed, only its new messages are tokenised."""
        new = ChannelCorpus(self.store, self.cache, members)
        if new.edition.digests == self.edition.digests and (draft := self.cache.peek(self._key(_DRAFT))):
            new.derived(_DRAFT, lambda _: draft.revised(*new._changes_since(self)))
        return new

    def part(self, members: Sequence[Source], author_id: int | None = None) -> ChannelCorpus:
        """Some of the sources, or one author's lines in them. What it derives goes when this edition does."""
        part = copy.copy(self)
        part.sources, part.recipes = tuple(members), {}
        part._part = (tuple(source.id for source in members), author_id)
        if author_id is not None:
            with self.store.read() as db:
                ids = {s.id: array("q", documents.ids_by_author(db, s.id, author_id)) for s in members}
            part._fixed_ids = ids
            part.sources = tuple(
                source._replace(documents=len(ids[source.id])) for source in members if ids[source.id]
            )
            part._part = (part._part, hash(b"".join(each.tobytes() for each in ids.values())))
        return part

    @property
    def label(self) -> str:
        names = [source.name for source in self.sources]
        return " + ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"

    @property
    def characters(self) -> int:
        return sum(source.characters for source in self.sources)

    @property
    def has_messages(self) -> bool:
        """Whether any of it is members' chat, heard or imported."""
        return any(source.kind in ("chat", "export") for source in self.sources)

    def derived(
        self,
        name: Hashable,
        build: Callable[[ChannelCorpus], Value],
        *,
        size: Callable[[Value], int] = size_of,
        keep_warm: bool = False,
    ) -> Value:
        """`build(self)`, cached under `name`. `keep_warm` rebuilds it in the background as chat comes in."""
        value = self.cache.get(self._key(name), lambda: build(self), size)
        if keep_warm:
            self.recipes[name] = build, time.monotonic()
        return value

    def keeps(self, name: Hashable) -> bool:
        """Whether the cache still has what was derived under this name."""
        return self.cache.peek(self._key(name)) is not None

    def texts(self) -> list[str]:
        """Every document's text, read from the store. A message deleted since this edition is empty."""
        from lm.text import Tokenized

        texts: list[str] = []
        with self.store.read() as db:
            for source in self.sources:
                column = self._column(db, source, "text", "")
                texts += map(Tokenized, column) if source.tokenized else column
        return texts

    def column(self, field: str) -> list[Any]:
        """One field of Document, such as `category`, for every document; `source` gives source names."""
        with self.store.read() as db:
            if field == "source":
                return [source.name for source in self.sources for _ in self._ids(db, source)]
            return list(chain.from_iterable(self._column(db, source, field, None) for source in self.sources))

    def quote(self, positions: Iterable[int]) -> list[Document | None]:
        """These documents as the store has them now, in natural spacing; None where one has been deleted."""
        from lm.text import Tokenized, natural_text

        with self.store.read() as db:
            places = [self._locate(db, int(position)) for position in positions]
            found = documents.by_id(db, [row_id for _, row_id in places])
        for source, row_id in set(places):
            if source.tokenized and row_id in found:
                found[row_id] = found[row_id]._replace(text=natural_text(Tokenized(found[row_id].text)))
        return [found.get(row_id) for _, row_id in places]

    def document_ids(self, positions: Iterable[int]) -> list[int]:
        """The store's ids for these positions. An id names one text for good."""
        with self.store.read() as db:
            return [self._locate(db, int(position))[1] for position in positions]

    def encoded(self, tokenizer: str = "word") -> Corpus:
        from lm.text import Corpus
        from lm.text.draft import Draft

        if tokenizer == "word" and self._fixed_ids:
            return self.derived(_DRAFT, lambda this: Draft.of(this.texts())).corpus
        return self.derived(
            ("encoded", tokenizer), lambda this: Corpus.from_documents(this.texts(), tokenizer)
        )

    def _key(self, name: Hashable) -> Key:
        return self.edition, name, self._part

    def _changes_since(self, earlier: ChannelCorpus) -> tuple[Offsets, list[str]]:
        """What `Draft.revised` takes: each document's earlier position, and the text of those with none."""
        import numpy as np

        before, now = earlier._identities(), self._identities()
        _, kept, was_at = np.intersect1d(now, before, assume_unique=True, return_indices=True)
        order = np.full(len(now), -1)
        order[kept] = was_at
        added = np.flatnonzero(order < 0)
        order[added] = len(before) + np.arange(len(added))
        with self.store.read() as db:
            return order, documents.column_at(db, now[added].tolist(), "text", "")

    def _identities(self) -> Offsets:
        """A number for each document that lasts while the digests do: its id if it is chat, else below 0."""
        import numpy as np

        parts, first = [], 1
        for source in self.sources:
            if source.id in self._fixed_ids:
                parts.append(np.array(self._fixed_ids[source.id], np.int64))
            else:
                parts.append(-np.arange(first, first := first + source.documents))
        return np.concatenate(parts)

    def _locate(self, db: Db, position: int) -> tuple[Source, int]:
        for source in self.sources:
            ids = self._ids(db, source)
            if position < len(ids):
                return source, ids[position]
            position -= len(ids)
        raise IndexError(position)

    def _ids(self, db: Db, source: Source) -> Sequence[int]:
        if source.id in self._fixed_ids:
            return self._fixed_ids[source.id]
        return self.derived(("ids", source.id), lambda _: array("q", self._column(db, source, "id", None)))

    def _column(self, db: Db, source: Source, field: str, deleted: Any) -> list[Any]:
        now = sources.get(db, source.id)
        if now is None or now.digest != source.digest:
            raise Refusal("The corpus changed while this command ran. Run it again.")
        if source.id in self._fixed_ids:
            return documents.column_at(db, self._fixed_ids[source.id], field, deleted)
        return documents.column(db, source.id, field)
