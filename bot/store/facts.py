"""Small values that the process remembers from one run to the next."""

from bot.store.database import Db

SLASH_COMMANDS = "slash commands"  # A digest of those that Discord was last sent.


def recall(db: Db, name: str) -> str | None:
    return db.execute("SELECT value FROM facts WHERE name = ?", (name,)).get


def remember(db: Db, name: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO facts (name, value) VALUES (?, ?)", (name, value))
