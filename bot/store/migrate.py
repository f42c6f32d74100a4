"""Brings a store up to the current format.

Each folder under `migrations/` is one format version: its files run in name order, in one transaction.
A released version's files never change.
"""

from importlib.resources import files
from importlib.resources.abc import Traversable

import apsw

from lm.errors import Refusal


def _in_name_order(folder: Traversable) -> list[Traversable]:
    return sorted(folder.iterdir(), key=lambda entry: entry.name)


def migrations() -> list[Traversable]:
    return [entry for entry in _in_name_order(files("bot.store") / "migrations") if entry.name.isdigit()]


def pending(db: apsw.Connection) -> list[Traversable]:
    """The migrations that this store lacks."""
    known, version = migrations(), db.pragma("user_version")
    if version > len(known):
        raise Refusal(
            f"The store has format {version}, and this Chattergram reads formats up to {len(known)}. "
            "Upgrade Chattergram, or restore an older backup. Nothing was changed."
        )
    return known[version:]


def migrate(db: apsw.Connection) -> None:
    """Apply the pending migrations, inside the caller's transaction."""
    for folder in pending(db):
        for script in _in_name_order(folder):
            if script.name.endswith(".sql"):
                db.execute(script.read_text(encoding="utf-8"))
        db.pragma("user_version", int(folder.name))
