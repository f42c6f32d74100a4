"""How much use a model would be as a keyboard that offers one word at a time.

The offer changes with each letter typed. One key accepts it, and also types the space after it.
Word models and character models are tried on the same words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lm.arrays import Array, Floats
from lm.compiled import kernel
from lm.errors import Refusal
from lm.model import LanguageModel
from lm.text import RESERVED, UNKNOWN, Corpus, Vocabulary, natural_text


@dataclass(frozen=True)
class Usefulness:
    words: int
    accuracy: float  # The share of words offered before their first letter.
    keystrokes_saved: float  # Of those that the words and their spaces take.


class Typist:
    """Types the same documents with any number of models."""

    def __init__(self, documents: Sequence[str]) -> None:
        self.documents = documents
        self._alphabet: tuple[Vocabulary, Array, Array] | None = None

    def measure(self, model: LanguageModel) -> Usefulness:
        typing = self._by_characters if model.tokenizer == "character" else self._by_words
        lengths, typed = np.array(list(typing(model)), np.int64).reshape(-1, 2).T
        if not len(lengths):
            raise Refusal("There are no words to type. Give text that has letters or digits in it.")
        saved = (lengths - typed).sum() / (lengths + 1).sum()
        return Usefulness(len(lengths), float(np.mean(typed == 0)), float(saved))

    def _by_words(self, model: LanguageModel) -> Iterator[tuple[int, int]]:
        """Each word's length, and the letters typed until no likelier word begins as it does."""
        vocabulary = model.vocabulary
        alphabetical, places = self._sorted_words(vocabulary)
        written = Corpus.from_documents(self.documents, model.tokenizer)
        corpus = written.under(vocabulary)
        ids = (c.with_markers(start=False) if model.boundaries else c.ids for c in (written, corpus))
        for spelled, token, weights in zip(*ids, model.distributions(corpus), strict=True):
            word = written.vocabulary[spelled]
            if spelled < RESERVED or not _is_word(word):
                continue
            if token == UNKNOWN or weights[token] == 0:
                yield len(word), len(word)
                continue
            rivals = [vocabulary[i] for i in _nearest_rivals(weights, alphabetical, places[token]) if i >= 0]
            typed = max((_shared_letters(word, rival) + 1 for rival in rivals), default=0)
            yield len(word), min(typed, len(word))

    def _by_characters(self, model: LanguageModel) -> Iterator[tuple[int, int]]:
        """The offer is the likeliest character, again and again, until that is no part of a word."""
        corpus = Corpus.from_documents(self.documents, "character").under(model.vocabulary)
        words = Corpus.from_documents(self.documents)
        tokens = model.vocabulary.tokens
        letters = np.array([index >= RESERVED and token.isalnum() for index, token in enumerate(tokens)])
        guesses = [(w.argmax(), (w * letters).argmax()) for w in model.distributions(corpus)]
        likeliest, likeliest_letter = np.array(guesses).reshape(-1, 2).T
        actual, offset = corpus.with_markers(start=False), 0
        for index, text in enumerate(map(natural_text, self.documents)):
            end = 0
            for word in filter(_is_word, words.vocabulary.decode(words.document(index))):
                if (start := text.find(word, end)) < 0:
                    continue
                end = start + len(word)
                span = slice(offset + start, offset + end)
                offered = np.append(likeliest_letter[span.start], likeliest[span][1:])
                wrong = np.flatnonzero((offered != actual[span]) | (offered == UNKNOWN))
                runs_on = letters[likeliest[span.stop]]
                yield len(word), len(word) if runs_on else int(wrong.max(initial=-1)) + 1
            offset += len(text) + 1

    def _sorted_words(self, vocabulary: Vocabulary) -> tuple[Array, Array]:
        """The ids of the words in alphabetical order, and each id's place among them."""
        if self._alphabet is None or self._alphabet[0] is not vocabulary:
            ids = [index for index, token in enumerate(vocabulary.words, RESERVED) if _is_word(token)]
            alphabetical = np.array(sorted(ids, key=vocabulary.tokens.__getitem__), np.int64)
            places = np.zeros(len(vocabulary), np.int64)
            places[alphabetical] = np.arange(len(ids))
            self._alphabet = vocabulary, alphabetical, places
        return self._alphabet[1:]


def _is_word(token: str) -> bool:
    return token[:1].isalnum()


def _shared_letters(word: str, rival: str) -> int:
    differences = (place for place, (a, b) in enumerate(zip(word, rival, strict=False)) if a != b)
    return next(differences, min(len(word), len(rival)))


@kernel
def _nearest_rivals(weights: Floats, alphabetical: Array, place: int) -> tuple[int, int]:
    """The nearest word on each side that would be offered first, or -1. Of equals, the earlier is.

    No other rival shares a longer beginning with the word.
    """
    weight, before, after = weights[alphabetical[place]], place - 1, place + 1
    while before >= 0 and weights[alphabetical[before]] < weight:
        before -= 1
    while after < len(alphabetical) and weights[alphabetical[after]] <= weight:
        after += 1
    return alphabetical[before] if before >= 0 else -1, alphabetical[after] if after < len(
        alphabetical
    ) else -1
