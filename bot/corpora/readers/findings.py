"""What the caller asked of a reading, and what the readers have to report."""

from collections import Counter
from dataclasses import dataclass, field

from lm.errors import Refusal

MOST_NOTES = 8


class NotText(Refusal):
    """A file with no text to read. Alone it is refused; in a folder or an archive it is skipped."""

    def __init__(self, kind: str, remedy: str) -> None:
        super().__init__(f"It is {kind}. {remedy}")
        self.kind = kind


@dataclass
class Findings:
    column: str | None = None
    allow_discord_exports: bool = False
    formats: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    is_discord_export: bool = False

    def note(self, text: str) -> None:
        if len(self.notes) < MOST_NOTES and text not in self.notes:
            self.notes.append(text)

    def found_discord_export(self) -> None:
        if not self.allow_discord_exports:
            raise Refusal(
                "It is an export of Discord messages, and this bot does not learn from those: Discord's "
                "policy needs its permission, and the operator has not set CHATTERGRAM_LEARN_FROM_MESSAGES. "
                "Other files and the corpora in `!corpus library` work."
            )
        self.is_discord_export = True
