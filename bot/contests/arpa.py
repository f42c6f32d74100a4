"""An ARPA file as an entry."""

import numpy as np

from bot.contests.dataset import PLACEHOLDER
from lm.arrays import Floats, Ids
from lm.errors import Refusal
from lm.ngram.model import NgramModel
from lm.ngram.trie import UNSEEN, extend
from lm.text import RESERVED, START, UNKNOWN, Corpus, Vocabulary

MAX_BYTES = 512 << 20  # Unpacked.
PACKING_RATIO, FREE_BYTES = 20, 32 << 20  # Real files pack three to five times.


class ArpaEntry:
    """The file's model, as a distribution over the contest's whole vocabulary."""

    def __init__(self, content: bytes, vocabulary: Vocabulary) -> None:
        max_bytes = min(max(PACKING_RATIO * len(content), FREE_BYTES), MAX_BYTES)
        self._model = model = NgramModel.load_arpa(content, "whitespace", max_bytes)
        foreign = np.flatnonzero(vocabulary.translate(model.vocabulary)[RESERVED:] == UNKNOWN) + RESERVED
        if len(foreign):
            shown = ", ".join(f"“{word[:30]}”" for word in model.vocabulary.decode(foreign[:3].tolist()))
            raise Refusal(
                f"The file has words that are not in the contest's vocabulary ({len(foreign):,} in all): "
                f"{shown}. Train on train.txt as it is, or write {PLACEHOLDER} for such words."
            )
        if not model.normalized:
            raise Refusal(f"{model.notes[0]} Check that context's probabilities and back-off weight.")
        self.omitted = len(vocabulary) - len(model.vocabulary)
        self._sums = model.table().sums()

    def probabilities(self, corpus: Corpus) -> Floats:
        """Omitted words share the unknown word's probability. Each probability is divided by its context's
        sum, so the slack that is allowed for rounding is worth nothing."""
        own = corpus.under(self._model.vocabulary)
        stream = own.with_markers()
        is_event = stream != START
        shares = np.where(stream[is_event] == UNKNOWN, max(self.omitted, 1), 1)
        return self._model.probabilities(own) / (shares * self._sums[self._contexts(stream)[is_event]])

    def _contexts(self, stream: Ids) -> Ids:
        """For each position, the node of the longest context that the file lists before it."""
        longest, ending_here = np.zeros(len(stream), np.int32), stream + np.int32(1)
        for _ in range(1, self._model.order):
            before = np.roll(ending_here, 1)
            longest = np.where(before != UNSEEN, before, longest)
            ending_here = extend(self._model.trie, before, stream)
        return longest
