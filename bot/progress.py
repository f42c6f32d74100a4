"""How long work tells its caller where it is."""

from typing import Protocol


class Progress(Protocol):
    """Takes a line of plain text and, where known, the fraction done. Cheap: front ends pace the display."""

    def __call__(self, text: str, fraction: float | None = None) -> None: ...


def no_progress(text: str, fraction: float | None = None) -> None:
    """Report to nobody."""
