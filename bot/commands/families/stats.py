"""!stats: a corpus's figures, two corpora side by side, or one word's."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from bot.charts.dispersion import SLICES, dispersion_chart
from bot.commands import stats_pictures
from bot.commands.context import Context
from bot.commands.options import Choice, Integer, String
from bot.commands.reply import Button, Field, Picture, Reply, Table
from bot.commands.spec import command
from bot.commands.study import (
    CORPUS,
    absence,
    chosen_corpus,
    content_words,
    corpus_names,
    look_up,
    occurrences,
    with_counts,
)
from bot.commands.text import counted, literal, shortened
from bot.corpora.corpus import ChannelCorpus
from lm.errors import Refusal

_PLOTS = {
    "words": "Words",
    "content": "Content words",
    "zipf": "Zipf",
    "cumulative": "Cumulative",
    "lengths": "Lengths",
}
_FIGURES = {  # The key in `--json`: its name and format in the reply.
    "documents": ("Documents", ","),
    "sentences": ("Sentences", ","),
    "tokens": ("Tokens", ","),
    "types": ("Types", ","),
    "hapaxes": ("Hapaxes", ","),
    "lexical_diversity": ("Lexical diversity", ".4f"),
    "mattr": ("MATTR", ".4f"),
    "sentence_length": ("Tokens a sentence", ".1f"),
    "word_length": ("Letters a word", ".1f"),
}


@command(
    "stats",
    "Count the corpus's words, or look one up",
    String("word", "A word or phrase to look up", position="rest", longest=200),
    Choice(
        "plot", "Which picture", choices=tuple(_PLOTS), aliases={"frequency": "words", "length": "lengths"}
    ),
    Integer("top", "How many of the most common words", 15, low=1, high=40),
    String("compare", "A source or library corpus to set beside it", complete=corpus_names, longest=200),
    CORPUS,
    section="Learn",
    examples=["stats", "stats object", "stats plot=zipf", "stats corpus=brown/news compare=brown/romance"],
    details="Tokens and types are counted as NLTK counts them, with punctuation and letter case. Lexical "
    "diversity is types ÷ tokens, which falls as a text grows; MATTR is the same ratio in windows of 500 "
    "tokens, which does not. Hapaxes are types that occur once.",
)
def stats(
    context: Context, word: str | None, plot: str | None, top: int, compare: str | None, corpus: str | None
) -> Reply:
    corpora = [chosen_corpus(context, corpus), *([chosen_corpus(context, compare)] if compare else [])]
    if empty := next((each for each in corpora if not len(each.encoded().ids)), None):
        raise Refusal(f"{empty.label} has no words yet. Add some with `!corpus add`.")
    if word:
        return _word_reply(corpora, word, corpus)
    options = {"corpus": corpus, "compare": compare, "top": None if top == 15 else top}
    return (
        _comparison(corpora, plot or "lengths", top, options)
        if compare
        else _summary(corpora[0], plot or "words", top, options)
    )


def _figures(corpus: ChannelCorpus) -> dict[str, float]:
    from lm.stats.summary import mean_length, summarize, word_lengths

    summary = summarize(corpus.encoded())
    figures = {key: getattr(summary, key) for key in _FIGURES if key != "word_length"}
    return {**figures, "word_length": mean_length(word_lengths(corpus.encoded()))}


def _common(corpus: ChannelCorpus, plot: str, top: int) -> list[tuple[str, int]]:
    from lm.stats.summary import most_common, most_common_forms
    from lm.text import readable

    encoded = corpus.encoded()
    if plot == "content":
        return most_common_forms(encoded, top, content_words(corpus))
    common = most_common(encoded, top, words_only=True) or most_common(encoded, top)
    return [(readable(token), count) for token, count in common]


def _pictures(corpora: list[ChannelCorpus], plot: str, top: int) -> list[Picture]:
    named = [(corpus.label, corpus.encoded()) for corpus in corpora]
    if plot == "zipf":
        return [stats_pictures.zipf_picture(named)]
    if plot == "cumulative":
        return [stats_pictures.cumulative_picture(named)]
    if plot == "lengths":
        return stats_pictures.length_pictures(named)
    title = f"Most common {_PLOTS[plot].lower()}"
    lists = [(corpus.label, _common(corpus, plot, top)) for corpus in corpora]
    return [stats_pictures.frequency_picture(title, name, common) for name, common in lists if common]


def _plot_buttons(shown: str, options: Mapping[str, Any]) -> list[Button]:
    return [
        Button(label, "stats", {**options, "plot": plot}, disabled=plot == shown)
        for plot, label in _PLOTS.items()
    ]


def _summary(corpus: ChannelCorpus, plot: str, top: int, options: Mapping[str, Any]) -> Reply:
    figures, common = corpus.derived("figures", _figures), _common(corpus, plot, top)
    rows = [
        [str(rank), shortened(word, 20), f"{count:,}", f"{count / figures['tokens']:.2%}"]
        for rank, (word, count) in enumerate(common, 1)
    ]
    return Reply(
        title=f"Statistics of {corpus.label}",
        tables=[Table(["#", "Content word" if plot == "content" else "Word", "Count", "Share"], rows)],
        fields=[Field(name, format(figures[key], style)) for key, (name, style) in _FIGURES.items()],
        pictures=_pictures([corpus], plot, top),
        buttons=_plot_buttons(plot, options),
        data={**figures, "most_common": common},
        replace=True,
    )


def _comparison(corpora: list[ChannelCorpus], plot: str, top: int, options: Mapping[str, Any]) -> Reply:
    from lm.stats.collocations import keywords

    figures = [corpus.derived("figures", _figures) for corpus in corpora]
    rows = [
        [name, *(format(each[key], style) for each in figures)] for key, (name, style) in _FIGURES.items()
    ]
    marked = [
        keywords(one.encoded(), other.encoded(), top, content_words(one))
        for one, other in (corpora, corpora[::-1])
    ]
    fields = [
        Field(f"Typical of {corpus.label}", literal(", ".join(words) or "nothing"), inline=False)
        for corpus, words in zip(corpora, marked, strict=True)
    ]
    common = [_common(corpus, plot, top) for corpus in corpora]
    if plot in ("words", "content"):
        fields += [
            Field(f"Most common in {c.label}", with_counts(words), inline=False)
            for c, words in zip(corpora, common, strict=True)
        ]
    data = [
        {**each, "most_common": words, "keywords": typical}
        for each, words, typical in zip(figures, common, marked, strict=True)
    ]
    return Reply(
        title=" beside ".join(corpus.label for corpus in corpora),
        tables=[Table(["", *(shortened(corpus.label.split("/")[-1], 11) for corpus in corpora)], rows)],
        fields=fields,
        pictures=_pictures(corpora, plot, top),
        buttons=_plot_buttons(plot, options),
        data={**data[0], "compared": data[1]},
        replace=True,
    )


def _dispersion(juilland: float, count: int) -> str:
    """Fewer uses than parts cannot fill them evenly, so they get no verdict."""
    verdict = "evenly" if juilland >= 0.8 else "unevenly" if juilland >= 0.4 else "in bursts"
    return f"{juilland:.2f}, {verdict}" if count >= 10 else f"{juilland:.2f}"


def _word_reply(corpora: list[ChannelCorpus], word: str, corpus_name: str | None) -> Reply:
    from lm.stats.lexicon import lexicon_of

    corpus = corpora[0]
    matches, word = look_up(corpus, word)
    counts = [len(matches), *(len(occurrences(other, word)) for other in corpora[1:])]
    rates = [1e6 * count / len(each.encoded().ids) for count, each in zip(counts, corpora, strict=True)]
    data: dict[str, Any] = {"word": word, "count": len(matches), "rank": None, "per_million": rates[0]}
    compared = [Field(f"Per million in {corpora[-1].label}", f"{rate:,.1f}") for rate in rates[1:]]
    if compared:
        data["compared"] = {"per_million": rates[1]}
    if not matches:
        return Reply(absence(corpus, word), fields=compared, data=data)

    words = lexicon_of(matches.corpus).is_word
    data |= {
        "rank": matches.rank,
        "in_documents": len(set(matches.documents.tolist())),
        "dispersion": matches.dispersion(),
        "spellings": matches.spellings(5),
        "before": matches.neighbours(-1, 6, words),
        "after": matches.neighbours(1, 6, words),
        "associates": matches.associates(10, content_words(corpus)),
    }
    fields = [
        Field("Count", f"{len(matches):,}"),
        *(
            [Field("Rank", f"{matches.rank:,} of {counted(int(words.sum()), 'word')}")]
            if matches.rank
            else []
        ),
        Field("Per million tokens", f"{rates[0]:,.1f}"),
        *compared,
        Field("Documents", f"{data['in_documents']:,} of {matches.corpus.document_count:,}"),
        Field("Dispersion", _dispersion(data["dispersion"], len(matches))),
        *(
            [Field("Written as", with_counts(data["spellings"]), inline=False)]
            if len(data["spellings"]) > 1
            else []
        ),
        Field("Just before it", with_counts(data["before"]), inline=False),
        Field("Just after it", with_counts(data["after"]), inline=False),
        *(
            [Field("Often near it", literal(", ".join(data["associates"])), inline=False)]
            if data["associates"]
            else []
        ),
    ]
    subtitle = f"{counted(len(matches), 'time')} in {corpus.label}"
    draw = partial(
        dispersion_chart, f"Where “{word}” occurs", matches.spread(SLICES).tolist(), subtitle=subtitle
    )
    alt = f"Where “{word}” occurs. In each tenth of the corpus: {', '.join(map(str, matches.spread(10)))}."
    return Reply(
        ["“", literal(word), "” in any letter case"],
        title=f"One word in {corpus.label}" if len(matches.forms) == 1 else f"A phrase in {corpus.label}",
        fields=fields,
        pictures=[Picture("dispersion.png", alt, draw)],
        buttons=[Button("Concordance", "concordance", {"phrase": word, "corpus": corpus_name})],
        data=data,
    )
