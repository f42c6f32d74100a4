"""A corpus's words without regard to letter case."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import regex

from lm.arrays import Flags, Ids
from lm.text import RESERVED, Corpus

_HAS_LETTER = regex.compile(r"\p{L}").search


def fold(token: str) -> str:
    return token.lower().replace("’", "'")


class Lexicon:
    """The distinct lower-case forms of a corpus's tokens. Form 0 stands for the markers."""

    def __init__(self, corpus: Corpus) -> None:
        self.index: dict[str, int] = {}
        index = self.index
        forms = [index.setdefault(form, len(index) + 1) for form in map(fold, corpus.vocabulary.words)]
        self.forms = ["", *index]
        self.form_of: Ids = np.array([0] * RESERVED + forms, np.int32)  # By token id.
        self.counts = np.bincount(self.form_of, corpus.frequencies).astype(np.int64)

    @cached_property
    def is_word(self) -> Flags:
        """Which forms hold a letter: not punctuation, numbers or emoji."""
        return np.array([form.isalpha() or _HAS_LETTER(form) is not None for form in self.forms])

    def beginning(self, prefix: str) -> Flags:
        """Which forms begin so."""
        return np.array([form.startswith(prefix) for form in self.forms])

    def flags(self, forms: "set[str] | frozenset[str]") -> Flags:
        """Which forms are among these."""
        flags = np.zeros(len(self.forms), np.bool_)
        flags[[self.index[form] for form in self.index.keys() & forms]] = True
        return flags


_lexicons: WeakKeyDictionary[Corpus, Lexicon] = WeakKeyDictionary()


def lexicon_of(corpus: Corpus) -> Lexicon:
    """The corpus's lexicon, which is kept for as long as the corpus lives."""
    if corpus not in _lexicons:
        _lexicons[corpus] = Lexicon(corpus)
    return _lexicons[corpus]
