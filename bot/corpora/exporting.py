"""Stored text as files: a channel's sources for a moderator, and a member's data for that member."""

import io
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from bot.progress import Progress
from bot.store import documents, privacy, sources
from bot.store.database import Store
from bot.store.document import Document
from bot.store.personal import holdings
from bot.store.sources import Source
from lm.errors import Refusal

LARGEST_PLAIN_BYTES = 4 << 20


def export_sources(
    store: Store, files: Sequence[Source], most_bytes: int | None, progress: Progress
) -> bytes:
    """A zip of JSON Lines files that the readers take back, members' ids included."""
    packed, done, total = io.BytesIO(), 0, max(sum(source.documents for source in files), 1)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, source in enumerate(files, 1):
            name = f"{number}-{re.sub(r'[^A-Za-z0-9]+', '-', source.name).strip('-')}.jsonl"
            from_discord = source.kind == "export"
            with io.TextIOWrapper(archive.open(name, "w", force_zip64=True), "utf-8", newline="\n") as out:
                for document in _documents_of(store, source):
                    out.write(json.dumps(_record(document, from_discord), ensure_ascii=False) + "\n")
                    if (done := done + 1) % 10_000:
                        continue
                    progress("Packing the files", done / total)
                    if most_bytes and packed.tell() > most_bytes:
                        raise Refusal(
                            "The export is too large for Discord. Name one source, or ask the operator to "
                            "run `chattergram corpus export` for this channel."
                        )
    return packed.getvalue()


def export_member(store: Store, member_id: int) -> tuple[str, bytes]:
    """The name and content of a file with everything stored about the member."""
    with store.read() as db:
        places = {
            held.source_id: {
                "server": str(held.server_id),
                "channel": str(held.channel_id),
                "source": held.kind,
            }
            for held in privacy.held(db, member_id)
        }
        everything = {
            "member": str(member_id),
            "opted_out": privacy.is_opted_out(db, member_id),
            "may_be_imitated_in_servers": [str(server) for server in privacy.imitable_in(db, member_id)],
            "messages": [
                _record(document, False) | places.get(source_id, {})
                for source_id, document in documents.of_author(db, member_id)
            ],
        } | {holding.LABEL: holding.export(db, member_id) for holding in holdings()}
    content = json.dumps(everything, ensure_ascii=False, indent=1, default=str).encode()
    if len(content) <= LARGEST_PLAIN_BYTES:
        return "my-data.json", content
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("my-data.json", content)
    return "my-data.zip", packed.getvalue()


def _documents_of(store: Store, source: Source) -> Iterator[Document]:
    """In short reads, since one long one would hold up an erasure."""
    last_id: int | None = 0
    while last_id is not None:
        with store.read() as db:
            now = sources.get(db, source.id)
            last_id, page = documents.page_after(db, source.id, last_id)
        if now is None or now.digest != source.digest:
            raise Refusal("Text was removed or erased while the files were packed. Export them again.")
        yield from page


def _record(document: Document, from_discord: bool) -> dict[str, Any]:
    """Ids are strings, since many programs round large numbers."""
    text, author_id, author, time, message_id, category, title = document
    prefix = "discord_" * from_discord
    record = {
        "text": text,
        "author": author,
        f"{prefix}message_id": message_id and str(message_id),
        "time": None if time is None else _iso(time),
        "category": category,
        "title": title,
    }
    record = {name: value for name, value in record.items() if value is not None}
    if author_id or from_discord:  # The key is what marks the file as Discord messages when it comes back.
        record[f"{prefix}author_id"] = author_id and str(author_id)
    return record


def _iso(unix_time: int) -> str | None:
    try:
        return (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=unix_time)).isoformat()
    except OverflowError:
        return None
