"""Text as numbers: what every model is fitted on and scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lm.arrays import Array, Flags, Ids, Offsets, offsets_of
from lm.compiled import kernel
from lm.errors import Refusal
from lm.text.chunks import split_documents
from lm.text.sentences import SENTENCE, Words, split_sentences
from lm.text.spacing import detokenize
from lm.text.tokenized import natural_text
from lm.text.vocabulary import END, RESERVED, START, Vocabulary

TOKENIZERS = ("word", "whitespace", "character")
_LEXICON_BYTES = 130  # For each type.


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents as token ids, without markers.

    Sentence i is `ids[sentence_offsets[i] : sentence_offsets[i + 1]]`, and document i is
    `ids[document_offsets[i] : document_offsets[i + 1]]`. The word tokeniser finds the sentences of
    a document; for the other two a document is one sentence, even an empty one.
    """

    vocabulary: Vocabulary
    ids: Ids
    sentence_offsets: Offsets
    document_offsets: Offsets
    tokenizer: str = "word"

    @classmethod
    def from_documents(cls, documents: "Documents", tokenizer: str = "word") -> "Corpus":
        """Tokenise strings. A Corpus is returned as it is, and one string is one document."""
        if isinstance(documents, Corpus):
            return documents
        if tokenizer not in TOKENIZERS:
            raise Refusal(f"There is no tokeniser called {tokenizer!r}. Choose from {', '.join(TOKENIZERS)}.")
        texts = texts_of(documents)
        if tokenizer == "word":
            return cls.of_words(split_sentences(texts))
        if tokenizer == "whitespace":
            spellings, ids, _, offsets = split_documents(texts)
        else:
            spellings, ids, offsets = _split_characters(list(map(natural_text, texts)))
        return cls(Vocabulary(spellings), ids, offsets, offsets, tokenizer)

    @classmethod
    def of_words(cls, words: Words) -> "Corpus":
        sentence_offsets = np.append(np.flatnonzero(words.marks == SENTENCE), len(words.ids))
        vocabulary = Vocabulary(words.spellings, words.line_starts())
        return cls(vocabulary, words.ids, sentence_offsets, words.document_offsets)

    def __repr__(self) -> str:
        return f"<Corpus of {self.document_count:,} documents, {len(self.ids):,} {self.tokenizer} tokens>"

    @property
    def document_count(self) -> int:
        return len(self.document_offsets) - 1

    @property
    def sentence_count(self) -> int:
        return len(self.sentence_offsets) - 1

    @property
    def nbytes(self) -> int:
        """With room for the lexicon that statistics keep beside it."""
        arrays = self.ids, self.sentence_offsets, self.document_offsets
        return (
            self.vocabulary.nbytes
            + _LEXICON_BYTES * len(self.vocabulary)
            + sum(array.nbytes for array in arrays)
        )

    @cached_property
    def frequencies(self) -> Offsets:
        """How often each id occurs."""
        counts = np.zeros(len(self.vocabulary), np.int64)
        np.add.at(counts, self.ids, 1)
        return counts

    @cached_property
    def document_sentences(self) -> Offsets:
        """Document i holds the sentences from `document_sentences[i]` up to `document_sentences[i + 1]`."""
        if self.tokenizer != "word":
            return np.arange(self.document_count + 1)
        return np.searchsorted(self.sentence_offsets, self.document_offsets)

    def sentence(self, index: int) -> Ids:
        return self.ids[self.sentence_offsets[index] : self.sentence_offsets[index + 1]]

    def document(self, index: int) -> Ids:
        return self.ids[self.document_offsets[index] : self.document_offsets[index + 1]]

    def document_of(self, positions: Array | int) -> Array:
        """The document of the token at each position."""
        return np.asarray(self.document_offsets.searchsorted(positions, "right") - 1)

    def text(self, ids: Iterable[int] | Ids) -> str:
        """These ids as text with natural spacing."""
        return join_tokens(self.vocabulary.decode(ids), self.tokenizer)

    def select(self, documents: Flags | Sequence[bool]) -> "Corpus":
        """The documents where the mask is true, under the same vocabulary and ids."""
        mask = np.asarray(documents, np.bool_)
        lengths = np.diff(self.document_offsets)
        sentences = np.repeat(mask, np.diff(self.document_sentences))
        return replace(
            self,
            ids=self.ids[np.repeat(mask, lengths)],
            sentence_offsets=offsets_of(np.diff(self.sentence_offsets)[sentences]),
            document_offsets=offsets_of(lengths[mask]),
        )

    def compact(self) -> "Corpus":
        """The same text under a vocabulary of just the tokens that occur in it."""
        used = self.frequencies > 0
        used[:RESERVED] = True
        if used.all():
            return self
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return replace(
            self, vocabulary=self.vocabulary.subset(np.flatnonzero(used)), ids=renumbered[self.ids]
        )

    def under(self, vocabulary: Vocabulary) -> "Corpus":
        """The same text under another vocabulary, with UNKNOWN for the tokens that it lacks."""
        if vocabulary is self.vocabulary:
            return self
        return replace(self, vocabulary=vocabulary, ids=vocabulary.translate(self.vocabulary).take(self.ids))

    def with_markers(self, start: bool = True, closed: bool = False) -> Ids:
        """One stream in which END follows each sentence and, unless `start` is false, START leads it.

        A closed stream has one more START at its end.
        """
        stream = np.full(len(self.ids) + (1 + start) * self.sentence_count + closed, START, np.int32)
        _copy_sentences(self.ids, self.sentence_offsets, start, stream)
        return stream


Documents = Iterable[str] | Corpus


def texts_of(documents: Documents) -> list[str]:
    """The documents as a list of strings. One string is one document."""
    if isinstance(documents, Corpus):
        return [documents.text(documents.document(i).tolist()) for i in range(documents.document_count)]
    texts = [documents] if isinstance(documents, str) else list(documents)
    for kind in set(map(type, texts)):
        if not issubclass(kind, str):
            raise Refusal(f"Each document must be a string, not {kind.__name__}. Decode or join it first.")
    return texts


def tokenize(text: str, tokenizer: str = "word") -> list[str]:
    corpus = Corpus.from_documents([text], tokenizer)
    return corpus.vocabulary.decode(corpus.ids.tolist())


def join_tokens(tokens: Sequence[str], tokenizer: str) -> str:
    if tokenizer == "word":
        return detokenize(tokens)
    return (" " if tokenizer == "whitespace" else "").join(tokens)


def _split_characters(texts: Sequence[str]) -> tuple[list[str], Ids, Offsets]:
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.int32)
    used = np.zeros(codes.max(initial=0) + 1, np.bool_)
    used[codes] = True
    ids = np.cumsum(used, dtype=np.int32) + (RESERVED - 1)
    return list(map(chr, np.flatnonzero(used).tolist())), ids[codes], offsets_of(map(len, texts))


@kernel
def _copy_sentences(ids: Ids, offsets: Offsets, start: bool, stream: Ids) -> None:
    at = 0
    for sentence in range(len(offsets) - 1):
        at += start
        for index in range(offsets[sentence], offsets[sentence + 1]):
            stream[np.uint64(at)] = ids[np.uint64(index)]
            at += 1
        stream[at] = END
        at += 1
