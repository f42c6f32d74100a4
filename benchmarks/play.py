"""Everyday answers and the games: relevance, what a fake gives away, and how hard the quiz is."""

import json
import string
from itertools import cycle, islice

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

import lm
from benchmarks.report import best_of, heading, read_lines, row
from bot.corpora import library
from lm.cloze import Cloze, model_answer
from lm.conversation import Conversation
from lm.lookalikes import Lookalikes

MESSAGES, PAIRS, QUESTIONS = 500, 600, 500
RIVALS = 10
CHANCE_LIMIT = 0.55


def corpora() -> dict[str, list[str]]:
    return {
        "plays": library_texts("shakespeare"),
        "novel": library_texts("gutenberg/austen-emma"),
        "chat": [json.loads(line)["text"] for line in read_lines("ubuntu-chat.jsonl.gz")],
    }


def library_texts(name: str) -> list[str]:
    return [document.text for document in library.read(name)]


def relevance(name: str, texts: list[str]) -> None:
    """Answers to held-out messages, judged by scikit-learn's TF-IDF and LSA, which the bot does not use."""
    train, held_out = lm.split(texts)
    words = TfidfVectorizer(stop_words="english", min_df=3, sublinear_tf=True)
    pooled = [" ".join(train[start : start + 3]) for start in range(0, len(train), 3)]
    space = TruncatedSVD(100, random_state=0).fit(words.fit_transform(pooled))
    content = words.build_analyzer()
    fitting = [text for text in held_out if len(text) <= 300 and len(set(content(text))) >= 3]
    messages = fitting[:: len(fitting) // MESSAGES + 1]
    conversation = Conversation(lm.Corpus.from_documents(train))
    conversation.answer("warm up")
    seconds, ours = best_of(1, lambda: [conversation.answer(m, seed).text for seed, m in enumerate(messages)])
    plain = [conversation.forward.generate(seed=seed) for seed in range(len(messages))]

    def judged(answers: list[str]) -> tuple[float, float, float]:
        pairs = [(set(content(m)), content(a)) for m, a in zip(messages, answers, strict=True)]
        shares = np.mean([bool(said.intersection(answer)) for said, answer in pairs])
        unechoed = [" ".join(word for word in answer if word not in said) for said, answer in pairs]
        return float(shares), recall(answers), recall(unechoed)

    def recall(answers: list[str]) -> float:
        """How often an answer is nearer to its own message than to each of nine others."""
        asked, answered = (normalize(space.transform(words.transform(t))) for t in (messages, answers))
        others = len(messages) // RIVALS * np.arange(RIVALS)
        nearness = np.array([(np.roll(asked, shift, axis=0) * answered).sum(axis=1) for shift in others])
        return float(np.mean(nearness[0] > nearness[1:].max(axis=0)))

    measures = "shares a content word", "nearest of 10 messages", "the same without the message's own words"
    for measure, mine, theirs in zip(measures, judged(ours), judged(plain), strict=True):
        row(f"{name}: {measure}", f"{mine:.0%}", f"plain generation {theirs:.0%}", "higher", mine > theirs)
    row(f"{name}: time for an answer ({len(messages)} messages)", f"{seconds / len(messages) * 1e3:.1f} ms")


def surface(line: str) -> list[float]:
    """Length, case and punctuation, taken from the text as players see it."""
    words = line.split()
    return [
        len(line),
        len(words),
        len(line) / len(words),
        max(map(len, words)),
        sum(map(str.isupper, line)),
        sum(word[0].isupper() for word in words),
        sum(map(str.isupper, words)),
        sum(map(str.isdigit, line)),
        line[0].isupper(),
        *(line.count(mark) for mark in string.punctuation),
        *(line.endswith(mark) for mark in ".?!,\"'"),
    ]


def best_accuracy(reals: list[str], fakes: list[str]) -> float:
    """The better of two classifiers in five-fold cross-validation, with each pair kept in one fold."""
    features, labels = (
        np.array([surface(line) for line in reals + fakes]),
        [0] * len(reals) + [1] * len(fakes),
    )
    folds = list(GroupKFold(5).split(features, labels, [*range(len(reals)), *range(len(fakes))]))
    classifiers = (
        make_pipeline(StandardScaler(), LogisticRegression(max_iter=500)),
        RandomForestClassifier(100, min_samples_leaf=3, random_state=0),
    )
    return max(cross_val_score(each, features, labels, cv=folds).mean() for each in classifiers)


def giveaways(name: str, texts: list[str], forgers: list[lm.LanguageModel]) -> None:
    corpus, random = lm.Corpus.from_documents(texts), np.random.default_rng(1)
    lookalikes = Lookalikes(corpus)
    guards = {unit: lm.CopyGuard(texts, unit) for unit in {model.tokenizer for model in forgers}}
    shown: set[str] = set()
    pairs = []
    for model in islice(cycle(forgers), PAIRS):
        if pair := lookalikes.pair(model, guards[model.tokenizer], random, shown):
            pairs.append(pair)
            shown.update(pair[:2])
    ours = best_accuracy([pair.real for pair in pairs], [pair.fake for pair in pairs])
    unmatched = best_accuracy(
        [corpus.text(corpus.sentence(i)) for i in random.choice(corpus.sentence_count, PAIRS)],
        [
            model.generate(seed=seed, copy_guard=guards[model.tokenizer]).strip() or "."
            for seed, model in enumerate(islice(cycle(forgers), PAIRS))
        ],
    )
    measure = f"{name}: classifier on {len(pairs)} pairs"
    row(
        measure,
        f"{ours:.1%}",
        f"plain generation {unmatched:.1%}",
        f"≤ {CHANCE_LIMIT:.0%}",
        ours <= CHANCE_LIMIT,
    )


def difficulty(name: str, texts: list[str]) -> None:
    train, held_out = lm.split(texts)
    gaps = list(islice(Cloze(held_out).gaps(np.random.default_rng(1)), QUESTIONS))
    for label, model in ("n-gram", lm.NgramModel.fit(train)), ("starter GRU", lm.GruModel.starter()):
        right = np.mean([model_answer(model, gap) == gap.answer for gap in gaps])
        row(f"{name}: {label}, {len(gaps)} questions", f"{right:.0%}", "chance 25%")


def main() -> None:
    texts = corpora()
    heading("Answers: relevance")
    for name, documents in texts.items():
        relevance(name, documents)
    heading("Real or fake: telling them apart by length, case and punctuation")
    for name, documents in texts.items():
        counts = lm.NgramCounts.count(documents, 4)
        giveaways(name, documents, [lm.NgramModel.from_counts(counts, order) for order in (2, 3, 4)])
    giveaways("plays, starter GRU", texts["plays"], [lm.GruModel.starter()])
    heading("Beat the model: the models' accuracy")
    for name, documents in texts.items():
        difficulty(name, documents)


if __name__ == "__main__":
    main()
