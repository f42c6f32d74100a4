"""The numbering of tokens."""

import sys
from collections.abc import Iterable, Sequence
from functools import cached_property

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
        return self.id(token) != UNKNOWN

    @property
    def words(self) -> list[str]:
        """Every token but the markers: `words[i]` has the id `i + RESERVED`."""
        return self.tokens[RESERVED:]

    def id(self, token: str) -> int:
        """The token's id, or UNKNOWN."""
        (hashes, ids), (wanted,) = self._index, _hashes([token])
        at = hashes.searchsorted(wanted)
        return int(ids[at]) if hashes[at] == wanted else UNKNOWN

    def encode(self, tokens: Sequence[str]) -> Ids:
        hashes, ids = self._index
        wanted = _hashes(tokens)
        order, at = wanted.argsort(), np.empty(len(tokens), np.int64)
        at[order] = hashes.searchsorted(wanted[order])
        return np.where(hashes[at] == wanted, ids[at], np.int32(UNKNOWN))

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
        (wanted,) = _hashes([fold(token)])
        first, last = hashes.searchsorted(wanted), hashes.searchsorted(wanted, "right")
        return sorted(ids[first:last].tolist())

    def subset(self, ids: Array) -> "Vocabulary":
        """A vocabulary of these ids, which are ascending and begin with the markers'."""
        line_starts = None if self.line_starts is None else self.line_starts[ids]
        return Vocabulary(self.decode(ids[RESERVED:].tolist()), line_starts)

    @cached_property
    def nbytes(self) -> int:
        """The strings, and the indexes over them once those are built."""
        return sum(map(sys.getsizeof, self.tokens)) + 40 * len(self)

    @cached_property
    def _index(self) -> tuple[Array, Ids]:
        return _by_hash(self.words)

    @cached_property
    def _caseless(self) -> tuple[Array, Ids]:
        return _by_hash(fold_each(self.words))

    def __reduce__(self) -> tuple[type, tuple[list[str], Array | None]]:
        # String hashes differ between processes, so the indexes stay behind.
        return Vocabulary, (self.words, self.line_starts)


def fold(token: str) -> str:
    """Lower case, with a plain apostrophe, and without the extra dot that Python leaves on a Turkish İ."""
    return token.lower().replace("’", "'").replace("i\u0307", "i")


def fold_each(tokens: list[str]) -> list[str]:
    """One long string is folded much sooner than each token. Only a character token can be a line break."""
    folded = fold("\n".join(tokens)).split("\n")
    return folded if len(folded) == len(tokens) else list(map(fold, tokens))


def _hashes(words: Sequence[str]) -> Array:
    """Python hashes the bytes in memory, which are the same for "on" and "湯". Their lengths differ."""
    hashes, lengths = (np.fromiter(map(each, words), np.int64, len(words)) for each in (hash, len))
    return hashes ^ lengths


def _by_hash(words: Sequence[str]) -> tuple[Array, Ids]:
    """The words' 64-bit hashes in order, with their ids: a fifth of a dict's memory, and faster in bulk.

    A last entry, for UNKNOWN, stops every search.
    """
    hashes = _hashes(words)
    order = hashes.argsort()
    return np.append(hashes[order], np.iinfo(np.int64).max), np.append(order + RESERVED, UNKNOWN).astype(
        np.int32
    )
