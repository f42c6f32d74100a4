"""One page of a long list, and the buttons that turn it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bot.commands.options import Integer
from bot.commands.reply import Button
from bot.commands.text import counted
from lm.errors import Refusal

PAGE = Integer("page", "Which page", 1, low=1, high=1_000_000)


@dataclass(frozen=True)
class Page:
    number: int
    size: int
    items: int

    def __post_init__(self) -> None:
        if self.number > self.last:
            raise Refusal(f"This has only {counted(self.last, 'page')}. Ask for `page={self.last}` or less.")

    @classmethod
    def nearest(cls, number: int, size: int, items: int) -> "Page":
        """That page, or the last of a list that has shrunk."""
        return cls(min(number, cls(1, size, items).last), size, items)

    @property
    def last(self) -> int:
        return max(1, -(-self.items // self.size))

    @property
    def span(self) -> slice:
        return slice((self.number - 1) * self.size, self.number * self.size)

    @property
    def footer(self) -> str:
        return f"Page {self.number:,} of {self.last:,}" if self.last > 1 else ""

    def buttons(self, command: str, options: Mapping[str, Any]) -> list[Button]:
        return [
            Button(label, command, {**options, "page": number}, disabled=not 1 <= number <= self.last)
            for label, number in (("Previous", self.number - 1), ("Next", self.number + 1))
            if self.last > 1
        ]
