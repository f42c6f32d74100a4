"""Models side by side: fitted on the same text and tried on the same held-out text."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from lm.arrays import Array
from lm.errors import Refusal
from lm.held_out import passages, split
from lm.model import LanguageModel
from lm.suggestions import Typist
from lm.text import Corpus

MAX_TOKENS = 1_000_000
TYPED_TOKENS = 2_000  # The measures of use need a whole distribution at every token, so they take a sample.
FEWEST_HELD_OUT = 20  # Tokens.
_CHARACTERS_PER_TOKEN = 12  # Ample, for a first cut that needs no tokenising.
_STRETCHES = 200


@dataclass(frozen=True)
class Result:
    perplexity: float | None  # Per word or per character. None if the model gives no probabilities.
    perplexity_known: float | None
    bits_per_character: float | None  # Unknown words pay for their spelling, so any two models compare.
    accuracy: float
    keystrokes_saved: float
    bytes: int
    words_per_second: float  # Scoring the held-out text.


class Trial:
    """One split of a sample of documents. Fit models on `corpus(...)` or `train`, then `measure` them."""

    def __init__(self, documents: Sequence[str], tokens: int = MAX_TOKENS) -> None:
        whole = [passage for passage in chain.from_iterable(map(passages, documents)) if passage.strip()]
        sample = _thinned(whole, np.fromiter(map(len, whole), np.int64), tokens * _CHARACTERS_PER_TOKEN)
        sample = _thinned(sample, _tokens(sample), tokens)
        self.share = sum(map(len, sample)) / max(sum(map(len, whole)), 1)  # Of the documents' characters.
        self.train, self.held_out = split(sample)
        sizes = _tokens(self.held_out)
        self.held_out_tokens = int(sizes.sum())
        self._typed = _thinned(self.held_out, sizes, max(TYPED_TOKENS, sizes.max(initial=0)))
        if (
            self.held_out_tokens < FEWEST_HELD_OUT
            or not self.train
            or not any(map(str.isalnum, "".join(self._typed)))
        ):
            raise Refusal(
                "There is too little text to hold some out and compare models on it. "
                "Add more: a thousand words in a few dozen lines or paragraphs will do."
            )
        self._typist = Typist(self._typed)
        self._corpora: dict[str, Corpus] = {}
        self._held_out: dict[str, Corpus] = {}

    @cached_property
    def train_tokens(self) -> int:
        return len(self.corpus("word").ids)

    def corpus(self, tokenizer: str) -> Corpus:
        """The training text."""
        if tokenizer not in self._corpora:
            self._corpora[tokenizer] = Corpus.from_documents(self.train, tokenizer)
        return self._corpora[tokenizer]

    def measure(self, model: LanguageModel) -> Result:
        use = self._typist.measure(model)
        if model.tokenizer not in self._held_out:
            self._held_out[model.tokenizer] = Corpus.from_documents(self.held_out, model.tokenizer)
        model.evaluate(self._typed[:1])  # Loading kernels must not count as scoring.
        started = time.perf_counter()
        score = model.evaluate(self._held_out[model.tokenizer])
        seconds = time.perf_counter() - started
        score = replace(score, documents=self.held_out)
        return Result(
            score.perplexity if model.normalized else None,
            score.perplexity_known if model.normalized else None,
            score.bits_per_character if model.normalized else None,
            use.accuracy,
            use.keystrokes_saved,
            model.nbytes,
            self.held_out_tokens / seconds,
        )


def _tokens(documents: list[str]) -> Array:
    return np.diff(Corpus.from_documents(documents).document_offsets)


def _thinned(documents: list[str], sizes: Array, limit: int) -> list[str]:
    """As many documents as fit the limit, in order, in stretches from all over the text."""
    if sizes.sum() <= limit:
        return documents
    stretches = np.cumsum(sizes) // max(limit // _STRETCHES, 1)
    order = np.argsort(stretches * 0.6180339887498949 % 1, kind="stable")  # The golden ratio spreads them.
    kept = np.sort(order[np.cumsum(sizes[order]) <= limit])
    return [documents[index] for index in kept.tolist()]
