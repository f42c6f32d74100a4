"""Tells JSON and JSON Lines from text that merely begins with a bracket, and gives their records."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from bot.corpora.readers.decoding import Text
from bot.corpora.readers.fields import Record
from bot.corpora.readers.findings import Findings, NotText
from bot.corpora.readers.json_stream import DECODER, JsonStream, too_deep

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_OPENING = re.compile(rf"\s*+(?:\[\s*+)*+(?:\{{\s*+(?:{_STRING}\s*+:|\}})|(?<=[\[\s]){_STRING}\s*+[,\]])")
_MEMBER = re.compile(r'\{?"\w+": ?["\[{\dtfn]')
_EMPTY = re.compile(r"\s*\[\s*\]\s*")


def find_json(text: Text, findings: Findings) -> tuple[str, Iterator[Record]] | None:
    """The format's name and the records, if the text is JSON."""
    lines = [line.strip() for line in text.head_lines[:400] if line.strip()]
    whole = [line for line in lines if line.startswith(('{"', '{ "'))]
    is_list = text.head.lstrip().startswith("[")
    if not is_list and 2 * len(whole) > len(lines) > 1 and any(_decode(line) for line in whole[:5]):
        return "JSON Lines", _as_records(_line_values(text, findings), findings)
    if (text.head.lstrip()[:1] in "[{" and _OPENING.match(text.head)) or _EMPTY.fullmatch(text.head):
        return "JSON", _as_records(JsonStream(text.chunks()).records(), findings)
    if 2 * sum(bool(_MEMBER.match(line)) for line in lines) > len(lines) > 5:
        raise NotText("JSON with its start missing or other text above it", "Mend it, or export it again.")
    return None


def _decode(line: str) -> Any:
    line = line.rstrip(", \t")
    try:
        return DECODER.decode(line[:-2] + "}" if line.endswith(",}") else line)
    except ValueError:
        return None
    except RecursionError:
        raise too_deep() from None


def _line_values(text: Text, findings: Findings) -> Iterator[Any]:
    for number, line in enumerate(text.lines(), 1):
        if not line or line.isspace():
            continue
        value = _decode(line)
        if value is None:
            if not findings.skipped["lines that are not JSON"]:
                findings.note(f"Line {number:,} is the first that is not JSON.")
            findings.skipped["lines that are not JSON"] += 1
        elif isinstance(value, dict) and isinstance(value.get("messages"), list):
            yield from value["messages"]
        else:
            yield value


def _as_records(values: Iterable[Any], findings: Findings) -> Iterator[Record]:
    for value in values:
        if isinstance(value, dict):
            yield value
        elif isinstance(value, str):
            yield {"text": value}
        elif isinstance(value, list):
            yield {str(number): cell for number, cell in enumerate(value[:100], 1)}
        else:
            findings.skipped["without text"] += 1
