"""The one split into training and held-out text.

It depends on content alone, so every model holds out the same text, a text keeps its side as the
corpus grows, and duplicates never straddle the split.
"""

import re
import zlib
from collections.abc import Iterable, Iterator

HELD_OUT_ONE_IN = 10
LONGEST_PASSAGE = 2000  # Characters.
_MIX = 0x9E3779B97F4A7C15

# Where a long document is cut, best first: between paragraphs, sentences, lines, words.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"\n[ \t\r]*\n\s*", r"(?<=[.!?])\r?\n", r"\r?\n", r"(?<=[.!?]) +", " +")
]


def split(documents: Iterable[str], salt: int = 0) -> tuple[list[str], list[str]]:
    """The training passages and the held-out ones (about a tenth), each in their first order.

    Another salt gives an independent split, such as one within the training text.
    """
    train: list[str] = []
    held_out: list[str] = []
    for document in [documents] if isinstance(documents, str) else documents:
        for passage in (document,) if len(document) <= LONGEST_PASSAGE else passages(document):
            (held_out if is_held_out(passage, salt) else train).append(passage)
    return train, held_out


def is_held_out(passage: str, salt: int = 0) -> bool:
    """Letter case and spacing make no difference."""
    content = passage.lower().encode("utf-8", "replace").translate(None, b" \t\r\n")
    return (zlib.crc32(content) + 1) * _MIX * (2 * salt * _MIX + 1) % (1 << 64) < (1 << 64) // HELD_OUT_ONE_IN


def passages(document: str) -> Iterator[str]:
    """The document whole if it is short, else in pieces of its own type, so Tokenized stays Tokenized."""
    start = 0
    while len(document) - start > LONGEST_PASSAGE or (start and start < len(document)):
        end, following = _cut(document, start)
        if end > start:
            yield type(document)(document[start:end])
        start = following
    if not start:
        yield document


def _cut(document: str, start: int) -> tuple[int, int]:
    """Where the passage that begins at `start` ends, and where the next begins."""
    limit = start + LONGEST_PASSAGE
    paragraph, *others = _BREAKS
    if found := paragraph.search(document, start, limit):
        return found.span()
    if limit >= len(document):
        return len(document), len(document)
    for pattern in others:
        if found := pattern.search(document, start + LONGEST_PASSAGE // 4, limit):
            return found.span()
    return limit, limit
