"""`corpus show` and `corpus library`."""

from typing import Any

from bot.commands.context import Context
from bot.commands.families.listen import listening_status
from bot.commands.options import String
from bot.commands.reply import Button, Field, Reply, Table
from bot.commands.spec import command
from bot.commands.text import Text, channel, code, counted, joined, shortened
from bot.corpora import library
from bot.store import shares, sources

SHOWN_SOURCES = 20
FIRST_CORPORA = {"Shakespeare": "shakespeare", "Alice": "gutenberg/carroll-alice", "News": "brown/news"}


def library_buttons() -> list[Button]:
    return [Button(f"Add {label}", "corpus add", {"name": name}) for label, name in FIRST_CORPORA.items()]


@command(
    "corpus show",
    "Show what this channel's models learn from",
    section="Corpus",
    examples=["corpus"],
    default=True,
)
def show(context: Context) -> Reply:
    app, channel_id = context.app, context.caller.channel_id
    app.corpora.catch_up()
    with app.store.read() as db:
        members = sources.of_channel(db, channel_id)
        usable = sources.usable(db, channel_id, app.settings.learn_from_messages)
        lenders, borrowed = shares.lenders(db, channel_id), shares.borrowed(db, channel_id)
    status, learning = listening_status(context)
    fields = [Field("Learning from chat", status, inline=False)]
    if lenders:
        fields.append(
            Field("Also uses the corpus of", joined([channel(each) for each in lenders], ", "), inline=False)
        )
    rows = [
        [shortened(s.name, 30), "shared" if s.id in borrowed else s.kind, f"{s.documents:,}"] for s in members
    ]
    notes: list[Text] = []
    if any(source.documents and source not in usable for source in members):
        notes.append(
            "Sources that came from Discord messages are not being used, since the operator has not set "
            "CHATTERGRAM_LEARN_FROM_MESSAGES. `!corpus remove` deletes them."
        )
    characters = sum(source.characters for source in usable)
    text = f"{counted(sum(source.documents for source in usable), 'document')}, {characters:,} characters."
    if not usable:
        text = (
            "This channel has no text yet, so it answers from the starter corpus, Python's manual. "
            "`!corpus add` takes a file, or a name from `!corpus library`."
        )
    data: dict[str, Any] = {
        "sources": [
            {"name": s.name, "kind": s.kind, "documents": s.documents, "characters": s.characters}
            for s in members
        ],
        "uses": lenders,
        **learning,
    }
    return Reply(
        text,
        title="This channel's corpus",
        tables=[Table(["Source", "Kind", "Documents"], rows[:SHOWN_SOURCES])] if rows else [],
        fields=fields,
        notes=notes,
        footer=f"{len(rows) - SHOWN_SOURCES:,} more sources" if len(rows) > SHOWN_SOURCES else "",
        buttons=[] if usable else library_buttons(),
        data=data,
    )


@command(
    "corpus library",
    "List the corpora that can be added by name",
    String(
        "name",
        "A corpus whose parts to list",
        position="rest",
        quotable=True,
        longest=100,
        complete=lambda *_: [entry.name for entry in library.catalogue() if entry.parts],
    ),
    section="Corpus",
    examples=["corpus library", "corpus library gutenberg"],
)
def list_library(context: Context, name: str | None) -> Reply:
    entries = library.catalogue()
    if name:
        whole = library.resolve(name).partition("/")[0]
        entry = next(entry for entry in entries if entry.name == whole)
        entries = (entry, *entry.parts)
    lines: list[Text] = [[code(entry.name), " ", entry.description] for entry in entries]
    if len(entries) > 30:
        lines[1:] = [", ".join(entry.name.partition("/")[2] for entry in entries[1:])]
    example = next((entry.name for entry in entries[1:] if entry.name.endswith("english")), entries[-1].name)
    hint = f"`!corpus add {example if name else 'shakespeare'}` adds one."
    return Reply(
        joined(lines),
        title="Library",
        notes=[
            hint if name else f"{hint} `!corpus library gutenberg` lists the parts that can be added alone."
        ],
        buttons=[] if name else library_buttons(),
        data={"corpora": [{"name": entry.name, "description": entry.description} for entry in entries]},
    )
