"""Takes a Project Gutenberg book out of its header and licence."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice, takewhile

HEADER_LINES = 1000

_START = re.compile(
    r" {0,8}(\*{3} ?START OF .{0,10}PROJECT GUTENBERG|\*END\* ?THE SMALL PRINT)", re.IGNORECASE
)
_END = re.compile(
    r" {0,8}(\*{3} ?END OF .{0,10}PROJECT GUTENBERG"
    r"|End of (the |this )?Project Gutenberg('s|’s| E-?(book|text)))",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    r" {0,8}(Produced by|E-?text prepared by|Transcribed from|This e-?book was produced)", re.I
)


def without_boilerplate(lines: Iterable[str]) -> tuple[str | None, Iterator[str]]:
    """The title, if there is a header, and the lines of the book. Other text passes unchanged."""
    rest = iter(lines)
    head = list(islice(rest, HEADER_LINES))
    start = next((number for number, line in enumerate(head) if _START.match(line)), None)
    if start is None:
        return None, chain(head, rest)
    title = next((line[6:].strip() for line in head[:start] if line.startswith("Title:")), "")
    book = head[start + 1 :]
    if "START" in head[start].upper() and not head[start].rstrip().endswith("*"):  # The marker is wrapped.
        book = book[1:] if book and book[0].rstrip().endswith("***") else book
    book = list(dropwhile(lambda line: not line.strip(), book))
    if book and _CREDIT.match(book[0]):
        book = list(dropwhile(str.strip, book))
    return title or "Project Gutenberg book", before_licence(chain(book, rest))


def before_licence(lines: Iterable[str]) -> Iterator[str]:
    return takewhile(lambda line: not _END.match(line), lines)
