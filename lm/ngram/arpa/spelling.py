r"""How tokens are written in a file, where white space separates and some words are markers.

A user's own "<s>" is written `\<s>`, and a character model's space `<U+0020>`.
"""

import re

from lm.text import Vocabulary
from lm.text.vocabulary import MARKERS

_LIKE_A_MARKER = re.compile(r"\\*(?:</?s>|<unk>|<UNK>)")
_CODE_POINT = re.compile(r"<U\+00([01][0-9A-F]|20)>")


def escaped(vocabulary: Vocabulary) -> list[str]:
    return [*MARKERS, *map(_escape, vocabulary.words)]


def _escape(word: str) -> str:
    if len(word) == 1 and word <= " ":
        return f"<U+{ord(word):04X}>"
    return "\\" + word if _LIKE_A_MARKER.fullmatch(word) or _CODE_POINT.fullmatch(word.lstrip("\\")) else word


def unescape(word: str) -> str:
    if code_point := _CODE_POINT.fullmatch(word):
        return chr(int(code_point[1], 16))
    return word[1:] if word[0] == "\\" and len(word) > 1 and _escape(word[1:]) == word else word
