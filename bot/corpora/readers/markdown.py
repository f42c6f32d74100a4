"""Takes the prose out of Markdown."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from markdown_it import MarkdownIt
from markdown_it.token import Token

from bot.corpora.readers.decoding import Text
from bot.corpora.readers.findings import Findings

PART_CHARACTERS = 100_000  # The parser does not stream, so it gets a part at a time.

_FENCE = re.compile(r" {0,3}(```|~~~)")
_MARKUP = re.compile(
    r"^#{1,6} \S.*\n\n|\n\n#{1,6} \S|^```\w*$|\]\((?:https?:|[\w./#-]{1,200}\))|\*\*\w[^*\n]{0,80}\*\*", re.M
)


def is_markdown(text: Text) -> bool:
    """Paragraphs with markup in them. Chat with a stray `**` has neither the paragraphs nor enough of it."""
    filled = sum(map(bool, text.head_lines))
    marks = len(_MARKUP.findall(text.head))
    if text.path.suffix.lower() in (".md", ".markdown"):
        return True
    return marks >= max(1, filled / 100) and text.head.count("\n\n") >= filled / 20


def prose_lines(lines: Iterable[str], findings: Findings) -> Iterator[str]:
    """The lines without markup, code or tables, and with an empty line after each block."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
    for part in _parts(_without_front_matter(lines)):
        in_table = False
        for token in parser.parse(part):
            if token.type in ("fence", "table_open", "html_block"):
                findings.skipped["blocks of code, HTML or tables"] += 1
            if token.type in ("table_open", "table_close"):
                in_table = token.type == "table_open"
            elif token.type == "inline" and not in_table:
                yield from "".join(map(_words, token.children or [])).split("\n")
                yield ""


def _words(token: Token) -> str:
    if token.type in ("softbreak", "hardbreak"):
        return "\n"
    return token.content if token.type in ("text", "code_inline") else ""


def _without_front_matter(lines: Iterable[str]) -> Iterator[str]:
    rest = iter(lines)
    head = [line.rstrip() for line in islice(rest, 100)]
    if head[:1] == ["---"] and "---" in head[2:] and re.match(r"[\w-]+:", head[1]):
        head = head[head.index("---", 2) + 1 :]
    return chain(head, rest)


def _parts(lines: Iterable[str]) -> Iterator[str]:
    part: list[str] = []
    size, fenced = 0, False
    for line in lines:
        part.append(line)
        size += len(line) + 1
        fenced ^= bool(_FENCE.match(line))
        if size > PART_CHARACTERS and ((not line.strip() and not fenced) or size > 10 * PART_CHARACTERS):
            yield "\n".join(part)
            part, size = [], 0
    yield "\n".join(part)
