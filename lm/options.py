"""The options of generation, and their defaults."""

import math
import secrets
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lm.copy_guard import NO_FILTER, CopyGuard
from lm.errors import Refusal
from lm.sampling import Rules

if TYPE_CHECKING:
    from lm.model import LanguageModel

TEMPERATURE = 0.9
WORDS = 60  # The default `length`.
MIN_WORDS = 10
CHARACTERS_PER_WORD = 5  # Scales the lengths for character models.
MAX_LENGTH = 200_000


@dataclass(frozen=True)
class Options:
    length: int
    min_length: int
    temperature: float
    top_k: int
    top_p: float
    seed: int
    guard: CopyGuard | None
    focus: bool  # Whether to draw from `model.focused`.
    insists: bool  # Whether to reach `min_length` even by repeating, or after an unpunctuated line.

    @classmethod
    def resolve(
        cls,
        model: "LanguageModel",
        length: int | None,
        temperature: float | None,
        top_k: int | None,
        top_p: float | None,
        seed: int | None,
        copy_guard: bool | CopyGuard | None,
        min_length: int | None,
        focus: bool | None,
    ) -> "Options":
        """Check the options and fill in the defaults.

        Whoever gives a temperature and has the guard off gets the model as it is, with no focus and
        no minimum length. Truncation and temperatures from 1 up also replace the focus.
        """
        chose_temperature, insists = temperature is not None, length is not None or min_length is not None
        temperature = model.default_temperature if temperature is None else float(temperature)
        top_k, top_p = int(top_k or 0), 1.0 if top_p is None else float(top_p)
        if not 0 <= temperature < math.inf:
            raise Refusal("temperature must be 0 (greedy) or more. Try 0.9.")
        if top_k < 0:
            raise Refusal("top_k must be at least 1, or 0 to keep every token.")
        if not 0 < top_p <= 1:
            raise Refusal("top_p must be above 0 and at most 1. Try 0.9.")
        if length is not None and not 0 <= length <= MAX_LENGTH:
            raise Refusal(f"length must be from 0 to {MAX_LENGTH:,} tokens.")
        guard = _guard(model, copy_guard, temperature)
        scale, plain = word_length(model.tokenizer), chose_temperature and guard is None
        if focus is None:
            focus = not plain and 0 < temperature < 1 and (top_k, top_p) == (0, 1)
        if min_length is None:
            several_sentences = length is not None and model.tokenizer == "word"
            min_length = 0 if plain else max(MIN_WORDS * scale, (length or 0) * 2 // 3 * several_sentences)
        length = WORDS * scale if length is None else int(length)
        seed = secrets.randbelow(1_000_000) if seed is None else int(seed)
        return cls(
            length,
            min(min_length, length),
            temperature,
            min(top_k, len(model.vocabulary)),
            top_p,
            seed,
            guard,
            focus,
            insists,
        )

    def rules(self, model: "LanguageModel") -> Rules:
        guard = NO_FILTER if self.guard is None else self.guard.filter_for(model.vocabulary, model.tokenizer)
        state = np.array([self.seed * 0xD1342543DE82EF95 % 2**64], np.uint64)
        return Rules(self.temperature, self.top_k, self.top_p, guard, state)


def word_length(tokenizer: str) -> int:
    """About how many tokens make a word."""
    return CHARACTERS_PER_WORD if tokenizer == "character" else 1


def _guard(model: "LanguageModel", wanted: bool | CopyGuard | None, temperature: float) -> CopyGuard | None:
    if isinstance(wanted, CopyGuard):
        return wanted
    if wanted is None:
        return model.copy_guard if model.guarded_by_default and temperature > 0 else None
    if wanted and model.copy_guard is None:
        raise Refusal("This model does not keep its training text. Pass copy_guard=lm.CopyGuard(documents).")
    return model.copy_guard if wanted else None
