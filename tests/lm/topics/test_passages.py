import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from lm.text import Corpus
from lm.topics.passages import find_passages
from tests.support.subjects import planted


def conversations(count=60, messages=25):
    """Runs of two-word messages, each run on one subject."""
    texts, _ = planted(8, count, 2 * messages)
    return [" ".join(text.split()[i : i + 2]) for text in texts for i in range(0, 2 * messages, 2)]


def test_counts_equal_scikit_learns():
    texts, _ = planted(3, 50, 30)
    passages = find_passages(Corpus.from_documents(texts))
    assert np.array_equal(
        passages.counts.toarray(), CountVectorizer(vocabulary=passages.words).transform(texts).toarray()
    )


def test_chat_is_pooled_but_shuffled_rows_are_not():
    messages = conversations()
    assert find_passages(Corpus.from_documents(messages)).counts.shape[0] < len(messages) / 10
    shuffled = np.random.default_rng(0).permutation(messages).tolist()
    assert find_passages(Corpus.from_documents(shuffled)).counts.shape[0] == len(messages)


def test_pooling_stops_at_a_new_work_and_at_a_silence():
    corpus = Corpus.from_documents(conversations())
    runs = [index // 25 for index in range(corpus.document_count)]
    starts = set(range(0, corpus.document_count, 25))
    assert not starts <= set(find_passages(corpus).first_documents)
    assert starts <= set(find_passages(corpus, works=runs).first_documents)
    assert starts <= set(find_passages(corpus, times=[7200 * run for run in runs]).first_documents)


def test_a_slow_channel_is_still_pooled():
    corpus = Corpus.from_documents(conversations())
    times = np.random.default_rng(0).integers(3600, 86400, corpus.document_count).cumsum().tolist()
    assert find_passages(corpus, times=times).counts.shape[0] < corpus.document_count / 2


def test_a_book_is_cut_between_sentences_and_loses_nothing():
    texts, _ = planted(4, 500, 6)
    corpus = Corpus.from_documents(" ".join(f"{text.capitalize()}." for text in texts))
    passages = find_passages(corpus)
    assert passages.counts.shape[0] > 50
    assert set(passages.offsets) <= set(corpus.sentence_offsets)
    assert passages.counts.sum() == 3000


def test_a_book_without_sentences_is_cut_too():
    texts, _ = planted(4, 500, 6)
    assert find_passages(Corpus.from_documents(" ".join(texts), "whitespace")).counts.shape[0] > 50


def test_alternating_subjects_are_not_pooled():
    texts, (first, _) = planted(2, 400, 3)
    ones, others = ([text for text in texts if (text.split()[0] in first) == side] for side in (True, False))
    alternating = [text for pair in zip(ones, others, strict=False) for text in pair]
    assert find_passages(Corpus.from_documents(alternating)).counts.shape[0] == len(alternating)


def test_lines_that_share_almost_no_words_are_pooled_to_have_anything_to_learn_from():
    lines = [f"alpha{index} beta{index} gamma{index} delta{index}" for index in range(40)]
    assert find_passages(Corpus.from_documents(lines)).counts.shape[0] < 10
