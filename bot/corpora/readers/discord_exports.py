"""Recognises exports of Discord messages, and keeps only what members wrote in them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from bot.corpora.readers.dates import DateReader
from bot.corpora.readers.fields import Fields, Record, as_id, as_label, plain_name
from bot.corpora.readers.findings import Findings
from bot.store.document import Document
from lm.errors import Refusal

_WRITTEN_TYPES = ("default", "reply", "0", "19")
_TEXT_EXPORT = re.compile(r"^={10,}\s+Guild: .*\n\s*Channel: ", re.MULTILINE)
_PACKAGE_INDEX = re.compile(r"(^|/)(account/user|messages/index)\.json$", re.IGNORECASE)
_PACKAGE_CHANNEL = re.compile(r"(^|/)c?\d{15,20}/messages\.(json|csv)$", re.IGNORECASE)
# The exporter's CSV has no message type, only the sentences that it makes up for system messages.
_MADE_UP = re.compile(
    r"(Joined the server\.|Pinned a message\.|Started a thread\.|Changed the channel (icon\.|name[.:].*)"
    r"|Started a call( that lasted .*)?\.|(Added|Removed) (a recipient|.* (to|from) the group)\."
    r"|Left the group\.)"
)
_ASK_FOR_JSON = (
    "It is a DiscordChatExporter {} export, from which members' ids cannot be read, so their opt-outs "
    "could not be honoured. Export the channel as JSON and add that."
)


def refuse_data_package(paths: Sequence[str]) -> None:
    channels = sum(bool(_PACKAGE_CHANNEL.search(path)) for path in paths)
    if channels > 1 or any(_PACKAGE_INDEX.search(path) for path in paths):
        raise Refusal(
            "It is a whole Discord data package, which holds private messages and payment records. "
            "Nothing of it was read. Add one channel's messages.json or messages.csv instead."
        )


def refuse_export_without_ids(head: str, findings: Findings) -> None:
    if _TEXT_EXPORT.search(head[:2000]):
        kind = "text"
    elif head.lstrip().startswith("<") and "chatlog__" in head:
        kind = "HTML"
    else:
        return
    findings.found_discord_export()
    raise Refusal(_ASK_FOR_JSON.format(kind))


def export_kind(sample: Sequence[Record]) -> str | None:
    """What made these records, if they are Discord messages."""
    names = {plain_name(name) for name in {name for record in sample for name in record}}
    if {"content", "author"} <= names and any(map(_is_message_object, sample)):
        return "DiscordChatExporter"
    if {"content", "authorid"} <= names and (
        names & {"attachments", "reactions"} or {"author", "date"} <= names
    ):
        return "DiscordChatExporter"
    if {"author", "date", "content", "attachments"} <= names:
        return "DiscordChatExporter without ids"
    if {"id", "timestamp", "contents"} <= names:
        return "Discord data package"
    if {"message", "attachments"} == names:
        return "markov-discord"
    return "Discord messages" if names & {"discordauthorid", "discordmessageid"} else None


def export_documents(
    kind: str, sample: Sequence[Record], records: Iterable[Record], findings: Findings
) -> Iterator[Document]:
    findings.found_discord_export()
    if kind.endswith("without ids"):
        raise Refusal(_ASK_FOR_JSON.format("CSV"))
    if any(map(_is_message_object, sample)):
        return _from_message_objects(records, findings)
    fields = Fields(sample, findings)
    if kind == "DiscordChatExporter":
        findings.note(
            "This export does not say who is a bot, so bots' messages are in. The JSON export does."
        )
        return _without_made_up(fields.documents(records), findings)
    if kind == "Discord data package":
        fields.message_id = fields.by_plain_name["id"]
    if fields.author_id is None:
        findings.note(
            "This file names no authors, so `!privacy erase` cannot reach it; `!corpus remove` can."
        )
    return fields.documents(records)


def _is_message_object(record: Record) -> bool:
    """As the exporter writes them, or as Discord's API does."""
    author = record.get("author")
    if not isinstance(author, dict) or "content" not in record:
        return False
    return bool(
        author.keys() & {"isBot", "discriminator", "global_name"}
        or record.keys() & {"channel_id", "timestampEdited", "isPinned"}
        or ("id" in author and {"id", "timestamp"} <= record.keys())
    )


def _from_message_objects(messages: Iterable[Record], findings: Findings) -> Iterator[Document]:
    dates, skipped = DateReader([], findings), findings.skipped
    for message in messages:
        author, text = message.get("author"), message.get("content")
        if (kind := message.get("type")) != "Default" and str(
            kind or 0
        ).strip().lower() not in _WRITTEN_TYPES:
            skipped["system messages"] += 1
        elif not isinstance(author, dict) or (author_id := as_id(author.get("id"))) is None:
            skipped["without an author's id"] += 1
        elif author.get("isBot") or author.get("bot") or message.get("webhook_id"):
            skipped["by bots"] += 1
        elif not isinstance(text, str):
            skipped["without text"] += 1
        else:
            name = as_label(author.get("nickname") or author)
            yield Document(
                text, author_id, name, dates.read(message.get("timestamp")), as_id(message.get("id"))
            )


def _without_made_up(documents: Iterable[Document], findings: Findings) -> Iterator[Document]:
    for document in documents:
        if document.author_id is None:
            findings.skipped["without an author's id"] += 1
        elif len(document.text) < 200 and _MADE_UP.fullmatch(document.text):
            findings.skipped["system messages"] += 1
        else:
            yield document
