"""What features other than corpora store about a member. Every module here is a `Holding`."""

import importlib
import pkgutil
from functools import cache
from typing import Any, Protocol, cast

from bot.store.database import Db


class Holding(Protocol):
    LABEL: str

    def export(self, db: Db, member_id: int) -> list[dict[str, Any]]:
        """Everything that it stores about the member, in all servers."""

    def erase(self, db: Db, member_id: int) -> int:
        """Remove all that, in the caller's transaction, and return the number of rows."""


@cache
def holdings() -> list[Holding]:
    names = [module.name for module in pkgutil.iter_modules(__path__, f"{__name__}.")]
    return [cast(Holding, importlib.import_module(name)) for name in names]
