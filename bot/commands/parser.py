"""Reads and writes command lines: a name, free text, and `name=value` options before or after that text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bot.commands import catalogue
from bot.commands.options import Attachment, Integer, Number, Option, Prose, Time, Upload, UsageError, nearest
from bot.commands.spec import Command
from bot.commands.text import shortened

_QUOTED = r'"(?:[^"]|"")*"|“[^”]*”'
_WORD = re.compile(rf"(?:{_QUOTED})(?=\s|$)|\S+")
_PIECE = re.compile(rf"(?P<name>[A-Za-z][\w-]*)=(?P<value>(?:{_QUOTED})(?=\s|$)|\S*)|\S+")
_PIECE_OR_QUOTATION = re.compile(rf"(?:{_QUOTED})(?=\s|$)|{_PIECE.pattern}")
_HOUR = re.compile(r"(?<!\S)\d\d?(?:(?::\d\d){1,2}(?:[ap]m)?|[ap]m)(?!\S)", re.IGNORECASE)
_DATE = re.compile(r"\d+[-./]\d+[-./]\d+")


def _meant(typed: str, names: list[str], cutoff: float) -> str | None:
    """The name that was cut short or mistyped, if any."""
    begun = (name for name in names if len(typed) >= 4 and name.startswith(typed))
    return next(begun, None) or nearest(typed, names, cutoff)


class UnknownCommand(UsageError):
    def __init__(self, name: str) -> None:
        self.suggestion = _meant(name, catalogue.first_words(), 0.7)
        hint = f"Did you mean `!{self.suggestion}`?" if self.suggestion else "`!help` lists them all."
        super().__init__(f"There is no command “{shortened(name, 40)}”. {hint}")


@dataclass(frozen=True)
class Request:
    """A command with its options as they were typed."""

    command: Command
    typed: Mapping[str, str | Upload]

    @classmethod
    def of(cls, name: str, values: Mapping[str, Any]) -> "Request":
        typed = {key: as_typed(value) for key, value in values.items() if value is not None and value != ""}
        return cls(catalogue.commands()[name], typed)

    def with_upload(self, upload: Upload) -> "Request":
        takes_file = next((option for option in self.command.options if isinstance(option, Attachment)), None)
        return Request(self.command, {**self.typed, takes_file.name: upload}) if takes_file else self

    @property
    def unanswered(self) -> list[Option]:
        """The options that a form must ask for."""
        return [option for option in self.command.options if option.ask and option.name not in self.typed]

    def line(self) -> str:
        """A line that `parse` reads back as this request."""
        typed = {name: value for name, value in self.typed.items() if isinstance(value, str)}
        if (free := self.command.free_text) and free.name in typed:
            named = {name: value for name, value in typed.items() if name != free.name}
            natural = " ".join(filter(None, [self.command.name, option_words(named), typed[free.name]]))
            try:
                if parse(natural).typed == typed:
                    return natural
            except UsageError:
                pass
        return f"{self.command.name} {option_words(typed)}".rstrip()


def as_typed(value: Any) -> str | Upload:
    if isinstance(value, bool):
        return "on" if value else "off"
    return value if isinstance(value, Upload) else str(value)


def option_words(values: Mapping[str, Any]) -> str:
    """Options as they are typed in chat."""
    typed = {name: str(as_typed(value)) for name, value in values.items() if value is not None}
    return " ".join(f"{name}={_quote(value)}" for name, value in typed.items())


def _quote(value: str) -> str:
    return '"' + value.replace('"', '""') + '"' if re.search(r'[\s"“]', value) else value


def _unquote(value: str) -> str:
    if not re.fullmatch(_QUOTED, value):
        return value
    return value[1:-1].replace('""', '"') if value[0] == '"' else value[1:-1]


def _first_word(text: str) -> tuple[str, str]:
    word, rest = [*text.split(maxsplit=1), "", ""][:2]
    return word, rest


def find(line: str) -> tuple[Command, str]:
    """The command that a line names, and the rest of the line."""
    name, rest = _first_word(line)
    name = name.casefold()
    if name in catalogue.commands():
        return catalogue.commands()[name], rest
    members = catalogue.group(name)
    if not members:
        raise UnknownCommand(name)
    for word, member in members.items():
        if named := re.match(word.replace("-", "[- _]?") + r"(?:\s+|$)", rest, re.IGNORECASE):
            return member, rest[named.end() :]
    second, _ = _first_word(rest)
    shown = [word for word, member in members.items() if not member.hidden]
    near = nearest(second, shown)
    default = next((member for member in members.values() if member.default), None)
    if default and not near and (not second or "=" in second or any(o.position for o in default.options)):
        return default, rest
    hint = f"Did you mean `!{name} {near}`?" if near else f"Choose one of: {', '.join(shown)}."
    cause = f"has no “{shortened(second, 40)}”" if second else "needs a second word"
    raise UsageError(f"`!{name}` {cause}. {hint}")


def parse(line: str) -> Request:
    command, rest = find(line)
    typed, text = split_options(command, rest)
    return Request(command, place_text(command, typed, text))


def _spelled(name: str) -> str:
    return name.casefold().replace("-", "_")


def option_named(command: Command, name: str) -> Option | None:
    """The command's option of that name, or None if the name is just text. A near miss is refused."""
    if option := command.option(spelled := _spelled(name)):
        return option
    if near := _meant(spelled, [option.name for option in command.options], 0.78):
        raise UsageError(f"`!{command.name}` has no option `{name}`. Did you mean `{near}`?")
    return None


