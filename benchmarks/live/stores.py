"""Fills a data folder with real chat before the bot starts."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import cache
from itertools import count
from pathlib import Path

from benchmarks.report import read_lines
from bot.commands.app import App
from bot.corpora import importing
from bot.store.document import Document
from config.settings import Settings
from tests.support.standin.process import DATA_KEY


@cache
def messages() -> list[str]:
    return [json.loads(line)["text"] for line in read_lines("ubuntu-chat.jsonl.gz")]


def endless_chat(start: int = 0) -> Iterator[str]:
    """The chat corpus, then variants of it with other long words, so that n-grams do not just repeat."""
    yield from messages()[start:]
    for lap in count():
        suffix = chr(ord("a") + lap % 26)
        yield from (re.sub(r"\b[a-z]{4,}\b", rf"\g<0>{suffix}", text) for text in messages())


def _first_tokens(texts: Iterator[str], tokens: int) -> Iterator[str]:
    """Tokens are counted between spaces, so the word tokeniser finds a few more."""
    while tokens > 0:
        yield (text := next(texts))
        tokens -= len(text.split())


def fill(data: Path, server_of: Mapping[int, int], tokens: Mapping[int, int]) -> None:
    """Give each channel a different stretch of chat, so many tokens long."""
    with closing(App(Settings(data_dir=data, data_key=DATA_KEY))) as app:
        for number, (channel_id, size) in enumerate(tokens.items()):
            texts = _first_tokens(endless_chat(number * 1009), size)
            app.register(server_of[channel_id], channel_id)
            source = importing.store_source(app.store, channel_id, "file", "chat.txt", map(Document, texts))
            importing.attach(app.store, channel_id, source)
