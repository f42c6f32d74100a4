"""The `chattergram` command. Its bot commands are built from their declarations."""

from __future__ import annotations

import importlib
import io
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.commands import catalogue
from bot.commands.options import Switch, UsageError, nearest
from bot.commands.parser import Request, option_named, place_text
from bot.commands.spec import Command
from bot.commands.text import plain
from bot.terminal.render import SHELL_PREFIX, Printer

if TYPE_CHECKING:
    from bot.terminal.session import Session

OPERATOR_COMMANDS = {
    "run": "Connect to Discord",
    "setup": "Set the token and the data key, and get the invite link",
    "doctor": "Check the settings, the store and the connection",
    "backup": "Copy the store, also while the bot runs",
    "restore": "Bring a backup back",
    "health": "Exit with 0 if the bot is running and connected",
}


def _check_encoding(*arguments: str) -> None:
    if any(re.search(r"[\ud800-\udfff]", argument) for argument in arguments):
        raise UsageError("That text is not in the terminal's encoding. Type it again, or give it as a file.")


def _remember(context: click.Context, option: click.Parameter, value: Any) -> None:
    if isinstance(value, str):
        _check_encoding(value)
    if value:
        context.ensure_object(dict)[option.name] = value


def _shared_options(hidden: bool = False, taken: Sequence[str] = ()) -> list[click.Parameter]:
    """The options that may stand before or after any command."""
    folder = click.Path(file_okay=False, path_type=Path)
    declared: dict[str, dict[str, Any]] = {
        "data": {"type": folder, "metavar": "DIR", "help": "The data folder."},
        "channel": {"metavar": "NAME", "help": "A name, or a Discord channel's id. Each has its own corpus."},
        "user": {"metavar": "NAME", "help": "Who you are in games and contests."},
        "out": {"type": folder, "metavar": "DIR", "help": "Where to save pictures and files."},
        "json": {"is_flag": True, "help": "Print one JSON object."},
    }
    return [
        click.Option([f"--{name}"], expose_value=False, callback=_remember, hidden=hidden, **details)
        for name, details in declared.items()
        if name not in taken
    ]


def session_of(context: click.Context) -> Session:
    """The session that the shared options describe. It closes when the command ends."""
    from bot.terminal.session import Session

    shared = context.ensure_object(dict)
    session = Session(shared.get("data"), shared.get("channel"), shared.get("user"))
    context.call_on_close(session.close)
    return session


def _request(command: Command, words: Sequence[str], flags: dict[str, str | None]) -> Request:
    """Options come as `--name value` or, as in chat, `name=value`. A quoted argument stays whole."""
    typed = {
        option.name: value for option in command.options if (value := flags[option.parameter]) is not None
    }
    unnamed = []
    for word in words:
        named = re.fullmatch(r"([A-Za-z][\w-]*)=(\S+)", word)
        if named and (option := option_named(command, named[1])):
            typed[option.name] = named[2]
        else:
            unnamed.append(word)
    for option in command.options:
        if option.position == "word" and option.name not in typed and unnamed and " " in unnamed[0]:
            if option.required or command.free_text is None:
                typed[option.name] = unnamed.pop(0)
            break
    placed = place_text(command, typed, " ".join(unnamed))
    _check_encoding(*placed.values())
    return Request(command, placed)


