"""Which words say what a text is about: not stop words, links, numbers or people's names."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import repeat

import numpy as np
import regex
import stopwordsiso

from lm.arrays import Flags
from lm.stats import english
from lm.stats.lexicon import Lexicon, lexicon_of
from lm.text import Corpus, fold

Authors = Sequence[str | None]

# Letters first, with digits, hyphens or apostrophes after them (mp3, apt-get), or one ideograph.
_PLAIN_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\d'\-\u200c]{0,38}[\p{L}\p{M}\d+#]|c\+\+|\p{Han}").fullmatch
_CLITICS = re.compile(r"^(?:[cdjlmnst]|qu|un|(?:de|a|ne|da|su)ll)'|'s$")

_LANGUAGE_SHARE, _LANGUAGE_WORDS = 0.04, 5  # What a stop list must match for its language to count.
_WELL_COVERED = 0.3  # A list that fits takes out at least this share of running text.
_SMALL_GROUP = 100  # Among more authors than this, some are named after ordinary words.
_NEARBY = 300  # Documents.


def content_forms(corpus: Corpus, authors: Authors | None = None, *, phrases: bool = False) -> Flags:
    """Which forms of the corpus's lexicon are content words. `authors` has a name for each document.

    With `phrases`, English words that say little alone but may be part of a phrase are among them.
    """
    lexicon = lexicon_of(corpus)
    stop = stop_words(lexicon, phrases=phrases)
    listed = lexicon.flags(stop)

    def is_plain(form: str) -> bool:
        return bool(_PLAIN_WORD(form, concurrent=False)) and bare(form) not in stop

    content = lexicon.is_alphabetic & (lexicon.lengths > 1) & (lexicon.lengths <= 40)
    content |= lexicon.where(is_plain, ~content & ~listed)
    content &= ~listed & ~_unlisted_stop_words(corpus, lexicon, listed)
    names = name_forms(corpus, authors)
    return content & ~names & ~lexicon.flags({f"{lexicon.forms[form]}'s" for form in np.flatnonzero(names)})


def bare(form: str) -> str:
    """A word without a possessive or an elided article: alice's, l'homme."""
    return _CLITICS.sub("", form) if "'" in form else form


def stop_words(lexicon: Lexicon, *, phrases: bool = False) -> frozenset[str]:
    """The stop words of English, and of each other language that a good part of the text is in."""
    rows_of, table = _languages_of_stop_words()
    rows = np.fromiter(map(rows_of.get, lexicon.forms, repeat(-1)), np.int64)
    listed = (rows >= 0) & lexicon.is_word
    matches, left = table[rows[listed]], lexicon.counts[listed]
    enough = _LANGUAGE_SHARE * lexicon.counts[lexicon.is_word].sum()
    words = _stop_lists()["en"] - _open_class() if phrases else _stop_lists()["en"]
    while True:
        column = int((left @ matches).argmax())
        explained, language = left[matches[:, column]], list(_stop_lists())[column]
        if explained.sum() <= enough or np.count_nonzero(explained) < _LANGUAGE_WORDS:
            return words
        if language != "en":
            words |= _stop_lists()[language]
        left[matches[:, column]] = 0


def name_forms(corpus: Corpus, authors: Authors | None) -> Flags:
    """Which forms name a speaker: the authors' names, and words that often head a line as in `ada: hi`."""
    lexicon = lexicon_of(corpus)
    starts = corpus.sentence_offsets[:-1][np.diff(corpus.sentence_offsets) > 1]
    labels = corpus.ids[starts[corpus.ids[starts + 1] == corpus.vocabulary.id(":")]]
    names = 3 * np.bincount(lexicon.form_of[labels], minlength=len(lexicon.forms)) > lexicon.counts
    return names | author_forms(corpus, authors or ())


