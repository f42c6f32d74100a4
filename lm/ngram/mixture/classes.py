"""Class n-grams: predict the kind of word, then the word (Brown et al. 1992).

    P(w | h) = P(class w | the classes of h) · P(w | class w)

The first factor is Kneser-Ney. The second comes in two forms: by the corpus's counts, and by recent
use (Kuhn and De Mori 1990), so that a name just mentioned is expected only where a name fits:

    P'(w | c) = (recent(w) + a · P(w | c)) / (recent(c) + a)
"""

from dataclasses import dataclass

import numpy as np

from lm.arrays import Floats, Ids
from lm.ngram.counts import NgramCounts
from lm.ngram.mixture.caches import recall, recent
from lm.ngram.mixture.orders import explained
from lm.ngram.mixture.passage import Opinion, Passage
from lm.ngram.model import NgramModel
from lm.text import RESERVED, Vocabulary

_SPAN = 200
_STRENGTH = 0.5  # a.
_UNSEEN_COUNT = 0.01  # Gives the unknown word a place in its class.


@dataclass(frozen=True, eq=False)
class Classes:
    classes: Ids  # Each id's class.
    shares: Floats  # P(w | class w).
    model: NgramModel
    cached: bool

    @classmethod
    def count(cls, words: NgramModel, classes: Ids, order: int, cached: bool) -> "Classes":
        """Count the classes in the text of a word model."""
        stream = words.trie.stream
        counts = np.bincount(stream, minlength=len(classes)).clip(_UNSEEN_COUNT)
        vocabulary = Vocabulary(map(str, range(RESERVED, classes.max() + 1)))
        ngrams = NgramCounts.of_stream(classes[stream], vocabulary, words.tokenizer, order, boundaries=True)
        shares = counts / np.bincount(classes, counts)[classes]
        return cls(classes, shares, NgramModel.from_counts(ngrams), cached)

    @property
    def names(self) -> list[str]:
        count = len(self.model.vocabulary.words)  # It is 0 if every word is in the unknown word's class.
        name = f"{count} classes" if count > 1 else "word classes"
        return [name, f"{name} with cache"][: 1 + self.cached]

    @property
    def nbytes(self) -> int:
        return self.classes.nbytes + self.shares.nbytes + self.model.nbytes

    def read(self, passage: Passage) -> Opinion:
        kinds = Passage(self.classes[passage.stream], passage.first, passage.walls)
        kinds.memorable = passage.memorable
        seen = explained(self.model, kinds.lately(self.model.order))
        shares = [self.shares[passage.tokens]]
        if self.cached:
            uses = recent(passage, (0,), _SPAN) + _STRENGTH * shares[0]
            shares.append(uses / (recent(kinds, (0,), _SPAN) + _STRENGTH))

        def add(distribution: Floats, event: int, weights: Floats) -> None:
            likely = self.model.distribution(kinds.stream[: kinds.events[event]])
            by_counts = weights[0] * likely
            if self.cached:
                tokens, uses = recall(passage, (), _SPAN, event)
                their_classes = self.classes[tokens]
                by_use = weights[1] * likely / (np.bincount(their_classes, uses, len(likely)) + _STRENGTH)
                np.add.at(distribution, tokens, by_use[their_classes] * uses)
                by_counts += _STRENGTH * by_use
            distribution += by_counts.take(self.classes) * self.shares

        return Opinion(
            [seen.probabilities[-1] * share for share in shares],
            [np.full(len(share), 0.2) for share in shares],
            [*np.log1p(seen.context_counts[-2:]), *seen.backoffs[-2:]],
            add,
        )
