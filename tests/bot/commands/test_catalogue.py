"""What must hold for every command."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

from bot.commands import catalogue, model_options
from bot.commands.dispatcher import arguments_of
from bot.commands.options import Attachment
from bot.commands.parser import find, parse
from bot.commands.reference import reference
from lm.ngram import smoothers
from tests.support.chat import said

ROOT = Path(__file__).parents[3]
COMMANDS = list(catalogue.commands().values())


def test_declarations_fit_discord():
    for command in COMMANDS:
        assert len(command.summary) <= 100, command.name
        assert len(command.options) <= 25, command.name
        for option in command.options:
            assert re.fullmatch(r"[a-z_]{1,32}", option.name) and len(option.help) <= 100, option


def test_handlers_take_their_options():
    for command in COMMANDS:
        inspect.signature(command.handler).bind(
            None, **{option.parameter: None for option in command.options}
        )


def test_examples_are_valid_uses_of_their_command(chat):
    for command in catalogue.listed():
        for line in command.examples:
            request = parse(line)
            assert request.command is command
            if not any(isinstance(option, Attachment) for option in command.options):
                arguments_of(chat.context(), request)


def test_help_explains_every_command(chat):
    overview = said(chat("help"))
    for command in catalogue.listed():
        assert f"!{command.name.split()[0]}" in overview
        explained = said(chat(f"help {command.name}"))
        assert all(text in explained for text in [command.summary[:20], *command.examples])


def test_commands_that_messages_and_docs_mention_exist():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("bot/**/*.py")]
    for page in pages:
        for mentioned in re.findall(r"`!([a-z]+(?: [a-z]+)?)[ `]", page.read_text(encoding="utf-8")):
            if mentioned != "command":
                assert find(mentioned)[0], page


def test_members_cannot_run_moderators_commands(chat):
    for command in COMMANDS:
        if command.rights != "everyone":
            assert "Manage Channels" in chat.member(7).refused(command.name)


def test_the_reference_is_current():
    written = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert written == reference() + "\n", "Run: python -m bot.commands.reference > docs/commands.md"


def test_help_loads_nothing_heavy():
    script = "import sys; from bot.terminal import cli; cli.catalogue.commands(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True, cwd=ROOT
    )
    heavy = {"numpy", "numba", "sklearn", "nltk", "matplotlib", "discord", "pydantic", "loky", "dask"}
    assert not heavy & set(loaded.stdout.split())


def test_the_bot_offers_every_smoother():
    assert set(model_options.SMOOTHINGS) == set(smoothers.SMOOTHINGS)
