"""The mixture model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lm.arrays import Floats, Ids, Offsets
from lm.copy_guard import CopyGuard
from lm.errors import Refusal
from lm.held_out import split
from lm.model import LanguageModel
from lm.ngram.counts import NgramCounts
from lm.ngram.mixture.clustering import cluster
from lm.ngram.mixture.gate import Gate
from lm.ngram.mixture.guests import Guest
from lm.ngram.mixture.panel import CHARACTERS, WORDS, Panel, Reading, Recipe
from lm.ngram.model import NgramModel
from lm.text import START, Corpus, Documents, Vocabulary, texts_of

MOST_HELD_OUT = 200_000  # Tokens. The gate gains next to nothing from more.
FEWEST_HELD_OUT = 256
_NO_WALLS = np.zeros(0, np.int64)
_UNLEARNED = "There is too little text to learn the mixture's weights from, so it uses fixed ones."


@dataclass(eq=False, repr=False)
class MixtureModel(LanguageModel):
    """A weighted sum of distributions, with weights that depend on the context. Make one with `fit`.

    It reads documents in order, and its caches remember the earlier ones unless `forgetful` is set.
    """

    panel: Panel
    gate: Gate
    notes: tuple[str, ...] = ()
    forgetful: bool = False
    damped: bool = False  # See `focused`.

    def __post_init__(self) -> None:
        self.vocabulary, self.tokenizer = self.panel.ngrams.vocabulary, self.panel.ngrams.tokenizer

    def __repr__(self) -> str:
        types = f"{len(self.vocabulary.words):,} {self.tokenizer} types"
        return f"<MixtureModel: {len(self.components)} components, {types}>"

    @classmethod
    def fit(
        cls,
        documents: Documents,
        held_out: Documents | None = None,
        tokenizer: str = "word",
        *,
        order: int | None = None,
        caches: bool = True,
        others: Sequence[LanguageModel] = (),
    ) -> "MixtureModel":
        """Count the documents, and learn the gate on `held_out`.

        Without `held_out`, the gate learns on the held-out part of `lm.split`, and then all the text is
        counted. `others` join as components; the held-out text should be new to them too.
        """
        if not isinstance(documents, str | Corpus):
            documents = list(documents)
        corpus = Corpus.from_documents(documents, tokenizer)
        tokenizer = corpus.tokenizer
        if any(
            other.tokenizer != tokenizer or not (other.normalized and other.boundaries) for other in others
        ):
            raise Refusal(f"Each of the other models must give probabilities to {tokenizer} tokens and ends.")
        recipe = CHARACTERS if tokenizer == "character" else WORDS
        recipe = replace(
            recipe, order=recipe.order if order is None else order, caches=recipe.caches * caches
        )

        train, lessons = (corpus, held_out) if held_out is not None else _set_aside(documents, corpus)
        panel, clusterings = _count(train, recipe, others)
        lesson = _first_tokens(Corpus.from_documents(lessons, tokenizer), MOST_HELD_OUT)
        if lesson.tokenizer != tokenizer:
            raise Refusal(
                f"The held-out text must be split by the {tokenizer} tokeniser. Pass it as strings."
            )
        gate = _learn_gate(panel, lesson.under(panel.ngrams.vocabulary), caches)
        if train is not corpus:
            sorted_words = panel.ngrams.vocabulary
            del panel, train
            panel, _ = _count(corpus, recipe, others, (sorted_words, clusterings))
        return cls(panel, gate, () if len(lesson.ids) >= FEWEST_HELD_OUT else (_UNLEARNED,))

    @staticmethod
    def estimate_bytes(corpus: Corpus, order: int | None = None) -> int:
        """The memory to allow for fitting, beyond the corpus itself."""
        recipe = CHARACTERS if corpus.tokenizer == "character" else WORDS
        tables = len(corpus.ids) * (12 * len(recipe.skips) + 25 * len(recipe.classes))
        lessons = 1500 * min(len(corpus.ids) // 8, MOST_HELD_OUT)
        return NgramCounts.estimate_bytes(corpus, order or recipe.order) + tables + lessons

    @property
    def components(self) -> list[str]:
        return self.panel.names

    @property
    def nbytes(self) -> int:
        """Without the other models, which their owner keeps."""
        return self.gate.nbytes + sum(expert.nbytes for expert in self.panel.experts)

    @property
    def copy_guard(self) -> CopyGuard | None:
        return self.panel.ngrams.copy_guard

    @property
    def focused(self) -> "MixtureModel":
        """For text that reads well, each word loses as much as it does in Kneser-Ney's focused view."""
        return self if self.panel.guests else replace(self, damped=True)

    def forgetting(self) -> "MixtureModel":
        """The same model, but it scores each document as if it stood alone."""
        return replace(self, forgetful=True)

    def probabilities(self, corpus: Corpus) -> Floats:
        blocks = [(weights * reading.probabilities).sum(axis=1) for reading, weights in self._read(corpus)]
        return np.concatenate(blocks)

    def distributions(self, corpus: Corpus) -> Iterator[Floats]:
        for reading, weights in self._read(corpus):
            for event in range(len(weights)):
                yield reading.distribution(event, weights[event], len(self.vocabulary))

    def distribution(self, history: Ids) -> Floats:
        return self.predictor()(history)

    def predictor(self) -> Callable[[Ids], Floats]:
        read, ngrams = self.panel.reader(), self.panel.ngrams

        def predict(history: Ids) -> Floats:
            reading = read(history)
            distribution = reading.distribution(0, self._weights(reading)[0], len(self.vocabulary))
            if self.damped:
                distribution *= ngrams.focused.distribution(history) / (ngrams.distribution(history) + 1e-300)
            return distribution

        return predict

    def weights(self, history: Ids) -> dict[str, float]:
        """How far the gate trusts each component after this history."""
        weights = self._weights(self.panel.reader()(history))[0]
        return dict(zip(self.components, weights.tolist(), strict=True))

    def leading_components(self, corpus: Corpus) -> list[str]:
        """For each event of a text, the component that gave it the most probability."""
        names, readings = self.components, self._read(corpus.under(self.vocabulary))
        return [
            names[i]
            for reading, weights in readings
            for i in (weights * reading.probabilities).argmax(axis=1)
        ]

    def _weights(self, reading: Reading) -> Floats:
        return self.gate.weights(reading.clues, reading.priors)

    def _read(self, corpus: Corpus) -> Iterator[tuple[Reading, Floats]]:
        for reading in self.panel.read(corpus, _document_starts(corpus) if self.forgetful else _NO_WALLS):
            yield reading, self._weights(reading)


