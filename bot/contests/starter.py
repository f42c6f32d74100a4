"""A first entry: a bigram model with absolute discounting. It needs nothing but Python 3.9 or later.

    python starter.py

reads train.txt, vocabulary.txt and prefixes.jsonl from its own folder, and writes there

    entry.arpa.gz       the model, for the models board
    predictions.jsonl   its likeliest next words, for the predictions board

Try either with `contest check`, which is free, and enter it with `submit`. Then make it better.
"""

import gzip
import json
from collections import Counter, defaultdict
from functools import cache
from math import log10
from pathlib import Path

DISCOUNT = 0.75
MIN_COUNT = 2  # Rarer bigrams are left out, which keeps the file small.
TOP_WORDS = 100  # For each prefix. The bot spreads the remaining probability over the other words.

FOLDER = Path(__file__).parent


def read_lines(name: str) -> list[str]:
    return (FOLDER / name).read_text(encoding="utf-8").splitlines()


class Bigrams:
    """p(word | previous) = kept[previous][word] + backoff[previous] * unigram[word]"""

    def __init__(self, sentences: list[str], vocabulary: list[str]) -> None:
        counts = Counter([*vocabulary, "</s>"])  # Adding one leaves no word impossible.
        followers: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            words = ["<s>", *sentence.split(), "</s>"]
            counts.update(words[1:])
            for index in range(1, len(words)):
                followers[words[index - 1]][words[index]] += 1
        total = sum(counts.values())
        self.unigram = {word: count / total for word, count in counts.most_common()}
        self.kept: dict[str, dict[str, float]] = {}
        self.backoff: dict[str, float] = {}
        for previous in ["<s>", *self.unigram]:
            row, seen = followers[previous], sum(followers[previous].values())
            self.kept[previous] = {word: (n - DISCOUNT) / seen for word, n in row.items() if n >= MIN_COUNT}
            self.backoff[previous] = 1 - sum(self.kept[previous].values())

    def probability(self, previous: str, word: str) -> float:
        return self.kept[previous].get(word, 0) + self.backoff[previous] * self.unigram[word]


def write_arpa(model: Bigrams) -> None:
    """Each line has a log10 probability, an n-gram and, for a context, its log10 back-off weight."""
    unigrams = [f"-99\t<s>\t{log10(model.backoff['<s>']):.6f}", "-99\t<unk>"]
    unigrams += [f"{log10(p):.6f}\t{w}\t{log10(model.backoff[w]):.6f}" for w, p in model.unigram.items()]
    bigrams = [
        f"{log10(model.probability(previous, word)):.6f}\t{previous} {word}"
        for previous, row in model.kept.items()
        for word in row
    ]
    header = ["\\data\\", f"ngram 1={len(unigrams)}", f"ngram 2={len(bigrams)}"]
    lines = [*header, "", "\\1-grams:", *unigrams, "", "\\2-grams:", *bigrams, "", "\\end\\", ""]
    (FOLDER / "entry.arpa.gz").write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


def write_predictions(model: Bigrams) -> None:
    """To enter a network of your own, give its top words for `row["prefix"]` instead."""
    commonest = list(model.unigram)[:TOP_WORDS]

    @cache
    def top_words(previous: str) -> dict[str, float]:
        candidates = {word: model.probability(previous, word) for word in [*model.kept[previous], *commonest]}
        likeliest = sorted(candidates.items(), key=lambda pair: -pair[1])[:TOP_WORDS]
        return {word: float(f"{p:.4g}") for word, p in likeliest}  # Four digits keep the file small.

    with (FOLDER / "predictions.jsonl").open("w", encoding="utf-8") as file:
        for row in map(json.loads, read_lines("prefixes.jsonl")):
            print(json.dumps({"id": row["id"], "words": top_words(row["prefix"].split()[-1])}), file=file)


if __name__ == "__main__":
    bigrams = Bigrams(read_lines("train.txt"), read_lines("vocabulary.txt"))
    write_arpa(bigrams)
    write_predictions(bigrams)
    print("Wrote entry.arpa.gz and predictions.jsonl")
