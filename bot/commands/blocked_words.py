"""Finds and masks blocked words, whatever their letter case or Unicode form."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

MASK = "▇"


@lru_cache(maxsize=4096)
def _fold(character: str) -> str:
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))


@lru_cache(maxsize=256)
def masker(words: tuple[str, ...]) -> Callable[[str], str]:
    """A function that masks these words in a text, keeping its length."""
    pattern = re.compile(
        rf"(?<![^\W_])(?:{'|'.join(re.escape(''.join(map(_fold, w))) for w in words)})(?![^\W_])"
    )

    def mask(text: str) -> str:
        folded = list(map(_fold, text))
        origins = [index for index, letters in enumerate(folded) for _ in letters]
        characters = list(text)
        for match in pattern.finditer("".join(folded)):
            start, end = origins[match.start()], origins[match.end() - 1] + 1
            characters[start:end] = MASK * (end - start)
        return "".join(characters)

    return mask
