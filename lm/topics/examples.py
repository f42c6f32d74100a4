"""The parts of a corpus that show a topic best: to quote, and to generate from."""

from dataclasses import replace

import numpy as np

from lm.arrays import Array, Floats, Offsets
from lm.stats.summary import largest
from lm.text import Corpus
from lm.topics.model import TopicModel
from lm.topics.passages import Passages

_CANDIDATE_PASSAGES = 12
_TELLING_WORDS = 20
_QUOTABLE = 28  # Tokens.
_STRICTNESS = 0.5  # The part of a topic's share of the corpus to generate from,
_FLUENT = 10_000  # but more of it where that gives fewer tokens than this.


def typical_sentences(model: TopicModel, topic: int, top: int = 1) -> list[int]:
    """The corpus's sentences that best show a topic, each from a different passage, best first.

    They come from the passages most given to it, and hold many of its likeliest words for their length.
    """
    passages, offsets = model.passages, model.passages.corpus.sentence_offsets
    worth = np.zeros(len(model.words))
    telling = largest(model.topic_words[topic], _TELLING_WORDS)
    worth[telling] = np.sqrt(model.topic_words[topic, telling]) * model.ownership[topic, telling]
    fit = model.passage_topics[:, topic] * (model.counts.sign() @ worth)

    best: dict[bytes, tuple[float, int]] = {}  # By content, since chat repeats itself.
    for passage in largest(fit, max(_CANDIDATE_PASSAGES, 2 * top)):
        first = offsets.searchsorted(passages.offsets[passage], "right") - 1
        bounds = offsets[first : offsets.searchsorted(passages.offsets[passage + 1]) + 1]
        scores = _worth_of_stretches(passages, bounds, worth) / np.maximum(np.diff(bounds), _QUOTABLE)
        sentence = int(first + scores.argmax())
        best[passages.corpus.sentence(sentence).tobytes()] = -scores.max(), sentence
    return [sentence for _, sentence in sorted(best.values())[:top]]


def _worth_of_stretches(passages: Passages, offsets: Offsets, worth: Floats) -> Array:
    """`passages.count(offsets).sign() @ worth`, without the cost of a sparse matrix for a few sentences."""
    words = passages.word_of[passages.corpus.ids[offsets[0] : offsets[-1]]]
    stretches = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    stretches, words = np.divmod(np.unique((stretches * len(worth) + words)[words >= 0]), len(worth))
    return np.bincount(stretches, worth[words], len(offsets) - 1)


def text_about(model: TopicModel, topic: int) -> Corpus:
    """The sentences most given to a topic, as documents. A model fitted on them writes about it.

    A sentence ranks high if both its own words and the passage around it belong to the topic.
    """
    corpus = model.passages.corpus
    offsets, lengths = corpus.sentence_offsets, np.diff(corpus.sentence_offsets)
    counts = model.passages.count(offsets)
    passage = (
        np.minimum(model.passages.offsets.searchsorted(offsets[:-1], "right"), len(model.passage_topics)) - 1
    )
    own_words = counts @ model.ownership[topic] / (counts.sum(axis=1) + 1)
    ranked = largest(own_words * np.sqrt(model.passage_topics[passage, topic]), len(lengths))
    share = model.shares[topic] * len(corpus.ids)
    wanted = max(_STRICTNESS * share, min(share, _FLUENT))
    chosen = np.zeros(len(lengths), np.bool_)
    chosen[ranked[: np.cumsum(lengths[ranked]).searchsorted(wanted) + 1]] = True
    return replace(corpus, document_offsets=offsets).select(chosen).compact()
