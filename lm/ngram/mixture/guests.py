"""A model fitted elsewhere, such as the GRU, as one more component."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lm.arrays import Array, Floats, Ids
from lm.model import LanguageModel
from lm.ngram.mixture.passage import Opinion
from lm.text import Corpus, Vocabulary


@dataclass(frozen=True, eq=False)
class Guest:
    """The mixture knows all of its guest's tokens. Those that the guest lacks share its unknown token."""

    model: LanguageModel
    own_ids: Ids  # The guest's id for each of the mixture's.
    shares: Floats

    @classmethod
    def of(cls, model: LanguageModel, vocabulary: Vocabulary) -> "Guest":
        own_ids = model.vocabulary.translate(vocabulary)
        return cls(model, own_ids, 1 / np.bincount(own_ids)[own_ids])

    @property
    def name(self) -> str:
        return type(self.model).__name__.removesuffix("Model").upper()

    def score(self, corpus: Corpus) -> Floats:
        """Two rows: each event's probability, and its distribution's entropy in bits, if the model tells."""
        own = corpus.under(self.model.vocabulary)
        if predictions := getattr(self.model, "predictions", None):
            probabilities, entropies = predictions(own)
        else:
            probabilities = self.model.probabilities(own)
            entropies = np.zeros(len(probabilities))
        return np.array([probabilities * self.shares[corpus.with_markers(start=False)], entropies])

    def predictor(self) -> Callable[[Ids], tuple[Floats, float]]:
        """From a growing history to the next distribution, and its entropy as `score` gives it."""
        predict, tells_entropy = self.model.predictor(), hasattr(self.model, "predictions")

        def translated(history: Ids) -> tuple[Floats, float]:
            own = predict(self.own_ids[history])
            own /= own.sum()
            entropy = float(-own @ np.log2(own + 1e-300)) if tells_entropy else 0.0
            return own[self.own_ids] * self.shares, entropy

        return translated


def opinion(probabilities: Array, entropies: Array, distribution_at: Callable[[int], Floats]) -> Opinion:
    def add(distribution: Floats, event: int, weights: Floats) -> None:
        distribution += weights[0] * distribution_at(event)

    return Opinion([probabilities], [np.ones(len(probabilities))], [entropies, np.log(entropies + 0.05)], add)
