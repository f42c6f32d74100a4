"""Pairs of a generated line and a real one that only reading can tell apart.

A fake is kept when the corpus has a line of the same shape: as many words, letters, capitals and digits, as
long a longest word, and the same punctuation. Whichever of the two is shown, its shape gives nothing away.
"""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from lm.arrays import Array, offsets_of
from lm.conversation import label_length
from lm.copy_guard import CopyGuard
from lm.errors import Refusal
from lm.model import LanguageModel
from lm.options import word_length
from lm.text import Corpus
from lm.text.spacing import CLOSERS, OPENERS, continue_text

FEWEST_WORDS, MOST_TOKENS = 7, 28
MOST_LINES = 20_000  # Real lines to choose from.
SAMPLES, FAKES = 80, 24  # The most texts to generate for one pair, and the most of their lines to try.
LETTER_WEIGHT, EDGE_WEIGHT = (
    0.3,
    3,
)  # Of a letter, and of how a line begins and ends. Other differences count 1.
USUAL = 0.8  # If this share of lines begin with a capital or end in punctuation, the rest are fragments.
CLOSE_ENOUGH = 1.0

_MARKS = ",;:.?!-'"
_POINTS_AWAY = re.compile(r"<[@#]|<a?:|://|www\.").search  # A mention, a custom emoji or a link.
_WORDS, _OPENERS, _CLOSERS, _POINTERS, _CAPITALISED, _LETTERS = range(6)  # In a token's shape.
_OPENS_SMALL, _ENDS_IN_WORD = -4, -1  # In a line's.


class Pair(NamedTuple):
    fake: str
    real: str
    document: int  # Where the real line is.


class Lookalikes:
    """Real lines of a corpus of word tokens, by their shape."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        lengths = np.diff(corpus.sentence_offsets)
        fitting = np.flatnonzero((lengths >= FEWEST_WORDS) & (lengths <= MOST_TOKENS))
        sentences = np.random.default_rng(0).permutation(fitting)[:MOST_LINES]
        starts, ends, shapes = _usable_lines(corpus, sentences)
        whole = np.ones(len(starts), np.bool_)
        for habit in (shapes[:, _OPENS_SMALL] == 0, shapes[:, _ENDS_IN_WORD] == 0) if len(starts) else ():
            whole &= habit | (habit.mean() < USUAL)
        self._starts, self._ends, self._shapes = starts[whole], ends[whole], shapes[whole]

    def __len__(self) -> int:
        return len(self._starts)

    @property
    def nbytes(self) -> int:
        return self.corpus.nbytes + self._shapes.nbytes + 2 * self._starts.nbytes

    def pair(
        self,
        model: LanguageModel,
        guard: CopyGuard,
        random: np.random.Generator,
        shown: Collection[str] = (),
    ) -> Pair | None:
        """A line by the model that the guard's corpus lacks, and its double. Neither is among `shown`."""
        matches = []
        for fake, shape in islice(_fakes(model, guard, random), FAKES):
            distances = np.abs(self._shapes - shape).sum(axis=1) + random.random(len(self)) * LETTER_WEIGHT
            for line in np.argsort(distances)[:8].tolist():
                real = _shown(self.corpus, self._starts[line], self._ends[line])
                if real not in shown and fake not in shown:
                    document = self.corpus.document_of(self._starts[line])
                    matches.append((distances[line], Pair(fake, real, int(document))))
                    break
            if matches and matches[-1][0] <= CLOSE_ENOUGH and matches[-1][1].fake not in guard:
                return matches[-1][1]
        return next((pair for _, pair in sorted(matches) if pair.fake not in guard), None)


def _fakes(
    model: LanguageModel, guard: CopyGuard, random: np.random.Generator
) -> Iterator[tuple[str, Array]]:
    length = (MOST_TOKENS + 2) * word_length(model.tokenizer) ** 2  # A character model writes several.
    for seed in random.integers(2**32, size=SAMPLES).tolist():
        try:
            written = model.sample(length=length, min_length=1, seed=seed, copy_guard=guard)
        except Refusal:
            continue
        corpus = Corpus.from_documents([written.text])
        whole = np.arange(corpus.sentence_count - (not written.finished))
        short = whole[np.diff(corpus.sentence_offsets)[whole] <= MOST_TOKENS]
        for start, end, shape in zip(*_usable_lines(corpus, short), strict=True):
            yield _shown(corpus, start, end), shape


def _shown(corpus: Corpus, start: int, end: int) -> str:
    """Real and fake lines are spaced by the same rules, on one line."""
    return continue_text("", [], corpus.vocabulary.decode(corpus.ids[start:end]), [0.0] * (end - start))


def _usable_lines(corpus: Corpus, sentences: Array) -> tuple[Array, Array, Array]:
    """The starts, ends and shapes of those sentences that stand alone well, less their speakers' names."""
    starts, ends = corpus.sentence_offsets[sentences], corpus.sentence_offsets[sentences + 1]
    decode = corpus.vocabulary.decode
    starts += np.array(
        [label_length(decode(corpus.ids[at : at + 5].tolist())) for at in starts.tolist()], int
    )
    starts, ends = starts[ends - starts >= FEWEST_WORDS], ends[ends - starts >= FEWEST_WORDS]
    if not len(starts):
        return starts, ends, np.empty((0, 0), np.float32)
    offsets = offsets_of(ends - starts)
    positions = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], ends - starts)
    types, rows = np.unique(corpus.ids[positions], return_inverse=True)
    tokens = np.array([_shape(token) for token in decode(types.tolist())], np.float32)[rows]
    totals, first, last = np.add.reduceat(tokens, offsets[:-1]), tokens[offsets[:-1]], tokens[offsets[1:] - 1]
    opening = np.column_stack([first[:, _WORDS] - first[:, _CAPITALISED], first[:, _CAPITALISED]])
    edges = np.hstack([last[:, -len(_MARKS) :], opening, last[:, [_CLOSERS, _WORDS]]])
    shapes = np.column_stack(
        [totals, np.maximum.reduceat(tokens[:, _LETTERS], offsets[:-1]), EDGE_WEIGHT * edges]
    )
    usable = (totals[:, _WORDS] >= FEWEST_WORDS) & (totals[:, _OPENERS] == totals[:, _CLOSERS])
    usable &= totals[:, _POINTERS] == 0
    return starts[usable], ends[usable], shapes[usable]


def _shape(token: str) -> list[float]:
    is_pair = token in OPENERS or token in CLOSERS
    letters, digits = sum(map(str.isalpha, token)), sum(map(str.isdigit, token))
    marks = [0 if is_pair else token.count(mark) for mark in _MARKS]
    return [
        letters > 0,
        token in OPENERS,
        token in CLOSERS,
        _POINTS_AWAY(token) is not None,
        token[0].isupper(),
        letters * LETTER_WEIGHT,
        sum(map(str.isupper, token[1:])) / 2,
        digits / 2,
        0 if is_pair else len(token) - letters - digits - sum(marks),
        *marks,
    ]
