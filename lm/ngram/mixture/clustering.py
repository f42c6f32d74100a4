"""Word classes by the exchange algorithm (Kneser and Ney 1993).

Each word in turn moves to the class that makes the text likeliest under the class bigram model
P(w | v) = P(class w | class v) · P(w | class w). With f(n) = n log n, that maximises

    Σ f(count(c, d))  −  2 Σ f(count(c))
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from lm.arrays import Array, Ids, Offsets, offsets_of
from lm.compiled import kernel
from lm.text import UNKNOWN, Corpus

RARE = UNKNOWN  # The class of the words seen once or never, which give no evidence to sort them by.
_PASSES = 5
_F = np.arange(1 << 14) * np.log(np.arange(1 << 14).clip(1))


def cluster(corpus: Corpus, sizes: list[int]) -> list[Ids]:
    """For each size, the class of every id. START and END are classes of their own."""
    if not sizes:
        return []
    vocabulary = len(corpus.vocabulary)
    counts = corpus.frequencies
    movable = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts > 1)]
    fixed = np.full(vocabulary, RARE, np.int32)
    fixed[:2] = 0, 1

    stream = corpus.with_markers().astype(np.int64)
    pairs, pair_counts = np.unique(stream[:-1] * vocabulary + stream[1:], return_counts=True)
    left, right = np.divmod(pairs, vocabulary)
    by_right = np.argsort(right, kind="stable")
    followers = offsets_of(np.bincount(left, minlength=vocabulary)), right, pair_counts
    leaders = offsets_of(np.bincount(right, minlength=vocabulary)), left[by_right], pair_counts[by_right]

    def clustering(size: int) -> Ids:
        classes = fixed.copy()
        classes[movable] = RARE + 1 + np.arange(len(movable)) % size
        table = np.zeros((RARE + 1 + size,) * 2, np.int64)
        np.add.at(table, (classes[left], classes[right]), pair_counts)
        totals = table.sum(axis=1)
        table = table.astype(np.int32)
        transposed = table.T.copy()
        for _ in range(_PASSES):
            _exchange(classes, movable, counts, followers, leaders, table, transposed, totals, _F)
        used = np.bincount(classes) > 0
        used[: RARE + 1] = True
        return (np.cumsum(used, dtype=np.int32) - 1)[classes]

    with ThreadPoolExecutor(2) as threads:  # The last and largest takes longer than the others together.
        return list(threads.map(clustering, sizes[::-1]))[::-1]


@kernel(inline="always")
def _f(count: int, known: Array) -> float:
    return known[count] if count < len(known) else count * np.log(count)


@kernel
def _tally(word: int, neighbours: tuple[Offsets, Array, Array], classes: Ids, by_class: Array) -> int:
    """Count the word's neighbours by class, and return how often it is its own neighbour."""
    offsets, words, counts = neighbours
    by_class.fill(0)
    repeats = 0
    for pair in range(offsets[word], offsets[word + 1]):
        if words[pair] == word:
            repeats = counts[pair]
        else:
            by_class[classes[words[pair]]] += counts[pair]
    return repeats


@kernel
def _shift(table: Array, home: int, row: Array, column: Array, repeats: int, sign: int) -> None:
    """Add a word's pairs to its class, or take them away."""
    for other in range(len(table)):
        table[home, other] += sign * row[other]
        if column[other]:
            table[other, home] += sign * column[other]
    table[home, home] += sign * repeats


@kernel
def _add_gains(gains: Array, table: Array, added: Array, known: Array) -> None:
    for other in range(len(table)):
        extra = added[other]
        if extra:
            for home in range(len(table)):
                gains[home] += _f(table[other, home] + extra, known) - _f(table[other, home], known)


@kernel
def _exchange(
    classes: Ids,
    movable: Array,
    counts: Array,
    followers: tuple[Offsets, Array, Array],
    leaders: tuple[Offsets, Array, Array],
    table: Array,
    transposed: Array,
    totals: Array,
    known: Array,
) -> None:
    """Move each word once. `table[c, d]` counts class d after class c."""
    size = len(table)
    after, before, gains = np.zeros(size, np.int32), np.zeros(size, np.int32), np.zeros(size)
    for word in movable:
        repeats = _tally(word, followers, classes, after)
        _tally(word, leaders, classes, before)
        for sign in range(-1, 2, 2):  # Leave the old class, then join the best one.
            home = classes[word]
            _shift(table, home, after, before, repeats, sign)
            _shift(transposed, home, before, after, repeats, sign)
            totals[home] += sign * counts[word]
            if sign > 0:
                break
            for new in range(size):
                # The word's row and column meet in the diagonal cell, which gains from both at once.
                cell = table[new, new]
                gains[new] = _f(cell + after[new] + before[new] + repeats, known) + _f(cell, known)
                gains[new] -= _f(cell + after[new], known) + _f(cell + before[new], known)
                gains[new] -= 2 * (_f(totals[new] + counts[word], known) - _f(totals[new], known))
            _add_gains(gains, transposed, after, known)
            _add_gains(gains, table, before, known)
            classes[word] = best = RARE + 1
            for new in range(RARE + 2, size):
                if gains[new] > gains[best]:
                    classes[word] = best = new
