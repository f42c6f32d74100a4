"""A corpus that keeps changing, such as a chat. Only the documents that are new get tokenised."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lm.arrays import Array, Bytes, Offsets, offsets_of
from lm.compiled import kernel
from lm.text.corpus import Corpus
from lm.text.sentences import Words, split_sentences
from lm.text.vocabulary import RESERVED, UNKNOWN


@dataclass(frozen=True, eq=False)
class Draft:
    corpus: Corpus  # Always what `Corpus.from_documents` gives for the same documents, id for id.
    marks: Bytes

    @classmethod
    def of(cls, documents: Sequence[str]) -> "Draft":
        return cls._of_words(split_sentences(documents))

    @classmethod
    def _of_words(cls, words: Words) -> "Draft":
        return cls(Corpus.of_words(words), words.marks)

    @property
    def nbytes(self) -> int:
        return self.corpus.nbytes + self.marks.nbytes

    def revised(self, order: Offsets, added: Sequence[str]) -> "Draft":
        """The documents with these numbers, where the added ones are numbered on from the present ones."""
        old, new = self.corpus, split_sentences(added)
        new_ids = old.vocabulary.encode(new.spellings)
        unknown = np.flatnonzero(new_ids == UNKNOWN)
        new_ids[unknown] = len(old.vocabulary) + np.arange(len(unknown))
        spellings = old.vocabulary.words + [new.spellings[index] for index in unknown.tolist()]

        offsets = np.append(old.document_offsets, len(old.ids) + new.document_offsets[1:])
        chosen = offsets_of(np.diff(offsets)[order])
        ids = _gathered(np.append(old.ids, new_ids[new.ids - RESERVED]), offsets[order], chosen)
        marks = _gathered(np.append(self.marks, new.marks), offsets[order], chosen)
        return self._of_words(Words(spellings, ids, marks, chosen).renumbered())


@kernel
def _gathered(values: Array, starts: Offsets, offsets: Offsets) -> Array:
    """Stretch i is copied from `starts[i]` to `offsets[i]`."""
    gathered = np.empty(offsets[-1], values.dtype)
    for stretch, start in enumerate(starts):
        for index in range(offsets[stretch], offsets[stretch + 1]):
            gathered[index] = values[start + index - offsets[stretch]]
    return gathered
