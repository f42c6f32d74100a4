"""Rewrites the store so that no byte of deleted text is left in it.

`secure_delete` zeroes a deleted row, but not the stale copies that SQLite leaves when it moves rows between
pages. A plain VACUUM would hold the whole store in memory or unencrypted on disk, so this vacuums into a
second file under the same key and copies that back in one transaction.
"""

import shutil
import tempfile
import time
from contextlib import closing
from pathlib import Path

from bot.store import facts
from bot.store.database import Db, Store, connect, explained

QUICK_BYTES = 100 << 20  # A store up to this size is rewritten in a second or two.
REST_SECONDS = 60

_DONE_AT = "compacted at"
_DUE = "compaction due"
_SCRATCH = "compacting-"


def request(db: Db) -> None:
    facts.remember(db, _DUE, "yes")


def is_due(db: Db) -> bool:
    return facts.recall(db, _DUE) == "yes"


def is_quick(db: Db) -> bool:
    """Whether a command may do it at once. Repeated erasures must not keep the writers waiting."""
    size = db.pragma("page_count") * db.pragma("page_size")
    just_done = time.time() - float(facts.recall(db, _DONE_AT) or 0) < REST_SECONDS
    return size <= (QUICK_BYTES // 10 if just_done else QUICK_BYTES)


def room_needed(db: Db) -> int:
    """The free bytes that a rewrite takes."""
    return 3 * (db.pragma("page_count") - db.pragma("freelist_count")) * db.pragma("page_size")


def compact(store: Store) -> bool:
    """Writers wait meanwhile; readers go on. False if another process wrote, or the disk lacks the room."""
    with store.writing, explained(), closing(_open(store, store.path)) as db:
        for left_by_a_crash in store.path.parent.glob(f"{_SCRATCH}*"):
            shutil.rmtree(left_by_a_crash, ignore_errors=True)
        if shutil.disk_usage(store.path.parent).free < room_needed(db):
            return False
        with (
            tempfile.TemporaryDirectory(
                prefix=_SCRATCH, dir=store.path.parent, ignore_cleanup_errors=True
            ) as folder,
            closing(_open(store, store.path)) as watcher,
        ):
            version = watcher.pragma("data_version")
            db.execute("VACUUM INTO ?", (str(Path(folder) / "copy"),))
            with closing(_open(store, Path(folder) / "copy")) as copy:
                if not is_due(copy):  # An empty file, if another process has just cleared the folder.
                    return False
                facts.remember(copy, _DUE, "no")
                facts.remember(copy, _DONE_AT, str(time.time()))
                with db.backup("main", copy, "main") as backup:
                    backup.step(0)  # Takes the write lock.
                    if watcher.pragma("data_version") != version:
                        return False
                    backup.step()
    store.flush()
    return True


def _open(store: Store, path: Path) -> Db:
    db = connect(path, store.key)
    assert db
    return db
