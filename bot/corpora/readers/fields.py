"""Finds the text, author, time and category among a table's columns or a record's fields."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from bot.corpora.readers.dates import DateReader
from bot.corpora.readers.findings import Findings, NotText
from bot.store.document import Document
from lm.errors import Refusal

Record = Mapping[str, Any]

SAMPLE_RECORDS = 2000

# Each in order of preference, as `plain_name` spells them.
TEXT_NAMES = (
    *("text", "content", "contents", "message", "body", "fulltext", "messagetext", "messagecontent", "msg"),
    *("tweet", "comment", "review", "reviewtext", "sentence", "utterance", "dialogue", "quote", "lyrics"),
    *("post", "article", "document", "paragraph", "texts", "messages", "comments", "sentences"),
)
_AUTHOR_IDS = ("discordauthorid", "authorid", "userid", "memberid")
_AUTHORS = (
    "author",
    "authorname",
    "username",
    "user",
    "nick",
    "nickname",
    "speaker",
    "sender",
    "from",
    "name",
)
_TIMES = (
    "time",
    "timestamp",
    "datetime",
    "date",
    "createdat",
    "created",
    "createdutc",
    "sentat",
    "ts",
    "year",
)
_CATEGORIES = ("category", "label", "genre", "topic", "section", "class", "tag")
KNOWN_NAMES = frozenset((*TEXT_NAMES, *_AUTHOR_IDS, *_AUTHORS, *_TIMES, *_CATEGORIES, "id", "title"))

_ROUNDED_ID = re.compile(r"\d[.,]\d+e\+?1[6-9]", re.IGNORECASE)


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name[:200].casefold())


def as_id(value: object) -> int | None:
    """A Discord id, given as a number or as digits."""
    if type(value) is str and len(value) <= 19 and value.isdecimal():
        return number if 0 < (number := int(value)) < 1 << 63 else None
    text = str(value).strip("'=\" ").removesuffix(".0")  # As spreadsheets write long numbers.
    if len(text) <= 19 and text.isdecimal():
        return as_id(text)
    if _ROUNDED_ID.fullmatch(text):
        raise Refusal(
            f"A spreadsheet has rounded its ids (to {text}), so members' opt-outs cannot be matched. "
            "Add the file as it was first exported."
        )
    return None


def as_label(value: object) -> str | None:
    if isinstance(value, dict):
        value = value.get("name") or value.get("username")
    return str(value).strip()[:200] or None if isinstance(value, (str, int, float)) else None


class Fields:
    """Which field holds what, judged from the first records."""

    def __init__(self, sample: Sequence[Record], findings: Findings) -> None:
        self._findings = findings
        names = list(dict.fromkeys(name for record in sample for name in record))
        self.by_plain_name = {plain_name(name): name for name in reversed(names)}
        self.text = self._asked_for(names) if findings.column else self._text_field(names, sample)
        self.author_id, self.author = self._first(_AUTHOR_IDS), self._first(_AUTHORS)
        self.category, self.title = self._first(_CATEGORIES), self._first(["title"])
        self.message_id = self._first(["discordmessageid"])
        self.time, self.clock = self._first(_TIMES), None
        if self._first(["date"]) and self.time == self._first(["time"]):
            self.time, self.clock = self._first(["date"]), self.time
        self._dates = DateReader((record.get(self.time or "") for record in sample), findings)

    def documents(self, records: Iterable[Record]) -> Iterator[Document]:
        for record in records:
            text = record.get(self.text)
            if isinstance(text, int | float) and not isinstance(text, bool):
                text = str(text)
            if not isinstance(text, str):
                self._findings.skipped["without text"] += 1
                continue
            author = record.get(self.author) if self.author else None
            time = record.get(self.time) if self.time else None
            if self.clock and ":" not in str(time) and ":" in str(clock := record.get(self.clock)):
                time = f"{time} {clock}"
            yield Document(
                text,
                as_id(record.get(self.author_id)) if self.author_id else _id_within(author),
                as_label(author),
                self._dates.read(time),
                as_id(record.get(self.message_id)) if self.message_id else None,
                as_label(record.get(self.category)) if self.category else None,
                as_label(record.get(self.title)) if self.title else None,
            )

    def _first(self, wanted: Iterable[str]) -> str | None:
        names = (self.by_plain_name.get(name) for name in wanted)
        return next((name for name in names if name is not None and name != self.text), None)

    def _asked_for(self, names: list[str]) -> str:
        column = self._findings.column or ""
        if (name := column if column in names else self.by_plain_name.get(plain_name(column))) is not None:
            return name
        if column.isdecimal() and len(column) < 6 and 1 <= int(column) <= len(names):
            return names[int(column) - 1]
        raise NotText(f"a table with no column “{column[:40]}”", _choose_from(names))

    def _text_field(self, names: list[str], sample: Sequence[Record]) -> str:
        """The one with a usual name, or else the only one that holds sentences."""
        wordiness = dict.fromkeys(names, 0.0)
        for record in sample:
            for name, value in record.items():
                if isinstance(value, str) and not _is_number(value):
                    wordiness[name] += words_in(value) / len(sample)
        usual = [self.by_plain_name[plain] for plain in TEXT_NAMES if plain in self.by_plain_name]
        if worded := [name for name in usual if wordiness[name]]:
            return worded[0]
        ranked = sorted(names, key=wordiness.__getitem__, reverse=True)
        most, second = [*(wordiness[name] for name in ranked), 0.0, 0.0][:2]
        if most >= max(2.0, 2 * second):
            self._findings.note(
                f"The text was taken from column “{ranked[0][:40]}”; `column=` picks another."
            )
            return ranked[0]
        if usual:
            return usual[0]
        raise NotText("a table with no clear text column", _choose_from(names))


def words_in(cell: str) -> float:
    """Roughly, and also for scripts without spaces."""
    start = cell[:2000]
    words = sum(word[0].isalpha() or word[-1].isalpha() for word in start.split())
    return words if start.isascii() else max(words, sum(c >= "\u0e00" for c in start) / 2)


def _is_number(value: str) -> bool:
    return value.strip().isdecimal()


def _id_within(author: object) -> int | None:
    """An author may be an object with an id, or be a Discord id itself."""
    if isinstance(author, dict):
        return as_id(author.get("id"))
    return as_id(author) if len(str(author)) >= 17 else None


def _choose_from(names: list[str]) -> str:
    listed = ", ".join(name[:30] for name in names[:15]) + (", …" if len(names) > 15 else "")
    return f"Pick the text with `column=`, by name or number: {listed}."
