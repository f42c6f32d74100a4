"""Prints a reply, as text or as JSON, and saves its pictures and files."""

import itertools
import json
import math
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from bot.commands.parser import Request
from bot.commands.reply import Button, Reply, Status
from bot.commands.tables import table_lines
from bot.commands.text import Text, literal, plain, shortened, spans
from lm.errors import Refusal

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES: dict[str, dict[str, Any]] = {
    "bold": {"bold": True},
    "italic": {"italic": True},
    "code": {"fg": "cyan"},
    "command": {"fg": "cyan"},
}
SHELL_PREFIX = "chattergram "


def printable(text: str) -> str:
    """The text without the characters that would steer a terminal."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def _jsonable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    if hasattr(value, "tolist"):
        return _jsonable(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value


def save(folder: Path, name: str, content: bytes) -> Path:
    """Write a file under a safe form of `name`, numbering it rather than overwriting a different one."""
    stem, dot, extension = (re.sub(r"[^\w.-]+", "-", name).strip(".-")[-100:] or "file").partition(".")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            path = folder / f"{stem}{'' if number == 1 else f'-{number}'}{dot}{extension}"
            if not path.exists() or (path.is_file() and path.read_bytes() == content):
                break
        path.write_bytes(content)
    except OSError as error:
        raise Refusal(
            f"{name} cannot be saved in {folder}: {error.strerror}. Choose another with `--out`."
        ) from None
    return path


@dataclass
class Printer:
    prefix: str  # How commands are typed here.
    out: Path | None = None  # Without it, files go to the working folder and pictures to `spare`, if any.
    as_json: bool = False
    spare: Path | None = None
    where: Sequence[str] = ()  # The shell options that a suggested command must repeat.

    def show(self, reply: Reply) -> None:
        parts = [reply]
        while parts[-1].follow_up:
            parts.append(parts[-1].follow_up)
        saved = [path for part in parts for path in self._save(part)]
        for part in parts:
            if part.status is not Status.DONE or not self.as_json:
                self._print_body(part)
            for note in part.notes:
                self._aside(note)
        if self.as_json:
            self._print_json(parts, saved)
            return
        self._aside(literal(reply.footer))
        for path in saved:
            self._aside(literal(f"Saved {path}"))
        if reply.pictures and not (self.out or self.spare):
            self._aside("Add `--out DIR` to save the picture.")
        for number, button in enumerate(pressable(reply), 1):
            if self.prefix == SHELL_PREFIX:
                self._aside(literal(f"{button.label}: {self.prefix}{self._typed(button)}"))
            else:  # Its number presses it, so the command may be cut.
                self._aside(literal(shortened(f"[{number}] {button.label}: !{self._typed(button)}", 100)))

    def _save(self, reply: Reply) -> list[Path]:
        saved = [save(self.out or Path(), file.name, file.content) for file in reply.files]
        if folder := self.out or self.spare:
            saved += [save(folder, picture.name, picture.draw()) for picture in reply.pictures]
        return saved

    def _print_json(self, parts: list[Reply], saved: list[Path]) -> None:
        message = "\n".join(filter(None, (plain(part.text, self.prefix) for part in parts)))
        data = {key: value for part in parts for key, value in part.data.items()} or {"message": message}
        notes = [plain(note, self.prefix) for part in parts for note in part.notes]
        click.echo(json.dumps(_jsonable({"notes": notes, "saved": list(map(str, saved)), **data})))

    def _print_body(self, reply: Reply) -> None:
        lines = [click.style(printable(reply.title), bold=True, fg="blue")] if reply.title else []
        lines += filter(None, [self._styled(reply.text)])
        for table in reply.tables:
            header, *rows = map(printable, table_lines(table))
            lines += [click.style(header, underline=True), *rows]
        for field in reply.fields:
            value = self._styled(field.value)
            gap = "\n" if "\n" in value else " "
            name = click.style(printable(field.name) + ":", bold=True)
            lines.append(name + (gap + value).replace("\n", "\n  "))
        if lines:
            click.echo("\n".join(lines), err=reply.status is not Status.DONE)

    def _aside(self, text: Text) -> None:
        if shown := plain(text, self.prefix):
            sys.stdout.flush()
            click.secho(printable(shown), dim=True, err=True)

    def _styled(self, text: Text) -> str:
        pieces = [(printable(plain(span, self.prefix)), _STYLES.get(span.style)) for span in spans(text)]
        return "".join(click.style(shown, **style) if style else shown for shown, style in pieces)

    def _typed(self, button: Button) -> str:
        request = Request.of(button.command, button.options)
        asked = [f"{option.name}=…" for option in request.unanswered]
        if self.prefix != SHELL_PREFIX:
            return " ".join([request.line(), *asked]).replace("\n", " ")
        flags = [
            word
            for name, value in request.typed.items()
            for word in (f"--{name.replace('_', '-')}", str(value))
        ]
        return " ".join(
            [*map(shlex.quote, self.where), button.command, *map(shlex.quote, flags), *asked]
        ).replace("\n", " ")


def pressable(reply: Reply) -> list[Button]:
    own = [button for button in reply.buttons if not button.disabled]
    return own + (pressable(reply.follow_up) if reply.follow_up else [])
