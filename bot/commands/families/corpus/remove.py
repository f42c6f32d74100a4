"""`corpus remove` and `corpus clear`."""

import re
from collections.abc import Sequence

from bot.commands.app import App
from bot.commands.context import Context
from bot.commands.options import Channel, String, Switch, nearest, unquoted
from bot.commands.reply import Button, Reply, Status
from bot.commands.spec import chore, command
from bot.commands.text import bold, channel, counted, shortened
from bot.corpora import importing, library
from bot.store import shares, sources
from lm.errors import Refusal

STOPPED_LISTENING = "The channel has stopped learning from chat. `!listen on` starts afresh."


@chore(60)
def forget_withdrawn_text(app: App) -> None:
    """For what a shell command removed, and what a crash left."""
    app.corpora.forget_withdrawn()
    importing.sweep(app.store)


def channel_sources(context: Context) -> list[sources.Source]:
    with context.app.store.read() as db:
        return sources.of_channel(db, context.caller.channel_id)


def source_names(context: Context, typed: str) -> list[str]:
    return [source.name for source in channel_sources(context)]


def source_named(members: Sequence[sources.Source], name: str) -> sources.Source:
    by_name = {unquoted(source.name).casefold(): source for source in reversed(members)}
    typed = " ".join(name.casefold().split())
    if found := by_name.get(name.casefold()) or by_name.get(typed):
        return found
    if library.is_name(typed) and (found := by_name.get(library.resolve(typed))):
        return found
    near = nearest(typed, by_name, 0.6)
    hint = f"Did you mean “{by_name[near].name}”?" if near else "`!corpus` lists them."
    raise Refusal(f"This channel has no source “{shortened(name, 80)}”. {hint}")


def _remove(context: Context, unwanted: Sequence[sources.Source] = (), lenders: Sequence[int] = ()) -> None:
    app, channel_id = context.app, context.caller.channel_id
    with app.store.write() as db:
        for lender_id in lenders:
            shares.stop(db, channel_id, lender_id)
        for source in unwanted:
            sources.detach(db, channel_id, source.id)
    app.corpora.forget_withdrawn()
    context.progress("Deleting the text")
    importing.sweep(app.store)


@command(
    "corpus remove",
    "Take a source out of this channel's corpus",
    String(
        "name",
        "The source, or a #channel whose corpus is used",
        required=True,
        position="rest",
        quotable=True,
        complete=source_names,
    ),
    section="Corpus",
    examples=["corpus remove shakespeare"],
    details="A file's text is deleted, and so is any model that was trained on it.",
    rights="moderator",
    slow=True,
)
def remove(context: Context, name: str) -> Reply:
    members = channel_sources(context)
    with context.app.store.read() as db:
        borrowed = shares.borrowed(db, context.caller.channel_id)
        lenders = shares.lenders(db, context.caller.channel_id)
    if re.fullmatch(r"<#\d+>|#\S+|-?\d{12,19}", name) and name not in [source.name for source in members]:
        lender_id = Channel("name", "").convert(name, context.caller)
        if lender_id not in lenders:
            raise Refusal("This channel does not use that one's corpus. `!corpus` shows what it uses.")
        _remove(context, lenders=[lender_id])
        return Reply(
            ["This channel no longer uses the corpus of ", channel(lender_id), "."], data={"removed": [name]}
        )
    source = source_named(sorted(members, key=lambda source: source.id in borrowed), name)
    if source.id in borrowed:
        raise Refusal(
            f"“{source.name}” is another channel's. Remove it there, or stop using that channel's corpus "
            "with `!corpus remove #channel`."
        )
    _remove(context, [source])
    notes = [STOPPED_LISTENING] * (source.kind == "chat")
    return Reply(["Removed ", bold(source.name), "."], notes=notes, data={"removed": [source.name]})


@command(
    "corpus clear",
    "Remove all of this channel's sources",
    Switch("confirm", "Go ahead without asking", False),
    section="Corpus",
    examples=["corpus clear"],
    rights="moderator",
    slow=True,
)
def clear(context: Context, confirm: bool) -> Reply:
    members = channel_sources(context)
    with context.app.store.read() as db:
        lenders = shares.lenders(db, context.caller.channel_id)
    if not members and not lenders:
        return Reply("This channel has no sources to remove.", replace=True, data={"removed": []})
    if not confirm:
        return Reply(
            f"This removes {counted(len(members), 'source')} and the models trained on them, for good. "
            "Nothing has been removed yet.",
            buttons=[Button("Remove them", "corpus clear", {"confirm": True}, "danger")],
            status=Status.REFUSED,
            data={"removed": []},
        )
    _remove(context, members, lenders)
    own_chat = any(s.kind == "chat" and s.owner_id == context.caller.channel_id for s in members)
    return Reply(
        f"Removed {counted(len(members), 'source')}.",
        notes=[STOPPED_LISTENING] * own_chat,
        replace=True,
        data={"removed": [source.name for source in members]},
    )
