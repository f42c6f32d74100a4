"""Sets the questions of the two quizzes from a channel's corpus."""

from __future__ import annotations

from itertools import cycle, islice
from typing import TYPE_CHECKING, NamedTuple

import lm
from bot.corpora import models
from bot.corpora.corpus import ChannelCorpus
from bot.corpora.models import Fitted, ModelChoice
from bot.games.quiz import Question
from bot.store.document import Document
from lm.errors import Refusal

if TYPE_CHECKING:
    from numpy.random import Generator

    from lm.cloze import Cloze

LINES, GAPS = 6, 5
FEWEST_FAKES, MOST_FAKES = 2, 4
VERDICTS = ("Real", "Fake")
FEWEST_REAL_LINES = 40
SPARE_TRIES = 4  # For a model with nothing new to say, or a line that has just been deleted.
MOST_PASSAGES = 3000  # Of held-out text to ask about.
_ORDER_NAMES = {2: "bigram", 3: "trigram"}


class Paper(NamedTuple):
    questions: list[Question]
    quoted: list[int]  # The positions of the documents that they quote.
    notes: tuple[str, ...] = ()


def real_or_fake(corpus: ChannelCorpus, channel_id: int, random: Generator) -> Paper:
    from lm.lookalikes import Lookalikes

    lookalikes = corpus.derived("lookalikes", lambda this: Lookalikes(this.encoded()))
    fakes = random.permutation(LINES) < random.integers(FEWEST_FAKES, MOST_FAKES + 1)
    paper, shown = Paper([], []), set[str]()
    forgers = _forgers(corpus, channel_id) if len(lookalikes) >= FEWEST_REAL_LINES else []
    in_turn = [forgers[index] for index in random.permutation(len(forgers))]
    # Real lines are matched to every model too, and each model has a fake before any has two.
    turns = {is_fake: cycle(in_turn) for is_fake in (False, True)}
    for _ in range(LINES + SPARE_TRIES if forgers else 0):
        is_fake = bool(fakes[len(paper.questions)])
        name, model = next(turns[is_fake])
        guard = model.copy_guard or models.copy_guard(corpus, model.tokenizer)
        pair = lookalikes.pair(model, guard, random, shown)
        if pair is None or (document := corpus.quote([pair.document])[0]) is None:
            continue
        shown.update([pair.fake, pair.real])
        if is_fake:
            paper.questions.append(Question(pair.fake, VERDICTS, 1, forger=name))
        else:
            paper.questions.append(Question(pair.real, VERDICTS, 0, _title(corpus, document)))
            paper.quoted.append(pair.document)
        if len(paper.questions) == LINES:
            return paper
    raise Refusal(
        f"Real or fake needs at least {FEWEST_REAL_LINES} varied sentences of seven words or more. "
        "Add more text, or try `!corpus add shakespeare`."
    )


def _forgers(corpus: ChannelCorpus, channel_id: int) -> list[tuple[str, lm.LanguageModel]]:
    """The n-grams up to the usual order, and a GRU if there is one that has learned this text."""
    best = models.ngram(corpus, ModelChoice())
    ngrams = [*(models.ngram(corpus, ModelChoice(order=order)) for order in range(2, best.order)), best]
    forgers: list[tuple[str, lm.LanguageModel]] = [(_name(model), model) for model in ngrams]
    gru = models.fitted(corpus, ModelChoice("gru", "character"), channel_id)
    return [*forgers, ("GRU", gru.model)] if _has_learned(gru, corpus) else forgers


def _has_learned(gru: Fitted, corpus: ChannelCorpus) -> bool:
    """All of the corpus, or its lines would stand out."""
    return not gru.is_starter_gru or all(map(models.starter_gru_learned, corpus.sources))


def beat_the_model(corpus: ChannelCorpus, channel_id: int, random: Generator) -> Paper:
    from lm.cloze import model_answer

    cloze, positions = corpus.derived("cloze", _held_out)
    found = ((gap, corpus.quote([positions[gap.passage]])[0]) for gap in cloze.gaps(random))
    gaps = list(islice(((gap, document) for gap, document in found if document), GAPS))
    if len(gaps) < GAPS:
        raise Refusal(
            "Beat the model asks about the tenth of the corpus that the models have not seen, and that is "
            "too small here. Add a few thousand words, or try `!corpus add shakespeare`."
        )
    ngram = models.ngram(corpus, ModelChoice(), training_only=True)
    gru = models.fitted(corpus, ModelChoice("gru", "character"), channel_id, training_only=True)
    rivals = {_name(ngram): ngram, "GRU": gru.model}
    questions = [
        Question(
            "…" * gap.is_cut + gap.context,
            gap.choices,
            gap.answer,
            _title(corpus, document),
            rivals=[(name, model_answer(model, gap)) for name, model in rivals.items()],
        )
        for gap, document in gaps
    ]
    return Paper(
        questions, [positions[gap.passage] for gap, _ in gaps], () if _has_learned(gru, corpus) else gru.notes
    )


def _held_out(corpus: ChannelCorpus) -> tuple[Cloze, list[int]]:
    """Held-out passages from all over the corpus, and the position of each one's document."""
    import numpy as np

    from lm.cloze import Cloze

    texts = corpus.texts()
    shuffled = np.random.default_rng(0).permutation(len(texts)).tolist()
    held_out = ((position, passage) for position in shuffled for passage in lm.split([texts[position]])[1])
    sample = list(islice(held_out, MOST_PASSAGES))
    return Cloze([passage for _, passage in sample]), [position for position, _ in sample]


def _name(model: lm.NgramModel) -> str:
    return _ORDER_NAMES.get(model.order, f"{model.order}-gram")


def _title(corpus: ChannelCorpus, document: Document) -> str:
    return "" if corpus.has_messages else document.title or ""
