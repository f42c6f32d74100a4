"""Corpus statistics beside NLTK, with the corpus already loaded on both sides."""

from dataclasses import replace

import nltk
import numpy as np
from nltk.corpus import stopwords

from benchmarks.report import best_of, data_path, heading, read_lines, row
from lm.stats.collocations import collocations
from lm.stats.summary import most_common, summarize
from lm.text import Corpus

TOP, TARGET = 20, 20


def our_collocations(corpus: Corpus) -> list[tuple[str, ...]]:
    """Under NLTK's filters: the text is one stream, and words are not short and not its stop words."""
    ignored = set(stopwords.words("english"))
    allowed = np.array(
        [len(token) >= 3 and token.lower() not in ignored for token in corpus.vocabulary.tokens]
    )
    stream = replace(corpus, sentence_offsets=corpus.sentence_offsets[[0, -1]])
    return [found.words for found in collocations(stream, TOP, allowed=allowed)]


def our_frequencies(corpus: Corpus) -> tuple[list[tuple[str, int]], float, int]:
    fresh = replace(corpus)  # Without the counts that an earlier run left in it.
    summary = summarize(fresh)
    return most_common(fresh, TOP), summary.lexical_diversity, summary.hapaxes


def nltk_frequencies(tokens: list[str]) -> tuple[list[tuple[str, int]], float, int]:
    counts = nltk.FreqDist(tokens)
    return counts.most_common(TOP), counts.B() / counts.N(), len(counts.hapaxes())


def report(measure: str, peer: str, ours: tuple[float, object], theirs: tuple[float, object]) -> None:
    ratio, same = theirs[0] / ours[0], ours[1] == theirs[1]
    result = f"{ours[0] * 1000:.0f} ms ({ratio:.0f}×), {'the same' if same else 'a DIFFERENT'} result"
    row(
        measure,
        result,
        f"`{peer}` {theirs[0]:.2f} s",
        f"{TARGET}×, the same result",
        same and ratio >= TARGET,
    )


def main() -> None:
    nltk.data.path.append(str(data_path("nltk_data")))
    corpus = Corpus.from_documents(read_lines("chat.train.txt.gz"), "whitespace")
    tokens = corpus.vocabulary.decode(corpus.ids.tolist())
    heading(f"Statistics: chat, {len(tokens):,} tokens")
    report(
        "Collocations",
        "Text.collocation_list",
        best_of(3, lambda: our_collocations(corpus)),
        best_of(1, lambda: nltk.Text(tokens).collocation_list(TOP)),
    )
    report(
        "Frequencies and diversity",
        "FreqDist",
        best_of(5, lambda: our_frequencies(corpus)),
        best_of(2, lambda: nltk_frequencies(tokens)),
    )


if __name__ == "__main__":
    main()
