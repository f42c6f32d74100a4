"""The n-gram model."""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from lm.arrays import Array, Floats, Ids
from lm.copy_guard import CopyGuard
from lm.errors import Refusal
from lm.model import LanguageModel
from lm.ngram.arpa.reading import MAX_BYTES, read_arpa
from lm.ngram.arpa.writing import arpa_blocks
from lm.ngram.counts import NgramCounts, check_order
from lm.ngram.drawing import draw_rows, draw_tokens, first_uses
from lm.ngram.estimation import Estimation
from lm.ngram.lambdas import fit_lambdas
from lm.ngram.scoring import Explanation, explain, score
from lm.ngram.smoothers import Smoothing
from lm.ngram.table import SUM_TOLERANCE, Table
from lm.ngram.trie import UNSEEN, Trie, contexts_after, occurrences
from lm.ngram.weights import ADD, INTERPOLATE, Weights, distribution_after
from lm.sampling import Rules
from lm.text import Corpus, Documents, Vocabulary

# What `focused` multiplies the back-off weight by, for each length of context.
WORD_DAMPING = (1.0, 0.0, 0.01, 0.15, 0.5, 1.0, 1.0, 1.0)
CHARACTER_DAMPING = (1.0, 0.0, 0.0, 0.0, 0.03, 0.1, 0.3, 0.5)


def default_order(corpus: Corpus) -> int:
    """The order whose text reads best: any higher and a corpus of this size is mostly recited."""
    tokens = len(corpus.ids)
    if corpus.tokenizer == "character":
        return 4 if tokens < 3_000 else 6 if tokens < 50_000 else 8
    return 2 if tokens < 1_000 else 3 if tokens < 20_000 else 4


class Row(NamedTuple):
    """What was seen after one context: its conditional frequency distribution."""

    context: Ids
    ids: Ids  # Ascending.
    counts: Array  # All 1 in a model read from a file.
    backoff: float


