"""Words that belong together, and words that set one corpus apart from another."""

from typing import NamedTuple

import numpy as np

from lm.arrays import Array, Flags, Offsets
from lm.errors import Refusal
from lm.stats.association import contingency, likelihood_ratio, pair_table, pmi
from lm.stats.content import content_forms
from lm.stats.lexicon import lexicon_of
from lm.stats.summary import largest
from lm.text import Corpus

MEASURES = {"likelihood": likelihood_ratio, "pmi": pmi}


class Collocation(NamedTuple):
    words: tuple[str, ...]
    occurrences: int
    score: float


def collocations(
    corpus: Corpus,
    top: int = 20,
    *,
    size: int = 2,
    measure: str = "likelihood",
    min_count: int = 2,
    allowed: Flags | None = None,
) -> list[Collocation]:
    """The strongest bigrams or trigrams within sentences, scored and ordered as NLTK's finders do it.

    The first and last word must be among the `allowed` token ids, by default the content words.
    A trigram may have any word in the middle: Secretary of State.
    """
    if size not in (2, 3) or measure not in MEASURES:
        raise Refusal(f"Collocations have a size of 2 or 3 words and a measure of {' or '.join(MEASURES)}.")
    if allowed is None:
        allowed = content_forms(corpus, phrases=True)[lexicon_of(corpus).form_of]
    count = _bigrams if size == 2 else _trigrams
    words, table = count(corpus, allowed & (corpus.frequencies >= min_count), min_count)
    scores = np.round(MEASURES[measure](table), 9)  # Equal scores stay equal, whatever the order of the sums.
    floor = np.partition(scores, -top)[-top] if top < len(scores) else -np.inf
    found = [
        Collocation(
            tuple(corpus.vocabulary.decode(words[:, i])), int(table[(0,) * size][i]), float(scores[i])
        )
        for i in np.flatnonzero(scores >= floor)
    ]
    return sorted(found, key=lambda item: (-item.score, item.words))[:top]


def _starts(corpus: Corpus, first: Flags, last: Flags, distance: int) -> Offsets:
    """Where a token flagged `first` has one flagged `last` at this distance, in the same sentence."""
    fits = first.take(corpus.ids[:-distance]) & last.take(corpus.ids[distance:])
    for back in range(1, distance + 1):
        crossing = corpus.sentence_offsets - back
        fits[crossing[(crossing >= 0) & (crossing < len(fits))]] = False
    return np.flatnonzero(fits)


def _keys(corpus: Corpus, first: Array, second: Array) -> Offsets:
    return first.astype(np.int64) * len(corpus.vocabulary) + second


def _pairs(corpus: Corpus, first: Flags, last: Flags, distance: int) -> tuple[Offsets, Offsets]:
    """The sorted keys of such pairs of tokens, and their counts."""
    starts = _starts(corpus, first, last, distance)
    return np.unique(_keys(corpus, corpus.ids[starts], corpus.ids[starts + distance]), return_counts=True)


def _bigrams(corpus: Corpus, allowed: Flags, min_count: int) -> tuple[Array, Array]:
    keys, counts = _pairs(corpus, allowed, allowed, 1)
    words = np.array(np.divmod(keys[counts >= min_count], len(corpus.vocabulary)))
    first, second = corpus.frequencies[words]
    return words, pair_table(counts[counts >= min_count], first, second, len(corpus.ids))


def _trigrams(corpus: Corpus, allowed: Flags, min_count: int) -> tuple[Array, Array]:
    lexicon = lexicon_of(corpus)
    inner = lexicon.is_word[lexicon.form_of] | allowed
    starts = _starts(corpus, allowed, allowed, 2)
    starts = starts[inner[corpus.ids[starts + 1]]]
    # Numbering the first two words keeps the key of all three within 64 bits.
    heads, head_of = np.unique(_keys(corpus, corpus.ids[starts], corpus.ids[starts + 1]), return_inverse=True)
    keys, counts = np.unique(_keys(corpus, head_of, corpus.ids[starts + 2]), return_counts=True)
    head, third = np.divmod(keys[counts >= min_count], len(corpus.vocabulary))
    words = np.array([*np.divmod(heads[head], len(corpus.vocabulary)), third])

    def together(left: int, right: int) -> Offsets:
        flags = np.zeros((2, len(allowed)), np.bool_)
        flags[0, words[left]] = flags[1, words[right]] = True
        pairs, pair_counts = _pairs(corpus, flags[0], flags[1], right - left)
        return pair_counts[pairs.searchsorted(_keys(corpus, words[left], words[right]))]

    singly = corpus.frequencies[words]
    marginals = [
        [[counts[counts >= min_count], together(0, 1)], [together(0, 2), singly[0]]],
        [[together(1, 2), singly[1]], [singly[2], np.full(len(third), len(corpus.ids))]],
    ]
    return words, contingency(np.array(marginals))


def keywords(corpus: Corpus, reference: Corpus, top: int, among: Flags) -> list[str]:
    """The flagged forms that the corpus uses most markedly more than the reference, by likelihood ratio."""
    ours, theirs = lexicon_of(corpus), lexicon_of(reference)
    candidates = np.flatnonzero(among & (ours.counts > 0))
    here = ours.counts[candidates]
    there = theirs.counts[[theirs.index.get(ours.forms[form], 0) for form in candidates]]
    size, total = len(corpus.ids), len(corpus.ids) + len(reference.ids)
    scores = likelihood_ratio(pair_table(here, here + there, size, total))
    marked = here * len(reference.ids) > there * size
    return [ours.forms[candidates[i]] for i in largest(scores * marked, top)]
