"""Several corpora's n-gram models speaking as one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from lm.arrays import Floats, Ids
from lm.copy_guard import CopyGuard
from lm.errors import Refusal
from lm.model import LanguageModel
from lm.ngram.model import NgramModel
from lm.ngram.trie import UNSEEN, contexts_after
from lm.text import UNKNOWN, Corpus, Vocabulary

# In `focused`, a part's weight is multiplied by this, by the length of the longest context that it has seen.
FAMILIARITY = (1e-9, 0.3, 1.0)


@dataclass(eq=False, repr=False)
class Blend(LanguageModel):
    """Linear interpolation over the union of the parts' vocabularies: P(w | h) = Σ weight_i P_i(w | h)."""

    parts: tuple[NgramModel, ...]
    weights: Floats
    vocabulary: Vocabulary
    tokenizer: str
    guard: CopyGuard
    own_ids: tuple[Ids, ...]  # For each part, the id here of each of its ids.
    part_ids: tuple[Ids, ...]  # And the other way.
    boundaries: bool = True
    is_focused: bool = False

    @classmethod
    def of(cls, parts: Sequence[NgramModel], weights: Sequence[float] | None = None) -> "Blend":
        if len({(part.tokenizer, part.boundaries) for part in parts}) != 1:
            raise Refusal("A blend needs at least one model, all with the same tokeniser and boundaries.")
        vocabulary = Vocabulary(dict.fromkeys(chain.from_iterable(part.vocabulary.words for part in parts)))
        own_ids = tuple(vocabulary.translate(part.vocabulary) for part in parts)
        part_ids = tuple(part.vocabulary.translate(vocabulary) for part in parts)
        stream = np.concatenate([ids[part.trie.stream] for part, ids in zip(parts, own_ids, strict=True)])
        tokenizer, boundaries = parts[0].tokenizer, parts[0].boundaries
        guard = CopyGuard.of_stream(stream, vocabulary, tokenizer)
        blend = cls(tuple(parts), np.empty(0), vocabulary, tokenizer, guard, own_ids, part_ids, boundaries)
        return blend.weighted([1.0] * len(parts) if weights is None else weights)

    def __post_init__(self) -> None:
        self.normalized = all(part.normalized for part in self.parts)

    def weighted(self, weights: Sequence[float]) -> "Blend":
        """The same parts in other proportions."""
        if len(weights) != len(self.parts) or not all(0 < weight < math.inf for weight in weights):
            raise Refusal("A blend needs one weight above 0 for each of its parts.")
        return replace(self, weights=np.array(weights, np.float64) / sum(weights))

    @property
    def copy_guard(self) -> CopyGuard:
        return self.guard

    @property
    def nbytes(self) -> int:
        held = [*self.parts, *self.own_ids, *self.part_ids, self.vocabulary, self.guard]
        return sum(each.nbytes for each in held)  # type: ignore[attr-defined]

    @cached_property
    def focused(self) -> "Blend":
        """A part that has not seen the last words would derail the sentence, so it waits its turn."""
        return replace(self, parts=tuple(part.focused for part in self.parts), is_focused=True)

    def distribution(self, history: Ids) -> Floats:
        blended = np.zeros(len(self.vocabulary))
        for part, weight, own_ids, part_ids in zip(
            self.parts, self.weights, self.own_ids, self.part_ids, strict=True
        ):
            recent = part_ids[history[-part.order :]]
            weights = part.distribution(recent)
            if self.is_focused and (total := weights.sum()) > 0:
                weight *= _familiarity(part, recent) / total
            blended[own_ids] += weight * weights
        return blended

    def probabilities(self, corpus: Corpus) -> Floats:
        events = corpus.with_markers(start=False) if self.boundaries else corpus.ids
        blended = np.zeros(len(events))
        for part, weight, part_ids in zip(self.parts, self.weights, self.part_ids, strict=True):
            scored = part.probabilities(replace(corpus, vocabulary=part.vocabulary, ids=part_ids[corpus.ids]))
            blended += weight * scored * ((part_ids[events] != UNKNOWN) | (events == UNKNOWN))
        return blended


def _familiarity(part: NgramModel, history: Ids) -> float:
    if len(history) and history[-1] == UNKNOWN:
        return FAMILIARITY[0]
    contexts = contexts_after(part.trie, history, part.order)
    return FAMILIARITY[2] if len(contexts) < 3 or contexts[2] != UNSEEN else FAMILIARITY[1]
