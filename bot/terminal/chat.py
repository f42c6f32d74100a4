"""`chattergram chat`: the bot in a terminal, with history and completion, or reading piped lines."""

import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import click

from bot.commands import catalogue
from bot.commands.dispatcher import failure
from bot.commands.parser import Request, find, parse
from bot.commands.reply import Button, Status
from bot.terminal.render import Printer, pressable
from bot.terminal.session import Session
from lm.errors import Refusal

GREETING = (
    "Chattergram. Try !generate, !perplexity the cat sat, !topics, !stats or !help.\n"
    "Tab completes, a number presses that button, and Ctrl-D leaves."
)
FAREWELLS = {"quit", "exit"}
CONVERSATION = "reply"  # The command that answers a line that names none.


def completions(session: Session, line: str) -> tuple[str, Iterable[str]]:
    """The word being typed at the end of `line`, and what it could become."""
    before, _, word = line.removeprefix("!").rpartition(" ")
    if not before or catalogue.group(before):
        names = [name.removeprefix(before).split()[0] for name in _listed_under(before)]
        return word, sorted({name for name in names if name.startswith(word)})
    try:
        command, _ = find(before)
    except Refusal:
        return word, []
    name, equals, value = word.partition("=")
    if equals and (option := command.option(name)):
        return value, option.completions(session.context(), value)
    unnamed = next((option for option in command.options if option.position), None)
    values = unnamed.completions(session.context(), word) if unnamed else []
    return word, [*values, *(f"{option.name}=" for option in command.options if option.name.startswith(word))]


def _listed_under(group: str) -> list[str]:
    return [command.name for command in catalogue.listed() if command.name.startswith(f"{group} ".lstrip())]


def _typed_lines(session: Session) -> Iterator[str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import CompleteEvent, Completer, Completion
    from prompt_toolkit.document import Document

    class CommandCompleter(Completer):
        def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
            word, found = completions(session, document.text_before_cursor)
            return (Completion(text, -len(word)) for text in found)

    # History stays in memory: on disk it would be unencrypted text that no erasure reaches.
    prompt: PromptSession[str] = PromptSession(completer=CommandCompleter(), complete_while_typing=False)
    click.secho(GREETING, dim=True)
    while True:
        try:
            yield prompt.prompt([("ansigreen bold", f"\n#{session.channel_name}> ")])
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def _request(line: str, buttons: list[Button]) -> Request:
    pressed = re.fullmatch(r"([0-9]{1,2})(?:\s+(.*))?", line)
    if pressed and 1 <= int(pressed[1]) <= len(buttons):
        button = buttons[int(pressed[1]) - 1]
        request = Request.of(button.command, button.options)
        if not pressed[2]:
            return request
        if request.unanswered:
            return Request(request.command, {**request.typed, request.unanswered[0].name: pressed[2]})
    if line[0] in "!/" or line.split()[0].casefold() in catalogue.first_words():
        return parse(line.lstrip("!/"))
    return Request.of(CONVERSATION, {"text": line})


def chat(session: Session, out: Path | None, as_json: bool) -> Status:
    """Answer lines until they end. Piped lines give the worst status of their commands."""
    session.context()  # A store that does not open should be refused before the greeting.
    interactive, worst = sys.stdin.isatty(), Status.DONE
    buttons: list[Button] = []
    with tempfile.TemporaryDirectory(prefix="chattergram-") as pictures:
        printer = Printer("!", out, as_json, spare=Path(pictures) if interactive else None)
        for line in map(str.strip, _typed_lines(session) if interactive else sys.stdin):
            if line.lstrip("!/").casefold() in FAREWELLS:
                break
            if not line:
                continue
            try:
                reply = session.run(partial(_request, line, buttons))
                printer.show(reply)
            except KeyboardInterrupt:
                if not interactive:
                    raise
                click.secho("Stopped.", dim=True, err=True)
                continue
            except Refusal as refusal:
                printer.show(reply := failure(refusal))
            buttons, worst = pressable(reply) or buttons, max(worst, reply.status)
    return Status.DONE if interactive else worst
