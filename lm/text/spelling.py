"""What it costs to spell out a token that a model does not know."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from lm.arrays import Array, Floats, offsets_of
from lm.text.vocabulary import Vocabulary

_tables: WeakKeyDictionary[Vocabulary, Array] = WeakKeyDictionary()


def spelling_bits(tokens: Sequence[str], vocabulary: Vocabulary, tokenizer: str) -> Floats:
    """The bits for each token's UTF-8 bytes.

    A character takes 8 a byte. A word, and the space that ends it, is spelled by a byte bigram
    model of the words that are known.
    """
    lengths = np.array([len(token.encode()) for token in tokens], np.int64)
    if tokenizer == "character" or not tokens:
        return 8 * lengths.astype(np.float64)
    if vocabulary not in _tables:
        _tables[vocabulary] = _bigram_bits(vocabulary.words)
    return np.add.reduceat(
        _tables[vocabulary][_byte_pairs(tokens)], offsets_of(lengths + 1)[:-1], dtype=float
    )


def _byte_pairs(words: Sequence[str]) -> Array:
    data = np.frombuffer(" ".join(["", *words, ""]).encode(), np.uint8)
    return data[:-1].astype(np.int32) * 256 + data[1:]


def _bigram_bits(words: Sequence[str]) -> Array:
    counts = np.bincount(_byte_pairs(words), minlength=256 * 256).reshape(256, 256)
    unigram = (counts.sum(axis=0) + 1) / (counts.sum() + 256)
    bigram = (counts + 16 * unigram) / (counts.sum(axis=1, keepdims=True) + 16)
    return -np.log2(bigram, dtype=np.float32).ravel()
