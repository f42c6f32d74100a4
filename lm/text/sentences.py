"""The default tokeniser: words, grouped in sentences.

The rules of `words` run once on each distinct chunk of text; a kernel then spells the corpus out.
"""

from collections.abc import Sequence

import numpy as np

from lm.arrays import Array, Bytes, Flags, Ids, Offsets
from lm.compiled import kernel
from lm.text.chunks import BLANK_LINE, DOCUMENT_END, SHORT_LINE, SPACE, split_bytes, split_documents
from lm.text.spacing import CLOSERS, OPENERS
from lm.text.tokenized import Tokenized
from lm.text.vocabulary import RESERVED, Vocabulary
from lm.text.words import STOPS, split_chunks

# What a token means for the end of a sentence.
OTHER, LOWER_CASE, CAPITAL, OPENER, CLOSER, FULL_STOP, STOP = range(7)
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


def split_sentences(documents: Sequence[str]) -> tuple[Vocabulary, Ids, Offsets, Offsets]:
    """The vocabulary, the ids, and the offsets of sentences and of documents among the ids."""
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
    ids, begins = np.empty(total, np.int32), np.zeros(total + 1, np.bool_)
    document_offsets = np.zeros(len(documents) + 1, np.int64)
    uses = np.zeros((len(roles), 2), np.int32)
    _spell_out(
        entries, chunks.gaps, chunks.document_offsets, pretokenized, pieces.ids, pieces.document_offsets,
        roles, ids, begins, document_offsets, uses,
    )  # fmt: skip
    begins[total] = True
    vocabulary = Vocabulary(pieces.spellings, _line_starts(uses, roles))
    return vocabulary, ids, np.flatnonzero(begins), document_offsets


def _line_starts(uses: Array, roles: Bytes) -> Array | None:
    """Verse is told from wrapped prose by the capitals that begin its lines."""
    at_line_start = uses[:, 1] * (roles == CAPITAL)
    if at_line_start.sum() <= max(0.6 * uses[:, 1].sum(), 0.005 * uses.sum()):
        return None
    return (at_line_start / np.maximum(uses.sum(axis=1), 1)).astype(np.float32)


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
    begins: Flags,
    document_offsets: Offsets,
    uses: Array,
) -> None:
    """Write each entry's tokens, mark those that begin a sentence, and count those that begin a line."""
    count = 0
    for document in range(len(pretokenized)):
        first, last, stop = entry_offsets[document], entry_offsets[document + 1], OTHER
        # A paragraph that ends in punctuation is prose, however narrowly it was wrapped.
        prose = 0 < last - first <= LONGEST_PARAGRAPH and len(pieces) > 0
        prose = prose and roles[pieces[max(piece_offsets[entries[last - 1] + 1] - 1, 0)]] >= CLOSER
        for index in range(first, last):
            gap = gaps[index]
            for piece in range(piece_offsets[entries[index]], piece_offsets[entries[index] + 1]):
                token = pieces[piece]
                kind = roles[token]
                if count == document_offsets[document]:
                    begins[count] = True
                elif pretokenized[document]:
                    begins[count] = gap != SPACE
                elif gap != SPACE or stop != OTHER:
                    begins[count] = _begins_sentence(stop, gap, kind, prose)
                if not begins[count]:
                    uses[token, 0 if gap == SPACE else 1] += 1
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
