"""Skip-grams: contexts with a gap, which still match when the word in the gap is new.

    P(w | h) = (c(hw) - D) / (c(h) - D · N1+(h ·))

There is no backing off: the gate gives the discounted mass to the other components.
"""

from dataclasses import dataclass

import numpy as np

from lm.arrays import Array, Floats, Ids, offsets_of
from lm.ngram.mixture.passage import Opinion, Passage, Pattern
from lm.text import START

_DISCOUNT = 0.85


@dataclass(frozen=True, eq=False)
class SkipGrams:
    """An entry holds a context's hash in its high bits and the token that followed in its low bits.

    Should two contexts share a hash, they share a row, and that is still a distribution.
    """

    pattern: Pattern
    token_mask: np.uint64
    entries: Array  # Sorted.
    counted_before: Ids  # The sum of the counts of the entries before each.

    @classmethod
    def count(cls, stream: Ids, types: int, pattern: Pattern) -> "SkipGrams":
        mask = np.uint64((1 << types.bit_length()) - 1)
        uses = Passage(stream).keys(pattern) & ~mask | stream.astype(np.uint64)
        entries, counts = np.unique(uses[stream != START], return_counts=True)
        return cls(pattern, mask, entries, offsets_of(counts).astype(np.int32))

    @property
    def names(self) -> list[str]:
        places = range(max(self.pattern), 0, -1)
        return ["skip-gram " + "".join("x" if distance in self.pattern else "_" for distance in places)]

    @property
    def nbytes(self) -> int:
        return self.entries.nbytes + self.counted_before.nbytes

    def read(self, passage: Passage) -> Opinion:
        passage, mask, before = passage.lately(max(self.pattern)), self.token_mask, self.counted_before
        contexts = passage.keys(self.pattern)[passage.events] & ~mask
        wanted = contexts | passage.tokens.astype(np.uint64)
        order = np.argsort(wanted)  # Searches in order stay in the processor's cache.
        first, last, found, past = bounds = np.empty((4, len(order)), np.int64)
        bounds[::2, order] = self.entries.searchsorted([contexts[order], wanted[order]])
        bounds[1::2, order] = self.entries.searchsorted([contexts[order] | mask, wanted[order]], "right")

        total = before[last] - before[first]
        kept = total - _DISCOUNT * (last - first)
        probability = (before[past] - before[found] - _DISCOUNT * (past - found)) / np.maximum(kept, 1e-9)
        trust = kept / np.maximum(total, 1)

        def add(distribution: Floats, event: int, weights: Floats) -> None:
            if weights[0]:
                tokens = (self.entries[first[event] : last[event]] & mask).view(np.int64)
                counts = np.diff(before[first[event] : last[event] + 1])
                distribution[tokens] += (counts - _DISCOUNT) * (weights[0] / kept[event])

        return Opinion([probability], [0.1 * trust], [np.log1p(total), trust], add)
