"""From documents to the bags of words that LDA takes.

LDA learns from which words share a bag. A chat message is too small a bag and a book too large,
so short neighbours are pooled and long documents are cut.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from operator import ne

import numpy as np
from scipy.sparse import csr_array

from lm.arrays import Array, Flags, Ids, Offsets
from lm.stats.content import Authors, bare, content_forms
from lm.stats.lexicon import lexicon_of
from lm.stats.summary import largest
from lm.text import Corpus

PASSAGE_WORDS = 80  # Content words. A small corpus gets smaller passages, to have enough of them.
_PAUSE = 30 * 60  # The seconds of silence that end a conversation.
_MOST_WORDS = 30_000


@dataclass(frozen=True, eq=False)
class Passages:
    """Consecutive stretches of a corpus: passage i is `corpus.ids[offsets[i] : offsets[i + 1]]`."""

    corpus: Corpus
    offsets: Offsets
    words: list[str]
    word_of: Ids  # Each token id's index in `words`, or -1.
    counts: csr_array  # A row for each passage and a column for each word.

    @property
    def first_documents(self) -> Offsets:
        """The document in which each passage begins."""
        return self.corpus.document_of(self.offsets[:-1])

    @property
    def nbytes(self) -> int:
        return 8 * self.counts.nnz + self.offsets.nbytes + self.word_of.nbytes + 150 * len(self.words)

    def count(self, offsets: Offsets) -> csr_array:
        """The counts of the same words in other stretches of the corpus, such as its sentences."""
        stream = self.word_of.take(self.corpus.ids[offsets[0] : offsets[-1]])
        return count_words(stream, offsets - offsets[0], len(self.words))


def find_passages(
    corpus: Corpus,
    *,
    works: Sequence[Hashable] | None = None,
    times: Sequence[int | None] | None = None,
    authors: Authors | None = None,
) -> Passages:
    """Pool and cut documents. Those of different `works`, or far apart in `times` (seconds), stay apart."""
    words, word_of = _content_words(corpus, authors)
    stream = word_of.take(corpus.ids)
    positions = np.flatnonzero(stream >= 0)
    content = stream[positions]
    before = positions.searchsorted(corpus.document_offsets)  # Content words before each document.
    size = int(np.clip(np.sqrt(len(content)) / 2, 1, PASSAGE_WORDS))

    starts = np.ones(corpus.document_count, np.bool_)
    repeated = np.count_nonzero(np.bincount(content)[content] > 1)
    isolated = len(starts) >= 20 and repeated < 1.5 * len(starts)  # Too few shared words to link them.
    size = min(4 * size, PASSAGE_WORDS) if isolated else size
    short = len(content) < 0.5 * size * len(starts)
    if short and (isolated or _neighbours_agree(count_words(content, before, len(words)))):
        starts = _pool(before[:-1], _breaks(len(starts), works, times, before, size), size)
    cuts = _cuts(corpus, positions, before, max(size, 20))
    offsets = np.unique(np.concatenate([corpus.document_offsets[:-1][starts], cuts, [0, len(stream)]]))
    counts = count_words(content, positions.searchsorted(offsets), len(words))

    kept = _informative(counts)
    renumbered = np.full(len(words) + 1, -1, np.int32)
    renumbered[kept] = np.arange(len(kept))
    return Passages(corpus, offsets, [words[i] for i in kept], renumbered[word_of], counts[:, kept])


def count_words(stream: Array, offsets: Offsets, word_count: int) -> csr_array:
    """Count each stretch of a stream of word indices, in which -1 is no word."""
    positions = np.flatnonzero(stream >= 0)
    starts = positions.searchsorted(offsets)
    rows = np.repeat(np.arange(len(offsets) - 1), np.diff(starts))
    cells, counts = np.unique(rows * word_count + stream[positions], return_counts=True)
    row_starts = cells.searchsorted(np.arange(len(offsets)) * word_count)
    columns = cells - np.repeat(np.arange(len(offsets) - 1) * word_count, np.diff(row_starts))
    return csr_array(
        (counts.astype(np.float32), columns.astype(np.int32), row_starts.astype(np.int32)),
        shape=(len(offsets) - 1, word_count),
    )


def _content_words(corpus: Corpus, authors: Authors | None) -> tuple[list[str], Ids]:
    lexicon = lexicon_of(corpus)
    forms = np.flatnonzero(content_forms(corpus, authors) & (lexicon.counts > 0))
    index: dict[str, int] = {}
    word_of_form = np.full(len(lexicon.forms), -1, np.int32)
    word_of_form[forms] = [index.setdefault(bare(lexicon.forms[form]), len(index)) for form in forms.tolist()]
    return list(index), word_of_form[lexicon.form_of]


def _neighbours_agree(counts: csr_array) -> bool:
    """Whether a document shares clearly more words with the next two than with any two.

    Chat and prose do. Shuffled rows do not, and pooling those would only blur their topics.
    """
    present = counts.sign()
    documents = np.bincount(present.indices).astype(np.float64)
    by_chance = 2 * documents @ (documents - 1) / counts.shape[0]
    shared = sum(present[lag:].multiply(present[:-lag]).sum() for lag in (1, 2))
    return bool(shared > 1.3 * by_chance + 2.5 * np.sqrt(by_chance))


def _breaks(
    count: int,
    works: Sequence[Hashable] | None,
    times: Sequence[int | None] | None,
    before: Offsets,
    size: int,
) -> Flags:
    """Which documents begin a work or a conversation."""
    breaks = np.arange(count) == 0
    if works is not None:
        breaks[1:] |= np.fromiter(map(ne, works, works[1:]), np.bool_, count - 1)
    if times is not None:
        gaps = np.nan_to_num(np.abs(np.diff(np.array(times, np.float64))))
        # Where people write rarely, only the longest silences count; otherwise nothing would be pooled.
        allowed = min(4 * before[-1] // size, len(gaps) - 1)
        breaks[1:] |= gaps > max(_PAUSE, np.sort(gaps)[-allowed - 1])
    return breaks


def _pool(before: Offsets, breaks: Flags, size: int) -> Flags:
    """Which documents begin a passage: the first after a break, then one about every `size` words."""
    since_break = before - np.maximum.accumulate(before * breaks)
    return breaks | (np.diff(since_break // size, prepend=-1) != 0)


def _cuts(corpus: Corpus, positions: Offsets, before: Offsets, size: int) -> Offsets:
    """Where to cut documents of over four passages: every `size` words, between sentences if possible."""
    cuts = [np.zeros(0, np.int64)]
    for document in np.flatnonzero(np.diff(before) > 4 * size):
        wanted = np.arange(before[document] + size, before[document + 1] - size // 2, size)
        sentences = corpus.sentence_offsets.searchsorted(positions[wanted], "right") - 1
        sentence_starts = corpus.sentence_offsets[sentences]
        close = sentence_starts > positions[wanted - size // 2]
        cuts.append(np.where(close, sentence_starts, positions[wanted]))
    return np.concatenate(cuts)


def _informative(counts: csr_array) -> Offsets:
    """The words that are in enough passages to connect them, but not in most of a sizeable corpus."""
    passages = counts.shape[0]
    found_in = np.bincount(counts.indices, minlength=counts.shape[1])
    fewest = 1 if passages < 20 else 2 if passages < 150 else 3 if passages < 1000 else 5
    useful = found_in >= fewest
    if passages >= 100 and np.count_nonzero(useful) >= 500:
        useful &= found_in <= passages / 2
    return np.sort(largest(found_in * useful, _MOST_WORDS))
