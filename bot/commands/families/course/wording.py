"""Numbers and tokens as these commands show them."""

import math
from collections.abc import Iterable

from bot.commands.text import shortened

WIDEST_TOKEN = 24


def number(value: float | None) -> str:
    """About four significant digits, without an exponent unless it is huge."""
    if value is None:
        return "–"
    if math.isinf(value):
        return "∞"
    if value >= 1e7:
        return f"{value:.1e}"
    return f"{value:,.{0 if value >= 999.95 else 1 if value >= 9.995 else 2}f}"


def probability(value: float) -> str:
    return "0" if value == 0 else f"{value:.1e}" if value < 1e-3 else f"{value:.4f}"


def token(spelling: str) -> str:
    from lm.text import readable

    return shortened(readable(spelling), WIDEST_TOKEN)


def context(spellings: Iterable[str], tokenizer: str) -> str:
    """Tokens in a row. If they are too long, it is their end that matters."""
    text = ("" if tokenizer == "character" else " ").join(map(token, spellings))
    return text if len(text) <= WIDEST_TOKEN else "…" + text[1 - WIDEST_TOKEN :]


def noun(tokenizer: str) -> str:
    return "character" if tokenizer == "character" else "word"
