"""Topic models beside tomotopy: time, coherence, distinct top words and held-out perplexity."""

import warnings
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.report import best_of, heading, read_lines, row
from lm import NgramModel, TopicModel
from lm.arrays import Floats
from lm.topics import quality
from lm.topics.examples import text_about
from lm.topics.model import fit_counts

TOPICS, SWEEPS, WORKERS = 20, 200, 2
SEEDS = (0, 1, 2)
SAMPLES = 25  # For each topic.


def count(documents: Sequence[str]) -> csr_array:
    return csr_array(CountVectorizer(stop_words="english", min_df=5, max_df=0.5).fit_transform(documents))


def load_peer(counts: csr_array, seed: int) -> Any:
    import tomotopy

    model = tomotopy.LDAModel(k=TOPICS, seed=seed)
    names = np.arange(counts.shape[1]).astype(str)
    for start, end in zip(counts.indptr, counts.indptr[1:], strict=False):
        if end > start:
            model.add_doc(np.repeat(names[counts.indices[start:end]], counts.data[start:end]).tolist())
    return model


def train_peer(model: Any) -> None:
    with warnings.catch_warnings(action="ignore"):  # That several workers make its results vary.
        model.train(SWEEPS, workers=WORKERS)


def peer_topics(model: Any, words: int) -> Floats:
    topic_words = np.zeros((TOPICS, words))
    topic_words[:, list(map(int, model.used_vocabs))] = [model.get_topic_word_dist(k) for k in range(TOPICS)]
    return topic_words


def peer_from_strings(documents: Sequence[str]) -> None:
    """tomotopy's quickest route: split each string, and let it count and drop rare words."""
    import tomotopy

    analyze = CountVectorizer(stop_words="english").build_analyzer()
    model = tomotopy.LDAModel(k=TOPICS, min_df=5, seed=0)
    for words in filter(None, map(analyze, documents)):
        model.add_doc(words)
    train_peer(model)


def judge(counts: csr_array, topic_words: Floats) -> tuple[float, int]:
    tops = quality.top_words(topic_words)
    return quality.coherence(counts, tops).mean(), len(np.unique(tops))


def compare(name: str, documents: Sequence[str]) -> None:
    heading(f"Topics: {name}, {TOPICS} topics, the mean of {len(SEEDS)} seeds")
    counts = count(documents)
    fit_counts(counts[:100], TOPICS)  # Load the kernels.
    ours, theirs = [], []
    for seed in SEEDS:
        seconds, fit = best_of(1, partial(fit_counts, counts, TOPICS, seed))
        ours.append((seconds, *judge(counts, fit.topic_words)))
        peer = load_peer(counts, seed)
        seconds, _ = best_of(1, partial(train_peer, peer))
        theirs.append((seconds, *judge(counts, peer_topics(peer, counts.shape[1]))))
    (seconds, npmi, distinct), (peer_seconds, peer_npmi, peer_distinct) = np.mean([ours, theirs], axis=1)
    time_row("From counts", seconds, peer_seconds, 4)
    row("NPMI", f"{npmi:.3f}", f"tomotopy {peer_npmi:.3f}", "no lower", npmi >= peer_npmi)
    row(
        "Distinct top words",
        f"{distinct:.1f}",
        f"tomotopy {peer_distinct:.1f}",
        "as many",
        distinct >= peer_distinct,
    )

    seconds, _ = best_of(2, lambda: TopicModel.fit(documents, TOPICS))
    time_row("From strings", seconds, best_of(1, lambda: peer_from_strings(documents))[0], 2)
    seconds, model = best_of(2, lambda: TopicModel.fit(documents))
    row("From strings, choosing the number", f"{seconds:.2f} s, {len(model)} topics")
    perplexity_row(counts)


def time_row(measure: str, seconds: float, peer_seconds: float, target: int) -> None:
    ratio = peer_seconds / seconds
    row(
        measure,
        f"{seconds:.2f} s ({ratio:.1f}×)",
        f"tomotopy {peer_seconds:.2f} s",
        f"{target}×",
        ratio >= target,
    )


def perplexity_row(counts: csr_array) -> None:
    """Every tenth document is held out. Both sides' topics are scored alike, each with its own α."""
    held_out = np.arange(counts.shape[0]) % 10 == 0
    seen = np.unique(counts[~held_out].indices)
    train, test = counts[~held_out][:, seen], counts[held_out][:, seen]
    fit = fit_counts(train, TOPICS)
    ours = quality.completion_perplexity(test, fit.topic_words, fit.alpha)
    peer = load_peer(train, 0)
    train_peer(peer)
    theirs = quality.completion_perplexity(test, peer_topics(peer, len(seen)), np.array(peer.alpha))
    row(
        "Document-completion perplexity",
        f"{ours:,.0f}",
        f"tomotopy {theirs:,.0f}",
        "at most 2% higher",
        ours <= 1.02 * theirs,
    )


def steering(name: str, documents: Sequence[str]) -> None:
    """How often generated text is about the topic that was asked for, and has one of its top ten words."""
    model = TopicModel.fit(documents, TOPICS)
    plain = NgramModel.fit(model.passages.corpus)
    results = {}
    for steered in (True, False):
        hits = []
        for topic, top_words in enumerate(model.top_words()):
            writer = NgramModel.fit(text_about(model, topic)) if steered else plain
            for seed in range(SAMPLES):
                text = writer.generate(seed=topic * SAMPLES + seed, copy_guard=plain.copy_guard)
                words = model.known_words(text)
                hits.append(
                    (bool(words) and model.topics_of(text).argmax() == topic, bool({*words} & {*top_words}))
                )
        results[steered] = np.mean(hits, axis=0)
    for index, measure in enumerate(("mainly about the topic", "with one of its top ten words")):
        row(
            f"{name}: texts {measure}",
            f"{results[True][index]:.0%}",
            f"unsteered {results[False][index]:.0%}",
        )


def main() -> None:
    news = [line.split("\t")[0] for line in read_lines("bbc-news.tsv.gz")]
    chat = read_lines("chat.train.txt.gz")[:100_000]
    if find_spec("tomotopy"):
        compare("bbc-news", news)
        compare(
            "100,000 chat messages, pooled by 20",
            [" ".join(chat[i : i + 20]) for i in range(0, len(chat), 20)],
        )
    else:
        print("tomotopy is not installed, so topics are not compared with it.")
    heading(f"Generating on a topic: {SAMPLES} texts for each of {TOPICS} topics")
    steering("Chat", chat)
    steering("Penn Treebank", read_lines("ptb.train.txt.gz"))


if __name__ == "__main__":
    main()
