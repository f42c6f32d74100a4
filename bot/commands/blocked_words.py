"""Finds and masks blocked words, whatever their letter case or Unicode form."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from wordfilter import Wordfilter

MASK = "▇"

# Entries of wordfilter's list that are mostly ordinary words or names, or rude without being slurs.
_EVERYDAY = frozenset(
    [
        "crazie",
        "crazy",
        "dick",
        "dumb",
        "gash",
        "gimp",
        "homo",
        "hooker",
        "idiot",
        "insane",
        "insanitie",
        "insanity",
        "lame",
        "lunatic",
        "mick",
        "nip",
        "prostitute",
        "pussie",
        "pussy",
        "spade",
        "spook",
        "tard",
        "tits",
        "titt",
        "zog",
    ]
)
# A letter or digit of a script that puts spaces between words: not Thai, Lao, Myanmar, Khmer, kana or Han.
_SPACED = r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"


@cache
def slurs() -> tuple[str, ...]:
    return tuple(sorted(set(Wordfilter().blacklist) - _EVERYDAY))


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))


def folded(text: str) -> str:
    """The text in lower case, without accents, invisible characters or decorative forms of letters."""
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


def _pattern(word: str) -> str:
    """Matches the whole word or phrase, and its English plural."""
    pattern = r"\s+".join(map(re.escape, word.split()))
    if re.match(_SPACED, word[-1]):
        pattern += ("(?:es)?" if word.endswith(("s", "x", "ch", "sh")) else "s?") + f"(?!{_SPACED})"
    return pattern


@lru_cache(maxsize=512)
def masker(words: tuple[str, ...]) -> Callable[[str], str]:
    """A function that masks these words in a text, keeping its length."""
    longest_first = sorted(filter(None, (folded(word).strip() for word in words)), key=len, reverse=True)
    spaced = [_pattern(word) for word in longest_first if re.match(_SPACED, word)] or ["(?!)"]
    others = [_pattern(word) for word in longest_first if not re.match(_SPACED, word)]
    pattern = re.compile("|".join([f"(?<!{_SPACED})(?:{'|'.join(spaced)})", *others]))

    def mask(text: str) -> str:
        matches = list(pattern.finditer(folded(text)))
        if not matches:
            return text
        origins = [index for index, character in enumerate(text) for _ in _fold_character(character)]
        characters = list(text)
        for match in matches:
            start, end = origins[match.start()], origins[match.end() - 1] + 1
            characters[start:end] = MASK * (end - start)
        return "".join(characters)

    return mask
