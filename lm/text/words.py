"""What a word is: the rules of the default tokeniser, for text without white space.

Punctuation inside a word stays there (don't, apt-get, 3.14, /etc/fstab), so spacing can be given
back from the tokens alone. As in the Penn Treebank, a straight quotation mark becomes `` or ` where
it opens and '' or ' where it closes: a model can then tell the two apart.
"""

import unicodedata
from collections.abc import Sequence

import regex

# Scripts without spaces: each character, with its marks, is a token.
IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Yi}\u3001-\u303f\u30fb\u30fc\uff01-\uff0f\uff1a-\uff20"
UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
PICTURE = r"[\p{Extended_Pictographic}\p{Regional_Indicator}--[©®™]]"
STOPS = ".!?…。！？｡؟۔।॥։።။។"
PAUSES = ",;:،؛，、；：፣"

_LETTER = (
    rf"""[^\s"'’‘.\-—<¿¡{STOPS}{PAUSES}\p{{Ps}}\p{{Pe}}\p{{Pi}}\p{{Pf}}{IDEOGRAPHIC}{UNSPACED}{PICTURE}]"""
)
_TITLES = "Mr|Mrs|Ms|Dr|Prof|St|Sr|Sra|Jr|Mt|Gen|Col|Capt|Lt|Sgt|Rev|Gov|Sen|Hon|Messrs|Mme|Mlle|vs|cf|viz"
_ELISIONS = r"(?i:t|tis|twas|twere|twill|twould|twixt|tween|em|gainst|cause|til|bout|n|\d0s)\b"

_TOKEN = regex.compile(
    "|".join(
        [
            r"[a-zA-Z0-9]++(?=[\n,])(?!,\d)|\n",  # Most chunks, so it is tried first.
            r"``(?!`)|''",
            r"""<?(?:https?://|www\.)(?:[!#-'*-;=?-~\w]|\(\w*+\)){1,2000}(?<![.,;:!?'])>?""",
            r"<(?:[@#][!&]?\d+|a?:\w+:\d+|t:\d+(?::\w)?|/?\w+)>",  # Mentions, custom emoji, tags.
            r"<3++(?!\w|[.,]\d)",
            r"(?<!\S):[\w+\-]+:",
            r"(?<!\S)(?:[:;=]['\-^]?|[8xX]-(?!3))[()\[\]DPpOoSs/\\|3]++(?![^\s.,!?]|[.,]\d)",  # Emoticons.
            r"[:;]-?[()DP](?!\S)",
            rf"(?:(?:{_TITLES})\.|(?:[a-zA-Z]\.){{2,6}}|[A-HJ-NP-Z]\.)(?![\w.])",
            rf"[#*0-9]\ufe0f?\u20e3|\p{{Regional_Indicator}}{{1,2}}|(?={PICTURE})\X",
            rf"(?:(?<!\S)(?:--?|\.\.(?=/)|[.!])|['’](?={_ELISIONS}))?{_LETTER}++"
            rf"(?:(?:[.'’\-]|::?|(?<=\d),(?=\d)){_LETTER}++)*+(?:-(?!-))?",
            r"\p{Katakana}[\p{Katakana}ー]*+",
            r"\.{2,}|[!?]+|[！？]+|-+|<[<=\-]*",
            r"(?=\S)\X",
        ]
    ),
    regex.VERSION1,
)
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_MAY_OPEN = r"""(?<![^\s(\[{—\-="'`])"""
_OPENING_DOUBLE = regex.compile(rf'"(?<={_MAY_OPEN}")(?<![^\s(\[]\'")(?=[^\s,;:?)\]])')
_OPENING_SINGLE = regex.compile(rf"'(?<={_MAY_OPEN}')(?<!'')(?=[\w/~$]| ``)(?!{_ELISIONS})")

_OPENING_BACKTICK = regex.compile(r"`(?<![^\s(\[{]`)(?=[^\s`])")  # Around code, or an old quotation mark.
_CLOSING_BACKTICK = regex.compile(r"`(?<=[^\s`]`)(?![`\w])")
# `regex` gives up the interpreter lock at every match unless told not to, and then waits to get it back.
# So it keeps the lock, for this many chunks at a time.
_BATCH = 1000


def is_plain_word(token: str) -> bool:
    """`isalpha`, except that the vowel signs of scripts such as Devanagari count too."""
    return token.isalpha() or (not token.isascii() and bool(_LETTERS.fullmatch(token, concurrent=False)))


def split_chunks(chunks: Sequence[str]) -> str:
    """A line for each chunk, with its tokens set apart by spaces."""
    return "".join(_split_batch(chunks[first : first + _BATCH]) for first in range(0, len(chunks), _BATCH))


def _split_batch(chunks: Sequence[str]) -> str:
    text = unicodedata.normalize("NFC", "\n".join([*chunks, ""]))
    text = _OPENING_DOUBLE.sub(" `` ", text, concurrent=False)
    text = _OPENING_SINGLE.sub(" ` ", text, concurrent=False).replace('"', " '' ")
    text = _CLOSING_BACKTICK.sub(
        " ' ", _OPENING_BACKTICK.sub(" ` ", text, concurrent=False), concurrent=False
    )
    return " ".join(_TOKEN.findall(text, concurrent=False))
