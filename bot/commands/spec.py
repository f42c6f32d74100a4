"""Declarations. The parser, the slash schema, the shell, help and the reference all derive from them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from bot.commands.options import Option
from bot.commands.reply import Reply

if TYPE_CHECKING:
    from bot.commands.app import App

Handler = TypeVar("Handler", bound=Callable[..., Reply])
Section = Literal["Play", "Learn", "Corpus", "Contests", "Server"]


@dataclass(frozen=True)
class Command:
    name: str  # One word, or a group and a word.
    summary: str  # At most 100 characters, for Discord.
    options: Sequence[Option]
    handler: Callable[..., Reply]  # Takes a Context and each option by name. It runs on a worker thread.
    _: KW_ONLY
    section: Section
    examples: Sequence[str] = ()  # Whole lines without the prefix.
    details: str = ""
    rights: Literal["everyone", "moderator", "server"] = "everyone"
    private: bool = False  # Its replies are for the caller alone.
    slow: bool = False  # It may take many seconds, so it must not hold up quick commands.
    default: bool = False  # The group's name alone runs it.
    hidden: bool = False  # Meant for buttons: in neither help nor the slash menu.
    essential: bool = False  # It answers in muted channels too, and has no cooldown.
    menu: str = ""  # A message menu item that runs it on that message's text.

    def option(self, name: str) -> Option | None:
        return next((option for option in self.options if option.name == name), None)

    @property
    def free_text(self) -> Option | None:
        return next((option for option in self.options if option.position == "rest"), None)

    @property
    def usage(self) -> str:
        unnamed = [f"<{o.name}>" if o.required else f"[{o.name}]" for o in self.options if o.position]
        return " ".join([self.name, *unnamed])


@dataclass(frozen=True)
class Chore:
    seconds: float
    run: Callable[[App], None]


COMMANDS: dict[str, Command] = {}
CHORES: list[Chore] = []


def command(name: str, summary: str, *options: Option, **traits: Any) -> Callable[[Handler], Handler]:
    """Declare the decorated function as a command; `traits` are Command's keyword fields."""

    def declare(handler: Handler) -> Handler:
        assert name not in COMMANDS, name
        COMMANDS[name] = Command(name, summary, options, handler, **traits)
        return handler

    return declare


def chore(seconds: float) -> Callable[[Callable[[App], None]], Callable[[App], None]]:
    """The running bot calls the function on a worker thread, at start-up and at this interval."""

    def declare(run: Callable[[App], None]) -> Callable[[App], None]:
        CHORES.append(Chore(seconds, run))
        return run

    return declare
