import io
from types import SimpleNamespace

import pytest

from bot.terminal.cli import main


@pytest.fixture
def shell(capsys, monkeypatch):
    """Runs `chattergram` in this process."""

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert "Something went wrong" not in err
        return SimpleNamespace(status=ending.value.code, out=out, err=err)

    return run
