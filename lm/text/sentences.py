"""The default tokeniser: words, grouped in sentences.

The rules of `words` run once on each distinct chunk of text; a kernel then spells the corpus out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lm.arrays import Array, Bytes, Flags, Ids, Offsets
from lm.compiled import kernel
from lm.text.chunks import BLANK_LINE, DOCUMENT_END, SHORT_LINE, SPACE, split_bytes, split_documents
from lm.text.spacing import CLOSERS, OPENERS
from lm.text.tokenized import Tokenized
from lm.text.vocabulary import RESERVED
from lm.text.words import STOPS, split_chunks

# What a token means for the end of a sentence.
OTHER, LOWER_CASE, CAPITAL, OPENER, CLOSER, FULL_STOP, STOP = range(7)
NOTHING, LINE, SENTENCE = range(3)  # What a token begins.
LONGEST_PARAGRAPH = 1000  # Words.


def role(token: str) -> int:
    first = token[0]
    if first.isalnum():
        return LOWER_CASE if first.islower() else CAPITAL if first.isupper() else OPENER
    if token in OPENERS:
        return OPENER
    if token in CLOSERS:
        return CLOSER
    if not token.strip(STOPS):
        return FULL_STOP if token in (".", "。") else STOP
    return CAPITAL if first in "'’_*" and token[1:2].isupper() else OTHER


class Words(NamedTuple):
    spellings: list[str]  # In order of first use; the first has the id RESERVED.
    ids: Ids
    marks: Bytes  # What each token begins.
    document_offsets: Offsets

    def renumbered(self) -> "Words":
        """With the spellings put in order of first use, less those that have none. `ids` is overwritten."""
        used = _renumber(self.ids, RESERVED + len(self.spellings))
        return self._replace(spellings=list(map(self.spellings.__getitem__, (used - RESERVED).tolist())))

    def line_starts(self) -> Array | None:
        """See `Vocabulary`. Verse is told from wrapped prose by the capitals that begin its lines."""
        uses = _uses(self.ids, self.marks, RESERVED + len(self.spellings))
        at_line_start = uses[LINE].copy()
        seen = np.flatnonzero(at_line_start)
        at_line_start[seen] *= (
            np.array([role(self.spellings[i]) for i in (seen - RESERVED).tolist()]) == CAPITAL
        )
        inside = uses[NOTHING] + uses[LINE]
        if at_line_start.sum() <= max(0.6 * uses[LINE].sum(), 0.005 * inside.sum()):
            return None
        return (at_line_start / np.maximum(inside, 1)).astype(np.float32)


def split_sentences(documents: Sequence[str]) -> Words:
    chunks = split_documents(documents)
    pretokenized = np.fromiter((isinstance(text, Tokenized) for text in documents), np.bool_, len(documents))

    # An entry is a distinct chunk to be split or, after all of those, one to be kept whole.
    types = len(chunks.spellings)
    entries = chunks.ids - RESERVED
    to_split, to_keep = chunks.spellings, []
    if pretokenized.any():
        entries[np.repeat(pretokenized, np.diff(chunks.document_offsets))] += types
        used = np.zeros(2 * types, np.bool_)
        used[entries] = True
        entries = (np.cumsum(used, dtype=np.int32) - 1)[entries]
        spellings = np.array(chunks.spellings, object)
        to_split, to_keep = spellings[used[:types]].tolist(), spellings[used[types:]].tolist()
    lines = split_chunks(to_split) + "\n".join([*to_keep, ""])
    pieces = split_bytes(lines.encode().replace(b"\n", DOCUMENT_END))

    roles = np.array([OTHER] * RESERVED + list(map(role, pieces.spellings)), np.uint8)
    total = int(np.diff(pieces.document_offsets).astype(np.int32)[entries].sum())
    ids, marks = np.empty(total, np.int32), np.empty(total, np.uint8)
    document_offsets = np.zeros(len(documents) + 1, np.int64)
    _spell_out(
        entries, chunks.gaps, chunks.document_offsets, pretokenized, pieces.ids, pieces.document_offsets,
        roles, ids, marks, document_offsets,
    )  # fmt: skip
    words = Words(pieces.spellings, ids, marks, document_offsets)
    return words.renumbered() if to_split and to_keep else words


@kernel
def _renumber(ids: Ids, types: int) -> Ids:
    """Number the tokens in order of first use, and return the old id of each."""
    new_ids, old_ids, count = np.zeros(types, np.int32), np.empty(types, np.int32), 0
    for position, token in enumerate(ids):
        if not new_ids[token]:
            new_ids[token], old_ids[count] = RESERVED + count, token
            count += 1
        ids[position] = new_ids[token]
    return old_ids[:count]


@kernel
def _uses(ids: Ids, marks: Bytes, types: int) -> Array:
    """How often each token bears each mark."""
    uses = np.zeros((3, types), np.int32)
    for position, token in enumerate(ids):
        uses[marks[position], token] += 1
    return uses


@kernel
def _spell_out(
    entries: Ids,
    gaps: Bytes,
    entry_offsets: Offsets,
    pretokenized: Flags,
    pieces: Ids,
    piece_offsets: Offsets,
    roles: Bytes,
    ids: Ids,
    marks: Bytes,
    document_offsets: Offsets,
) -> None:
    """Write each entry's tokens, and mark those that begin a sentence or a line."""
    count = 0
    for document in range(len(pretokenized)):
        first, last, stop = entry_offsets[document], entry_offsets[document + 1], OTHER
        # A paragraph that ends in punctuation is prose, however narrowly it was wrapped.
        prose = False
        if 0 < last - first <= LONGEST_PARAGRAPH:
            start, end = piece_offsets[entries[last - 1]], piece_offsets[entries[last - 1] + 1]
            prose = start < end and roles[pieces[end - 1]] >= CLOSER  # A no-break space has no pieces.
        for index in range(first, last):
            gap = gaps[index]
            for piece in range(piece_offsets[entries[index]], piece_offsets[entries[index] + 1]):
                token = pieces[piece]
                kind = roles[token]
                begins = count == document_offsets[document]
                if not begins and (gap != SPACE or stop != OTHER):
                    begins = (
                        gap != SPACE if pretokenized[document] else _begins_sentence(stop, gap, kind, prose)
                    )
                marks[count] = SENTENCE if begins else NOTHING if gap == SPACE else LINE
                if kind >= FULL_STOP:
                    stop = kind
                elif kind != CLOSER:
                    stop = OTHER
                ids[count] = token
                count, gap = count + 1, SPACE
        document_offsets[document + 1] = count


@kernel(inline="always")
def _begins_sentence(stop: int, gap: int, kind: int, prose: bool) -> bool:
    if gap == BLANK_LINE:
        return True
    if gap == SHORT_LINE and (stop != OTHER or not (prose or kind == CAPITAL)):
        return True  # A list, or one message a line. A capital may only be the next line of verse.
    if kind == LOWER_CASE:
        return stop == FULL_STOP  # Not after "What?" he asked, nor after Alas! poor Yorick.
    return stop != OTHER and (kind == CAPITAL or kind == OPENER)  # noqa: SIM109