@dataclass(eq=False, repr=False)
class NgramModel(LanguageModel):
    """Predicts a token from the `order - 1` before it. Make one with `fit`, `from_counts` or `load_arpa`."""

    vocabulary: Vocabulary
    tokenizer: str
    order: int
    trie: Trie
    weights: Weights
    smoothing: Smoothing | None = None  # With the lambdas that were fitted. None if read from a file.
    boundaries: bool = True
    discounts: dict[int, tuple[float, ...]] = field(default_factory=dict)  # By order, for counts from 1.
    notes: tuple[str, ...] = ()
    damping: Floats | None = None  # See `focused`.

    def __post_init__(self) -> None:
        name = self.smoothing.name if self.smoothing else None
        self.normalized, self.guarded_by_default = name != "backoff", name != "mle"
        self._damping = np.ones(self.order) if self.damping is None else self.damping

    def __repr__(self) -> str:
        name = self.smoothing.name if self.smoothing else "ARPA"
        return (
            f"<NgramModel: order {self.order}, {name}, {len(self.vocabulary.words):,} {self.tokenizer} types>"
        )

    @classmethod
    def fit(
        cls,
        documents: Documents,
        order: int | None = None,
        smoothing: str = "kneser-ney",
        tokenizer: str = "word",
        *,
        boundaries: bool = True,
        vocabulary: Vocabulary | None = None,
        discount: float | None = None,
        k: float | None = None,
        alpha: float | None = None,
        lambdas: Sequence[float] | None = None,
        held_out: Documents | None = None,
    ) -> "NgramModel":
        """Count (see `NgramCounts.count`) and smooth (see `from_counts`)."""
        corpus = Corpus.from_documents(documents, tokenizer)
        counts = NgramCounts.count(
            corpus,
            default_order(corpus) if order is None else order,
            boundaries=boundaries,
            vocabulary=vocabulary,
        )
        del corpus
        return cls.from_counts(
            counts, order, smoothing, discount=discount, k=k, alpha=alpha, lambdas=lambdas, held_out=held_out
        )

    @classmethod
    def from_counts(
        cls,
        counts: NgramCounts,
        order: int | None = None,
        smoothing: str = "kneser-ney",
        *,
        discount: float | None = None,
        k: float | None = None,
        alpha: float | None = None,
        lambdas: Sequence[float] | None = None,
        held_out: Documents | None = None,
    ) -> "NgramModel":
        """Smooth counts, which the model shares rather than copies.

        `discount` is for kneser-ney and absolute, `k` for laplace and `alpha` for backoff.
        Interpolation takes `lambdas`, or fits them on `held_out` or on a tenth of the counted text.
        """
        order = counts.order if order is None else order
        check_order(order)
        if order > counts.order:
            raise Refusal(f"These counts go up to order {counts.order}. Count again with order={order}.")
        method, notes = Smoothing(smoothing, discount, k, alpha, lambdas).checked(order), []
        if smoothing == "interpolation" and lambdas is None:
            stream = None
            if held_out is not None:
                corpus = Corpus.from_documents(held_out, counts.tokenizer).under(counts.vocabulary)
                stream = corpus.with_markers() if counts.boundaries else corpus.ids
            if (fitted := fit_lambdas(counts, order, stream)) is None:
                notes.append("There is too little text to fit the lambdas on, so they are equal.")
            method = replace(method, lambdas=fitted or (1 / (order + 1),) * (order + 1))
        if smoothing == "good-turing":
            counts = counts.without_tails(order)
        estimation = Estimation(counts, order, method)
        weights = estimation.weights()
        return cls(
            counts.vocabulary, counts.tokenizer, order, counts.trie, weights, method, counts.boundaries,
            estimation.discounts, (*notes, *estimation.notes),
        )  # fmt: skip

    @classmethod
    def load_arpa(
        cls, source: str | Path | bytes, tokenizer: str | None = None, max_bytes: int = MAX_BYTES
    ) -> "NgramModel":
        """Read an ARPA file, plain or gzip, from a path or from its bytes.

        The tokeniser is the one named in a file of ours, else "whitespace". If the probabilities
        after some context do not sum to 1, `normalized` is false and a note names that context.
        """
        try:
            with BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
                table, vocabulary, named = read_arpa(file, max_bytes)
        except OSError as error:
            raise Refusal(f"The ARPA file cannot be read: {error.strerror}. Check its path.") from None
        model = cls(vocabulary, tokenizer or named or "whitespace", table.order, table.trie, table.weights)
        context, total = table.worst_sum()
        if not abs(total - 1) <= SUM_TOLERANCE:
            where = f"after “{' '.join(vocabulary.decode(context))}”" if context else "of the 1-grams"
            model.normalized, model.notes = False, (f"The probabilities {where} sum to {total:.6g}, not 1.",)
        return model

    def save_arpa(self, target: str | Path | BinaryIO) -> None:
        """Write an ARPA file, compressed if the path ends in ".gz"."""
        blocks = arpa_blocks(self.table(), self.vocabulary, self.tokenizer)
        if not isinstance(target, str | Path):
            return target.writelines(blocks)
        path = Path(target)
        with gzip.open(path, "wb", compresslevel=4) if path.suffix == ".gz" else path.open("wb") as file:
            file.writelines(blocks)

    def pruned(self, min_count: int = 1, max_ngrams: int | None = None) -> "NgramModel":
        """A smaller back-off model, without the n-grams seen less often than `min_count`.

        With `max_ngrams` it keeps that many, those that matter most. It still sums to 1.
        """
        table = self.table().pruned(min_count, max_ngrams)
        return NgramModel(self.vocabulary, self.tokenizer, table.order, table.trie, table.weights)

    def table(self) -> Table:
        """The model in back-off form, with a node for every n-gram."""
        if self.smoothing is None:
            return Table.of(self.trie, self.weights)
        if not self.normalized or (self.weights.rule == ADD and self.order > 1) or not self.boundaries:
            reason = (
                f"{self.smoothing.name} is not one" if self.boundaries else "they need sentence boundaries"
            )
            raise Refusal(f"ARPA files hold normalised back-off models, and {reason}. Try the defaults.")
        counts = NgramCounts.of_stream(
            self.trie.stream, self.vocabulary, self.tokenizer, self.order, True, False
        )
        return Table.of(counts.trie, Estimation(counts, self.order, self.smoothing).weights())

    @property
    def own_nbytes(self) -> int:
        """The memory beyond that of the counts, with the copy guard's."""
        guard = CopyGuard.filter_bytes(len(self.trie.stream)) + 4 * len(self.vocabulary)
        return self.weights.masses.nbytes + self.weights.backoffs.nbytes + guard

    @property
    def nbytes(self) -> int:
        return self.own_nbytes + sum(array.nbytes for array in self.trie) + self.vocabulary.nbytes

    @cached_property
    def copy_guard(self) -> CopyGuard | None:
        stream = self.trie.stream
        return CopyGuard.of_stream(stream, self.vocabulary, self.tokenizer) if len(stream) else None

    @cached_property
    def focused(self) -> "NgramModel":
        """Smoothing pays in perplexity, but a word drawn from the unigrams derails a sentence.

        For generation, then, this view never backs off that far from a context that it has seen,
        and seldom to the bigrams. Add-k has no orders to prefer.
        """
        if self.weights.rule == ADD:
            return replace(self)
        damping = CHARACTER_DAMPING if self.tokenizer == "character" else WORD_DAMPING
        return replace(self, damping=np.array(damping[: self.order]))

    def distribution(self, history: Ids) -> Floats:
        return distribution_after(
            self.trie, self.weights, contexts_after(self.trie, history, self.order), self._damping
        )

    def probabilities(self, corpus: Corpus) -> Floats:
        return score(self.trie, self.weights, self.order, self.stream_of(corpus))

    def explain(self, documents: Documents) -> Explanation:
        """Each order's part in the score of each event that `evaluate` scores."""
        corpus = Corpus.from_documents(documents, self.tokenizer).under(self.vocabulary)
        return explain(self.trie, self.weights, self.order, self.stream_of(corpus))

    def rows(self, history: Ids) -> list[Row]:
        """The rows of the history's contexts that were seen, from the empty context up."""
        trie, rows = self.trie, []
        for size, context in enumerate(contexts_after(trie, history, self.order).tolist()):
            tokens = history[len(history) - size :]
            if context < 0:
                backoff = self.weights.tail_backoffs[size]
                rows.append(Row(tokens, trie.stream[[-context]], np.ones(1, np.int32), float(backoff)))
            elif size == 0 or (context != UNSEEN and trie.children[context] < trie.children[context + 1]):
                nodes = np.arange(trie.children[context] + (size == 0), trie.children[context + 1])
                counts = occurrences(trie, nodes)
                seen, backoff = counts > 0, self.weights.backoffs[context]
                rows.append(Row(tokens, trie.tokens[nodes[seen]], counts[seen], float(backoff)))
        return rows

    def break_ties(self, history: Ids, ids: Array) -> Array:
        """As in NLTK, the token that the corpus first has after this context wins."""
        seen = np.flatnonzero(contexts_after(self.trie, history, self.order))
        context = history[len(history) - (seen[-1] if len(seen) else 0) :]
        return ids[
            np.argsort(first_uses(self.trie.stream, context, len(self.vocabulary))[ids], kind="stable")
        ]

    def draw(self, history: Ids, limit: int, rules: Rules) -> Ids:
        if not self._draws_by_order(rules):
            return super().draw(history, limit, rules)
        stream = np.concatenate([history, np.empty(limit, np.int32)])
        length = draw_tokens(self.trie, self.weights, self._damping, rules, stream, len(history))
        return stream[len(history) : length]

    def draw_each(self, histories: Sequence[Ids], limit: int, rules: Rules) -> list[Ids]:
        """`draw` after each history, in one call of the kernel."""
        if not self._draws_by_order(rules):
            return [self.draw(history, limit, rules) for history in histories]
        given = list(map(len, histories))
        streams, lengths = (
            np.empty((len(given), max(given, default=0) + limit), np.int32),
            np.array(given, np.int64),
        )
        for stream, history in zip(streams, histories, strict=True):
            stream[: len(history)] = history
        draw_rows(self.trie, self.weights, self._damping, rules, streams, lengths, limit)
        rows = zip(streams, given, lengths.tolist(), strict=True)
        return [stream[first:length] for stream, first, length in rows]

    def _draws_by_order(self, rules: Rules) -> bool:
        whole = not rules.top_k and rules.top_p == 1
        return self.weights.rule == INTERPOLATE and 0 < rules.temperature <= 1 and whole
