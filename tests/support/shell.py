"""Runs the `chattergram` command in this process."""

import io
import json
import logging
import sys
from dataclasses import dataclass

import pytest

from bot.terminal.cli import main


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def shell_runner(capsys, monkeypatch):
    def run(*arguments, piped=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(piped))
        monkeypatch.setattr(logging.getLogger("bot"), "handlers", [])
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        return Result(ended.value.code, *capsys.readouterr())

    return run