def _set_aside(documents: Documents, corpus: Corpus) -> tuple[Corpus, list[str]]:
    """Training text and held-out text. Text that is itself a training part needs another salt."""
    texts = texts_of(documents)
    for salt in (0, 1):
        train, held_out = split(texts, salt)
        if sum(map(len, held_out)) * 50 > sum(map(len, train)) and any(map(str.strip, train)):
            return Corpus.from_documents(train, corpus.tokenizer), held_out
    return corpus, []


def _count(
    corpus: Corpus,
    recipe: Recipe,
    others: Sequence[LanguageModel],
    sorted_already: tuple[Vocabulary, list[Ids]] | None = None,
) -> tuple[Panel, list[Ids]]:
    """The components, and each clustering of their vocabulary."""
    corpus = corpus.compact()
    if others:
        words = corpus.vocabulary.words + [word for other in others for word in other.vocabulary.words]
        corpus = corpus.under(Vocabulary(dict.fromkeys(words)))
    vocabulary = corpus.vocabulary
    ngrams = NgramModel.fit(corpus, recipe.order, vocabulary=vocabulary if others else None)
    if sorted_already:
        ids = sorted_already[0].translate(vocabulary)
        clusterings = [classes[ids] for classes in sorted_already[1]]
    else:
        scale = min(len(corpus.ids) / 1e6, 1) ** 0.35
        clusterings = cluster(corpus, [max(round(size * scale), 1) for size, _ in recipe.classes])
    guests = [Guest.of(other, vocabulary) for other in others]
    return Panel.count(ngrams, recipe, clusterings, guests), clusterings


def _learn_gate(panel: Panel, held_out: Corpus, caches: bool) -> Gate:
    """The text is read twice, running on and a document at a time: prompts and short texts come alone."""
    readings: Iterable[Reading]
    if len(held_out.ids) < FEWEST_HELD_OUT:
        readings = [panel.reader()(np.array([START], np.int32))]
    else:
        scores = [guest.score(held_out) for guest in panel.guests]
        passes = [_NO_WALLS, _document_starts(held_out)][: 1 + (caches and held_out.document_count > 1)]
        readings = (reading for walls in passes for reading in panel.read(held_out, walls, scores))
    blocks = [(r.clues, r.priors.astype(np.float32), r.probabilities.astype(np.float32)) for r in readings]
    return Gate.fit(*(np.ascontiguousarray(np.concatenate(parts)) for parts in zip(*blocks, strict=True)))


def _document_starts(corpus: Corpus) -> Offsets:
    """Where each document begins in the stream with markers."""
    return corpus.document_offsets + 2 * corpus.document_sentences


def _first_tokens(corpus: Corpus, limit: int) -> Corpus:
    def cut(offsets: Offsets) -> Offsets:
        return np.append(offsets[offsets < limit], limit)

    if len(corpus.ids) <= limit:
        return corpus
    sentences, documents = cut(corpus.sentence_offsets), cut(corpus.document_offsets)
    return replace(corpus, ids=corpus.ids[:limit], sentence_offsets=sentences, document_offsets=documents)
