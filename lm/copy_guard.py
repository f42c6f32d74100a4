"""Keeps a model from reciting its corpus.

Generated text may hold no run of `window` tokens from the corpus, and no sentence of it. Hashes of
both are kept in a Bloom filter, which never misses a copy and wrongly refuses about one token in 200.
"""

from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lm.arrays import Array, Ids
from lm.compiled import kernel
from lm.errors import Refusal
from lm.text import END, START, Corpus, Documents, Vocabulary

WINDOWS = {"word": 9, "whitespace": 9, "character": 40}
_BASE = np.uint64(0x9E3779B97F4A7C15)  # A run's hash is its ids as digits in this base, modulo 2**64.


class Filter(NamedTuple):
    """A guard as kernels take it, for one model's ids."""

    bits: Array
    window: int  # 0 lets everything through.
    corpus_ids: Ids  # The guard's id for each of the model's.


NO_FILTER = Filter(np.zeros(1, np.uint64), 0, np.zeros(1, np.int32))


class CopyGuard:
    """Knows what is in a corpus. It serves any model that has the same tokeniser."""

    def __init__(self, documents: Documents, tokenizer: str = "word", window: int | None = None) -> None:
        corpus = Corpus.from_documents(documents, tokenizer)
        self._index(corpus.with_markers(), corpus.vocabulary, corpus.tokenizer, window)

    @classmethod
    def of_stream(cls, stream: Ids, vocabulary: Vocabulary, tokenizer: str) -> "CopyGuard":
        """A guard that shares a model's stream of ids instead of keeping its own."""
        guard = cls.__new__(cls)
        guard._index(stream, vocabulary, tokenizer, None)
        return guard

    def _index(self, stream: Ids, vocabulary: Vocabulary, tokenizer: str, window: int | None) -> None:
        self.window = WINDOWS[tokenizer] if window is None else window
        if self.window < 2:
            raise Refusal("The copy guard's window must be at least 2 tokens.")
        self.vocabulary, self.tokenizer, self._stream = vocabulary, tokenizer, stream
        self._bits = np.zeros(self.filter_bytes(len(stream)) // 8, np.uint64)
        _add_all(self._bits, stream, self.window)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_filters"}

    @cached_property
    def _filters(self) -> WeakKeyDictionary[Vocabulary, Filter]:
        return WeakKeyDictionary()

    @staticmethod
    def filter_bytes(tokens: int) -> int:
        return 2 * tokens + 8192

    @property
    def nbytes(self) -> int:
        return self._bits.nbytes + self._stream.nbytes

    def filter_for(self, vocabulary: Vocabulary, tokenizer: str) -> Filter:
        if tokenizer != self.tokenizer:
            raise Refusal(f"This model needs a copy guard made with the {tokenizer} tokeniser.")
        if vocabulary not in self._filters:
            same = vocabulary is self.vocabulary
            ids = (
                np.arange(len(vocabulary), dtype=np.int32) if same else self.vocabulary.translate(vocabulary)
            )
            self._filters[vocabulary] = Filter(self._bits, self.window, ids)
        return self._filters[vocabulary]

    def longest_run(self, text: str) -> int:
        """The most tokens in a row that the text shares with a sentence of the corpus. Exact."""
        corpus = Corpus.from_documents([text], self.tokenizer).under(self.vocabulary)
        ids = corpus.with_markers(start=False)
        ids[ids == END] = -1  # It matches nothing, so a run ends with its sentence.
        return _longest_run(self._stream, ids)

    def __contains__(self, text: str) -> bool:
        """Whether each of the text's sentences is in the corpus, whole or as a part of one. Exact."""
        corpus = Corpus.from_documents([text], self.tokenizer).under(self.vocabulary)
        sentences = map(corpus.sentence, range(corpus.sentence_count))
        return len(corpus.ids) > 0 and all(_longest_run(self._stream, ids) == len(ids) for ids in sentences)


def shows_copy(guard: Filter, vocabulary: Vocabulary, text: str, given: int = 0) -> bool:
    """Whether words as they are shown complete a window or a sentence, after their first `given` tokens.

    Mending brackets and quotation marks adds and drops tokens, which can make a copy of what was drawn.
    """
    return _has_copy(guard, Corpus.from_documents([text]).under(vocabulary).with_markers(), given)


@kernel
def _has_copy(guard: Filter, stream: Ids, given: int) -> bool:
    first = seen = 0
    for position, token in enumerate(stream):
        if token == START:
            first = position + 1
        elif token == END:
            if seen > given and is_corpus_sentence(guard, stream[first:position]):
                return True
        else:
            seen += 1
            if seen > given and would_copy(guard, stream, position, token):
                return True
    return False


@kernel
def would_copy(guard: Filter, history: Ids, length: int, token: int) -> bool:
    """Whether the token, after `history[:length]`, completes a window of the corpus."""
    first = length - guard.window + 1
    if guard.window == 0 or first < 0 or token == END:
        return False
    run = np.uint64(0)
    for position in range(first, length):
        if history[position] == START:
            return False
        run = run * _BASE + np.uint64(guard.corpus_ids[history[position]])
    return _holds(guard.bits, run * _BASE + np.uint64(guard.corpus_ids[token]))


@kernel(nogil=False)  # It takes far less time than getting the lock back.
def is_corpus_sentence(guard: Filter, sentence: Ids) -> bool:
    """Whether these ids, without markers, are a whole sentence of the corpus."""
    if guard.window == 0:
        return False
    run = np.uint64(END)
    for token in sentence:
        run = run * _BASE + np.uint64(guard.corpus_ids[token])
    return _holds(guard.bits, run)


@kernel(inline="always")
def _place(run: np.uint64, words: int) -> tuple[np.uint64, np.uint64]:
    """A word of the filter and four bits in it."""
    mixed = (run ^ run >> np.uint64(31)) * _BASE
    mixed = (mixed ^ mixed >> np.uint64(29)) * _BASE
    mask = np.uint64(0)
    for shift in range(8, 32, 6):
        mask |= np.uint64(1) << (mixed >> np.uint64(shift) & np.uint64(63))
    return (mixed >> np.uint64(32)) * np.uint64(words) >> np.uint64(32), mask


@kernel
def _holds(bits: Array, run: np.uint64) -> bool:
    word, mask = _place(run, len(bits))
    return bits[word] & mask == mask


@kernel
def _power(exponent: int) -> np.uint64:
    result = np.uint64(1)
    for _ in range(exponent):
        result *= _BASE
    return result


@kernel
def _add_all(bits: Array, stream: Ids, window: int) -> None:
    oldest = _power(window)
    run, sentence, length = np.uint64(0), np.uint64(END), 0
    for position, token in enumerate(stream):
        if token <= END:
            if token == END:
                word, mask = _place(sentence, len(bits))
                bits[word] |= mask
            run, sentence, length = np.uint64(0), np.uint64(END), 0
            continue
        run, sentence, length = (
            run * _BASE + np.uint64(token),
            sentence * _BASE + np.uint64(token),
            length + 1,
        )
        if length > window:
            run -= oldest * np.uint64(stream[position - window])
        if length >= window:
            word, mask = _place(run, len(bits))
            bits[word] |= mask


@kernel
def _longest_run(stream: Ids, text: Ids) -> int:
    """One pass over the stream, looking for ever longer runs of the text."""
    longest = position = 0
    while longest < len(text):
        position = _find_any_run(stream, position, text, longest + 1)
        if position < 0:
            break
        longest += 1
    return longest


@kernel
def _find_any_run(stream: Ids, start: int, text: Ids, length: int) -> int:
    """Where, from `start` on, the stream first has `length` tokens in a row of the text (Rabin-Karp)."""
    oldest = _power(length)
    heads = np.full(4 * len(text) + 4096, -1, np.int32)  # Chains of the text's runs, by hash.
    links = np.empty(len(text), np.int32)
    run = np.uint64(0)
    for end in range(len(text)):
        run = (
            run * _BASE
            + np.uint64(text[end])
            - (oldest * np.uint64(text[end - length]) if end >= length else np.uint64(0))
        )
        if end >= length - 1:
            slot = (run * _BASE >> np.uint64(32)) * np.uint64(len(heads)) >> np.uint64(32)
            links[end], heads[slot] = heads[slot], end
    run = np.uint64(0)
    for end in range(start, len(stream)):
        run = run * _BASE + np.uint64(stream[end])
        if end - start >= length:
            run -= oldest * np.uint64(stream[end - length])
        candidate = heads[(run * _BASE >> np.uint64(32)) * np.uint64(len(heads)) >> np.uint64(32)]
        while candidate >= 0 and end - start >= length - 1:
            same = 0
            while same < length and stream[end - same] == text[candidate - same]:
                same += 1
            if same == length:
                return end - length + 1
            candidate = links[candidate]
    return -1
