"""The topic model that users call."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lm.arrays import Floats, Offsets
from lm.errors import Refusal
from lm.stats.content import Authors, bare
from lm.text import Corpus, Documents, fold, tokenize
from lm.topics import lda, nmf, quality
from lm.topics.choice import choose_number, sample_rows
from lm.topics.passages import Passages, count_words, find_passages

METHODS = ("fast", "sklearn")
MOST_TOPICS = 200
FEWEST_WORDS = 10  # Content words for each topic.

_MOST_RESPONSIBILITIES = 32_000_000  # 128 MB. Past it, topics are learned from a sample of the passages.


class Fit(NamedTuple):
    topic_words: Floats
    passage_topics: Floats
    alpha: Floats


@dataclass(frozen=True, eq=False, repr=False)
class TopicModel:
    """Latent Dirichlet allocation: a passage is a mixture of topics, and a topic a distribution of words."""

    passages: Passages
    topic_words: Floats  # φ: a row for each topic and a column for each of `words`.
    passage_topics: Floats  # θ: a row for each passage and a column for each topic.
    alpha: Floats  # The prior on each topic.

    @classmethod
    def fit(
        cls,
        documents: Documents,
        topics: int | None = None,
        seed: int = 0,
        *,
        method: str = "fast",
        works: Sequence[Hashable] | None = None,
        times: Sequence[int | None] | None = None,
        authors: Authors | None = None,
    ) -> "TopicModel":
        """Find topics, as many as coherence suggests unless `topics` says.

        `works`, `times` (Unix seconds) and `authors` may each give a value for every document. Short
        documents are pooled only within a work and a conversation, and authors' names are not topic words.
        """
        corpus = Corpus.from_documents(documents)
        for name, values in (("works", works), ("times", times), ("authors", authors)):
            if values is not None and len(values) != corpus.document_count:
                raise Refusal(f"Give one of `{name}` for each of the {corpus.document_count:,} documents.")
        return cls.from_passages(
            find_passages(corpus, works=works, times=times, authors=authors), topics, seed, method
        )

    @classmethod
    def from_passages(
        cls, passages: Passages, topics: int | None = None, seed: int = 0, method: str = "fast"
    ) -> "TopicModel":
        if method not in METHODS:
            raise Refusal(f"There is no method called {method!r}. Choose {' or '.join(METHODS)}.")
        if topics is not None and not (isinstance(topics, Integral) and 1 <= topics <= MOST_TOPICS):
            raise Refusal(
                f"The number of topics must be a whole number from 1 to {MOST_TOPICS}, not {topics}."
            )
        if not (isinstance(seed, Integral) and 0 <= seed < 2**32):
            raise Refusal(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed}.")
        _check_size(passages.counts, topics or 2)
        topics = topics or choose_number(passages.counts, seed)
        fit = fit_textbook if method == "sklearn" else fit_counts
        return cls(passages, *fit(passages.counts, topics, seed))

    def __len__(self) -> int:
        return len(self.topic_words)

    def __repr__(self) -> str:
        return f"<TopicModel of {len(self)} topics in {len(self.passage_topics):,} passages>"

    @property
    def words(self) -> list[str]:
        return self.passages.words

    @property
    def counts(self) -> csr_array:
        """What was fitted: a row for each passage and a column for each of `words`."""
        return self.passages.counts

    @property
    def nbytes(self) -> int:
        """Not counting the corpus."""
        return 2 * self.topic_words.nbytes + self.passage_topics.nbytes + self.passages.nbytes

    def top_words(self, top: int = 10) -> list[list[str]]:
        """Each topic's likeliest words, likeliest first."""
        if top < 1:
            raise Refusal("top must be at least 1.")
        return [[self.words[word] for word in row] for row in quality.top_words(self.topic_words, top)]

    def telling_words(self, top: int = 10) -> list[list[str]]:
        """`top_words` without other topics' words, which fill up the list of a topic that has few."""
        owned = self.ownership > 0.3 / len(self)
        return [
            [self.words[word] for place, word in enumerate(row) if place == 0 or owned[topic, word]]
            for topic, row in enumerate(quality.top_words(self.topic_words, top))
        ]

    @cached_property
    def ownership(self) -> Floats:
        """P(topic | word): a row for each topic."""
        joint = self.shares[:, None] * self.topic_words
        return joint / joint.sum(axis=0)

    @cached_property
    def shares(self) -> Floats:
        """The part of the corpus's content words that belongs to each topic."""
        return self.shares_by(np.zeros(len(self.passage_topics), np.int64), 1)[0]

    def shares_by(self, groups: Offsets, group_count: int) -> Floats:
        """The same in each group of passages. `groups` has each passage's, or -1; an empty one is NaN."""
        sizes = self.counts.sum(axis=1)
        totals = np.zeros((group_count + 1, len(self)))
        np.add.at(totals, groups, self.passage_topics * sizes[:, None])
        with np.errstate(invalid="ignore"):
            return totals[:-1] / totals[:-1].sum(axis=1, keepdims=True)

    @cached_property
    def coherence(self) -> Floats:
        """Each topic's NPMI, from -1 to 1: how much more than by chance its top ten words share passages."""
        return quality.coherence(self.counts, quality.top_words(self.topic_words))

    def known_words(self, text: str) -> list[str]:
        """The words of a text that the topics are made of."""
        return [word for token in tokenize(text) if (word := bare(fold(token))) in self._index]

    def topics_of(self, text: str) -> Floats:
        """How much of a text each topic accounts for."""
        words = np.array([self._index[word] for word in self.known_words(text)], np.int64)
        if not len(words):
            raise Refusal(
                "None of that text's words is in the topics, which leave out common and very rare words. "
                "Try a longer text, or one closer to the corpus."
            )
        counts = count_words(words, np.array([0, len(words)]), len(self.words))
        # The prior would give a short text a little of every topic, so its part is taken out again.
        mixture = lda.infer(counts, self.topic_words, self.alpha)[0]
        expected = np.maximum(mixture * (len(words) + self.alpha.sum()) - self.alpha, 0)
        return expected / expected.sum()

    @cached_property
    def _index(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}


