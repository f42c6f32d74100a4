"""Conditional frequency distributions: counts of words, or of word lengths, in each group of documents.

`groups` gives each document's group, from 0 to `group_count - 1`, or -1 to leave the document out.
A table has a row for each group.
"""

from collections.abc import Sequence

import numpy as np

from lm.arrays import Offsets
from lm.stats.search import find
from lm.stats.summary import token_lengths
from lm.text import Corpus


def group_sizes(corpus: Corpus, groups: Offsets, group_count: int) -> Offsets:
    """The tokens in each group."""
    return np.bincount(groups + 1, np.diff(corpus.document_offsets), group_count + 1)[1:].astype(np.int64)


def word_counts(
    corpus: Corpus, groups: Offsets, group_count: int, words: Sequence[str], *, match_case: bool = True
) -> Offsets:
    """A column for each word or phrase. `word*` stands for all that begin so, in any letter case."""
    counts = np.zeros((group_count, len(words)), np.int64)
    for column, word in enumerate(words):
        matches = find(corpus, word)
        documents = (matches.as_written() if match_case else matches).documents
        counts[:, column] = np.bincount(groups[documents] + 1, minlength=group_count + 1)[1:]
    return counts


def length_counts(corpus: Corpus, groups: Offsets, group_count: int, longest: int) -> Offsets:
    """A column for each length of token from 1, punctuation included. The last holds all longer ones too."""
    cells = np.repeat((groups + 1) * longest, np.diff(corpus.document_offsets))
    cells += (np.clip(token_lengths(corpus), 1, longest) - 1).take(corpus.ids)
    return np.bincount(cells, minlength=(group_count + 1) * longest).reshape(-1, longest)[1:]
