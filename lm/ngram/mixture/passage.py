"""A stretch of text as the components read it, and the form of their answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from lm.arrays import Array, Flags, Floats, Ids, Offsets
from lm.compiled import kernel
from lm.text import START, UNKNOWN

Pattern = tuple[int, ...]  # Distances back from a token: (1, 3) is the last token and the last but two.

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(eq=False)
class Passage:
    """A stream of ids, `START a b END START c`. The part before `first` is only remembered, not predicted."""

    stream: Ids
    first: int = 0
    walls: Offsets = field(default_factory=lambda: np.zeros(0, np.int64))  # No memory reaches past these.
    _links: dict[Pattern, Ids] = field(default_factory=dict)

    @cached_property
    def events(self) -> Array:
        """The positions to predict."""
        return self.first + np.flatnonzero(self.stream[self.first :] != START)

    @cached_property
    def tokens(self) -> Ids:
        return self.stream[self.events]

    @cached_property
    def memorable(self) -> Flags:
        """Unknown words stay out of the caches, or any gibberish would predict any other."""
        return (self.stream != START) & (self.stream != UNKNOWN)

    def lately(self, reach: int) -> "Passage":
        """The same events, with only `reach` tokens before them."""
        start = max(self.first - reach, 0)
        return Passage(self.stream[start:], self.first - start)

    def keys(self, pattern: Pattern) -> Array:
        """For each position, a hash of the tokens that the pattern picks from its sentence."""
        return _keys(self.stream, sum(1 << distance for distance in pattern))

    def links(self, pattern: Pattern) -> Ids:
        """For each position, the last one before it that has the same key, or -1."""
        if pattern not in self._links:
            self._links[pattern] = _links(self.keys(pattern), self.walls)
        return self._links[pattern]


class Opinion(NamedTuple):
    """What an expert says of a passage. Each array has an item for each event.

    Only `probabilities` may depend on the token that is predicted.
    """

    probabilities: list[Array]  # One array for each of the expert's components.
    priors: list[Array]  # Likewise: its weight before the gate's say; 0 where it has no distribution.
    clues: list[Array]  # Anything that tells the gate how sure the expert is.
    add: Callable[[Floats, int, Floats], None]  # To a distribution, those of one event times their weights.


class Expert(Protocol):
    """A family of components."""

    @property
    def names(self) -> list[str]: ...

    @property
    def nbytes(self) -> int: ...

    def read(self, passage: Passage) -> Opinion: ...


@kernel
def _keys(stream: Ids, distances: int) -> Array:
    """Bit d of `distances` picks the token d back. Before a sentence there is only START."""
    keys = np.empty(len(stream), np.uint64)
    opened = 0
    for position in range(len(stream)):
        if stream[position] == START:
            opened = position
        key, distance = np.uint64(0), 0
        while distances >> distance:
            if distances >> distance & 1:
                token = stream[position - distance] if position - distance >= opened else START
                key = (key ^ key >> np.uint64(29) ^ np.uint64(token + 1)) * _MULTIPLIER
            distance += 1
        keys[position] = key
    return keys


@kernel
def _links(keys: Array, walls: Offsets) -> Ids:
    bits = 1
    while 1 << bits < 2 * len(keys):
        bits += 1
    latest, links = np.full(1 << bits, -1, np.int32), np.empty(len(keys), np.int32)
    wall = passed = 0
    for position in range(len(keys)):
        while passed < len(walls) and walls[passed] <= position:
            wall, passed = walls[passed], passed + 1
        slot = np.int64(keys[position] >> np.uint64(64 - bits))
        while latest[slot] >= 0 and keys[latest[slot]] != keys[position]:
            slot = (slot + 1) & (len(latest) - 1)
        links[position] = latest[slot] if latest[slot] >= wall else -1
        latest[slot] = position
    return links
