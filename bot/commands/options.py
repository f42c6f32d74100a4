"""The kinds of option that a command can declare, and how typed text becomes each one's value."""

from __future__ import annotations

import difflib
import hashlib
import keyword
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from bot.commands.caller import Caller
from bot.commands.text import shortened
from lm.errors import Refusal

if TYPE_CHECKING:
    from bot.commands.context import Context

_IN_QUOTES = re.compile("\"[^\"]*\"|“[^”]*”|'[^']*'")


class UsageError(Refusal):
    """The command was typed wrongly."""


def nearest(word: str, names: Iterable[str], cutoff: float = 0.7) -> str | None:
    return next(iter(difflib.get_close_matches(word.casefold()[:100], list(names), 1, cutoff)), None)


def local_id(name: str) -> int:
    """The id that `--channel` or `--user` means. Names get negative ids, unlike Discord's."""
    if re.fullmatch(r"[0-9]{15,19}", name) and int(name) < 2**63:
        return int(name)
    return -1 - int.from_bytes(hashlib.blake2b(name.lstrip("#@").casefold().encode(), digest_size=7).digest())


@dataclass(frozen=True)
class Upload:
    """A command's file. `fetch` gives a path on the host or, from Discord, bytes kept off the disk."""

    name: str
    fetch: Callable[[], Path | bytes]
    from_message: bool = False  # Attached to a message, which makes it message content.


@dataclass(frozen=True)
class Option:
    name: str
    help: str  # At most 100 characters, for Discord.
    default: Any = None
    _: KW_ONLY
    required: bool = False
    position: Literal["word", "rest"] | None = (
        None  # Also taken, unnamed, from the next word or all the rest.
    )
    ask: bool = False  # A button that lacks it opens a form for it.
    complete: Callable[[Context, str], Iterable[str]] | None = None

    metavar: ClassVar[str] = "TEXT"

    @property
    def parameter(self) -> str:
        """The handler's name for it."""
        return f"{self.name}_" if keyword.iskeyword(self.name) else self.name

    @property
    def expects(self) -> str:
        return "text"

    @property
    def values(self) -> str:
        """The possible values in brief, where the help does not make them plain."""
        return ""

    @property
    def described(self) -> str:
        """The help, with what the option takes and its default."""
        default = {True: "on", False: "off"}[self.default] if isinstance(self.default, bool) else self.default
        facts = list(filter(None, [self.values, f"default {default}" * (default not in (None, ""))]))
        return f"{self.help} ({'; '.join(facts)})" if facts else self.help

    def convert(self, typed: str, caller: Caller) -> Any:
        """The option's value, or a UsageError."""
        return typed

    def completions(self, context: Context, typed: str) -> list[str]:
        """Values that contain what has been typed so far, those that begin with it first."""
        typed = typed.casefold()
        found = [value for value in self.candidates(context, typed) if typed in value.casefold()]
        return sorted(found, key=lambda value: not value.casefold().startswith(typed))

    def candidates(self, context: Context, typed: str) -> Iterable[str]:
        return self.complete(context, typed) if self.complete else ()

    def refuse(self, typed: str, hint: str = "") -> UsageError:
        return UsageError(f"`{self.name}` takes {self.expects}, not “{shortened(typed, 40)}”.{hint}")


def unquoted(name: str) -> str:
    """A name without the quotation marks around it. It never becomes blank."""
    while _IN_QUOTES.fullmatch(name) and name[1:-1].strip():
        name = name[1:-1]
    return name


@dataclass(frozen=True, kw_only=True)
class String(Option):
    longest: int = 4000
    quotable: bool = False  # Quotation marks around it are no part of it, as with a name.

    def convert(self, typed: str, caller: Caller) -> str:
        typed = unquoted(typed) if self.quotable else typed
        if len(typed) > self.longest:
            raise UsageError(f"`{self.name}` has {len(typed):,} characters. Shorten it to {self.longest:,}.")
        return typed


class Prose(String):
    """A prompt or a text to score. Options inside it are text, and blocked words are masked in buttons."""


class Time(String):
    """A date, perhaps with an hour, or a span."""


