"""The numbering of tokens."""

import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from lm.arrays import Array, Ids

START, END, UNKNOWN = 0, 1, 2
RESERVED = 3  # The first id of a real token.
MARKERS = ("<s>", "</s>", "<unk>")


class Vocabulary:
    """Distinct tokens and their ids.

    No string maps to a marker's id: a user's "<s>" is a word like any other. `tokens[id]` is a
    token's spelling, or a marker's usual name, and `len` counts the markers.
    """

    def __init__(self, words: Iterable[str], line_starts: Array | None = None) -> None:
        self.tokens: list[str] = [*MARKERS, *words]
        # For verse: the share of each token's uses in mid-sentence that began a line.
        self.line_starts = line_starts

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, token_id: int) -> str:
        return self.tokens[token_id]

    def __contains__(self, token: str) -> bool:
        return token in self._ids

    @property
    def words(self) -> list[str]:
        """Every token but the markers: `words[i]` has the id `i + RESERVED`."""
        return self.tokens[RESERVED:]

    def id(self, token: str) -> int:
        """The token's id, or UNKNOWN."""
        return self._ids.get(token, UNKNOWN)

    def encode(self, tokens: Sequence[str]) -> Ids:
        return np.fromiter(map(self._ids.get, tokens, repeat(UNKNOWN)), np.int32, len(tokens))

    def decode(self, ids: Iterable[int] | Ids) -> list[str]:
        return [self.tokens[token_id] for token_id in ids]

    def translate(self, other: "Vocabulary") -> Ids:
        """The id here of each of the other vocabulary's ids."""
        ids = self.encode(other.tokens)
        ids[:RESERVED] = START, END, UNKNOWN
        return ids

    def other_cases(self, token: str) -> list[int]:
        """The ids of the tokens that differ from this one in letter case at most."""
        hashes, ids = self._caseless
        folded = _fold(token)
        first, last = hashes.searchsorted(hash(folded)), hashes.searchsorted(hash(folded), "right")
        return [found for found in ids[first:last].tolist() if _fold(self.tokens[found]) == folded]

    def subset(self, ids: Array) -> "Vocabulary":
        """A vocabulary of these ids, which are ascending and begin with the markers'."""
        line_starts = None if self.line_starts is None else self.line_starts[ids]
        return Vocabulary(self.decode(ids[RESERVED:].tolist()), line_starts)

    @cached_property
    def nbytes(self) -> int:
        """The strings, and the indexes over them once those are built."""
        return sum(map(sys.getsizeof, self.tokens)) + 90 * len(self)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(RESERVED, len(self)), strict=True))

    @cached_property
    def _caseless(self) -> tuple[Array, Array]:
        hashes = np.fromiter(map(hash, map(_fold, self.words)), np.int64)
        order = np.argsort(hashes, kind="stable")
        return hashes[order], (order + RESERVED).astype(np.int32)

    def __reduce__(self) -> tuple[type, tuple[list[str], Array | None]]:
        # String hashes differ between processes, so the indexes stay behind.
        return Vocabulary, (self.words, self.line_starts)


def _fold(token: str) -> str:
    return token.casefold().replace("’", "'")
