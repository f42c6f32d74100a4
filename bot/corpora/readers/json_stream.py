"""Reads the records of a JSON file of any size, one at a time.

The standard library decodes each record from a sliding window. That is as fast as an event parser, bounds
a record's size and depth, and lets an error name its line.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from bot.corpora.readers import limits
from bot.corpora.readers.fields import TEXT_NAMES, plain_name
from lm.errors import Refusal

DECODER = json.JSONDecoder(strict=False)

_SPACE = re.compile(r"\s*")
_NEXT_RECORD = re.compile(r"\s*+,\s*+(?=\{)")
_TEXT_LISTS = (*TEXT_NAMES, "data", "items", "records", "rows", "results", "documents", "entries", "lines")
_LOOKAHEAD = 64  # A value or an error this near the window's end may only be cut off.


def too_deep() -> Refusal:
    return Refusal("Its JSON nests hundreds of levels deep. Save it as a flat list of records.")


class JsonStream:
    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._window, self._at, self._lines_before = "", 0, 0

    def records(self) -> Iterator[Any]:
        """The items of each top-level list, or of the lists of records inside each top-level object."""
        while mark := self._peek():
            if mark == "[":
                yield from self._items()
            elif mark == "{":
                yield from self._object(depth=1)
            else:
                raise self._broken("there is text after the end")

    def _object(self, depth: int) -> Iterator[Any]:
        rest: dict[str, Any] = {}
        has_list = False
        for _ in self._members("}"):
            name = self._value()
            if not isinstance(name, str) or self._peek() != ":":
                raise self._broken("a name and a colon should be here")
            self._at += 1
            mark = self._peek()
            if mark == "[":
                is_records = False
                for item in self._items():
                    if is_records := is_records or _is_record(name, item):
                        yield item
                has_list = has_list or is_records or name == "messages"
            elif mark == "{" and not has_list and depth < 3 and plain_name(name) in _TEXT_LISTS:
                yield from self._object(depth + 1)
                has_list = True
            elif len(rest) < 1000:
                rest[name] = self._value()
            else:
                self._value()
        if not has_list:
            yield rest

    def _items(self) -> Iterator[Any]:
        for _ in self._members("]"):
            yield self._value()
            while comma := _NEXT_RECORD.match(self._window, self._at):  # The usual case, in one step.
                self._at = comma.end()
                yield self._value()

    def _members(self, closer: str) -> Iterator[None]:
        """Stops before each member of the list or object that opens here. A last comma is forgiven."""
        self._at += 1
        while self._peek() != closer:
            yield
            mark = self._peek()
            if mark == ",":
                self._at += 1
                self._peek()
            elif mark != closer:
                raise self._broken(f"a comma or {closer} should be here" if mark else "the file is cut short")
        self._at += 1

    def _peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            mark = self._window[self._at : self._at + 1]
            if mark.isspace():
                self._at = _SPACE.match(self._window, self._at).end()  # type: ignore[union-attr]
            elif mark or not self._extend():
                return mark

    def _value(self) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self._window, self._at)
            except json.JSONDecodeError as error:
                cut_off = error.msg.startswith("Unterminated") or error.pos > len(self._window) - _LOOKAHEAD
                if cut_off and self._extend():
                    continue
                at_end = error.msg.startswith("Unterminated") or error.pos >= len(self._window.rstrip())
                self._at = error.pos
                raise self._broken("the file is cut short" if at_end else error.msg.lower()) from None
            except ValueError:
                raise self._broken("a number is thousands of digits long") from None
            except RecursionError:
                raise too_deep() from None
            if end <= len(self._window) - _LOOKAHEAD or not self._extend():
                self._at = end
                return value

    def _extend(self) -> bool:
        if len(self._window) - self._at > limits.LINE_CHARACTERS:
            raise Refusal(
                f"A record at line {self._line():,} is over {limits.LINE_CHARACTERS:,} characters long. "
                "Save the file as a list of smaller records."
            )
        chunk = next(self._chunks, None)
        if chunk is not None:
            self._lines_before = self._line() - 1
            self._window, self._at = self._window[self._at :] + chunk, 0
        return chunk is not None

    def _line(self) -> int:
        return self._lines_before + self._window.count("\n", 0, self._at) + 1

    def _broken(self, why: str) -> Refusal:
        return Refusal(f"Its JSON is broken at line {self._line():,}: {why}. Mend it, or export it again.")


def _is_record(list_name: str, item: object) -> bool:
    if plain_name(list_name) in _TEXT_LISTS:
        return True
    return isinstance(item, dict) and any(plain_name(name) in TEXT_NAMES for name in item)
