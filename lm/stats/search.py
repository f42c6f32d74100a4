"""Where a word or phrase occurs, and in what company."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lm.arrays import Flags, Offsets
from lm.stats.association import likelihood_ratio, pair_table
from lm.stats.lexicon import lexicon_of
from lm.stats.summary import largest
from lm.text import Corpus, fold, tokenize

_NEAR = 5  # Tokens on each side.


class Line(NamedTuple):
    """A line of a concordance."""

    left: str
    match: str
    right: str
    document: int


@dataclass(frozen=True, eq=False)
class Matches:
    """The occurrences of a phrase, in any letter case, each within one document."""

    corpus: Corpus
    words: Sequence[str]  # The phrase's tokens, as they were typed. A `word*` has none.
    forms: tuple[int, ...]  # The same in the corpus's lexicon. A `word*` has form 0.
    positions: Offsets  # Of each occurrence's first token.

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def documents(self) -> Offsets:
        return self.corpus.document_of(self.positions)

    @property
    def rank(self) -> int | None:
        """A single word's place by frequency among the words, where equal counts share a place."""
        lexicon = lexicon_of(self.corpus)
        if len(self.forms) != 1 or not lexicon.is_word[self.forms[0]]:
            return None
        return int(np.count_nonzero(lexicon.counts[lexicon.is_word] > len(self))) + 1

    def as_written(self) -> "Matches":
        """Only the occurrences in the letter case that was typed."""
        positions = self.positions
        for distance, word in enumerate(self.words):
            same = np.zeros(len(self.corpus.vocabulary), np.bool_)
            same[self.corpus.vocabulary.encode([word.replace("’", "'"), word.replace("'", "’")])] = True
            positions = positions[same[self.corpus.ids[positions + distance]]]
        return replace(self, positions=positions)

    def spellings(self, top: int) -> list[tuple[str, int]]:
        """How the first word is written, with counts."""
        counts = np.bincount(self.corpus.ids[self.positions])
        return [(self.corpus.vocabulary[i], int(counts[i])) for i in largest(counts, top)]

    def lines(self, start: int = 0, stop: int | None = None, context: int = 12) -> list[Line]:
        """These occurrences with up to `context` tokens of their own document on each side."""
        corpus, lines = self.corpus, []
        for first, document in zip(self.positions[start:stop], self.documents[start:stop], strict=True):
            last = first + len(self.forms)
            begin = max(first - context, corpus.document_offsets[document])
            end = min(last + context, corpus.document_offsets[document + 1])
            # Each part is cut from the whole, so that the spaces between them are natural.
            left, match = corpus.text(corpus.ids[begin:first]), corpus.text(corpus.ids[begin:last])
            whole, word = corpus.text(corpus.ids[begin:end]), match[len(left) :].lstrip()
            lines.append(Line(whole[: len(match) - len(word)], word, whole[len(match) :], int(document)))
        return lines

    def neighbours(self, side: int, top: int, among: Flags) -> list[tuple[str, int]]:
        """The flagged forms that most often come just before (side -1) or after (side 1), with counts."""
        counts = self._counts_at([-1 if side < 0 else len(self.forms)]) * among
        return [(lexicon_of(self.corpus).forms[i], int(counts[i])) for i in largest(counts, top)]

    def associates(self, top: int, among: Flags) -> list[str]:
        """The flagged forms that are most markedly common within five tokens, by likelihood ratio."""
        lexicon, size = lexicon_of(self.corpus), len(self.forms)
        near = self._counts_at([*range(-_NEAR, 0), *range(size, size + _NEAR)])
        own = [*self.forms, *lexicon.form_of[np.unique(self.corpus.ids[self.positions])]]
        forms = np.setdiff1d(np.flatnonzero(among & (near >= 2)), own)
        total, overall = len(self.corpus.ids), lexicon.counts[forms]
        scores = likelihood_ratio(pair_table(near[forms], overall, int(near.sum()), total))
        return [
            lexicon.forms[forms[i]]
            for i in largest(scores * (near[forms] * total > overall * near.sum()), top)
        ]

    def spread(self, parts: int) -> Offsets:
        """The occurrences in each of so many equal parts of the corpus."""
        return np.bincount(self.positions * parts // len(self.corpus.ids), minlength=parts)

    def dispersion(self, parts: int = 10) -> float:
        """Juilland's D: 1 if the phrase is equally common in every part, 0 if it keeps to one."""
        counts = self.spread(parts)
        return max(0.0, float(1 - counts.std() / counts.mean() / np.sqrt(parts - 1))) if len(self) else 0.0

    def _counts_at(self, distances: list[int]) -> Offsets:
        """Count the forms of the tokens that are at these distances from an occurrence in their sentence."""
        corpus, lexicon = self.corpus, lexicon_of(self.corpus)
        sentences = corpus.sentence_offsets.searchsorted(self.positions, "right")
        begins, ends = corpus.sentence_offsets[sentences - 1], corpus.sentence_offsets[sentences]
        chosen = np.zeros(len(corpus.ids), np.bool_)
        for distance in distances:
            places = self.positions + distance
            chosen[places[(places >= begins) & (places < ends)]] = True
        return np.bincount(lexicon.form_of[corpus.ids[chosen]], minlength=len(lexicon.forms))


def find(corpus: Corpus, phrase: str) -> Matches:
    """`word*` stands for all the words that begin so."""
    lexicon = lexicon_of(corpus)
    if prefix := prefix_of(phrase):
        positions = np.flatnonzero(lexicon.beginning(prefix)[lexicon.form_of].take(corpus.ids))
        return Matches(corpus, (), (0,), positions)
    words = phrase.split()
    if not all(fold(word) in lexicon.index for word in words):  # A corpus may come with tokens of its own.
        words = tokenize(phrase, corpus.tokenizer)
    forms = tuple(lexicon.index.get(fold(word), 0) for word in words)
    if not forms or 0 in forms:
        return Matches(corpus, words, forms, np.zeros(0, np.int64))
    positions = np.flatnonzero((lexicon.form_of == forms[0]).take(corpus.ids))
    if len(forms) > 1:
        ends = corpus.document_offsets[corpus.document_offsets.searchsorted(positions, "right")]
        positions = positions[positions + len(forms) <= ends]
    for distance, form in enumerate(forms[1:], 1):
        positions = positions[lexicon.form_of[corpus.ids[positions + distance]] == form]
    return Matches(corpus, words, forms, positions)


def prefix_of(phrase: str) -> str:
    """What stands before the star of `word*`, or nothing if the phrase is not of that kind."""
    return fold(phrase[:-1]) if re.fullmatch(r"[^\s*]+\*", phrase) else ""


def repunctuated(corpus: Corpus, phrase: str) -> Matches | None:
    """The phrase's words with the punctuation that the corpus most often has between them."""
    lexicon = lexicon_of(corpus)
    spoken = [fold(token) for token in tokenize(phrase) if any(map(str.isalnum, token))]
    forms = [lexicon.index.get(word, 0) for word in spoken]
    if len(forms) < 2 or 0 in forms:
        return None
    places = np.flatnonzero(lexicon.is_spoken[lexicon.form_of].take(corpus.ids))
    stream = lexicon.form_of[corpus.ids[places]]
    hits = np.flatnonzero(stream[: max(0, len(stream) - len(forms) + 1)] == forms[0])
    for distance, form in enumerate(forms[1:], 1):
        hits = hits[stream[hits + distance] == form]
    starts, ends = places[hits], places[hits + len(forms) - 1] + 1
    whole = ends <= corpus.document_offsets[corpus.document_offsets.searchsorted(starts, "right")]
    variants: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    for start, end in zip(starts[whole].tolist(), ends[whole].tolist(), strict=True):
        variants[tuple(lexicon.form_of[corpus.ids[start:end]].tolist())].append(start)
    if not variants:
        return None
    usual = max(variants, key=lambda variant: len(variants[variant]))
    return Matches(corpus, [lexicon.forms[form] for form in usual], usual, np.array(variants[usual]))
