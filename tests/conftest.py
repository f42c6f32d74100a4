import os
from pathlib import Path

import pytest
from hypothesis import settings

from bot.commands.app import App
from config.settings import load_settings
from tests.support.chat import Chat
from tests.support.shell import shell_runner
from tests.support.simulated import simulated_server

# The first example of a test may compile a kernel, so there is no deadline.
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

TEST_DATA = os.environ.get("CHATTERGRAM_TEST_DATA")
if TEST_DATA:
    os.environ["NLTK_DATA"] = str(Path(TEST_DATA).resolve() / "nltk_data")


@pytest.fixture(scope="session")
def data_folder():
    """The folder of public corpora; a test that asks for it is skipped without them."""
    if not TEST_DATA:
        pytest.skip("CHATTERGRAM_TEST_DATA does not name the folder of public corpora")
    return Path(TEST_DATA).resolve()


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Keep every test away from the developer's settings and data."""
    for name in list(os.environ):
        if name == "DISCORD_TOKEN" or (name.startswith("CHATTERGRAM_") and name != "CHATTERGRAM_TEST_DATA"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CHATTERGRAM_SETTINGS", str(tmp_path / "settings.env"))
    monkeypatch.setenv("CHATTERGRAM_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture
def settings_overrides():
    """Override this fixture in a module to change the app's settings."""
    return {}


@pytest.fixture
def app(own_home, settings_overrides):
    app = App(load_settings(**settings_overrides))
    yield app
    app.close()


@pytest.fixture
def chat(app):
    return Chat(app)


@pytest.fixture
async def server(app):
    async with simulated_server(app) as server:
        yield server


def pytest_addoption(parser):
    parser.addoption("--update-snapshots", action="store_true", help="Rewrite the pinned slash schema.")


@pytest.fixture
def shell(capsys, monkeypatch):
    return shell_runner(capsys, monkeypatch)
