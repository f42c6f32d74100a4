"""The language model that a command asks for, fitted on a corpus and kept in the cache."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import lm
from bot.corpora.corpus import ChannelCorpus
from bot.store import trained
from lm.held_out import LONGEST_PASSAGE

if TYPE_CHECKING:
    from collections.abc import Callable

    from bot.store.sources import Source

GRU = "gru"  # Its kind among the trained models.


@dataclass(frozen=True)
class ModelChoice:
    model: str = "ngram"
    unit: str = "word"  # The tokeniser.
    order: int | None = None
    smoothing: str = "kneser-ney"
    boundaries: bool = True
    discount: float | None = None
    k: float | None = None
    alpha: float | None = None
    lambdas: tuple[float, ...] | None = None

    @property
    def uses_gru(self) -> bool:
        return self.model == "gru" or (self.model, self.unit) == ("mix", "character")


class Fitted(NamedTuple):
    model: lm.LanguageModel
    label: str  # Such as "4-gram kneser-ney".
    learned_from: str  # The corpus's label, or the starter GRU's.
    notes: tuple[str, ...]
    is_starter_gru: bool = False

    @property
    def description(self) -> str:
        return f"{self.label} on {self.learned_from}"


def starter_gru_learned(source: Source) -> bool:
    return source.kind == "library" and source.name.partition("/")[0] == "shakespeare"


def check_smoothing(choice: ModelChoice) -> None:
    """Refuse parameters that do not suit the smoothing or the order, without fitting anything."""
    from lm.ngram.smoothers import Smoothing

    method = Smoothing(choice.smoothing, choice.discount, choice.k, choice.alpha, choice.lambdas)
    method.checked(choice.order or len(choice.lambdas or ()))


def held_out(corpus: ChannelCorpus) -> list[str]:
    """The passages that no model fitted with `training_only` has seen, and no GRU."""
    return corpus.derived("held out", lambda this: lm.split(this.texts())[1])


def training(corpus: ChannelCorpus, unit: str) -> lm.Corpus:
    def build(this: ChannelCorpus) -> lm.Corpus:
        texts = this.texts()
        if max(map(len, texts)) > LONGEST_PASSAGE:
            return lm.Corpus.from_documents(lm.split(texts)[0], unit)
        unseen = set(held_out(this))  # No document is cut, so none needs tokenising again.
        return this.encoded(unit).select([text not in unseen for text in texts]).compact()

    return corpus.derived(("training", unit), build)


def copy_guard(corpus: ChannelCorpus, unit: str) -> lm.CopyGuard:
    """The guard for a model that does not keep its text."""
    return corpus.derived(("guard", unit), lambda this: lm.CopyGuard(this.encoded(unit), unit))


def fitted(
    corpus: ChannelCorpus, choice: ModelChoice, channel_id: int, *, training_only: bool = False
) -> Fitted:
    """With `training_only` it has not seen `held_out(corpus)`. A GRU is the channel's own, or the starter."""
    if choice.model == "gru":
        return _gru(corpus, channel_id)
    if choice.model == "mix":
        return _mixture(corpus, choice, channel_id, training_only)
    model = ngram(corpus, choice, training_only=training_only)
    label = f"{'character ' * (choice.unit == 'character')}{model.order}-gram {choice.smoothing}"
    return Fitted(model, label, corpus.label, model.notes)


def ngram(corpus: ChannelCorpus, choice: ModelChoice, *, training_only: bool = False) -> lm.NgramModel:
    def build(this: ChannelCorpus) -> lm.NgramModel:
        from lm.ngram.model import default_order

        whole = this.encoded(choice.unit)
        order = _order_that_fits(
            this,
            choice.order,
            default_order(whole),
            lambda n: lm.NgramCounts.estimate_bytes(whole, n, choice.smoothing),
        )
        text = training(this, choice.unit) if training_only else whole
        return lm.NgramModel.fit(
            text,
            order,
            choice.smoothing,
            choice.unit,
            boundaries=choice.boundaries,
            discount=choice.discount,
            k=choice.k,
            alpha=choice.alpha,
            lambdas=choice.lambdas,
        )

    return corpus.derived((choice, training_only), build, keep_warm=not training_only)


def _order_that_fits(
    corpus: ChannelCorpus, asked: int | None, default: int, estimate: Callable[[int], int]
) -> int:
    """The order asked for, or else the default or the highest below it that the memory allows."""
    order, bound = asked or default, corpus.cache.max_bytes
    fitting = next((lower for lower in range(order, 0, -1) if estimate(lower) <= bound), None)
    if fitting and asked in (None, fitting):
        return fitting
    remedy = f"`order={fitting}` would fit." if fitting else "Use another model, or remove a source."
    raise lm.Refusal(
        f"Order {order} on this corpus needs about {estimate(order) >> 20:,} MB "
        f"and models may use {bound >> 20:,} MB. {remedy}"
    )


def _mixture(corpus: ChannelCorpus, choice: ModelChoice, channel_id: int, training_only: bool) -> Fitted:
    guests = [_gru(corpus, channel_id)] if choice.uses_gru else []

    def build(this: ChannelCorpus) -> lm.MixtureModel:
        text = this.encoded(choice.unit)
        order = _order_that_fits(
            this, choice.order, 8 if guests else 5, lambda n: lm.MixtureModel.estimate_bytes(text, n)
        )
        others = [guest.model for guest in guests]
        texts = lm.split(this.texts())[0] if training_only else this.texts()
        return lm.MixtureModel.fit(texts, tokenizer=choice.unit, order=order, others=others)

    own = _own_gru(corpus, channel_id) if guests else None
    model = corpus.derived((choice, own, training_only), build)
    notes = (*model.notes, *(note for guest in guests for note in guest.notes))
    return Fitted(model, "character mixture with the GRU" if guests else "mixture", corpus.label, notes)


def _own_gru(corpus: ChannelCorpus, channel_id: int) -> trained.Trained | None:
    with corpus.store.read() as db:
        return trained.usable(db, channel_id, GRU, corpus.sources)


def _gru(corpus: ChannelCorpus, channel_id: int) -> Fitted:
    with corpus.store.read() as db:
        if own := _own_gru(corpus, channel_id):
            model = corpus.derived(own, lambda _: lm.GruModel.from_bytes(trained.weights(db, own.id)))
            learned = trained.source_ids(db, own.id)
            newer = [source.name for source in corpus.sources if source.id not in learned]
            notes = (f"The GRU has not seen {newer[0]}. `!train` again to include it.",) if newer else ()
            return Fitted(model, "GRU", "part of " * bool(newer) + corpus.label, notes)
    note = (
        "This channel has no GRU of its own, so this is the one that learned Shakespeare. `!train` makes one."
    )
    return Fitted(lm.GruModel.starter(), "GRU", "Shakespeare", (note,), is_starter_gru=True)
