"""Chat that reaches the store without Discord."""

import itertools
import time

from bot.commands.link import scribe
from bot.commands.options import Upload
from bot.corpora.hearing import Sighting
from bot.store import documents, listening, sources
from bot.store.document import Document

_numbers = itertools.count(1)


def listen(chat):
    chat.app.register(chat.caller.server_id, chat.caller.channel_id)
    with chat.app.store.write() as db:
        listening.switch_on(db, chat.caller.channel_id, 1)


def message(chat, text, author=7, days_ago=0):
    sent = time.time() - 86_400 * days_ago
    message_id = listening.first_id_at(sent) + next(_numbers)
    document = Document(text, author, f"member{author}", int(sent), message_id)
    return Sighting(chat.caller.server_id, chat.caller.channel_id, message_id, document)


def hear(chat, *sightings):
    scribe(chat.app).submit(sightings)
    assert scribe(chat.app).wait(60)
    return sightings


def stored(app, channel_id=10):
    """The texts of the channel's sources, once all that was heard is written."""
    assert scribe(app).wait(60)
    with app.store.read() as db:
        members = sources.of_channel(db, channel_id)
        texts = [text for source in members for text in documents.column(db, source.id, "text")]
    assert (len(texts), sum(map(len, texts))) == (
        sum(source.documents for source in members),
        sum(source.characters for source in members),
    )
    return texts


def upload(folder, name, content, from_message=False):
    path = folder / "upload"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Upload(name, lambda: path, from_message)
