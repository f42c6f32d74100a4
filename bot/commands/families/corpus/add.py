"""`corpus add`."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from bot.commands.context import Context
from bot.commands.link import refuse_private_thread, require_learning
from bot.commands.options import Attachment, String, Upload, UsageError
from bot.commands.reply import Button, Field, Reply
from bot.commands.spec import command
from bot.commands.text import bold, counted, joined, literal, shortened
from bot.corpora import importing, library
from bot.corpora.scrubbing import cleaned
from bot.store import sources
from bot.store.document import Document

if TYPE_CHECKING:
    from bot.corpora.readers import Reading

LONGEST_NAME = 80
FILE = Attachment("file", "Text, Markdown, CSV, JSON or a zip of them; in the terminal also a folder")


@command(
    "corpus add",
    "Add a library corpus or a file to this channel",
    String(
        "name",
        "A library corpus; with a file, the name to give it",
        position="rest",
        quotable=True,
        complete=lambda _, typed: library.complete(typed),
    ),
    FILE,
    String("column", "For a table: the name or number of the column that has the text", longest=200),
    section="Corpus",
    examples=["corpus add shakespeare", "corpus add brown/news"],
    details="Adding never replaces what is there. In the terminal, a path can stand in place of the name.",
    rights="moderator",
    slow=True,
)
def add(context: Context, name: str | None, file: Upload | None, column: str | None) -> Reply:
    if name and not file and context.caller.route == "terminal" and _is_path(name):
        file, name = FILE.convert(name, context.caller), None
    if file:
        return _add_file(context, file, name, column)
    if not name:
        raise UsageError(
            "`!corpus add` needs a file, or a name from `!corpus library`: `!corpus add shakespeare`."
        )
    if column:
        raise UsageError("`column` is for a file with a table in it. Leave it out for a library corpus.")
    return _attach(context, importing.library_source(context.app.store, name, context.progress))


def _is_path(name: str) -> bool:
    """A file on this machine wins over a library name; a folder, which may be there by chance, does not."""
    path = os.path.expanduser(name)  # noqa: PTH111 - pathlib raises on odd names
    if os.path.isfile(path):  # noqa: PTH113
        return True
    return not library.is_name(name) and (os.path.exists(path) or "." in name or name[:1] in "/~")  # noqa: PTH110


def _add_file(context: Context, file: Upload, name: str | None, column: str | None) -> Reply:
    from bot.corpora.readers import read_path

    app = context.app
    refuse_private_thread(context.app, context.caller)
    if file.from_message:
        require_learning(app, "A file that is attached to a message counts as message content.")
    reading = read_path(
        file.fetch(),
        name=file.name,
        column=column,
        allow_discord_exports=app.settings.learn_from_messages,
        progress=context.progress,
    )
    importing.sweep(app.store)
    label = shortened(" ".join((name or reading.name).split()), LONGEST_NAME) or "file"
    job = importing.Import(
        app.store, context.caller.channel_id, "file", label, importing.Room.of(app.settings)
    )
    job.from_messages = file.from_message
    counts: Counter[str] = Counter()
    source = job.run(_learnable(reading, job, context.preferences.prefix, counts))
    if job.offered > source.documents:
        reading.skipped["repeated, or by members who opted out"] = job.offered - source.documents
    if counts["scrubbed"]:
        reading.notes.append(
            f"Contact details, invites or secrets were taken out of {counted(counts['scrubbed'], 'message')}."
        )
    return _attach(context, source, reading)


def _learnable(
    reading: Reading, job: importing.Import, prefix: str, counts: Counter[str]
) -> Iterator[Document]:
    """Members' messages are treated as if they had been heard."""
    for document in reading:
        if not reading.is_discord_export:
            yield document
            continue
        job.kind = "export"
        if message := cleaned(document, prefix, reading.skipped):
            counts["scrubbed"] += message is not document
            yield message


def _attach(context: Context, source: sources.Source, reading: Reading | None = None) -> Reply:
    app, channel_id = context.app, context.caller.channel_id
    if twin := importing.attach(app.store, channel_id, source, importing.Room.of(app.settings)):
        return Reply(
            ["This channel already has that text, as ", bold(twin.name), ". Nothing was added."],
            data={"added": None, "already": twin.name, "documents": 0},
        )
    with app.store.read() as db:
        name = (sources.get(db, source.id) or source).name
    skipped = dict(reading.skipped.most_common()) if reading else {}
    fields = [Field("Read as", literal(reading.format))] if reading else []
    if skipped:
        fields.append(
            Field("Skipped", joined([literal(f"{why}: {count:,}") for why, count in skipped.items()][:10]))
        )
    notes = reading.notes if reading else []
    return Reply(
        [
            "Added ",
            bold(name),
            f": {counted(source.documents, 'document')}, {source.characters:,} characters.",
        ],
        fields=fields,
        notes=notes,
        buttons=[Button("Generate", "generate", style="primary")],
        data={
            "added": name,
            "documents": source.documents,
            "characters": source.characters,
            "format": reading.format if reading else "library",
            "skipped": skipped,
            "notes": notes,
        },
    )
