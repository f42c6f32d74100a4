"""The text of replies. It holds no markup: each front end draws the styles and escapes the rest.

A plain string is the bot's own prose, where `backticks` mark code and `!command` gets the right prefix.
Text from users or models goes in `literal`, `bold` or `italic`, which change nothing in it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, TypeAlias

Style = Literal["literal", "bold", "italic", "code", "command", "channel", "role", "moment"]


@dataclass(frozen=True)
class Span:
    text: str
    style: Style
    reference: int = 0  # The id of a channel or a role, or the Unix time of a moment.


Text: TypeAlias = "str | Span | Sequence[Text]"


def literal(text: str) -> Span:
    return Span(text, "literal")


def bold(text: str) -> Span:
    return Span(text, "bold")


def italic(text: str) -> Span:
    return Span(text, "italic")


def code(text: str) -> Span:
    return Span(text, "code")


def command_line(line: str) -> Span:
    """A command to type, without its prefix."""
    return Span(line, "command")


def channel(channel_id: int) -> Span:
    return Span(f"channel {channel_id}", "channel", channel_id)


def role(role_id: int) -> Span:
    return Span(f"role {role_id}", "role", role_id)


def moment(unix_time: float) -> Span:
    """A time, which Discord shows in each reader's own zone."""
    return Span(f"{datetime.fromtimestamp(unix_time, UTC):%Y-%m-%d %H:%M} UTC", "moment", int(unix_time))


def joined(parts: Sequence[Text], separator: str = "\n") -> Text:
    return [[separator, part] if index else part for index, part in enumerate(parts)]


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def percent(probability: float) -> str:
    if probability < 0.001:
        return "<0.1%"
    return f"{probability:.0%}" if probability >= 0.095 else f"{probability:.1%}"


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def spans(text: Text) -> Iterator[Span]:
    if isinstance(text, Span):
        yield text
    elif isinstance(text, str):
        for index, part in enumerate(re.split(r"`([^`\n]+)`", text)):
            if index % 2 == 0:
                yield literal(part)
            else:
                yield command_line(part[1:]) if re.match(r"![a-z]", part) else code(part)
    else:
        for inner in text:
            yield from spans(inner)


def plain(text: Text, prefix: str = "!") -> str:
    return "".join(prefix + span.text if span.style == "command" else span.text for span in spans(text))
