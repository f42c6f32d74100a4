"""Writing an ARPA file."""

from collections.abc import Iterator

import numpy as np

from lm.arrays import Array, Bytes, Offsets, offsets_of
from lm.compiled import kernel
from lm.ngram.arpa.spelling import escaped
from lm.ngram.table import Table
from lm.ngram.trie import parents
from lm.text import Vocabulary

LOG_ZERO = -99.0
_BLOCK = 1 << 16  # Lines.
_NUMBER_BYTES = 12


def arpa_blocks(table: Table, vocabulary: Vocabulary, tokenizer: str) -> Iterator[bytes]:
    """The file's bytes, a few megabytes at a time."""
    words = [word.encode() for word in escaped(vocabulary)]
    spellings, starts = np.frombuffer(b"".join(words), np.uint8), offsets_of(map(len, words))
    sizes = np.diff(table.trie.levels)[1:].tolist()
    orders = [order for order, size in enumerate(sizes, 1) if size]
    counts = "".join(f"ngram {order}={sizes[order - 1]}\n" for order in orders)
    yield f"# tokenizer: {tokenizer}\n\\data\\\n{counts}".encode()

    parent_of = np.concatenate([[0], *(parents(table.trie, order) for order in orders)], dtype=np.int32)
    for order in orders:
        yield f"\n\\{order}-grams:\n".encode()
        level = table.nodes(order)
        for first in range(level.start, level.stop, _BLOCK):
            nodes = np.arange(first, min(first + _BLOCK, level.stop))
            probabilities = np.minimum(_log10(table.probabilities[nodes]), 0)
            backoffs = _log10(table.backoffs[nodes] if order < orders[-1] else np.ones(len(nodes)))
            ngrams = np.empty((len(nodes), order), np.int32)
            for column in reversed(range(order)):
                ngrams[:, column], nodes = table.trie.tokens[nodes], parent_of[nodes]
            size = (starts[ngrams + 1] - starts[ngrams] + 1).sum() + len(ngrams) * 2 * _NUMBER_BYTES
            text = np.empty(size, np.uint8)
            yield text[: _write_lines(text, probabilities, ngrams, backoffs, spellings, starts)].tobytes()
    yield b"\n\\end\\\n"


def _log10(values: Array) -> Array:
    return np.log10(np.maximum(values.astype(np.float64), 10**LOG_ZERO))


@kernel
def _write_lines(
    text: Bytes, probabilities: Array, ngrams: Array, backoffs: Array, spellings: Bytes, starts: Offsets
) -> int:
    at = 0
    for line in range(len(ngrams)):
        at = _write_number(text, at, probabilities[line])
        for column in range(ngrams.shape[1]):
            text[at] = ord(" ") if column else ord("\t")
            at += 1
            for index in range(starts[ngrams[line, column]], starts[ngrams[line, column] + 1]):
                text[at] = spellings[index]
                at += 1
        if backoffs[line] != 0:
            text[at] = ord("\t")
            at = _write_number(text, at + 1, backoffs[line])
        text[at] = ord("\n")
        at += 1
    return at


@kernel
def _write_number(text: Bytes, at: int, value: float) -> int:
    """A number below 100 in size, with six decimals."""
    digits = int(abs(value) * 1e6 + 0.5)
    if value < 0 and digits:
        text[at] = ord("-")
        at += 1
    end = at + (9 if digits >= 10_000_000 else 8)
    for place in range(end - 1, at - 1, -1):
        if place == end - 7:
            text[place] = ord(".")
        else:
            text[place] = ord("0") + digits % 10
            digits //= 10
    return end
