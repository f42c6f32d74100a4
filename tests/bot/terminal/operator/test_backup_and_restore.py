import contextlib
import os
import threading

import pytest

from bot.commands.app import App
from bot.corpora import forgetting
from bot.store import compaction, facts, listening, privacy
from bot.store.database import STORE_NAME
from bot.store.document import Document
from config.settings import load_settings
from tests.support.chat import Chat
from tests.support.heard import listen

ANA, BEN = 501, 502


@pytest.fixture(params=["", "a-key"])
def key(request, monkeypatch):
    monkeypatch.setenv("CHATTERGRAM_DATA_KEY", request.param)
    return request.param


@contextlib.contextmanager
def opened():
    with contextlib.closing(App(load_settings())) as app:
        yield app


def texts():
    with opened() as app:
        return app.corpora.of(10).texts()


@pytest.fixture
def store(own_home):
    return load_settings().data_dir / STORE_NAME


@pytest.fixture
def backup(shell, tmp_path, monkeypatch):
    """Holds one line by Ana and one by Ben. The store has had a third since."""
    monkeypatch.setenv("CHATTERGRAM_LEARN_FROM_MESSAGES", "true")
    with opened() as app:
        Chat(app).add([Document("quince jelly", ANA), Document("plum jam", BEN)], kind="export")
    result = shell("backup", tmp_path / "backups", "--json")
    with opened() as app:
        Chat(app).add(["added later"], "later.txt")
    return tmp_path / result.json["path"]


def test_a_backup_comes_back_and_is_as_private_as_the_store(key, backup, shell, store):
    assert (b"quince" in backup.read_bytes()) == (not key)
    assert list(backup.parent.iterdir()) == [backup]
    assert shell("restore", backup, piped="n\n").status == 1
    assert "added later" in texts()
    assert shell("restore", backup, piped="y\n").status == 0
    assert texts() == ["quince jelly", "plum jam"]
    assert os.name != "posix" or {path.stat().st_mode & 0o777 for path in (backup, store)} == {0o600}


def test_erasures_and_opt_outs_outlast_a_restore(key, backup, shell, store):
    with opened() as app, app.store.write() as db:
        privacy.erase(db, ANA)
        privacy.opt_out(db, BEN)
    assert shell("restore", backup, "--yes", "--json").json["erasures_reapplied"]
    assert not [path for path in store.parent.rglob("*") if path.is_file() and b"quince" in path.read_bytes()]
    assert "quince jelly" not in texts()
    with opened() as app, app.store.read() as db:
        assert privacy.is_opted_out(db, ANA)
        assert privacy.is_opted_out(db, BEN)


@pytest.mark.parametrize("kept", [None, 0, 50, 9000])
def test_a_lost_or_damaged_store_is_restored_with_a_warning(key, backup, shell, store, kept):
    remains = store.read_bytes()[:kept]
    store.unlink() if kept is None else store.write_bytes(remains)
    result = shell("restore", backup, "--yes")
    assert result.status == 0
    assert "could NOT be reapplied" in result.err
    assert texts() == ["quince jelly", "plum jam"]
    aside = [path.read_bytes() for path in store.parent.glob(f"unreadable-*/{STORE_NAME}")]
    assert aside == ([] if kept is None else [remains])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda good: b"",
        lambda good: b"notes\n" * 999,
        lambda good: good[:9000],
        lambda good: good[:-4096] + b"?" * 4096,
    ],
)
def test_a_bad_backup_changes_nothing(key, backup, shell, store, spoil):
    backup.write_bytes(spoil(backup.read_bytes()))
    result = shell("restore", backup, "--yes")
    assert (result.status, backup.name in result.err) == (1, True)
    assert "added later" in texts()
    assert not list(store.parent.glob("un*"))


def test_restore_waits_for_no_open_terminal(backup, shell):
    with opened():
        assert "Another program has the store open" in shell("restore", backup, "--yes").err
    assert "added later" in texts()


def test_a_plain_store_is_backed_up_under_a_new_key(backup, shell, tmp_path, monkeypatch):
    monkeypatch.setenv("CHATTERGRAM_DATA_KEY", "new-key")
    assert shell("backup", tmp_path / "keyed.db").status == 0
    assert b"quince" not in (tmp_path / "keyed.db").read_bytes()
    assert shell("restore", backup, "--yes").status == 0
    assert b"quince" not in (load_settings().data_dir / STORE_NAME).read_bytes()


def test_backup_overwrites_nothing_and_invents_nothing(backup, shell, tmp_path):
    assert "exists already" in shell("backup", backup).err
    assert "no store" in shell("backup", tmp_path / "b.db", "--data", tmp_path / "typo").err
    assert not (tmp_path / "typo").exists()


def test_a_backup_under_writes_is_one_moment(shell, tmp_path):
    done = threading.Event()

    def write(app):
        for count in range(100_000):
            with app.store.write() as db:
                facts.remember(db, "first", str(count))
                facts.remember(db, f"padding {count}", "x" * 5000)
                facts.remember(db, "last", str(count))
            if done.is_set():
                return

    with opened() as app:
        writer = threading.Thread(target=write, args=[app])
        writer.start()
        statuses = [shell("backup", tmp_path / f"{number}.db").status for number in range(5)]
        done.set()
        writer.join()
    assert statuses == [0] * 5
    shell("restore", tmp_path / "4.db", "--yes")
    with opened() as app, app.store.read() as db:
        assert facts.recall(db, "first") == facts.recall(db, "last") is not None


def test_a_restore_neither_resumes_listening_nor_trusts_old_slash_commands(shell, tmp_path):
    with opened() as app:
        for channel_id in (10, 11):
            listen(Chat(app).but(channel_id=channel_id))
        with app.store.write() as db:
            facts.remember(db, facts.SLASH_COMMANDS, "as they were")
    shell("backup", tmp_path / "old.db")
    with opened() as app:
        Chat(app)("listen off")
    assert shell("restore", tmp_path / "old.db", "--yes").status == 0
    with opened() as app, app.store.read() as db:
        assert [listening.of_channel(db, channel_id).is_on for channel_id in (10, 11)] == [False, True]
        assert not facts.recall(db, facts.SLASH_COMMANDS)


def test_too_little_room_to_rewrite_the_store_is_reported(backup, shell, monkeypatch, caplog):
    monkeypatch.setattr(compaction, "room_needed", lambda db: 1 << 60)
    assert "after an erasure" in shell("doctor").out
    with opened() as app:
        forgetting.erase_member(app.corpora, ANA, patient=True)
    assert "Erased text may linger" in caplog.text
