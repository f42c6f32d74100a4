"""Turns NLTK's corpora into documents."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from nltk.tokenize import wordpunct_tokenize

from bot.corpora.library.download import open_corpus
from bot.corpora.library.parts import BOOKS, LANGUAGES, PLAYS
from bot.corpora.readers.gutenberg import before_licence
from bot.corpora.readers.layout import cut_documents
from bot.progress import Progress
from bot.store.document import Document
from lm.text import Tokenized, tokenize

# Addresses were given on 4 March until 1933 and on 20 January since, but for these.
_OTHER_DAYS = {1789: (4, 30)} | dict.fromkeys([1821, 1849, 1877, 1917], (3, 5))
_OTHER_DAYS |= dict.fromkeys([1957, 1985, 2013], (1, 21))


def nltk_documents(corpus: str, part: str, progress: Progress) -> Iterator[Document]:
    """The documents of a corpus, or of one part of it."""
    reader = open_corpus(corpus, progress)
    list_works, read_work = _CORPORA[corpus]
    works = list_works(reader, part)
    for done, work in enumerate(works):
        progress(f"Reading {corpus}", done / len(works))
        yield from read_work(reader, work)


def _bytes(reader: Any, file: str) -> bytes:
    with reader.abspath(file).open() as stream:
        return stream.read()


def _brown_text(reader: Any, file: str) -> Iterator[Document]:
    (genre,) = reader.categories(file)
    for paragraph in re.split(r"\n\s*\n", reader.raw(file)):
        sentences = (" ".join(w.rpartition("/")[0] or w for w in s.split()) for s in paragraph.split("\n"))
        if text := "\n".join(filter(None, sentences)):
            yield Document(Tokenized(text), category=genre, title=file)


def _play(reader: Any, play: str) -> Iterator[Document]:
    file, title = PLAYS[play]
    for speech in reader.xml(f"{file}.xml").iter("SPEECH"):
        speakers = " and ".join(speaker.text for speaker in speech.iter("SPEAKER") if speaker.text)
        # A line's child elements are stage directions.
        spoken = ("".join([line.text or "", *(c.tail or "" for c in line)]) for line in speech.iter("LINE"))
        if lines := [" ".join(line.split()) for line in spoken if line.strip()]:
            yield Document("\n".join([f"{speakers or 'CHORUS'}:", *lines]), category=play, title=title)


def _book(reader: Any, book: str) -> Iterator[Document]:
    lines = reader.raw(f"{book}.txt").replace("\x1a", "").splitlines()[1:]  # The first line is NLTK's label.
    for text in cut_documents(before_licence(lines))[1]:
        if book == "bible-kjv":
            text = re.sub(r"\d+:\d+\s", "", text)  # Verse numbers.
        if any(map(str.isalpha, text)):
            yield Document(re.sub(" {2,}", " ", text), category=book, title=BOOKS[book][0])


def _address(reader: Any, file: str) -> Iterator[Document]:
    year, president = int(file[:4]), file[5:-4].replace("VanBuren", "Van Buren")
    month, day = _OTHER_DAYS.get(year, (3, 4) if year < 1937 else (1, 20))
    time = int(datetime(year, month, day, 17, tzinfo=UTC).timestamp())
    # NLTK reads all of these as Latin-1, which garbles their dashes and quotes.
    address = _bytes(reader, file).decode("cp950" if year == 2005 else "utf-8", errors="replace")
    for line in address.splitlines():
        if text := " ".join(line.split()):
            yield Document(text, time=time, category=president, title=f"{year} {president}")


def _declaration(reader: Any, language: str) -> Iterator[Document]:
    # NLTK misreads several of the older encodings, so UTF-8 comes first. Hungarian in Latin-2 is the text
    # that the NLTK book counts, with the right accents.
    preferred = ["-Latin2"] if language == "hungarian" else ["-UTF8", "-Latin2", "-Latin1"]
    files = [file for file in reader.fileids() if re.split("[-_]", file)[0].lower() == language]
    file = next((file for ending in preferred for file in files if file.endswith(ending)), files[0])
    # Japanese has no spaces, so NLTK's tokens would be whole clauses.
    tokens_of = tokenize if language == "japanese" else wordpunct_tokenize
    for line in reader.raw(file).splitlines():
        if tokens := tokens_of(line):
            yield Document(Tokenized(" ".join(tokens)), category=language, title=language.title())


# corpus: (the works in a part of it, the documents of one work)
_CORPORA: dict[str, tuple[Callable[[Any, str], list[str]], Callable[[Any, str], Iterator[Document]]]] = {
    "brown": (lambda reader, genre: reader.fileids(genre or None), _brown_text),
    "shakespeare": (lambda _, play: [play] if play else list(PLAYS), _play),
    "gutenberg": (lambda _, book: [book] if book else list(BOOKS), _book),
    "inaugural": (lambda reader, _: reader.fileids(), _address),
    "udhr": (lambda _, language: [language] if language else LANGUAGES, _declaration),
}
