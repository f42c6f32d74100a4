"""Counting every n-gram of a corpus, by sorting its positions one token deeper at a time."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from lm.arrays import Array, Ids, offsets_of
from lm.compiled import kernel
from lm.cores import usable_cores
from lm.errors import Refusal
from lm.ngram.trie import Trie
from lm.prefetch import AHEAD, prefetch
from lm.sorting import radix_sorted
from lm.text import START, Corpus, Documents, Vocabulary

MAX_ORDER = 8
MAX_TOKENS = 250_000_000  # Nodes are numbered in 31 bits, even at the highest order.

# Positions are sorted in batches that fit the processor's cache. A sort key packs a context's rank
# in the batch, the next token and the position's index in the batch: 14 + 31 + 15 bits at most, or
# 31 + 28 for a batch of one context.
_BATCH = 1 << 14
_LARGE = 1 << 20  # Tokens from which threads pay.


@dataclass(frozen=True, eq=False, repr=False)
class NgramCounts:
    """The counts up to some order. Any number of models, of that order or lower, can share them."""

    vocabulary: Vocabulary
    tokenizer: str
    order: int
    boundaries: bool
    trie: Trie
    # How many different tokens were seen before each n-gram below the highest order. Nothing comes
    # before the start of a sentence, so there every occurrence counts.
    continuations: Ids
    in_tails: tuple[int, ...]  # For each order from 0, the number of n-grams that have no node.

    @classmethod
    def count(
        cls,
        documents: Documents,
        order: int,
        tokenizer: str = "word",
        boundaries: bool = True,
        vocabulary: Vocabulary | None = None,
    ) -> "NgramCounts":
        """Count the documents' n-grams.

        With `boundaries=False` they are one unbroken stream. A given vocabulary is frozen: other
        tokens are counted as unknown, and its tokens stay outcomes even if they never occur.
        """
        check_order(order)
        corpus = Corpus.from_documents(documents, tokenizer)
        if not len(corpus.ids):
            raise Refusal("There is no text to learn from. Give at least one word.")
        if len(corpus.ids) + 2 * corpus.sentence_count > MAX_TOKENS:
            raise Refusal(f"An n-gram model takes at most {MAX_TOKENS:,} tokens. Use a part of the text.")
        corpus = corpus.compact() if vocabulary is None else corpus.under(vocabulary)
        stream = corpus.with_markers(closed=True) if boundaries else np.append(corpus.ids, np.int32(START))
        return cls.of_stream(stream, corpus.vocabulary, corpus.tokenizer, order, boundaries)

    @classmethod
    def of_stream(
        cls,
        stream: Ids,
        vocabulary: Vocabulary,
        tokenizer: str,
        order: int,
        boundaries: bool,
        tails: bool = True,
    ) -> "NgramCounts":
        """Count a stream of ids that one more START closes."""
        trie, continuations = _build(stream, len(vocabulary), order, tails)
        lengths = np.diff(np.flatnonzero(stream == START)) if boundaries else np.array([len(stream) - 1])
        in_tails = [0, 0]
        for size in range(2, order + 1):
            in_nodes = _occurrences(trie.counts[trie.levels[size] : trie.levels[size + 1]])
            in_tails.append(int(np.maximum(lengths - size + 1, 0).sum()) - in_nodes)
        return cls(vocabulary, tokenizer, order, boundaries, trie, continuations, tuple(in_tails))

    @staticmethod
    def estimate_bytes(corpus: Corpus, order: int, smoothing: str = "kneser-ney") -> int:
        """The memory to allow for fitting a model, beyond the corpus itself: about twice the usual peak."""
        positions, possible = (
            len(corpus.ids) + 2 * corpus.sentence_count,
            float(len(corpus.vocabulary)) ** order,
        )
        counting = 16 * positions + 26 * min(positions * min(0.6 * (order - 1), 1 + 0.13 * order), possible)
        if smoothing == "interpolation":  # It counts a second time.
            counting *= 2
        if smoothing == "good-turing":  # It needs a node for every n-gram.
            counting += 36 * min(positions * (order - 1), possible)
        return int(counting) + 100 * len(corpus.vocabulary) + 2_000_000

    def without_tails(self, order: int) -> "NgramCounts":
        """The same counts with a node for every n-gram, for work that treats each one apart."""
        return self.of_stream(
            self.trie.stream, self.vocabulary, self.tokenizer, order, self.boundaries, False
        )

    @property
    def nbytes(self) -> int:
        arrays = *self.trie, self.continuations
        return sum(array.nbytes for array in arrays) + self.vocabulary.nbytes


def check_order(order: int) -> None:
    if not isinstance(order, int | np.integer) or not 1 <= order <= MAX_ORDER:
        raise Refusal(f"order must be a whole number from 1 to {MAX_ORDER}.")


def _build(stream: Ids, types: int, order: int, tails: bool) -> tuple[Trie, Ids]:
    """Each thread takes the n-grams that begin with some of the tokens, and about as many positions."""
    positions, sizes = _positions_by_token(stream, types)
    cores = min(usable_cores(), 4) if len(stream) > _LARGE else 1
    offsets = offsets_of(sizes)
    cuts = np.unique([0, *offsets.searchsorted(np.arange(1, cores) * len(positions) // cores), types])
    groups = [positions[offsets[first] : offsets[last]] for first, last in pairwise(cuts)]

    def branches(first: int, last: int, group: Ids) -> _Builder:
        builder = _Builder(stream, types, order, tails)
        builder.add(1, np.arange(first, last, dtype=np.int32), sizes[first:last], group)
        return builder

    with ThreadPoolExecutor(cores) as threads:
        each = threads.map if cores > 1 else map
        parts = [builder.columns for builder in each(branches, cuts[:-1], cuts[1:], groups)]
        del positions, groups
        # By column, then by order, with the threads' pieces one after another.
        columns = [
            [list(chain(*level)) for level in zip(*column, strict=True)]
            for column in zip(*parts, strict=True)
        ]
        del parts
        levels = offsets_of([1, *(sum(map(len, pieces)) for pieces in columns[0])])
        roots = [START], [len(stream) - 1], [0], [1, types]
        tokens, counts, continuations, children = each(_joined, roots, columns)
    return Trie(levels, tokens, np.cumsum(children, out=children), counts, stream), continuations


class _Builder:
    """Collects the trie's arrays in pieces: a list of them for each order."""

    def __init__(self, stream: Ids, types: int, order: int, tails: bool) -> None:
        self.stream, self.order, self.tails = stream, order, tails
        self.token_bits = (types - 1).bit_length()
        self.stamps = np.zeros(types + 1, np.int64)
        self.columns: list[list[list[Ids]]] = [[[] for _ in range(order)] for _ in range(4)]
        self.tokens, self.counts, self.continuations, self.children = self.columns

    def add(self, order: int, tokens: Ids, sizes: Ids, positions: Ids) -> None:
        """Add n-grams of one order, and all that extend them. `positions` holds a group for each."""
        self.tokens[order - 1].append(tokens)
        self.counts[order - 1].append(_counts(positions, sizes, order, self.tails))
        if order == self.order:
            return
        for batch_sizes, batch in _batches(sizes, positions):
            continuations, children, longer = _extend(
                self.stream, batch, batch_sizes, order, self.tails, self.stamps, self.token_bits
            )
            self.continuations[order - 1].append(continuations)
            self.children[order - 1].append(children)
            self.add(order + 1, *longer)