def _bot_command(command: Command) -> click.Command:
    @click.pass_context
    def run(context: click.Context, /, words: Sequence[str], **flags: str | None) -> None:
        reply = session_of(context).run(
            lambda: _request(command, words, {k[1:]: v for k, v in flags.items()})
        )
        shared = context.obj
        where = [
            word
            for name in ("data", "channel", "user")
            if name in shared
            for word in (f"--{name}", str(shared[name]))
        ]
        Printer(SHELL_PREFIX, shared.get("out"), shared.get("json", False), where=where).show(reply)
        context.exit(reply.status)

    parameters: list[click.Parameter] = [
        click.Argument(["words"], nargs=-1, metavar=command.usage.removeprefix(command.name).strip())
    ]
    for option in command.options:
        names = dict.fromkeys(
            [f"--{option.name.replace('_', '-')}", f"--{option.name}", f"_{option.parameter}"]
        )
        bare: dict[str, Any] = {"is_flag": False, "flag_value": "on"} if isinstance(option, Switch) else {}
        parameters.append(click.Option(list(names), metavar=option.metavar, help=option.described, **bare))
    parameters += _shared_options(hidden=True, taken=[option.name for option in command.options])
    examples = "".join(f"\n{SHELL_PREFIX}{line}" for line in command.examples)
    return click.Command(
        command.name.split()[-1],
        callback=run,
        params=parameters,
        short_help=command.summary,
        help=f"{command.summary}.\n\n{plain(command.details, SHELL_PREFIX)}",
        epilog=f"\b\nExamples:{examples}" if examples else None,
        hidden=command.hidden,
    )


@click.command(params=_shared_options(hidden=True), short_help="Talk to the bot in this terminal")
@click.pass_context
def chat(context: click.Context) -> None:
    """Talk to the bot in this terminal, or pipe lines to it."""
    from bot.terminal.chat import chat as converse

    context.exit(converse(session_of(context), context.obj.get("out"), context.obj.get("json", False)))


class _Group(click.Group):
    """Builds only the command that is asked for."""

    def __init__(self, name: str, makers: Mapping[str, Callable[[], click.Command]], **details: Any) -> None:
        super().__init__(name, **details)
        self._makers = makers

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self._makers)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        return self._makers[name]() if name in self._makers else None

    def resolve_command(self, context: click.Context, args: list[str]) -> tuple[Any, Any, list[str]]:
        name = args[0].removeprefix("!").casefold()
        if name not in self._makers and not name.startswith("-"):
            near = nearest(name, self._makers)
            context.fail(f"There is no command “{args[0]}”." + (f" Did you mean `{near}`?" if near else ""))
        return super().resolve_command(context, [name, *args[1:]])


class _Family(_Group):
    def __init__(self, name: str) -> None:
        self._members = catalogue.group(name)
        makers = {word: partial(_bot_command, member) for word, member in self._members.items()}
        hidden = name not in catalogue.first_words()
        super().__init__(
            name,
            makers,
            help=None if hidden else catalogue.summary_of(name),
            hidden=hidden,
            params=_shared_options(hidden=True),
        )

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        default = next((word for word, member in self._members.items() if member.default), None)
        if default and (not args or (args[0] != "--help" and not nearest(args[0], self._members))):
            args = [default, *args]
        return super().parse_args(context, args)


def _operator_command(name: str) -> click.Command:
    found: click.Command = importlib.import_module(f"bot.terminal.operator.{name}").command
    found.params += _shared_options(hidden=True, taken=[str(parameter.name) for parameter in found.params])
    return found


class _Root(_Group):
    def __init__(self) -> None:
        makers: dict[str, Any] = {"chat": lambda: chat}
        for name in OPERATOR_COMMANDS:
            makers[name] = partial(_operator_command, name)
        for name, command in catalogue.commands().items():
            first = name.split()[0]
            makers[first] = partial(_bot_command, command) if first == name else partial(_Family, first)
        about = (
            "Language models to play with and learn from, in Discord and here. Start with `chattergram chat`."
        )
        super().__init__("chattergram", makers, help=about, params=_shared_options())
        click.version_option(package_name="chattergram")(self)

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Running it"):
            formatter.write_dl([("chat", chat.short_help or ""), *OPERATOR_COMMANDS.items()])
        with formatter.section("Commands"):
            formatter.write_dl([(name, catalogue.summary_of(name)) for name in catalogue.first_words()])


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # After each system call, the event loop or an import's writer waits this long for a busy thread.
    sys.setswitchinterval(0.001)
    shared: dict[str, Any] = {}
    try:
        _Root().main(arguments, prog_name="chattergram", obj=shared)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        from bot.commands.dispatcher import failure

        reply = failure(error)
        Printer(SHELL_PREFIX, as_json=shared.get("json", False)).show(reply)
        sys.exit(reply.status)
