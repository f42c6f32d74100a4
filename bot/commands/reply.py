"""What a command answers: a value that each front end renders in its own way."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal

from bot.commands.text import Text, literal

BAR_CELLS = 16


class Status(IntEnum):
    """Also the shell's exit status."""

    DONE = 0
    REFUSED = 1
    WRONG_USAGE = 2


@dataclass(frozen=True)
class Field:
    name: str
    value: Text
    inline: bool = True


@dataclass(frozen=True)
class Table:
    """Cells are literal text, and columns of numbers align right. A phone shows about 40 characters a row."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Picture:
    """`draw` gives PNG bytes. It is a `functools.partial` of a chart function over plain data, so that it can
    be skipped, censored or run in another process."""

    name: str
    alt: str
    draw: Callable[[], bytes]


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


@dataclass(frozen=True)
class Button:
    """Another command, run as whoever presses it. A value too long for Discord's 100-character id must
    appear in the reply's text, or in its footer as `name=value`."""

    label: str
    command: str
    options: Mapping[str, Any] = field(default_factory=dict)
    style: Literal["primary", "secondary", "success", "danger"] = "secondary"
    disabled: bool = False


@dataclass(frozen=True)
class Reply:
    text: Text = ""
    title: str = ""
    tables: Sequence[Table] = ()
    fields: Sequence[Field] = ()
    notes: Sequence[Text] = ()  # Remarks beside the answer; in the shell they go to standard error.
    footer: str = ""
    pictures: Sequence[Picture] = ()
    files: Sequence[File] = ()
    buttons: Sequence[Button] = ()
    data: Mapping[str, Any] = field(default_factory=dict)  # What `--json` prints.
    status: Status = Status.DONE
    private: bool = False  # Only the caller sees it: ephemeral, or a direct message after a `!` command.
    verbatim: bool = False  # Records for staff, in which blocked words are not masked.
    conversational: bool = False  # An ordinary message rather than a card.
    replace: bool = False  # After a button: rewrite the message that the button is on.
    follow_up: Reply | None = None  # A second message, such as private feedback beside a replaced board.
    on_sent: Callable[[int], None] | None = None  # Given the Discord message's id, on the event loop.


def progress_text(text: str, fraction: float | None) -> Text:
    if fraction is None:
        return literal(text)
    filled = round(BAR_CELLS * min(max(fraction, 0), 1))
    return literal(f"{'▰' * filled}{'▱' * (BAR_CELLS - filled)} {fraction:.0%}\n{text}")