def fit_counts(counts: csr_array, topics: int, seed: int = 0) -> Fit:
    """φ, θ and α of a matrix of counts, with the largest topic first."""
    counts = csr_array(counts, dtype=np.float32)
    sample = sample_rows(counts, _MOST_RESPONSIBILITIES // max(topics, 8), seed)
    passage_topics, topic_words = lda.fit(sample, *nmf.Guesser(sample, topics, seed).guess(topics))
    alpha, _ = lda.priors(sample, topics)
    if sample is not counts:
        passage_topics = lda.infer(counts, topic_words, alpha)
    order = np.argsort(-(counts.sum(axis=1) @ passage_topics), kind="stable")
    return Fit(topic_words[order], passage_topics[:, order], alpha[order])


def fit_textbook(counts: csr_array, topics: int, seed: int = 0) -> Fit:
    """φ, θ and α from scikit-learn with its default settings, in its order of topics."""
    from sklearn.decomposition import LatentDirichletAllocation

    model = LatentDirichletAllocation(n_components=topics, random_state=seed)
    passage_topics = model.fit_transform(counts.astype(np.int64))
    topic_words = model.components_ / model.components_.sum(axis=1, keepdims=True)
    return Fit(topic_words, passage_topics, np.full(topics, model.doc_topic_prior_))


def _check_size(counts: csr_array, topics: int) -> None:
    words, passages = int(counts.sum()), int(np.count_nonzero(np.diff(counts.indptr)))
    possible = min(words // FEWEST_WORDS, passages, counts.shape[1])
    if possible < topics:
        remedy = f"Ask for {possible} or fewer, or add text." if possible >= 2 else "Add more text."
        sizes = [
            (FEWEST_WORDS * topics, "content words", words),
            (topics, "different content words", counts.shape[1]),
            (topics, "passages", passages),
        ]
        needed, things, present = next(size for size in sizes if size[2] < size[0])
        raise Refusal(
            f"There is too little text for {topics} topic{'s' * (topics > 1)}. That takes {needed:,} "
            f"{things}, and this corpus has {present:,}. Stop words, names and very rare words do not "
            f"count. {remedy}"
        )
