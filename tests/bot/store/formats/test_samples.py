"""A store of every format opens whole, and what it holds still works."""

import re
import shutil
from contextlib import closing

import pytest

from bot.commands.app import App
from bot.store import copies, privacy
from bot.store.database import STORE_NAME, Store
from bot.store.migrate import migrations
from tests.bot.store.formats.generate import FOLDER, KEY, sentences, settings_for
from tests.support.chat import Chat, said


@pytest.fixture(params=[each.name for each in migrations()])
def old(request, tmp_path):
    shutil.copyfile(FOLDER / f"{request.param}.db", tmp_path / STORE_NAME)
    with closing(App(settings_for(tmp_path))) as app:
        yield app


def schema(store):
    with store.read() as db:
        rows = db.execute("SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL")
        return {name: " ".join(re.sub("--.*", "", sql).split()) for name, sql in rows}


def test_it_migrates_to_the_schema_of_a_new_store(old, tmp_path):
    with closing(Store(tmp_path / "new")) as new:
        hint = "Add a migration. Before release, run `python -m tests.bot.store.formats.generate` instead."
        assert schema(old.store) == schema(new), hint
    assert copies.check(old.store.path, KEY)
    with old.store.read() as db:
        assert db.pragma("integrity_check") == "ok"
        assert not db.execute("PRAGMA foreign_key_check").fetchall()


def test_everything_in_it_still_works(old):
    chat = Chat(old)
    assert old.corpora.of(10).texts() == sentences(1, 200) + sentences(2, 10)[::2]
    assert chat.context().preferences.prefix == "?"
    with old.store.read() as db:
        assert privacy.is_opted_out(db, 8)
        assert privacy.imitable_in(db, 7) == [1]
    assert "lines.csv" in said(chat("perplexity model=gru The baker bakes warm bread today."))
    assert "member9" in [row["name"] for row in chat("leaderboard").data["rows"]]
    assert any(b"00123456" in file.content for file in chat("contest grades").files)
    assert [job["state"] for job in chat("jobs").data["jobs"] if job["kind"] == "train"] == ["done"]
