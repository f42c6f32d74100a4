"""How well a model predicts a text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lm.arrays import Array, Flags, Floats, Ids
from lm.errors import Refusal
from lm.text import END, UNKNOWN, Corpus, Vocabulary, natural_text, texts_of
from lm.text.spelling import spelling_bits


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """The probability of each event in a text: every token, and every sentence's end."""

    corpus: Corpus  # The text under its own vocabulary, so unknown words keep their spelling.
    vocabulary: Vocabulary  # The model's.
    probabilities: Floats
    boundaries: bool = True  # If false, ends are not events.
    normalized: bool = True  # If false these are mere scores, and asking for a perplexity is refused.
    order: int | None = None  # How many tokens name an n-gram in the notes.
    documents: Sequence[str] | None = field(default=None)

    def __repr__(self) -> str:
        measure = f"perplexity {self.perplexity:.6g}" if self.normalized else "not probabilities"
        return f"<Score: {measure}, {self.tokens:,} tokens, {self.unknown:,} unknown>"

    @property
    def tokens(self) -> int:
        """The number of events, ends included."""
        return len(self.probabilities)

    @property
    def unknown(self) -> int:
        return int(np.count_nonzero(self.is_unknown))

    @property
    def perplexity(self) -> float:
        return _power_of_two(self.bits_per_token)

    @property
    def perplexity_known(self) -> float:
        """The perplexity with unknown tokens left out."""
        self._require_probabilities()
        known = self.bits[~self.is_unknown]
        return _power_of_two(float(known.mean())) if len(known) else math.inf

    @property
    def bits_per_token(self) -> float:
        self._require_probabilities()
        return float(self.bits.mean())

    @cached_property
    def bits_per_character(self) -> float:
        """Comparable between any two models: an unknown token also pays for its spelling.

        A document counts its characters, and one more for its end.
        """
        self._require_probabilities()
        ids, counts = np.unique(self.events[self.is_unknown], return_counts=True)
        spellings = self.corpus.vocabulary.decode(ids.tolist())
        spelling = counts @ spelling_bits(spellings, self.vocabulary, self.corpus.tokenizer)
        texts = self.documents or texts_of(self.corpus)
        return float(self.bits.sum() + spelling) / sum(len(natural_text(text)) + 1 for text in texts)

    @cached_property
    def bits(self) -> Floats:
        """Each event's surprise, -log2 p."""
        with np.errstate(divide="ignore"):
            return 0.0 - np.log2(self.probabilities)

    @cached_property
    def events(self) -> Ids:
        """Each event's id in `corpus.vocabulary`."""
        return self.corpus.with_markers(start=False) if self.boundaries else self.corpus.ids

    @cached_property
    def is_unknown(self) -> Flags:
        return (self.vocabulary.translate(self.corpus.vocabulary) == UNKNOWN).take(self.events)

    @property
    def spellings(self) -> list[str]:
        """Each event as it was written; an end is "</s>"."""
        return self.corpus.vocabulary.decode(self.events.tolist())

    @property
    def unknown_words(self) -> list[str]:
        """The distinct unknown tokens, in order of first use."""
        return self.corpus.vocabulary.decode(dict.fromkeys(self.events[self.is_unknown].tolist()))

    @property
    def document_offsets(self) -> Array:
        """Document i's events run from `document_offsets[i]` up to `document_offsets[i + 1]`."""
        return self.corpus.document_offsets + self.boundaries * self.corpus.document_sentences

    @property
    def document_bits(self) -> Floats:
        """The sum of `bits` over each document."""
        lengths = np.diff(self.document_offsets)
        return np.bincount(np.repeat(np.arange(len(lengths)), lengths), self.bits, len(lengths)).astype(float)

    @property
    def impossible(self) -> list[str] | None:
        """The first n-gram to which the model gives zero, if there is one."""
        last = int(self.probabilities.argmin())
        if self.probabilities[last] > 0:
            return None
        if self.is_unknown[last]:
            return [self.corpus.vocabulary[self.events[last]]]
        first = max(last + 1 - (self.order or 1), 0)
        ids = self.events[first : last + 1].tolist()
        if END in ids[:-1]:
            ids = ids[len(ids) - 1 - ids[-2::-1].index(END) :]
        starts = self.boundaries and len(ids) < (self.order or 1)
        return ["<s>"] * starts + self.corpus.vocabulary.decode(ids)

    @property
    def notes(self) -> list[str]:
        if not self.normalized:
            return [_NOT_PROBABILITIES]
        if (ngram := self.impossible) is None:
            return []
        text = ("" if self.corpus.tokenizer == "character" else " ").join(ngram)
        return [f"The perplexity is infinite: “{text}” is not in the corpus, so this model gives it zero."]

    def _require_probabilities(self) -> None:
        if not self.normalized:
            raise Refusal(_NOT_PROBABILITIES)


_NOT_PROBABILITIES = (
    "These scores do not sum to 1, so they have no perplexity. Choose another smoothing for one."
)


def _power_of_two(bits: float) -> float:
    return math.inf if bits >= 1024 else 2.0**bits