def split_options(command: Command, rest: str) -> tuple[dict[str, str], str]:
    """The `name=value` options at either end of `rest`, and the text between them, unchanged."""
    is_prose = isinstance(command.free_text, Prose)
    pieces = list((_PIECE if is_prose else _PIECE_OR_QUOTATION).finditer(rest))
    typed: dict[str, str] = {}

    def take(piece: re.Match[str]) -> bool:
        option = option_named(command, piece["name"]) if piece["name"] else None
        if option is None:
            return False
        if option.name in typed:
            raise UsageError(f"`{option.name}` is given twice. Keep one.")
        if not piece["value"]:
            raise UsageError(f"`{option.name}=` needs {option.expects} right after it, with no space.")
        typed[option.name] = _unquote(piece["value"])
        return True

    first, end = 0, len(pieces)
    while first < end and take(pieces[first]):
        first += 1
    while first < end and take(pieces[end - 1]):
        end -= 1
    for piece in [] if is_prose else pieces[first:end]:
        if option := command.option(_spelled(piece["name"] or "")):
            raise UsageError(
                f"`{option.name}=` stands among other words. Put options last, and a value with spaces "
                f'in double quotes: `{option.name}="…"`.'
            )
    return typed, rest[pieces[first].start() : pieces[end - 1].end()] if first < end else ""


def place_text(command: Command, typed: Mapping[str, str], text: str) -> dict[str, str]:
    """Hand unnamed text to the options that take it by position."""
    _refuse_loose_hour(command, typed, text)
    placed = dict(typed)
    for option in command.options:
        word = _WORD.search(text)
        if word is None or option.name in placed or option.position is None:
            continue
        if option.position == "rest":
            placed[option.name], text = text, ""
        elif not _passes_over(command, option, word[0]):
            placed[option.name], text = _unquote(word[0]), text[word.end() :].lstrip()
    if text.strip():
        raise UsageError(
            f"`!{command.name}` does not take “{shortened(text, 40)}”. See `!help {command.name}`."
        )
    return placed


def _refuse_loose_hour(command: Command, typed: Mapping[str, str], text: str) -> None:
    """In `deadline=2027-01-15 17:00` the hour would otherwise become a part of the free text."""
    times = [name for name in typed if isinstance(command.option(name), Time)]
    if not (times and (hour := _HOUR.search(text))):
        return
    dates = [name for name in times if _DATE.fullmatch(typed[name])]
    if dates or hour.start() == 0:
        name = (dates or times)[-1]
        whole = f"{typed[name] if dates else 'YYYY-MM-DD'} {hour[0]}"
        free = command.free_text
        other = f' If it belongs to `{free.name}`, write `{free.name}="…"`.' if free else ""
        raise UsageError(f'“{hour[0]}” stands by itself. Put the time in quotes: `{name}="{whole}"`.{other}')


def _passes_over(command: Command, option: Option, word: str) -> bool:
    """An optional number leaves a word that is no number to the free text."""
    if option.required or command.free_text is None or not isinstance(option, Number):
        return False
    return not re.fullmatch(r"-?\d+" if isinstance(option, Integer) else r"-?\d*[.,]?\d+", word)
