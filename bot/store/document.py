"""The unit that sources are made of."""

from typing import NamedTuple


class Document(NamedTuple):
    """A message, a paragraph, a speech or a table row."""

    text: str
    author_id: int | None = None  # A Discord user id: what erasure and opt-outs match.
    author_name: str | None = None
    time: int | None = None  # Unix seconds, UTC.
    message_id: int | None = None
    category: str | None = None
    title: str | None = None  # The work or file that it is a part of.