def _batches(sizes: Ids, positions: Ids) -> Iterator[tuple[Ids, Ids]]:
    """Whole groups: at most _BATCH of them with at most _BATCH positions, or one larger group alone."""
    if max(len(sizes), len(positions)) <= _BATCH:
        yield sizes, positions
        return
    offsets, first = offsets_of(sizes), 0
    while first < len(sizes):
        fitting = int(offsets.searchsorted(offsets[first] + _BATCH, "right")) - 1
        last = min(max(fitting, first + 1), first + _BATCH)
        yield sizes[first:last], positions[offsets[first] : offsets[last]]
        first = last


def _joined(head: list[int], levels: list[list[Ids]]) -> Ids:
    joined = np.concatenate([head, *(part for parts in levels for part in parts)], dtype=np.int32)
    levels.clear()
    return joined


@kernel
def _positions_by_token(stream: Ids, types: int) -> tuple[Ids, Ids]:
    """A counting sort: the positions in a group for each token, and the groups' sizes."""
    positions, sizes = np.empty(len(stream) - 1, np.int32), np.zeros(types, np.int32)
    for position in range(len(positions)):
        sizes[stream[position]] += 1
    cursors = np.zeros(types, np.int32)
    for token in range(1, types):
        cursors[token] = cursors[token - 1] + sizes[token - 1]
    for position in range(len(positions)):
        prefetch(positions, cursors[stream[min(position + AHEAD, len(positions))]])
        token = stream[position]
        positions[cursors[token]] = position
        cursors[token] += 1
    return positions, sizes


