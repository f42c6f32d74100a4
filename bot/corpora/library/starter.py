"""The starter corpus: the prose of the language reference that every CPython carries."""

import re
from collections.abc import Iterator
from pydoc_data.topics import topics

from bot.store.document import Document

_HEADING = re.compile(r"(.+)\n[*=~^\"-]{3,}")
_NOT_PROSE = re.compile(
    r"::=|>>>|^\s*[+|#]|\s#\s|^\s*(New|Added|Changed|Deprecated) (in|since) version", re.M
)
_LIST_MARK = re.compile(r"^(\* |\d+\. |\[\d+\] |Note: )+")
_EMPHASIS = re.compile(r"(?<![\w*\"])(\*{1,2})(\w[^*]*?)\1(?![\w*])")
_TERM = re.compile(r"\A( *)\S.*\n(?=\1 )")  # What a definition list defines.
_FOOTNOTE = re.compile(r" \[\d+\]")
# The reference puts straight quotes around code, which reads better without them.
_CODE = re.compile(r'"([\w.]+(?:\(\))?)"')
_FEWEST_WORDS = 6


def starter_documents() -> Iterator[Document]:
    """Each paragraph once, though the topics overlap, under the heading of its section."""
    seen = set()
    for topic, page in topics.items():
        title = topic
        for block in re.split(r"\n\s*\n", page):
            if heading := _HEADING.fullmatch(block.strip()):
                title = heading[1].replace('"', "")
            elif (text := _prose(block)) and text not in seen:
                seen.add(text)
                yield Document(text, category=topic, title=title)


def _prose(block: str) -> str | None:
    words = (block if _LIST_MARK.match(block.lstrip()) else _TERM.sub("", block)).split()
    if len(words) < _FEWEST_WORDS or _NOT_PROSE.search(block):
        return None
    text = _LIST_MARK.sub("", " ".join(words))
    text = _FOOTNOTE.sub("", _CODE.sub(r"\1", _EMPHASIS.sub(r"\2", text)))
    if text.endswith(":"):  # It led to an example, which is left out.
        text = text[:-1] + "."
    is_sentence = text.lstrip('("“')[:1].isupper() and text.rstrip(")”").endswith((".", "?", "!"))
    return text if is_sentence else None
