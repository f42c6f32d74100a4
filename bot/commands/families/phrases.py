"""!collocations and !concordance: words in their company."""

from functools import partial

from bot.charts.bars import bar_chart
from bot.commands.context import Context
from bot.commands.options import Choice, Integer, String, Switch
from bot.commands.paging import PAGE, Page
from bot.commands.reply import Button, Picture, Reply, Table
from bot.commands.spec import command
from bot.commands.study import CORPUS, absence, chosen_corpus, content_words, look_up
from bot.commands.text import Text, bold, counted, joined, literal, shortened
from lm.errors import Refusal

_MEASURES = {"likelihood": "Likelihood ratio", "pmi": "Pointwise mutual information"}
_MOST_COLLOCATIONS, _COLLOCATIONS_A_PAGE = 300, 15
_LINES_A_PAGE, _CONTEXT = 10, 60


@command(
    "collocations",
    "Find the words that belong together",
    Choice(
        "size",
        "Pairs or triples of words",
        "2",
        choices=("2", "3"),
        position="word",
        aliases={"bigram": "2", "bigrams": "2", "trigram": "3", "trigrams": "3"},
    ),
    Choice(
        "measure",
        "Likelihood ratio favours common phrases, PMI rare ones",
        "likelihood",
        choices=tuple(_MEASURES),
        aliases={"likelihood-ratio": "likelihood", "llr": "likelihood"},
    ),
    Integer(
        "min_count",
        "The fewest occurrences; by default 2, or more for PMI and trigrams",
        low=2,
        high=1_000_000,
    ),
    Switch("stop_words", "Let stop words in", False),
    CORPUS,
    PAGE,
    section="Learn",
    examples=["collocations", "collocations 3", "collocations measure=pmi min_count=5"],
)
def collocations(
    context: Context,
    size: str,
    measure: str,
    min_count: int | None,
    stop_words: bool,
    corpus: str | None,
    page: int,
) -> Reply:
    from lm.stats.collocations import collocations as strongest
    from lm.stats.lexicon import lexicon_of
    from lm.text.corpus import join_tokens

    source = chosen_corpus(context, corpus)
    encoded, lexicon = source.encoded(), lexicon_of(source.encoded())
    # PMI favours the rarest words, and a strong pair lifts any trigram: both need a higher floor.
    plain = (size, measure) == ("2", "likelihood")
    fewest = min_count or (2 if plain else max(2, round(len(encoded.ids) ** 0.5 / 100)))
    allowed = (lexicon.is_word if stop_words else content_words(source, phrases=True))[lexicon.form_of]
    found = source.derived(
        ("collocations", size, measure, fewest, stop_words),
        lambda _: strongest(
            encoded, _MOST_COLLOCATIONS, size=int(size), measure=measure, min_count=fewest, allowed=allowed
        ),
    )
    if not found:
        kind = "words" if stop_words else "words without a stop word at either end"
        remedy = "Lower `min_count`" if fewest > 2 else "Add more text"
        raise Refusal(
            f"No phrase of {size} {kind} occurs {fewest:,} times in {source.label}. "
            f"{remedy}{'' if stop_words else ', or try `stop_words=on`'}."
        )
    paging = Page(page, _COLLOCATIONS_A_PAGE, len(found))
    shown = found[paging.span]
    phrases = [join_tokens(item.words, "word") for item in shown]
    scores = [f"{item.score:,.1f}" for item in shown]
    rows = [
        [
            str(paging.span.start + place + 1),
            shortened(phrases[place], 32),
            f"{item.occurrences:,}",
            scores[place],
        ]
        for place, item in enumerate(shown)
    ]
    draw = partial(
        bar_chart,
        "Collocations",
        [f"{row[0]}. {row[1]}" for row in rows],
        [item.score for item in shown],
        subtitle=f"{_MEASURES[measure]} in {source.label}",
        value_labels=scores,
    )
    options = {
        "size": size,
        "measure": measure,
        "min_count": min_count,
        "stop_words": stop_words or None,
        "corpus": corpus,
    }
    other_size, other_measure = (
        "3" if size == "2" else "2",
        "pmi" if measure == "likelihood" else "likelihood",
    )
    return Reply(
        title=f"Collocations in {source.label}",
        tables=[Table(["#", "Phrase", "Count", "Score"], rows)],
        footer=" · ".join(filter(None, [_MEASURES[measure], f"min_count={fewest}", paging.footer])),
        pictures=[
            Picture("collocations.png", f"Bars of the strongest collocations: {', '.join(phrases)}", draw)
        ],
        buttons=[
            *paging.buttons("collocations", options),
            Button("Trigrams" if size == "2" else "Bigrams", "collocations", {**options, "size": other_size}),
            Button(
                "By PMI" if other_measure == "pmi" else "By likelihood",
                "collocations",
                {**options, "measure": other_measure},
            ),
        ],
        data={
            "collocations": [
                {"words": item.words, "count": item.occurrences, "score": item.score} for item in shown
            ]
        },
        replace=True,
    )


@command(
    "concordance",
    "Show a word or phrase in its contexts",
    String("phrase", "A word or phrase, in any letter case", position="rest", required=True, longest=200),
    CORPUS,
    PAGE,
    section="Learn",
    examples=["concordance object", "concordance for example page=2"],
    details="`word*` finds every word that begins so.",
)
def concordance(context: Context, phrase: str, corpus: str | None, page: int) -> Reply:
    source = chosen_corpus(context, corpus)
    matches, found = look_up(source, phrase)
    if not matches:
        return Reply(absence(source, phrase), data={"count": 0, "lines": []})
    paging = Page(page, _LINES_A_PAGE, len(matches))
    lines = matches.lines(paging.span.start, paging.span.stop, context=40)
    documents = source.quote(line.document for line in lines)
    kept = [
        (_shortened_left(line.left), line.match, _shortened_left(line.right[::-1])[::-1])
        for line, document in zip(lines, documents, strict=True)
        if document is not None
    ]
    shown: list[Text] = [["• ", literal(left), bold(match), literal(right)] for left, match, right in kept]
    return Reply(
        [[counted(len(matches), "time"), ": “", literal(found), "”\n"], joined(shown)],
        title=f"Concordance of {source.label}",
        footer=paging.footer,
        buttons=paging.buttons("concordance", {"phrase": found, "corpus": corpus}),
        data={
            "count": len(matches),
            "lines": [dict(zip(("left", "match", "right"), line, strict=True)) for line in kept],
        },
        replace=True,
    )


def _shortened_left(text: str) -> str:
    """The end of a text, from the start of a word if it has spaces."""
    if len(text) <= _CONTEXT:
        return text
    end = text[-_CONTEXT:]
    return "…" + (end.partition(" ")[2] if " " in end.strip() else end)
