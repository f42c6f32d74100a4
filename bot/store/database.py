"""The one SQLite file: opening, encryption, transactions and what its failures mean."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import apsw

from bot.store.migrate import migrate, pending
from lm.errors import Refusal

STORE_NAME = "chattergram.db"
BUSY_MILLISECONDS = 30_000

Db = apsw.Connection

_REMEDIES: dict[type[apsw.Error], str] = {
    apsw.FullError: "The store's disk is full, so nothing was saved. Free some space and try again.",
    apsw.IOError: "The store could not be read or written, so nothing was saved. Check its disk.",
    apsw.CorruptError: "The store is damaged. Restore a backup with `chattergram restore`.",
    apsw.NotADBError: "The store is damaged. Restore a backup with `chattergram restore`.",
    apsw.BusyError: "Another program is holding the store. Wait for it to finish, then try again.",
    apsw.ReadOnlyError: "The store is read-only. Let this user write to the data folder.",
    apsw.CantOpenError: "The store cannot be opened. Let this user read and write the data folder.",
}


class StoreFault(Refusal):
    """Something about the store that its operator must mend."""


@contextmanager
def explained() -> Iterator[None]:
    """Turn the failures that an operator can mend into refusals."""
    try:
        yield
    except tuple(_REMEDIES) as error:
        raise StoreFault(_REMEDIES[type(error)]) from error


def connect(path: Path, key: str | None) -> Db | None:
    """A connection to the file, or None if this key (or the lack of one) does not open it."""
    db = apsw.Connection(str(path))
    db.set_busy_timeout(BUSY_MILLISECONDS)
    try:
        if key:
            db.pragma("key", key)
        db.pragma("user_version")
    except apsw.NotADBError:
        db.close()
        return None
    db.pragma("foreign_keys", True)
    db.pragma("secure_delete", True)
    return db


class Store:
    """Hands out transactions. Each thread has its own connection, and readers never wait for the writer."""

    def __init__(self, folder: Path, key: str | None = None) -> None:
        self.path = folder / STORE_NAME
        self.key = key
        self._connections: dict[int, Db] = {}
        self.writing = threading.RLock()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)
        except OSError as error:
            raise Refusal(
                f"The data folder {folder} cannot be written: {error.strerror}. Choose another."
            ) from None
        with explained():
            db = self._connections[threading.get_ident()] = connect(self.path, key) or self._encrypt()
            outdated = pending(db)
            db.pragma("journal_mode", "wal")
        if outdated:
            with self.write():
                migrate(db)

    def _encrypt(self) -> Db:
        """Encrypt a plain store on its first use with a key."""
        if plain := self.key and connect(self.path, None):
            with closing(plain):
                pending(plain)
                plain.pragma("journal_mode", "delete")
                plain.pragma("rekey", self.key)
        return self._connect()

    def _connect(self) -> Db:
        if db := connect(self.path, self.key):
            return db
        cause = "CHATTERGRAM_DATA_KEY is not its key" if self.key else "CHATTERGRAM_DATA_KEY is not set"
        raise Refusal(
            f"The store {self.path} does not open: it is encrypted and {cause}, or it is damaged. "
            "Set the key that it was made with, or restore a backup. Nothing was changed."
        )

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Db]:
        with explained():
            thread = threading.get_ident()
            if thread not in self._connections:
                self._connections[thread] = self._connect()
            db = self._connections[thread]
            if db.in_transaction:
                yield db
                return
            db.execute(begin)
            try:
                yield db
                db.execute("COMMIT")
            finally:
                if db.in_transaction:
                    db.execute("ROLLBACK")

    @contextmanager
    def read(self) -> Iterator[Db]:
        """A consistent view. Inside another transaction it joins that one."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[Db]:
        """All or nothing, and on disk when the block ends. Keep it short: there is one writer at a time."""
        with self.writing, self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    def flush(self) -> None:
        """Empty the write-ahead log, which may still hold the bytes of deleted rows."""
        with self.read() as db:
            pass
        with self.writing, explained():
            db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()
