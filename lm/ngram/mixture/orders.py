"""Kneser-Ney as components: the whole model, and each order's own masses apart.

The gate can thus overrule the model's back-off weights where it knows better.
"""

from dataclasses import dataclass

import numpy as np

from lm.arrays import Floats
from lm.ngram.mixture.passage import Opinion, Passage
from lm.ngram.model import NgramModel
from lm.ngram.scoring import Explanation, explain
from lm.ngram.trie import contexts_after
from lm.text import START

_LEAST_MASS = 0.01  # An order that keeps less than this for itself has no distribution of its own.


@dataclass(frozen=True, eq=False)
class Orders:
    model: NgramModel

    @property
    def names(self) -> list[str]:
        return ["Kneser-Ney", *(f"{order}-grams" for order in range(1, self.model.order + 1))]

    @property
    def nbytes(self) -> int:
        return self.model.nbytes

    def read(self, passage: Passage) -> Opinion:
        model, passage = self.model, passage.lately(self.model.order)
        seen = explained(model, passage)
        own = 1 - seen.backoffs[1:]
        own[own < _LEAST_MASS] = 0
        masses = np.maximum(seen.probabilities[1:] - seen.backoffs[1:] * seen.probabilities[:-1], 0)
        apart = masses / np.maximum(own, _LEAST_MASS)

        def add(distribution: Floats, event: int, weights: Floats) -> None:
            trie, masses = model.trie, model.weights.masses
            history = passage.stream[: passage.events[event]]
            distribution += weights[0] * model.distribution(history)
            distribution += weights[1] * masses[1 : len(distribution) + 1]
            for size, context in enumerate(contexts_after(trie, history, model.order).tolist()):
                if size and (weight := weights[size + 1]):
                    if context < 0:
                        distribution[trie.stream[-context]] += weight
                    else:
                        row = slice(*trie.children[context : context + 2])
                        distribution[trie.tokens[row]] += weight / own[size - 1, event] * masses[row]

        ones = np.ones(len(passage.events))
        stream, events = passage.stream, passage.events
        opening = stream[events - 1] == START
        places = [opening, ~opening & (stream[events - 2] == START)]
        clues = [*np.log1p(seen.context_counts[1:]), *np.log1p(seen.followers[1:]), *own, *places]
        probabilities = [seen.probabilities[-1], seen.probabilities[0], *apart]
        return Opinion(probabilities, [ones, 0.02 * ones, *(0.2 * own)], clues, add)


def explained(model: NgramModel, passage: Passage) -> Explanation:
    """Each order's part in the probability of the passage's events."""
    whole = explain(model.trie, model.weights, model.order, passage.stream)
    skipped = whole.probabilities.shape[1] - len(passage.events)
    return Explanation(*(part[:, skipped:] for part in whole))