@kernel
def _occurrences(counts: Ids) -> int:
    total = 0
    for node in range(len(counts)):
        total += max(counts[node], 1)
    return total


@kernel
def _counts(positions: Ids, sizes: Ids, order: int, tails: bool) -> Ids:
    """`positions` holds where each n-gram begins, in groups of these sizes: one group an n-gram."""
    counts, first = np.empty(len(sizes), np.int32), 0
    for node, size in enumerate(sizes):
        counts[node] = -(positions[first] + order) if tails and size == 1 else size
        first += size
    return counts


@kernel
def _extend(
    stream: Ids, positions: Ids, sizes: Ids, order: int, tails: bool, stamps: Array, token_bits: int
) -> tuple[Ids, Ids, tuple[Ids, Ids, Ids]]:
    """For a batch of n-grams: their continuations, their numbers of children, and those children."""
    index_bits, children = _bit_length(len(positions)), np.zeros(len(sizes), np.int32)
    node_shift = index_bits + token_bits
    continuations = _continuations(stream, positions, sizes, stamps)
    keys = _sort_keys(stream, positions, sizes, order, tails, index_bits, node_shift)
    keys = radix_sorted(keys, index_bits, node_shift + _bit_length(len(sizes) - 1))
    return continuations, children, _group(keys, positions, index_bits, token_bits, children)


@kernel(inline="always")
def _bit_length(number: int) -> int:
    return math.frexp(float(number))[1]


@kernel
def _continuations(stream: Ids, positions: Ids, sizes: Ids, stamps: Array) -> Ids:
    """A token is new to a group unless it bears the group's stamp. The last stamp is the latest given."""
    continuations, first = np.empty(len(sizes), np.int32), 0
    stamp = stamps[-1]
    for node, size in enumerate(sizes):
        different = size
        if size > 1 and stream[positions[first]] != START:
            stamp += 1
            for index in range(first, first + size):
                prefetch(stream, positions[min(index + AHEAD, len(positions) - 1)])
                before = stream[positions[index] - 1]
                different -= stamps[before] == stamp
                stamps[before] = stamp
        continuations[node] = different
        first += size
    stamps[-1] = stamp
    return continuations


@kernel
def _sort_keys(
    stream: Ids, positions: Ids, sizes: Ids, order: int, tails: bool, index_bits: int, node_shift: int
) -> Array:
    keys, count, first = np.empty(len(positions), np.int64), 0, 0
    for node, size in enumerate(sizes):
        if size > 1 or not tails:
            for index in range(first, first + size):
                prefetch(stream, positions[min(index + AHEAD, len(positions) - 1)] + order)
                token = stream[positions[index] + order]
                keys[count] = node << node_shift | token << index_bits | index
                count += token != START
        first += size
    return keys[:count]


@kernel
def _group(
    keys: Array, positions: Ids, index_bits: int, token_bits: int, children: Ids
) -> tuple[Ids, Ids, Ids]:
    """Each run of sorted keys with the same context and token is an n-gram of the next order."""
    ordered = np.empty(len(keys), np.int32)
    tokens, sizes = np.empty(len(keys), np.int32), np.zeros(len(keys), np.int32)
    node = previous = -1
    for index, key in enumerate(keys):
        ngram = key >> index_bits
        node += ngram != previous
        children[ngram >> token_bits] += ngram != previous
        ordered[index] = positions[key - (ngram << index_bits)]
        tokens[node] = ngram & (1 << token_bits) - 1
        sizes[node] += 1
        previous = ngram
    return tokens[: node + 1].copy(), sizes[: node + 1], ordered
