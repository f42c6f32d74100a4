import pytest


@pytest.fixture(autouse=True)
def hasty_launcher(monkeypatch):
    monkeypatch.setenv("LAUNCHER_HASTY", "1")
