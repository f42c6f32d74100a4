"""The ways to sort a corpus's documents into groups, to compare them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from bot.corpora.corpus import ChannelCorpus
from lm.errors import Refusal

if TYPE_CHECKING:
    from lm.arrays import Offsets

GROUPINGS = ("category", "source", "title", "period", "part")
PARTS = 10
_FEW = 20


class Groups(NamedTuple):
    by: str
    names: list[str]
    of_document: Offsets  # Each document's index in `names`, or -1.

    @property
    def ordered(self) -> bool:
        """Whether they follow one another, so that a line may join them."""
        return self.by in ("period", "part")


def groups(corpus: ChannelCorpus, by: str | None) -> Groups:
    """The documents by one of GROUPINGS, or by whichever tells most."""
    if by is None:
        if 2 <= len(_cached(corpus, "category").names) <= _FEW:
            return _cached(corpus, "category")
        usable = (_cached(corpus, way) for way in ("period", "source", "category", "title"))
        return next((found for found in usable if len(found.names) >= 2), None) or _cached(corpus, "part")
    if not _cached(corpus, by).names:
        others = ", ".join(f"`by={way}`" for way in GROUPINGS if _cached(corpus, way).names)
        lacking = {"period": "dates", "category": "categories", "title": "titles"}[by]
        raise Refusal(f"This corpus's documents have no {lacking}. It can be split {others}.")
    return _cached(corpus, by)


def timeline(corpus: ChannelCorpus) -> Groups:
    """The documents by period if their dates differ, or else by their place in the text."""
    return _cached(corpus, "period" if len(_cached(corpus, "period").names) > 1 else "part")


def _cached(corpus: ChannelCorpus, by: str) -> Groups:
    # Channels with equal text share a cache entry, but not what they call their sources.
    names = tuple(source.name for source in corpus.sources)
    return corpus.derived(("groups", by, names), lambda this: Groups(by, *_sort(this, by)))


def _sort(corpus: ChannelCorpus, by: str) -> tuple[list[str], Offsets]:
    import numpy as np

    from lm.stats.periods import periods

    if by == "period":
        return periods(corpus.column("time"))
    if by == "part":
        offsets = corpus.encoded().document_offsets
        parts = np.minimum(offsets[:-1] * PARTS // max(offsets[-1], 1), PARTS - 1)
        return [f"{100 * part // PARTS}%" for part in range(PARTS)], parts
    values: Sequence[str | None] = corpus.column(by)
    if not any(values):
        return [], np.full(len(values), -1)
    if not all(values):  # In a corpus of several sources, some may have none.
        values = [value or source for value, source in zip(values, corpus.column("source"), strict=True)]
    index = {name: number for number, name in enumerate(dict.fromkeys(values))}
    return list(map(str, index)), np.fromiter(map(index.__getitem__, values), np.int64, len(values))
