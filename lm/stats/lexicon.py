"""A corpus's words without regard to letter case."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import compress, count
from operator import methodcaller
from weakref import WeakKeyDictionary

import numpy as np

from lm.arrays import Flags, Ids, Offsets
from lm.text import RESERVED, Corpus
from lm.text.vocabulary import fold_each


class Lexicon:
    """The distinct lower-case forms of a corpus's tokens. Form 0 stands for the markers."""

    def __init__(self, corpus: Corpus) -> None:
        folded = fold_each(corpus.vocabulary.words)
        self.forms = ["", *dict.fromkeys(folded)]
        self.index = dict(zip(self.forms[1:], count(1)))
        self.form_of: Ids = np.array(
            [0] * RESERVED + list(map(self.index.__getitem__, folded)), np.int32
        )  # By token id.
        self.counts = np.bincount(self.form_of, corpus.frequencies).astype(np.int64)

    @cached_property
    def is_alphabetic(self) -> Flags:
        return self.where(str.isalpha)

    @cached_property
    def is_word(self) -> Flags:
        """Which forms hold a letter: not punctuation, numbers or emoji."""
        return self.is_alphabetic | self.where(lambda form: any(map(str.isalpha, form)), ~self.is_alphabetic)

    @cached_property
    def is_spoken(self) -> Flags:
        """Which forms hold a letter or a digit."""
        return self.is_word | self.where(lambda form: any(map(str.isalnum, form)), ~self.is_word)

    @cached_property
    def lengths(self) -> Offsets:
        return np.fromiter(map(len, self.forms), np.int64, len(self.forms))

    def where(self, test: Callable[[str], bool], among: Flags | None = None) -> Flags:
        """Which forms pass the test, of all or of the flagged ones."""
        if among is None:
            return np.fromiter(map(test, self.forms), np.bool_, len(self.forms))
        flags = among.copy()
        flags[among] = np.fromiter(map(test, compress(self.forms, among.tolist())), np.bool_)
        return flags

    def beginning(self, prefix: str) -> Flags:
        """Which forms begin so."""
        return self.where(methodcaller("startswith", prefix))

    def flags(self, forms: Iterable[str]) -> Flags:
        """Which forms are among these."""
        flags = np.zeros(len(self.forms), np.bool_)
        flags[list(filter(None, map(self.index.get, forms)))] = True
        return flags


_lexicons: WeakKeyDictionary[Corpus, Lexicon] = WeakKeyDictionary()


def lexicon_of(corpus: Corpus) -> Lexicon:
    """The corpus's lexicon, which is kept for as long as the corpus lives."""
    if corpus not in _lexicons:
        _lexicons[corpus] = Lexicon(corpus)
    return _lexicons[corpus]
