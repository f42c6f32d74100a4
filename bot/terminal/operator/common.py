"""What the operator's commands share."""

import json
from typing import Any

import click

from bot.commands.text import plain
from bot.terminal.render import SHELL_PREFIX, printable
from config.settings import Settings, load_settings


def shared_option(name: str) -> Any:
    return click.get_current_context().ensure_object(dict).get(name)


def current_settings() -> Settings:
    return load_settings(data_dir=shared_option("data"))


def say(text: str = "") -> None:
    """A message, which goes to standard error."""
    click.echo(printable(plain(text, SHELL_PREFIX)), err=True)


def answer(text: str, **data: Any) -> None:
    """The command's result: the text, or with --json the data."""
    click.echo(json.dumps(data, default=str) if shared_option("json") else printable(text))
