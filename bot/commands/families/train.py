"""`train`: a channel's own GRU, and keeping it up with the channel's chat."""

from __future__ import annotations

import contextlib
import time
from typing import TYPE_CHECKING

import lm
from bot.commands.context import Context
from bot.commands.families.listen import longest_training
from bot.commands.jobs import app_jobs, job_kind
from bot.commands.options import Integer, Number, Switch
from bot.commands.reply import Reply
from bot.commands.spec import chore, command
from bot.commands.training_reply import training_reply
from bot.corpora.corpus import ChannelCorpus
from bot.corpora.models import GRU
from bot.jobs import gru_training
from bot.store import jobs, retraining, sources, trained
from lm.errors import Refusal

if TYPE_CHECKING:
    from bot.commands.app import App
    from bot.jobs.ticket import Ticket

JOB = "train"
DEFAULT_MINUTES = 1.0
MOST_SENT = 60_000_000  # Characters in a snapshot.

_TEXT_WITHDRAWN = (
    "Text was removed or erased from the corpus during training, so the model was thrown away. "
    "Run `!train` again."
)


@command(
    "train",
    "Train this channel's own GRU on its corpus",
    Number("minutes", "The longest that it may take; 1 if left out", low=0.01, high=1440, position="word"),
    Switch("continue", "Go on from the channel's last GRU instead of starting afresh", False),
    Integer("seed", "Sets the first weights and the order of the text", low=0, high=2**31 - 1),
    section="Corpus",
    rights="moderator",
    slow=True,
    examples=["train", "train 5", "train 2 continue=on"],
    details="It picks a size that suits the corpus and the time, holds a tenth of the text out, and keeps "
    "the weights that predict that best. `model=gru` then uses it. A GRU that learned from chat is trained "
    "again each day that the chat has changed.",
)
def train(context: Context, minutes: float | None, continue_: bool, seed: int | None) -> Reply:
    app, channel_id = context.app, context.caller.channel_id
    cap = app.settings.max_train_minutes
    if minutes is not None and minutes > cap:
        raise Refusal(
            f"This bot trains for at most {cap:g} minutes at a time. Use `!train {cap:g}`, "
            "and afterwards `!train continue=on` for more."
        )
    corpus = _trainable_corpus(app, channel_id)
    if continue_:
        _model_to_continue(app, channel_id, corpus)
    options = {"minutes": minutes or min(DEFAULT_MINUTES, cap), "continue": continue_, "seed": seed}
    return app_jobs(app).run(context, JOB, options, key=str(channel_id))


@job_kind(JOB, "Training a GRU")
def train_job(app: App, ticket: Ticket[Reply]) -> Reply:
    channel_id, options = ticket.job.channel_id, ticket.job.options
    ticket.progress("Reading the corpus…")
    corpus = _trainable_corpus(app, channel_id)
    earlier = _model_to_continue(app, channel_id, corpus) if options.get("continue") else None
    with app.store.read() as db:
        start_from = trained.weights(db, earlier.id) if earlier else None
    snapshot = gru_training.Snapshot(
        gru_training.thinned(corpus.texts(), MOST_SENT),
        60
        * min(
            options.get("minutes") or _minutes_of_last_model(app, channel_id), app.settings.max_train_minutes
        ),
        ticket.job.id if options.get("seed") is None else options["seed"],
        start_from,
    )

    def check() -> None:
        with app.store.read() as db:
            if not sources.unchanged(db, channel_id, corpus.sources):
                raise Refusal(_TEXT_WITHDRAWN)

    result: gru_training.Result = ticket.execute(gru_training.train, snapshot, check)
    with ticket.publishing() as db:
        if earlier and trained.latest(db, channel_id, GRU) != earlier:
            raise Refusal(_TEXT_WITHDRAWN)
        if not trained.publish(db, channel_id, GRU, result.data, corpus.sources):
            raise Refusal(_TEXT_WITHDRAWN)
    return training_reply(result, corpus.label)


@chore(60)
def retrain_outdated(app: App) -> None:
    """Heard messages and deletes reach a GRU within a day. This waits while anyone else trains."""
    now = time.time()
    with app.store.read() as db:
        if jobs.count_unfinished(db, JOB) >= app.settings.job_workers:
            return
        channel_id = retraining.most_outdated(db, GRU, JOB, now, longest_training(app))
    if channel_id is not None:
        with contextlib.suppress(Refusal):  # Its server's queue is full; the next round tries again.
            app_jobs(app).submit(JOB, channel_id, {}, attended=False, key=str(channel_id))


def _trainable_corpus(app: App, channel_id: int) -> ChannelCorpus:
    from lm.gru.material import require_enough

    corpus = app.corpora.of(channel_id)
    if corpus.is_starter:
        raise Refusal(
            "This channel has no text of its own to train on. Add some first, such as with "
            "`!corpus add alice`, or see `!corpus library`."
        )
    require_enough(corpus.characters)
    return corpus


def _model_to_continue(app: App, channel_id: int, corpus: ChannelCorpus) -> trained.Trained:
    """Weights carry on whatever they have learned, so those that know a deleted message must not."""
    with app.store.read() as db:
        model = trained.usable(db, channel_id, GRU, corpus.sources)
        if model is None:
            raise Refusal("This channel has no GRU of its own to continue from. `!train` makes one.")
        if retraining.knows_deleted_text(db, model.id, longest_training(app)):
            raise Refusal(
                "The last GRU may have learned messages that have since been deleted or edited, so it cannot "
                "be continued. `!train` starts afresh without them."
            )
    return model


def _minutes_of_last_model(app: App, channel_id: int) -> float:
    """A model that replaces another gets as long as that one had."""
    with app.store.read() as db:
        model = trained.latest(db, channel_id, GRU)
        data = trained.weights(db, model.id) if model else None
    return max(DEFAULT_MINUTES, lm.GruModel.from_bytes(data).report.total_seconds / 60 if data else 0)
