"""A contest's frozen text: the vocabulary, the training text and the tests."""

import io
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lm.arrays import Array, Ids
from lm.text import Corpus, Vocabulary

FORMAT = 1
PLACEHOLDER = "UNK"  # Stands for every rare word. It is an ordinary word, which must be predicted.
BOARDS = ("models", "predictions")
TESTS = ("dev", "public", "final")


@dataclass(frozen=True, eq=False)
class Part:
    """Sentences, and which of their events (tokens and ends, in order) are scored.

    For models that is every event. For predictions it is one a sentence: the event after the prefix.
    """

    corpus: Corpus
    events: Array
    blocks: Array  # Each scored event's group of documents. Groups are what the statistics resample.
    numbers: Array  # Each prefix's id.

    @cached_property
    def answers(self) -> Ids:
        return self.corpus.with_markers(start=False)[self.events]

    def before(self, index: int) -> Ids:
        """The tokens of the sentence that come before the `index`th scored event."""
        sentence = int(self._starts.searchsorted(self.events[index], "right")) - 1
        return self.corpus.sentence(sentence)[: self.events[index] - self._starts[sentence]]

    @cached_property
    def _starts(self) -> Array:
        return self.corpus.sentence_offsets + np.arange(self.corpus.sentence_count + 1)


@dataclass(frozen=True, eq=False)
class Dataset:
    train: Corpus
    parts: dict[tuple[str, str], Part]  # By board and test.

    @property
    def vocabulary(self) -> Vocabulary:
        return self.train.vocabulary

    @property
    def outcomes(self) -> int:
        """Every word, and the end."""
        return len(self.vocabulary.words) + 1

    def sizes(self) -> dict[str, int]:
        tokens = {test: len(self.parts["models", test].corpus.ids) for test in TESTS}
        prefixes = {f"{test}_prefixes": len(self.parts["predictions", test].events) for test in TESTS}
        return {"vocabulary": len(self.vocabulary.words), "train": len(self.train.ids), **tokens, **prefixes}

    def pack(self) -> bytes:
        words = "\n".join(self.vocabulary.words).encode()
        arrays: dict[str, Any] = {"format": np.array(FORMAT), "words": np.frombuffer(words, np.uint8)}
        corpora = {"train": self.train}
        for key, part in self.parts.items():
            corpora[name := " ".join(key)] = part.corpus
            arrays |= {f"{name} {field}": getattr(part, field) for field in ("events", "blocks", "numbers")}
        for name, corpus in corpora.items():
            arrays |= {f"{name} ids": corpus.ids, f"{name} offsets": corpus.sentence_offsets}
        packed = io.BytesIO()
        arrays = {name: _narrowed(array) for name, array in arrays.items()}
        np.savez_compressed(packed, **arrays)
        return packed.getvalue()

    @classmethod
    def unpack(cls, packed: bytes) -> "Dataset":
        with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
            if (stored := int(arrays["format"])) != FORMAT:  # No Refusal: that would blame the entry.
                raise ValueError(
                    f"The contest's text has format {stored}, and this version reads format {FORMAT}. "
                    "Run the version that created the contest, then `contest rescore`."
                )
            vocabulary = Vocabulary(arrays["words"].tobytes().decode().split("\n"))

            def corpus(name: str) -> Corpus:
                return lines(vocabulary, arrays[f"{name} ids"], arrays[f"{name} offsets"])

            def part(name: str) -> Part:
                fields = (arrays[f"{name} {field}"] for field in ("events", "blocks", "numbers"))
                return Part(corpus(name), *(field.astype(np.int64) for field in fields))

            parts = {(board, test): part(f"{board} {test}") for board in BOARDS for test in TESTS}
            return cls(corpus("train"), parts)


def lines(vocabulary: Vocabulary, ids: Array, offsets: Array) -> Corpus:
    """Tokenised text as students get it: each sentence is a line, which is scored by itself."""
    offsets = offsets.astype(np.int64)
    return Corpus(vocabulary, ids.astype(np.int32), offsets, offsets, "whitespace")


def _narrowed(array: Array) -> Array:
    return array.astype(np.min_scalar_type(array.max(initial=0)))
