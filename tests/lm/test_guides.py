"""The examples in the guides run as they are written."""

import doctest
import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def test_the_library_guide(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(str(DOCS / "library.md"), module_relative=False, encoding="utf-8")
    assert result.attempted > 30 and not result.failed


def test_the_commands_beside_the_formulas(chat):
    commands = re.findall(r"^    !(.*)", (DOCS / "models.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert len(commands) > 10
    for command in commands:
        assert chat(command).data
