"""Whole copies of the store: checking one, backing up and restoring."""

import contextlib
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import apsw

from bot.store import compaction, facts, privacy
from bot.store.database import STORE_NAME, Db, Store, connect, explained
from bot.store.migrate import migrate, pending
from lm.errors import Refusal

SIDE_FILES = ("-wal", "-shm", "-journal")
DAMAGE = (apsw.CorruptError, apsw.NotADBError)
OTHERS_MILLISECONDS = 2000
UNFINISHED = "unfinished-"


class Unreadable(Refusal):
    """The file is missing, damaged, under another key, of a newer format, or no store."""


class Opened(NamedTuple):
    db: Db
    encrypted: bool


class Restored(NamedTuple):
    erasures_reapplied: bool
    set_aside: Path | None  # A store that could not be read, which may yet be of use.


@contextlib.contextmanager
def opened(path: Path, key: str | None) -> Iterator[Opened]:
    """An existing store as it is: not created, encrypted or migrated."""
    if not path.is_file():
        raise Unreadable(f"There is no store at {path}. Check --data or CHATTERGRAM_DATA_DIR.")
    with explained():
        try:
            keyed = connect(path, key) if key else None
            if not (db := keyed or connect(path, None)):
                cause = "CHATTERGRAM_DATA_KEY is not its key" if key else "CHATTERGRAM_DATA_KEY is not set"
                raise Unreadable(
                    f"{path} does not open: it is encrypted and {cause}, or it is damaged or no store. "
                    "Set the key that it was made with. Nothing was changed."
                )
            with contextlib.closing(db):
                yield Opened(db, bool(keyed))
        except DAMAGE:
            raise Unreadable(
                f"{path} is damaged. Bring back an earlier copy with `chattergram restore`."
            ) from None


def check(path: Path, key: str | None) -> bool:
    """Read every page, and refuse a file that this version could not use. Says whether it is encrypted."""
    with opened(path, key) as (db, encrypted):
        _require_known_format(db, path)
        _require_sound(db)
    return encrypted


def back_up(folder: Path, key: str | None, target: Path) -> None:
    """Write one moment of the store to a new file, under the key if there is one.
    Others may write meanwhile."""
    if target.exists():
        raise Refusal(f"{target} exists already. Choose another name, or remove it first.")
    with opened(folder / STORE_NAME, key) as store, _draft_in(target.parent) as draft:
        _copy(store, draft, key)
        draft.replace(target)


def restore(backup: Path, folder: Path, key: str | None) -> Restored:
    """Replace the folder's store with a checked backup, keeping its erasures and opt-outs if
    it can be read."""
    path = folder / STORE_NAME
    with _draft_in(folder) as draft:
        with opened(backup, key) as source:
            _copy(source, draft, key)
        with contextlib.closing(Store(draft.parent, key)) as restored:
            with restored.write() as db:  # Discord may have been sent others since the backup.
                facts.remember(db, facts.SLASH_COMMANDS, "")
            reapplied = _reapply_erasures(path, key, restored)
        aside = _set_aside(path) if path.exists() and not reapplied else None
        for suffix in SIDE_FILES:  # SQLite would apply another store's log to this one.
            path.with_name(path.name + suffix).unlink(missing_ok=True)
        draft.replace(path)
    return Restored(reapplied, aside)


def sweep(folder: Path) -> None:
    """Remove what a killed restore left, since erasure would not reach it."""
    for unfinished in folder.glob(f"{UNFINISHED}*"):
        shutil.rmtree(unfinished, ignore_errors=True)


def _copy(source: Opened, target: Path, key: str | None) -> None:
    copy = connect(target, key if source.encrypted else None)
    assert copy
    with contextlib.closing(copy):
        try:
            with copy.backup("main", source.db, "main") as backup:
                backup.step()
            copy.pragma("journal_mode", "delete")
            if key and not source.encrypted:
                copy.pragma("rekey", key)
        except apsw.FullError:
            raise Refusal(f"The disk that holds {target.parents[1]} is full. Free some space.") from None
        _require_sound(copy)


def _reapply_erasures(path: Path, key: str | None, restored: Store) -> bool:
    try:
        with opened(path, key) as (current, _):
            _take_for_itself(current, path)
            with restored.write() as db:
                try:
                    privacy.carry_over(current, db)
                except DAMAGE:
                    raise Unreadable from None
                holds_erased_bytes = compaction.is_due(db)
    except Unreadable:
        return False
    if holds_erased_bytes:
        compaction.compact(restored)  # If the disk lacks the room, it stays due for the bot.
    return True


def _take_for_itself(db: Db, path: Path) -> None:
    """Leaving WAL mode folds the log into the file, and succeeds only when nobody else has it open."""
    db.set_busy_timeout(OTHERS_MILLISECONDS)
    try:
        db.pragma("journal_mode", "delete")
    except apsw.BusyError:
        raise Refusal(
            "Another program has the store open, such as `chattergram chat`. Close it, then restore again."
        ) from None
    _require_known_format(db, path)
    with db:
        migrate(db)


def _set_aside(path: Path) -> Path:
    aside = Path(tempfile.mkdtemp(prefix=time.strftime("unreadable-%Y%m%d-"), dir=path.parent))
    for file in path.parent.glob(f"{path.name}*"):
        if file.name.removeprefix(path.name) in ("", *SIDE_FILES):
            file.replace(aside / file.name)
    return aside


def _require_known_format(db: Db, path: Path) -> None:
    try:
        pending(db)
    except Refusal as refusal:
        raise Unreadable(f"{path}: {refusal}") from None
    if not db.table_exists("main", "channel_sources"):
        raise Unreadable(f"{path} holds no Chattergram store. Use a file made by `chattergram backup`.")


def _require_sound(db: Db) -> None:
    if db.pragma("quick_check", 1) != "ok":
        raise apsw.CorruptError


@contextlib.contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """A private, empty file on the folder's own disk, which can be renamed into place in one step."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=UNFINISHED, dir=folder) as scratch:
            draft = Path(scratch) / STORE_NAME
            draft.touch(mode=0o600)
            yield draft
    except OSError as error:
        raise Refusal(f"{folder} cannot be written: {error.strerror}. Mend that and try again.") from None
