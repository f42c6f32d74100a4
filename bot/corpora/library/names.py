"""What the library holds, and the names that users may call it by."""

import re
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from bot.corpora.library.parts import BOOKS, BROWN_GENRES, LANGUAGES, PLAYS
from lm.errors import Refusal

STARTER = "python"


class Entry(NamedTuple):
    name: str
    description: str
    parts: tuple["Entry", ...] = ()


@cache
def catalogue() -> tuple[Entry, ...]:
    """The whole corpora, each with the parts that can be added alone."""

    def entry(name: str, description: str, parts: dict[str, str]) -> Entry:
        return Entry(name, description, tuple(Entry(f"{name}/{part}", text) for part, text in parts.items()))

    return (
        Entry(STARTER, "Python's language reference: the starter corpus, with nothing to download"),
        entry("shakespeare", "Eight plays, speech by speech", {n: title for n, (_, title) in PLAYS.items()}),
        entry(
            "gutenberg",
            "Eighteen classic books: Austen, Carroll, Melville, the Bible and more",
            {name: f"{title} ({author})" for name, (title, author) in BOOKS.items()},
        ),
        entry(
            "brown",
            "A million words of 1961 American English in 15 genres (non-commercial use)",
            BROWN_GENRES,
        ),
        Entry("inaugural", "The inaugural addresses of US presidents since 1789, with their dates"),
        entry(
            "udhr",
            f"The Universal Declaration of Human Rights in {len(LANGUAGES)} languages",
            {language: f"The Declaration of Human Rights in {language.title()}" for language in LANGUAGES},
        ),
    )


def resolve(name: str) -> str:
    """The canonical name, whatever the case or punctuation; `hamlet` and NLTK's own file names count."""
    if found := _find(name):
        return found
    spellings = _spellings()
    close = [spellings[key] for key in get_close_matches(_key(name), spellings, n=1, cutoff=0.75)]
    close = close or (complete(name, limit=1) if name.strip() else [])
    hint = f"Did you mean `{close[0]}`? " if close else ""
    raise Refusal(f"The library has no corpus called “{name[:60]}”. {hint}`!corpus library` lists them all.")


def is_name(name: str) -> bool:
    return _find(name) is not None


def complete(prefix: str, limit: int = 25) -> list[str]:
    """Names for what has been typed so far: those that begin with it, then those that contain it."""
    typed = _key(prefix)
    entries = [*catalogue(), *(part for entry in catalogue() for part in entry.parts)]
    starting = [entry.name for entry in entries if _key(entry.name).startswith(typed)]
    containing = [entry.name for entry in entries if typed in _key(f"{entry.name} {entry.description}")]
    return list(dict.fromkeys(starting + containing))[:limit]


def _key(name: str) -> str:
    return re.sub(r"[^\w/]|_", "", name[:200].casefold())


def _find(name: str) -> str | None:
    key = _key(re.sub(r"\.(txt|xml)$", "", name.strip(), flags=re.IGNORECASE) if "/" in name else name)
    if found := _spellings().get(key.rstrip("/")):
        return found
    if nltk_file := re.fullmatch(r"(udhr/[a-z]+)[-_][\w+-]+", name.strip().casefold()):
        return _spellings().get(nltk_file[1])
    return None


@cache
def _spellings() -> dict[str, str]:
    parts = [part.name for entry in catalogue() for part in entry.parts]
    names = {name: name for name in [*(entry.name for entry in catalogue()), *parts]}
    names |= {f"shakespeare/{file}": f"shakespeare/{play}" for play, (file, _) in PLAYS.items()}
    short = {"alice": "gutenberg/carroll-alice", "bible": "gutenberg/bible-kjv"}
    for book, (title, _) in BOOKS.items():
        short |= dict.fromkeys([book, title], f"gutenberg/{book}")
    for play, (_, title) in PLAYS.items():
        short |= dict.fromkeys([play, title], f"shakespeare/{play}")
    return {_key(spelling): name for spelling, name in (short | names).items()}