@dataclass(frozen=True, kw_only=True)
class Number(Option):
    low: float
    high: float

    metavar = "NUMBER"
    noun: ClassVar[str] = "a number"

    @property
    def expects(self) -> str:
        return f"{self.noun} from {self.low:,} to {self.high:,}"

    @property
    def values(self) -> str:
        return f"{self.low:,} to {self.high:,}" if self.high <= 10_000 else ""

    def parse(self, typed: str) -> float:
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", typed):
            raise self.refuse(typed, " Write it with a decimal point or no comma.")
        return float(typed.replace(",", "."))

    def convert(self, typed: str, caller: Caller) -> float:
        try:
            value = self.parse(typed)
        except UsageError:
            raise
        except ValueError:
            value = math.nan
        if not self.low <= value <= self.high:
            raise self.refuse(typed)
        return value


class Integer(Number):
    noun = "a whole number"

    def parse(self, typed: str) -> int:
        return int(re.sub(r"(?<=\d),(?=\d{3}\b)", "", typed))


@dataclass(frozen=True, kw_only=True)
class Choice(Option):
    choices: Sequence[str]
    aliases: Mapping[str, str] = field(default_factory=dict)

    metavar = "CHOICE"

    @property
    def expects(self) -> str:
        return " or ".join(filter(None, [", ".join(self.choices[:-1]), self.choices[-1]]))

    values = expects

    def candidates(self, context: Context, typed: str) -> Iterable[str]:
        return self.choices

    def convert(self, typed: str, caller: Caller) -> str:
        spelled = typed.casefold().replace("_", "-").replace(" ", "-")
        chosen = self.aliases.get(spelled, spelled)
        if chosen not in self.choices:
            near = nearest(spelled, self.choices)
            raise self.refuse(typed, f" Did you mean `{near}`?" if near else "")
        return chosen


class Switch(Option):
    metavar = "on|off"

    @property
    def expects(self) -> str:
        return "on or off"

    values = expects

    def candidates(self, context: Context, typed: str) -> Iterable[str]:
        return "on", "off"

    def convert(self, typed: str, caller: Caller) -> bool:
        if typed.casefold() not in ("on", "true", "yes", "1", "off", "false", "no", "0"):
            raise self.refuse(typed)
        return typed.casefold() in ("on", "true", "yes", "1")


class Attachment(Option):
    """An Upload. Only the terminal may name a path on the host."""

    metavar = "PATH"

    @property
    def expects(self) -> str:
        return "an attached file"

    def convert(self, typed: str, caller: Caller) -> Upload:
        if caller.route != "terminal":
            raise self.refuse(typed)
        try:
            path = Path(typed).expanduser().resolve(strict=True)
        except (OSError, ValueError, RuntimeError):
            raise Refusal(f"There is no file {shortened(typed, 200)}. Check its name and folder.") from None
        return Upload(Path(typed).name or path.name, lambda: path)


class Mention(Option):
    """An id, from a mention, the id itself or, in the terminal, a name."""

    sigil: ClassVar[str]

    @property
    def expects(self) -> str:
        return f"a {type(self).__name__.lower()}, written as a mention or an id"

    def convert(self, typed: str, caller: Caller) -> int:
        found = re.fullmatch(rf"<{self.sigil}([0-9]{{1,19}})>|(-?[0-9]{{12,19}})", typed)
        if found and abs(number := int(found[1] or found[2])) < 2**63:
            return number
        if caller.route == "terminal":
            return local_id(typed)
        raise self.refuse(typed)


class Member(Mention):
    metavar, sigil = "MEMBER", "@!?"


class Channel(Mention):
    metavar, sigil = "CHANNEL", "#"


class Role(Mention):
    metavar, sigil = "ROLE", "@&"

    def convert(self, typed: str, caller: Caller) -> int:
        """A role is named to give it rights. @everyone has its server's id."""
        if typed == "@everyone" or (role_id := super().convert(typed, caller)) == caller.server_id:
            raise Refusal(f"Everyone has the role @everyone. Choose another `{self.name}`.")
        return role_id