def author_forms(corpus: Corpus, authors: Authors) -> Flags:
    """A word of an author's name is a name if it is mostly used while that author is around."""
    lexicon = lexicon_of(corpus)
    if not any(authors):
        return np.zeros(len(lexicon.forms), np.bool_)
    numbers = {name: number for number, name in enumerate(dict.fromkeys(authors))}
    author_of = np.fromiter(map(numbers.__getitem__, authors), np.int64, len(authors))
    spelled = Corpus.from_documents([name or "" for name in numbers])
    forms = np.array([lexicon.index.get(fold(token), 0) for token in spelled.vocabulary.tokens])[spelled.ids]
    sizes, form_starts = np.diff(spelled.document_offsets), spelled.document_offsets[:-1]

    # Both what an author wrote and each use of a word become a key of the form and the document.
    stride = corpus.document_count + 2 * _NEARBY
    written = []
    for part in range(min(sizes.max(), 4)):
        documents = np.flatnonzero(sizes[author_of] > part)
        written.append(forms[form_starts[author_of[documents]] + part] * stride + documents)
    keys = np.sort(np.concatenate([*written, [np.iinfo(np.int64).max]]))
    candidates = np.zeros(len(lexicon.forms), np.bool_)
    candidates[forms] = True
    positions = np.flatnonzero(candidates[lexicon.form_of].take(corpus.ids))
    used = lexicon.form_of[corpus.ids[positions]].astype(np.int64)
    uses = np.sort(used * stride + corpus.document_of(positions))
    near = keys[keys.searchsorted(uses - _NEARBY)] <= uses + _NEARBY

    names = 3 * np.bincount(uses[near] // stride, minlength=len(candidates)) > lexicon.counts
    if len(numbers) <= _SMALL_GROUP:
        names[forms[form_starts[sizes == 1]]] = True
    return names


def _unlisted_stop_words(corpus: Corpus, lexicon: Lexicon, listed: Flags) -> Flags:
    """For running text in a language without a good list: the short words that are common all through it."""
    counts = lexicon.counts * lexicon.is_word
    total = counts.sum()
    ranked = np.sort(counts[counts > 0])[::-1]
    # Unlike a list of keywords, running text has a few very common words and many that occur once.
    running_text = total >= 500 and ranked[0] > 4 * ranked[:30][-1] and np.mean(ranked == 1) > 1 / 3
    if not running_text or counts[listed].sum() >= _WELL_COVERED * total:
        return np.zeros(len(counts), np.bool_)
    parts = np.array_split(lexicon.form_of[corpus.ids], 10)
    usual_in = sum(40 * np.bincount(part, minlength=len(counts)) > counts for part in parts)
    return (counts >= 0.003 * total) & (lexicon.lengths <= 4) & (usual_in >= 7)


@cache
def _open_class() -> frozenset[str]:
    """The English stop words that are neither function words, contractions, abbreviations nor filler."""
    closed = f"{english.FUNCTION_WORDS} {english.CHAT_FILLER} {english.ARCHAIC}".split()
    return frozenset(
        word for word in _stop_lists()["en"].difference(closed) if word.isalpha() and len(word) > 2
    )


@cache
def _languages_of_stop_words() -> tuple[dict[str, int], Flags]:
    """Each stop word's row in a table that has a column for each language."""
    rows = {word: row for row, word in enumerate(frozenset().union(*_stop_lists().values()))}
    table = np.zeros((len(rows), len(_stop_lists())), np.bool_)
    for column, words in enumerate(_stop_lists().values()):
        table[list(map(rows.__getitem__, words)), column] = True
    return rows, table


@cache
def _stop_lists() -> dict[str, frozenset[str]]:
    lists = {
        language: frozenset(stopwordsiso.stopwords(language)) for language in sorted(stopwordsiso.langs())
    }
    additions = f"{english.CHAT_FILLER} {english.ARCHAIC} {english.GENERAL}".split()
    lists["en"] = lists["en"].difference(english.SUBJECTS.split()).union(additions)
    return lists
