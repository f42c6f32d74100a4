"""Cuts lines of plain text into documents, by the way the text is laid out.

One message a line gives a document per line. Wrapped prose gives paragraphs with their lines joined again.
Verse and plays give stanzas and speeches that keep their line breaks.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

SAMPLE_LINES = 3000  # The layout is judged from this many lines.
LONG_BLOCK = 2000  # Characters after which a paragraph is cut at a sentence's end,
LONGEST_BLOCK = 10_000  # and at any line's end.

_CLOSERS = "\"'”’»«)]_*」』 "
_STOPS = tuple(".!?…。！？؟।")
_PAUSES = tuple(",;:-—，、；،")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_SPEAKER = re.compile(r"[^\W\d][\w .'’-]{0,30}:$|[A-Z][A-Z .'’-]{1,30}$")


class Layout(NamedTuple):
    label: str
    cut: Callable[[Iterable[str]], Iterator[str]]


def cut_documents(lines: Iterable[str]) -> tuple[str, Iterator[str]]:
    """The layout's name and the documents."""
    rest = iter(lines)
    sample = list(islice(rest, SAMPLE_LINES))
    layout = _judge(sample)
    return layout.label, layout.cut(chain(sample, rest))


def _judge(sample: list[str]) -> Layout:
    blocks = list(_blocks(sample, split_long=False))
    breaks = [pair for block in blocks for pair in pairwise(block)]
    if breaks:
        lengths = sorted(len(line) for block in blocks for line in block)
        width = lengths[len(lengths) * 9 // 10]
        if _is_wrapped(blocks, breaks, width):
            return Layout("prose", lambda lines: _paragraphs(lines, width))
        if _is_verse(blocks, breaks, width):
            return Layout("verse or drama", _stanzas)
    return Layout("one document a line", lambda lines: filter(None, map(str.strip, lines)))


def _is_wrapped(blocks: list[list[str]], breaks: list[tuple[str, str]], width: int) -> bool:
    """Lines run to a margin and break in mid-sentence, in a text that does end its sentences."""
    if len(blocks) == 1 and len(breaks) < 5:  # So little could be chat, unless it is plainly one paragraph.
        lines = blocks[0]
        if lines[0].lstrip()[0].islower() or [*map(ends_sentence, lines)] != [False] * len(breaks) + [True]:
            return False
    unspaced = _share(bool(_UNSPACED.match(line[-1])) for line, _ in breaks) > 0.5
    return (
        (15 if unspaced else 30) <= width <= 200
        and _share(_is_full(line, after, width) for line, after in breaks) >= 0.6
        and _share(ends_sentence(line) for line, _ in breaks) < 0.5
        and _share(after.lstrip()[0].isupper() for _, after in breaks) < 0.7
        and (
            _share(ends_sentence(block[-1]) for block in blocks if len(block) > 1) >= 0.5
            or _share(". " in line or "。" in line for line, _ in breaks) >= 0.25
        )
    )


def _is_verse(blocks: list[list[str]], breaks: list[tuple[str, str]], width: int) -> bool:
    """Speeches begin with a speaker, or lines often stop at a comma."""
    if len(blocks) > 1 and _share(len(b) > 1 and bool(_SPEAKER.match(b[0].strip())) for b in blocks) >= 0.5:
        return True
    return width <= 120 and len(breaks) >= 3 and _share(line.endswith(_PAUSES) for line, _ in breaks) >= 0.2


def _share(flags: Iterable[bool]) -> float:
    values = list(flags)
    return sum(values) / max(len(values), 1)


def ends_sentence(line: str) -> bool:
    return line.rstrip(_CLOSERS).endswith(_STOPS)


def _is_full(line: str, after: str, width: int) -> bool:
    """Whether the next word would have come near the margin."""
    next_word = min(len(after.split(None, 1)[0]), 15)
    return 0.8 * width <= len(line) + 1 + next_word and len(line) <= 1.3 * width


def _blocks(lines: Iterable[str], split_long: bool = True) -> Iterator[list[str]]:
    """Runs of lines between empty lines."""
    block: list[str] = []
    size = 0
    for line in lines:
        if line := line.rstrip():
            block.append(line)
            size += len(line)
            if not (split_long and size > LONG_BLOCK and (size > LONGEST_BLOCK or ends_sentence(line))):
                continue
        if block:
            yield block
            block, size = [], 0
    if block:
        yield block


def _stanzas(lines: Iterable[str]) -> Iterator[str]:
    for block in _blocks(lines):
        yield "\n".join(line.strip() for line in block)


def _paragraphs(lines: Iterable[str], width: int) -> Iterator[str]:
    for block in _blocks(lines):
        parts = [block[0].strip()]
        for line, after in pairwise(block):
            full, text = _is_full(line, after, width), after.strip()
            indented = len(after) - len(text) > len(line) - len(line.lstrip())
            if ends_sentence(line) and indented and not text[0].islower():
                yield "".join(parts)
                parts = []
            elif not (full or text[0].islower()):
                parts.append("\n")
            elif _needs_space(line, text):
                parts.append(" ")
            parts.append(text)
        yield "".join(parts)


def _needs_space(line: str, after: str) -> bool:
    closed_dash = line.endswith(("--", "—")) and not line.rstrip("-—").endswith(" ")
    return not (closed_dash or (_UNSPACED.match(line[-1]) and _UNSPACED.match(after)))
