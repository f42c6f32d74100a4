"""What training tells while it runs, and afterwards."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Ending = Literal["time", "passes", "overfitting", "divergence"]


class Check(NamedTuple):
    """A point of the learning curve. Losses are in bits per character."""

    seconds: float
    passes: float  # Over the training text.
    train_bits: float  # Since the last check, with dropout on.
    held_out_bits: float


@dataclass(frozen=True)
class Status:
    fraction: float
    seconds_left: float
    passes: float
    check: Check | None  # The latest.
    sample: str  # What the network wrote at that check.


@dataclass(frozen=True)
class Report:
    curve: tuple[Check, ...]
    kept: Check | None  # Whose weights were kept. None if no check beat the weights that it began with.
    ending: Ending
    characters: int  # In the training text.
    notes: tuple[str, ...] = ()
    earlier_seconds: float = 0.0  # Spent on the model that was trained further.

    @property
    def seconds(self) -> float:
        return self.curve[-1].seconds if self.curve else 0.0

    @property
    def total_seconds(self) -> float:
        return self.earlier_seconds + self.seconds
