"""From documents to an alphabet, a stream to learn from and a stream to check against."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lm.arrays import Ids
from lm.errors import Refusal
from lm.held_out import HELD_OUT_ONE_IN, LONGEST_PASSAGE, is_held_out, passages
from lm.text import Corpus, Documents, Vocabulary, natural_text, texts_of
from lm.text.vocabulary import RESERVED

FEWEST_CHARACTERS = 2_000
MOST_CHARACTERS = 50_000_000  # Of a longer text, documents are chosen at random.
MOST_SYMBOLS = 4_096
_RAREST = 1e-6
_FEWEST_HELD_OUT = 100
_MOST_HELD_OUT = 50_000


@dataclass(frozen=True)
class Material:
    """Each stream holds documents in random order, each followed by END."""

    vocabulary: Vocabulary
    train: Ids
    held_out: Ids
    notes: tuple[str, ...]

    @classmethod
    def prepare(
        cls,
        documents: Documents,
        held_out: Documents | None,
        known: Vocabulary | None,
        rng: np.random.Generator,
    ) -> "Material":
        """`known` is the alphabet of a model that is trained further. Its symbols keep their ids."""
        texts = texts_of(documents)
        require_enough(sum(map(len, texts)))
        learned, checked = _split(texts) if held_out is None else (texts, texts_of(held_out))
        notes = []
        if sum(map(len, learned)) < FEWEST_CHARACTERS // 2:
            learned, checked = texts, []
            notes.append(
                "Nearly all of this text would be held out, so it was learned too: scores on it flatter."
            )
        if sum(map(len, learned)) > MOST_CHARACTERS:
            notes.append(f"It learned from a random {MOST_CHARACTERS:,} characters of the text.")
        corpus = Corpus.from_documents(_shuffled(learned, MOST_CHARACTERS, rng), "character")
        vocabulary = _alphabet(corpus, known)
        train = corpus.under(vocabulary).with_markers(start=False)
        checks = Corpus.from_documents(_shuffled(checked, _MOST_HELD_OUT, rng), "character")
        if len(checks.ids) >= _FEWEST_HELD_OUT:
            return cls(vocabulary, train, checks.under(vocabulary).with_markers(start=False), tuple(notes))
        # A few documents, or many copies of a few, can all fall on one side of the split.
        spared = min(len(train) // HELD_OUT_ONE_IN, _MOST_HELD_OUT)
        return cls(vocabulary, train[:-spared], train[-spared:], tuple(notes))


def require_enough(characters: int) -> None:
    if characters < FEWEST_CHARACTERS:
        raise Refusal(
            f"A GRU needs at least {FEWEST_CHARACTERS:,} characters to learn from, and this text has "
            f"{characters:,}. Add more: it starts to write words at about 30,000."
        )


def _split(texts: Iterable[str]) -> tuple[list[str], list[str]]:
    """The sides of `lm.split`, except that a long document's passages are joined again on each side.

    The network then learns what leads from one paragraph to the next.
    """
    sides: tuple[list[str], list[str]] = [], []
    for text in texts:
        if len(text) <= LONGEST_PASSAGE:
            sides[is_held_out(text)].append(text)
            continue
        parts: tuple[list[str], list[str]] = [], []
        end = 0
        for passage in passages(text):
            start, end = end, text.index(passage, end) + len(passage)
            part = parts[is_held_out(passage)]
            part.append(text[start:end] if part else passage)
        for side, part in zip(sides, parts, strict=True):
            if part:
                side.append(type(text)("".join(part)))
    return sides


def _shuffled(texts: list[str], most_characters: int, rng: np.random.Generator) -> list[str]:
    chosen = []
    for index in rng.permutation(len(texts)).tolist():
        if most_characters <= 0:
            break
        if text := natural_text(texts[index])[:most_characters]:
            chosen.append(text)
            most_characters -= len(text)
    return chosen


def _alphabet(corpus: Corpus, known: Vocabulary | None) -> Vocabulary:
    """The characters that occur often enough to learn. The rest teach the network how likely a new one is."""
    kept = [] if known is None else known.words
    counts = corpus.frequencies[RESERVED:]
    commonest = np.argsort(-counts, kind="stable")[
        : np.count_nonzero(counts > max(1, len(corpus.ids) * _RAREST))
    ]
    symbols = dict.fromkeys([*kept, *corpus.vocabulary.decode(commonest + RESERVED)])
    return Vocabulary(list(symbols)[: MOST_SYMBOLS - RESERVED])
