"""Applies a server's blocked words to everything in a reply, the data of its charts included."""

import dataclasses
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from bot.commands.blocked_words import masker
from bot.commands.preferences import Preferences
from bot.commands.reply import Reply

_IDENTIFIERS = {"command", "style"}  # Fields of Button and Span that are not for reading.


def censored(reply: Reply, preferences: Preferences, age_restricted: bool) -> Reply:
    words = tuple(preferences.blocked)
    return _rewritten(reply, masker(words)) if words else reply


def _rewritten(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, partial):
        return partial(value.func, *_rewritten(value.args, change), **_rewritten(value.keywords, change))
    if isinstance(value, Mapping):
        return {key: _rewritten(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_rewritten(item, change) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value) if field.name not in _IDENTIFIERS]
        return dataclasses.replace(
            value, **{name: _rewritten(getattr(value, name), change) for name in names}
        )
    return value
