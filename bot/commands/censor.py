"""Applies a server's blocked words to everything in a reply, the data of its charts included."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from bot.commands import catalogue
from bot.commands.blocked_words import masker, slurs
from bot.commands.options import Prose
from bot.commands.preferences import Preferences
from bot.commands.reply import Button, Reply, Table
from bot.commands.text import Span

Mask = Callable[[str], str]


def censored(reply: Reply, preferences: Preferences, age_restricted: bool) -> Reply:
    words = (*preferences.blocked, *(slurs() if preferences.block_slurs and not age_restricted else ()))
    return _masked(reply, masker(words)) if words and not reply.verbatim else reply


def _masked(value: Any, mask: Mask) -> Any:
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, list | tuple):
        items = [_masked(item, mask) for item in value]
        return (
            type(value)(*items) if hasattr(value, "_fields") else type(value)(_masked_together(items, mask))
        )
    if isinstance(value, partial):
        return partial(value.func, *_masked(value.args, mask), **_masked(value.keywords, mask))
    if isinstance(value, Mapping):
        return {key: _masked(item, mask) for key, item in value.items()}
    if isinstance(value, Button):
        # Any other option would name or find nothing if it were masked.
        prose = {o.name for o in catalogue.commands()[value.command].options if isinstance(o, Prose)}
        options = {
            name: _masked(item, mask) if name in prose else item for name, item in value.options.items()
        }
        return dataclasses.replace(value, label=mask(value.label), options=options)
    if isinstance(value, Table):
        columns = _masked(list(zip(*value.rows, strict=True)), mask)
        return Table(_masked(value.columns, mask), [list(row) for row in zip(*columns, strict=True)])
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value) if field.name != "style"]
        return dataclasses.replace(value, **{name: _masked(getattr(value, name), mask) for name in names})
    return value


def _masked_together(items: list[Any], mask: Mask) -> Sequence[Any]:
    """Mask what only reads as a word or a phrase across items: a prompt and its continuation, or tokens."""
    if len(items) < 2 or not all(isinstance(item, str | Span) for item in items):
        return items
    texts = [item.text if isinstance(item, Span) else item for item in items]
    for separator in ("", " "):
        whole, start = mask(separator.join(texts)), 0
        for index, text in enumerate(texts):
            texts[index], start = whole[start : start + len(text)], start + len(text) + len(separator)
    pairs = zip(items, texts, strict=True)
    return [dataclasses.replace(item, text=text) if isinstance(item, Span) else text for item, text in pairs]
