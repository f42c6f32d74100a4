"""Multiple-choice questions on the next word of a text, and a model's answers to them.

No model has a say in the wrong choices. They are drawn from the same text as the right one, some from after
the same previous word, so frequency does not give the answer away.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lm.arrays import Array
from lm.model import LanguageModel
from lm.text import RESERVED, Corpus, is_plain_word, natural_text

CHOICES = 4
CLOSE_RIVALS = 2  # The wrong choices that have followed the same word.
FEWEST_BEFORE = 5  # Tokens of its sentence before the gap.
CONTEXT_CHARACTERS = 200
DULLEST = 25  # The commonest words are never asked for, nor those with capitals, which are mostly names.


class Gap(NamedTuple):
    passage: int
    context: str  # The text before the gap, as it was written.
    is_cut: bool  # Whether the passage begins earlier.
    choices: list[str]
    answer: int


class Cloze:
    def __init__(self, passages: Sequence[str]) -> None:
        self.passages = list(map(natural_text, passages))
        self.corpus = corpus = Corpus.from_documents(self.passages)
        tokens = corpus.vocabulary.tokens
        askable = np.array([is_plain_word(token) and token == token.lower() for token in tokens])
        commonest = np.argsort(-corpus.frequencies * askable)[: min(DULLEST, len(tokens) // 20)]
        askable[commonest] = askable[:RESERVED] = False
        starts = np.repeat(corpus.sentence_offsets[:-1], np.diff(corpus.sentence_offsets))
        depths = np.arange(len(corpus.ids)) - starts
        after_word = np.roll(np.array([token[0].isalpha() for token in tokens])[corpus.ids], 1)
        self._words = np.flatnonzero(askable[corpus.ids] & after_word & (depths > 0))
        self._gaps = self._words[depths[self._words] >= FEWEST_BEFORE]

    @property
    def nbytes(self) -> int:
        return self.corpus.nbytes + sum(map(len, self.passages)) + self._words.nbytes + self._gaps.nbytes

    def gaps(self, random: np.random.Generator) -> Iterator[Gap]:
        """Questions in random order, at most one from a passage."""
        used = set()
        for position in random.permutation(self._gaps).tolist():
            passage = int(self.corpus.document_of(position))
            if passage not in used and (gap := self._gap(passage, position, random)):
                used.add(passage)
                yield gap

    def _gap(self, passage: int, position: int, random: np.random.Generator) -> Gap | None:
        ids, vocabulary = self.corpus.ids, self.corpus.vocabulary
        before = self._text_before(passage, position)
        if not before or "<@" in before or "://" in before:
            return None
        close = self._words[ids[self._words - 1] == ids[position - 1]]
        chosen = _extended([int(ids[position])], ids[close], 1 + CLOSE_RIVALS, random)
        chosen = _extended(chosen, ids[self._words], CHOICES, random)
        if len(chosen) < CHOICES:
            return None
        context = before
        if is_cut := len(before) > CONTEXT_CHARACTERS:
            context = before[-CONTEXT_CHARACTERS:].partition(" ")[2] or before[-CONTEXT_CHARACTERS:]
        choices = sorted(vocabulary.decode(chosen))
        return Gap(passage, context, is_cut, choices, choices.index(vocabulary[chosen[0]]))

    def _text_before(self, passage: int, position: int) -> str:
        text, start, end = self.passages[passage], 0, 0
        tokens = self.corpus.ids[self.corpus.document_offsets[passage] : position + 1]
        for token in self.corpus.vocabulary.decode(tokens):
            if token[0] not in "`'":  # Quotation marks are spelled differently as tokens.
                if (start := text.find(token, end)) < 0:
                    return ""
                end = start + len(token)
        return text[:start]


def _extended(chosen: list[int], pool: Array, size: int, random: np.random.Generator) -> list[int]:
    drawn = random.choice(pool, 50).tolist() if len(pool) else []
    return list(dict.fromkeys(chosen + drawn))[:size]


def model_answer(model: LanguageModel, gap: Gap) -> int:
    """The choice that the model finds likeliest, from the same text that a player sees."""
    return int(np.argmax([_log_probability(model, gap.context + choice) for choice in gap.choices]))


def _log_probability(model: LanguageModel, text: str) -> float:
    """Of the text as a beginning whose last word is whole."""
    with np.errstate(divide="ignore"):
        total = np.log(model.evaluate([text]).probabilities[:-1]).sum()
        if model.tokenizer == "character":
            total += np.log(sum(chance for token, chance in model.next(text, None) if not token.isalpha()))
    return float(total)
