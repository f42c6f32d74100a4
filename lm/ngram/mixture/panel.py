"""The components together: which there are, and what they say of a text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from lm.arrays import Array, Floats, Ids, Offsets
from lm.ngram.mixture import guests
from lm.ngram.mixture.caches import Caches
from lm.ngram.mixture.classes import Classes
from lm.ngram.mixture.guests import Guest
from lm.ngram.mixture.orders import Orders
from lm.ngram.mixture.passage import Expert, Opinion, Passage
from lm.ngram.mixture.skipgrams import SkipGrams
from lm.ngram.model import NgramModel
from lm.text import END, Corpus

# A long text is read in blocks, and the caches reach this far back before a block.
BLOCK = 1 << 16
MEMORY = 1 << 15


@dataclass(frozen=True)
class Recipe:
    order: int
    skips: tuple[tuple[int, ...], ...]
    classes: tuple[tuple[int, int], ...]  # How many for a million tokens, and the order of their n-grams.
    caches: tuple[tuple[int, float], ...]  # Order and span.


WORDS = Recipe(
    order=5,
    skips=((2,), (1, 3), (2, 3), (1, 4)),
    classes=((64, 5), (200, 4), (600, 3)),
    caches=((1, 15), (1, 150), (2, 40), (2, 400), (2, 5000), (3, 2000), (4, 5000)),
)
CHARACTERS = Recipe(
    order=8,
    skips=(),
    classes=(),
    caches=((1, 100), (2, 300), (3, 60), (3, 2000), (4, 1000), (5, 200), (5, 3000), (7, 5000), (12, 10000)),
)


@dataclass(frozen=True, eq=False)
class Reading:
    """Every opinion of one passage. The matrices have a row for each event."""

    opinions: list[Opinion]

    @property
    def probabilities(self) -> Floats:
        return np.array([column for opinion in self.opinions for column in opinion.probabilities]).T

    @property
    def priors(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log([column for opinion in self.opinions for column in opinion.priors]).T

    @property
    def clues(self) -> Array:
        return np.array([column for opinion in self.opinions for column in opinion.clues], np.float32).T

    def distribution(self, event: int, weights: Floats, types: int) -> Floats:
        distribution, first = np.zeros(types), 0
        for opinion in self.opinions:
            opinion.add(distribution, event, weights[first : first + len(opinion.priors)])
            first += len(opinion.priors)
        return distribution


@dataclass(frozen=True, eq=False)
class Panel:
    ngrams: NgramModel
    experts: list[Expert]
    guests: list[Guest]

    @classmethod
    def count(
        cls, ngrams: NgramModel, recipe: Recipe, clusterings: Sequence[Ids], guests: list[Guest]
    ) -> "Panel":
        """Count the other components in the text of a Kneser-Ney model."""
        experts: list[Expert] = [Orders(ngrams)]
        experts += [
            SkipGrams.count(ngrams.trie.stream, len(ngrams.vocabulary), skip) for skip in recipe.skips
        ]
        for classes, (_, order) in zip(clusterings, recipe.classes, strict=True):
            experts.append(Classes.count(ngrams, classes, order, cached=bool(recipe.caches)))
        if recipe.caches:
            experts.append(Caches(recipe.caches))
        return cls(ngrams, experts, guests)

    @property
    def names(self) -> list[str]:
        return [name for expert in self.experts for name in expert.names] + [g.name for g in self.guests]

    def read(
        self, corpus: Corpus, walls: Offsets, scores: Sequence[Floats] | None = None
    ) -> Iterator[Reading]:
        """The corpus's events, a block at a time. `scores` spares the guests from scoring it again."""
        stream, done = corpus.with_markers(), 0
        scores = [guest.score(corpus) for guest in self.guests] if scores is None else scores
        predictors = [guest.predictor() for guest in self.guests]
        for first in range(0, len(stream), BLOCK):
            start = _remembered_from(first)
            passage = Passage(stream[start : first + BLOCK], first - start, walls - start)
            opinions = [expert.read(passage) for expert in self.experts]
            for score, predict in zip(scores, predictors, strict=True):
                probabilities, entropies = score[:, done : done + len(passage.events)]
                at = partial(_predict_at, predict, stream, start + passage.events)
                opinions.append(guests.opinion(probabilities, entropies, at))
            done += len(passage.events)
            yield Reading(opinions)

    def reader(self) -> Callable[[Ids], Reading]:
        """From a growing history to a reading of the one event after it."""
        predictors = [guest.predictor() for guest in self.guests]

        def read(history: Ids) -> Reading:
            remembered = history[_remembered_from(len(history)) :]
            passage = Passage(np.append(remembered, np.int32(END)), len(remembered))  # Any token will do.
            opinions = [expert.read(passage) for expert in self.experts]
            for predict in predictors:
                distribution, entropy = predict(history)
                opinions.append(guests.opinion(np.zeros(1), np.array([entropy]), [distribution].__getitem__))
            return Reading(opinions)

        return read


def _remembered_from(position: int) -> int:
    return max(position - position % BLOCK - MEMORY, 0)


def _predict_at(
    predict: Callable[[Ids], tuple[Floats, float]], stream: Ids, positions: Array, event: int
) -> Floats:
    return predict(stream[: positions[event]])[0]
