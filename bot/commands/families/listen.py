"""`listen`: learning from a channel's own chat."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from bot.commands.app import App
from bot.commands.context import Context
from bot.commands.jobs import app_jobs, job_kind
from bot.commands.link import link_to_discord, require_learning, scribe
from bot.commands.options import Integer, Switch
from bot.commands.reply import Button, Reply, Status
from bot.commands.spec import chore, command
from bot.commands.text import counted
from bot.corpora import forgetting
from bot.corpora.importing import Room
from bot.store import listening, sources
from bot.store.database import Db
from lm.errors import Refusal

if TYPE_CHECKING:
    from bot.jobs.ticket import Ticket

SAVING_SECONDS = 60
CHECKING_SECONDS = 1800  # Allowed for, on top of training, between reading a text and publishing its model.


def longest_training(app: App) -> float:
    return 60 * app.settings.max_train_minutes + CHECKING_SECONDS


@chore(600)
def expire_messages(app: App) -> None:
    forgetting.expire(app.corpora, longest_training(app))


def _messages_in(db: Db, state: listening.Listening) -> int:
    source = sources.get(db, state.source_id) if state.source_id else None
    return source.documents if source else 0


def _is_full(app: App, db: Db, channel_id: int) -> bool:
    return bool(listening.full_channels(db, [channel_id], *Room.of(app.settings)))


def _kept_for(days: int | None) -> str:
    return (
        f"Messages are kept for {counted(days, 'day')}."
        if days
        else "Messages are kept until they are deleted."
    )


def listening_status(context: Context) -> tuple[str, dict[str, Any]]:
    """Whether the channel is learning and how much it has, in words and as data."""
    app, channel_id = context.app, context.caller.channel_id
    app.corpora.catch_up()
    with app.store.read() as db:
        state = listening.of_channel(db, channel_id)
        count, full = _messages_in(db, state), _is_full(app, db, channel_id)
    learning = state.is_on and app.settings.learn_from_messages and not (full or app.settings.slash_only)
    if learning:
        text = "On."
    elif not app.settings.learn_from_messages or app.settings.slash_only:
        text = "Off: this bot's operator has not enabled it."
    elif state.is_on:
        text = "Paused: the corpus is full. Remove a source, or set `!listen retention`."
    else:
        text = "Off. A moderator starts it with `!listen on`."
    if count or learning:
        text += f" {counted(count, 'message')} stored. {_kept_for(state.retention_days)}"
    return text, {"learning": learning, "messages": count, "retention_days": state.retention_days}


def _require_discord(context: Context, purpose: str) -> None:
    require_learning(context.app, "The bot cannot learn from chat.")
    link_to_discord(context.app, purpose)
    if context.app.settings.slash_only:
        raise Refusal(
            "The bot runs without the Message Content intent, so it cannot read chat. Its operator can unset "
            "CHATTERGRAM_SLASH_ONLY. Files and `!corpus library` work."
        )


@command(
    "listen show",
    "Show whether this channel learns from its chat",
    section="Corpus",
    examples=["listen"],
    default=True,
)
def show(context: Context) -> Reply:
    text, data = listening_status(context)
    return Reply(text, title="Learning from chat", data=data)


@command(
    "listen on",
    "Start learning from this channel's chat, with a public notice",
    section="Corpus",
    details="It needs CHATTERGRAM_LEARN_FROM_MESSAGES, which is for operators who have Discord's permission.",
    rights="moderator",
)
def switch_on(context: Context) -> Reply:
    app, channel_id = context.app, context.caller.channel_id
    _require_discord(context, "Listening starts with a notice to the channel's members")
    with app.store.read() as db:
        state = listening.of_channel(db, channel_id)
    if state.is_on:
        return show(context)
    notice = Reply(
        "From now on the bot stores what members write here and in this channel's public threads, and its "
        "models learn from it. Anyone who can see this channel, or another that uses its corpus, may see "
        f"those words again in generated text, games and quotations. {_kept_for(state.retention_days)} "
        "Edits and deletes are followed. `!privacy` shows what is stored about you, and lets you opt out "
        "or erase it.",
        title="This channel is learning from chat",
        buttons=[Button("My data", "privacy show"), Button("Opt out", "privacy optout")],
    )
    if not (notice_id := app.outbox and app.outbox.post(channel_id, notice)):
        raise Refusal(
            "The bot cannot post its notice in this channel, so it is not listening. Let it send messages."
        )
    with app.store.write() as db:
        listening.switch_on(db, channel_id, notice_id)
    return Reply(
        "Listening is on. Earlier messages are read only on request.",
        buttons=[Button("Read earlier messages", "listen history")],
        conversational=True,
        data={"learning": True},
    )


@command(
    "listen off",
    "Stop learning from this channel's chat",
    section="Corpus",
    examples=["listen off"],
    rights="moderator",
    essential=True,
)
def switch_off(context: Context) -> Reply:
    context.app.corpora.catch_up()
    with context.app.store.write() as db:
        state = listening.of_channel(db, context.caller.channel_id)
        listening.save(db, state._replace(since_id=None))
        count = _messages_in(db, state)
    text = (
        "This channel has stopped learning from chat."
        if state.is_on
        else "This channel is not learning from chat."
    )
    if count:
        text += f" It keeps {counted(count, 'message')}, which `!corpus remove chat` deletes."
    return Reply(text, data={"learning": False, "messages": count})


@command(
    "listen retention",
    "Set how long this channel keeps the messages that it hears",
    Integer("days", "0 keeps them until they are deleted", low=0, high=3650, required=True, position="word"),
    Switch("confirm", "Delete older messages without asking", False),
    section="Corpus",
    examples=["listen retention 90"],
    rights="moderator",
    slow=True,
)
def retention(context: Context, days: int, confirm: bool) -> Reply:
    with context.app.store.write() as db:
        state = listening.of_channel(db, context.caller.channel_id)._replace(retention_days=days or None)
        expired = listening.count_before(db, state.source_id, state.oldest_kept_id(time.time()))
        if expired and not confirm:
            return Reply(
                f"That deletes {counted(expired, 'stored message')} at once. Nothing has been changed yet.",
                buttons=[
                    Button("Delete them", "listen retention", {"days": days, "confirm": True}, "danger")
                ],
                status=Status.REFUSED,
            )
        listening.save(db, state)
    if expired:
        expire_messages(context.app)
    return Reply(_kept_for(days), replace=True, data={"retention_days": days or None, "deleted": expired})


@command(
    "listen history",
    "Learn from this channel's earlier messages",
    Integer(
        "messages", "How many to read, going backwards", 100_000, low=1, high=10_000_000, position="word"
    ),
    section="Corpus",
    details="It goes on from where it last stopped, also after Cancel or a restart. Threads are not read.",
    rights="moderator",
)
def history(context: Context, messages: int) -> Reply:
    _require_discord(context, "History is read from the channel")
    channel_id = context.caller.channel_id
    with context.app.store.write() as db:
        state = _still_listening(db, channel_id)
        if state.history_before_id == 0:  # All was read once. Look again, for times when listening was off.
            listening.save(db, state._replace(history_before_id=None))
    options = {"until": state.history_read + messages, "from": state.history_read}
    return app_jobs(context.app).run(context, "history", options, key=str(channel_id))


def _still_listening(db: Db, channel_id: int) -> listening.Listening:
    state = listening.of_channel(db, channel_id)
    if not state.is_on:
        raise Refusal(
            "History is read only while the channel is listening. `!listen on` tells its members first."
        )
    return state


@job_kind("history", "Reading earlier messages")
def read_history(app: App, ticket: Ticket[Reply]) -> Reply:
    require_learning(app, "The bot cannot learn from chat.")
    link, channel_id = link_to_discord(app, "History is read from the channel"), ticket.job.channel_id
    start, until = ticket.job.options["from"], ticket.job.options["until"]
    while True:
        with app.store.read() as db:
            state = _still_listening(db, channel_id)
            stored, full = _messages_in(db, state), _is_full(app, db, channel_id)
        read, before_id = state.history_read - start, state.history_before_id
        ticket.progress(
            f"{counted(read, 'message')} read, {stored:,} stored. Cancel keeps them.", read / (until - start)
        )
        expired = before_id is not None and 0 < before_id <= state.oldest_kept_id(time.time())
        if before_id == 0 or expired or full or state.history_read >= until:
            break
        sightings, is_last = link.history(channel_id, before_id)
        wanted = sightings[: until - state.history_read]
        scribe(app).submit(sighting._replace(from_history=True) for sighting in wanted)
        if not scribe(app).wait(SAVING_SECONDS):
            raise Refusal(
                "The messages could not be saved. Check the bot's disk; `!listen history` goes on from here."
            )
        with app.store.write() as db:
            before_id = 0 if is_last and wanted == sightings else wanted[-1].message_id
            listening.advance_history(db, state, before_id, len(wanted))
    if before_id == 0 or expired:
        ending = "That is all of them." if before_id == 0 else "The rest are older than the retention period."
    else:
        ending = "The corpus is full." if full else "`!listen history` goes on further back."
    return Reply(
        f"Read {counted(read, 'earlier message')}; the channel now has {stored:,} stored. {ending}",
        data={"read": read, "messages": stored},
    )


@chore(1)
def rebuild_models_as_chat_comes_in(app: App) -> None:
    app.corpora.editions.refresh_due()
