"""Every declared command."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache
from types import ModuleType

from bot.commands import families
from bot.commands.spec import COMMANDS, Command

GROUP_SUMMARIES = {
    "arpa": "Write and read n-gram models as ARPA files",
    "contest": "Run or join a language-model competition",
    "corpus": "See and change what this channel's models learn from",
    "jobs": "See and cancel training and scoring",
    "listen": "Let the bot learn from this channel's chat",
    "play": "Play games with and against the models",
    "privacy": "See, export or erase what is stored about you",
    "settings": "Choose how the bot behaves here",
}


def modules_of(package: ModuleType) -> list[ModuleType]:
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return [importlib.import_module(module.name) for module in found]


@cache
def commands() -> Mapping[str, Command]:
    modules_of(families)
    return dict(sorted(COMMANDS.items()))


def listed() -> list[Command]:
    return [command for command in commands().values() if not command.hidden]


def group(name: str) -> dict[str, Command]:
    """A group's commands by their second word; empty if `name` is no group."""
    return {
        key.removeprefix(f"{name} "): found for key, found in commands().items() if key.startswith(f"{name} ")
    }


def first_words() -> list[str]:
    return sorted({command.name.split()[0] for command in listed()})


def summary_of(first_word: str) -> str:
    return GROUP_SUMMARIES.get(first_word) or commands()[first_word].summary
