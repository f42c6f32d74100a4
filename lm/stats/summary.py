"""A corpus's size, diversity, lengths and most common words."""

from dataclasses import dataclass

import numpy as np

from lm.arrays import Array, Flags, Ids, Offsets
from lm.compiled import kernel
from lm.stats.lexicon import lexicon_of
from lm.text import Corpus

MATTR_WINDOW = 500


@dataclass(frozen=True)
class Summary:
    """Tokens are counted as NLTK counts them: punctuation is a token, and `The` and `the` are two types."""

    documents: int
    sentences: int
    tokens: int
    types: int
    hapaxes: int  # Types that occur once.
    mattr: float

    @property
    def lexical_diversity(self) -> float:
        return self.types / max(self.tokens, 1)

    @property
    def sentence_length(self) -> float:
        return self.tokens / max(self.sentences, 1)


def summarize(corpus: Corpus) -> Summary:
    return Summary(
        documents=corpus.document_count,
        sentences=corpus.sentence_count,
        tokens=len(corpus.ids),
        types=int(np.count_nonzero(corpus.frequencies)),
        hapaxes=int(np.count_nonzero(corpus.frequencies == 1)),
        mattr=mattr(corpus),
    )


def mattr(corpus: Corpus, window: int = MATTR_WINDOW) -> float:
    """Moving-average type-token ratio (Covington and McFall 2010): the mean types ÷ tokens of a window.

    Unlike the plain ratio it does not fall as a text grows. A text shorter than the window is one window.
    """
    window = min(window, len(corpus.ids))
    if not window:
        return 0.0
    windows = len(corpus.ids) - window + 1
    return _types_in_windows(corpus.ids, len(corpus.vocabulary), window) / (windows * window)


@kernel
def _types_in_windows(ids: Ids, vocabulary_size: int, window: int) -> int:
    """The sum of all windows' types. A token counts for the windows in which it is the first of its type."""
    last_seen = np.full(vocabulary_size, -1, np.int32)
    total = 0
    for position, token in enumerate(ids):
        first_start = max(last_seen[token] + 1, position - window + 1)
        last_start = min(position, len(ids) - window)
        total += max(last_start - first_start + 1, 0)
        last_seen[token] = position
    return total


def largest(values: Array, top: int) -> Offsets:
    """The indices of the largest positive values, largest first; equal values keep their order."""
    floor = np.partition(values, -top)[-top] if 0 < top < len(values) else 0
    candidates = np.flatnonzero((values >= floor) & (values > 0))
    return candidates[np.argsort(-values[candidates], kind="stable")[:top]]


def most_common(corpus: Corpus, top: int, *, words_only: bool = False) -> list[tuple[str, int]]:
    """Tokens as they are written, with their counts: NLTK's `FreqDist.most_common`."""
    counts = _word_frequencies(corpus) if words_only else corpus.frequencies
    return [(corpus.vocabulary[i], int(counts[i])) for i in largest(counts, top)]


def most_common_forms(corpus: Corpus, top: int, among: Flags) -> list[tuple[str, int]]:
    """The flagged forms of the corpus's lexicon, with their counts in any letter case."""
    lexicon = lexicon_of(corpus)
    forms = largest(lexicon.counts * among, top)
    return list(
        zip(map(lexicon.forms.__getitem__, forms.tolist()), lexicon.counts[forms].tolist(), strict=True)
    )


def ranked_counts(corpus: Corpus) -> Offsets:
    """Each type's count, from the most common down."""
    return np.sort(corpus.frequencies[corpus.frequencies > 0])[::-1]


def token_lengths(corpus: Corpus) -> Offsets:
    """The characters in each id's token."""
    return np.fromiter(map(len, corpus.vocabulary.tokens), np.int64, len(corpus.vocabulary))


def word_lengths(corpus: Corpus) -> Offsets:
    """How many words have each length. Tokens without a letter are left out."""
    return np.bincount(token_lengths(corpus), _word_frequencies(corpus)).astype(np.int64)


def _word_frequencies(corpus: Corpus) -> Offsets:
    lexicon = lexicon_of(corpus)
    return corpus.frequencies * lexicon.is_word[lexicon.form_of]


def sentence_lengths(corpus: Corpus) -> Offsets:
    """How many sentences have each number of tokens."""
    return np.bincount(np.diff(corpus.sentence_offsets), minlength=1)


def mean_length(histogram: Offsets) -> float:
    return float(np.arange(len(histogram)) @ histogram / max(histogram.sum(), 1))


def zipf_fit(corpus: Corpus) -> tuple[float, float]:
    """The slope of ln count against ln rank, and the first count of the nearest line of slope -1.

    Each rank weighs 1 / rank, or the thousands of rare types would settle the fit alone.
    """
    counts = np.log(ranked_counts(corpus))
    ranks = np.log(np.arange(1, len(counts) + 1))
    slope = np.polyfit(ranks, counts, 1, w=np.exp(-ranks / 2))[0] if len(counts) > 1 else 0
    return float(slope), float(np.exp(np.average(counts + ranks, weights=np.exp(-ranks))))
