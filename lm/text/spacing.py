"""From tokens back to text: spaces, line breaks, brackets and quotation marks."""

from collections.abc import Sequence
from functools import lru_cache

import regex

from lm.text.words import IDEOGRAPHIC, PAUSES, PICTURE, STOPS, UNSPACED

PAIRS = {"``": "''", "`": "'", **dict(zip("([{“‘«„（「『《【¿¡", ")]}”’»“）」』》】?!", strict=True))}
OPENERS = frozenset(PAIRS)
CLOSERS = frozenset(PAIRS.values()) - {"?", "!", "“"}
MARKS = OPENERS | CLOSERS
SENTENCE_END = "\n"  # Among new tokens; no word token holds white space.
VERSE_LINE = 36  # Past this many characters, a word that sometimes begins a line does so.

_OPENER_OF = {closer: opener for opener, closer in PAIRS.items()}
_SPELLING = {"``": '"', "''": '"', "`": "'"}
_READABLE = {"``": "“", "''": "”", "`": "‘", " ": "␣", "\n": "⏎", "\t": "⇥", "\r": "␍"}
_APOSTROPHES = ("'", "’")

_WORD, _PUNCTUATION, _IDEOGRAPH, _UNSPACED, _PICTURE = range(5)
_KINDS = regex.compile(
    rf"([{STOPS}{PAUSES}--[{IDEOGRAPHIC}]]+$|(?:%|n't|'s|'re|'ve|'ll|'d|'m)$)"
    rf"|([{IDEOGRAPHIC}])|([{UNSPACED}])|({PICTURE})",
    regex.VERSION1,
)


def readable(token: str) -> str:
    """A token as a table or a chart should show it: white space visible, quotation marks curly."""
    return _READABLE.get(token, token)


def ends_sentence(tokens: Sequence[str]) -> bool:
    """Whether the last token, closing marks aside, is a full stop or the like. An ellipsis is not."""
    last = next((token for token in reversed(tokens) if token not in CLOSERS), "…")
    return not last.strip(STOPS) and last not in ("...", "…")


def detokenize(tokens: Sequence[str]) -> str:
    """Word tokens with natural spacing. Nothing is added or left out."""
    writer = Writer()
    for token in tokens:
        writer.write(token)
    return "".join(writer.pieces)


def continue_text(
    prompt: str, given: Sequence[str], new: Sequence[str], line_starts: Sequence[float], mend: bool = True
) -> str:
    """The prompt as typed (its tokens are `given`), then new tokens. `mend` pairs up every mark."""
    writer = Writer()
    for token in given:
        writer.write(token)
    writer.pieces = [prompt] if prompt else []
    writer.sentence_start, writer.may_open = 0, not prompt
    writer.open *= mend
    for token, line_start in zip(new, line_starts, strict=True):
        if not mend and token in MARKS:
            writer.write(token)
            writer.open.clear()
        else:
            writer.write_balanced(token, line_start)
    writer.close_all()
    return "".join(writer.pieces)


@lru_cache(maxsize=4096)
def _kind(token: str) -> int:
    match = _KINDS.match(token, concurrent=False)
    return (match.lastindex or _WORD) if match else _WORD


class Writer:
    """Text under construction, and the brackets and quotations that are open in it."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.open: list[str] = []
        self.previous = ""
        self.just_opened = False
        self.sentence_ended = False
        self.sentence_start = 0  # Among the pieces.
        self.may_open = True  # Whether a missing opening mark can still go there.
        self.line_length = 0

    def write(self, token: str, new_line: bool = False) -> None:
        if token == self.previous and token in (";", "?", "!", ":"):
            return  # The Brown corpus doubles these.
        if token == "." and self.previous[:1].isalpha() and self.previous.endswith("."):
            self.sentence_ended = True
            return  # An abbreviation has its own.
        closes = self._closes(token)
        opens = token in OPENERS and not closes
        if closes:
            self.open.pop()
            self.may_open = False
        elif opens:
            self.open.append(token)
        attached = closes or token in CLOSERS or self._attaches(token)
        if not attached and not self.pieces[-1][-1].isspace():
            self.pieces.append("\n" if new_line else " ")
        if self.sentence_ended and not (closes or token in CLOSERS):
            self.sentence_start, self.sentence_ended, self.may_open = len(self.pieces), False, True
        self.pieces.append(_SPELLING.get(token, token))
        self.line_length = len(token) + (0 if new_line else self.line_length + 1)
        self.sentence_ended |= not token.strip(STOPS)
        self.previous, self.just_opened = token, opens

    def write_balanced(self, token: str, line_start: float) -> None:
        """Write a token that a model chose: models lose track of what is open."""
        if token == SENTENCE_END:
            if self.pieces and not self.sentence_ended:  # Only a line break can show where it was.
                self.close_all()
                self.pieces.append("\n")
                self.sentence_ended, self.line_length, self.previous = True, 0, ""
        elif self._closes(token):
            self.write(token)
        elif token in CLOSERS:
            self._write_stray_closer(token)
        elif token not in self.open:
            new_line = line_start > 0.5 or (line_start > 0 and self.line_length > VERSE_LINE)
            self.write(token, new_line or (line_start > 0 and self.previous == ":"))

    def close_all(self) -> None:
        while (
            self.just_opened and self.open and len(self.pieces) > 1
        ):  # A mark that opens nothing is dropped.
            self.open.pop()
            self.pieces.pop()
            if self.pieces[-1].isspace():
                self.pieces.pop()
            self.just_opened = bool(self.open) and self.pieces[-1] == _SPELLING.get(
                self.open[-1], self.open[-1]
            )
        sentence_opening = self.pieces[self.sentence_start : self.sentence_start + 1]
        for opener in reversed(self.open):
            closer = _SPELLING.get(PAIRS[opener], PAIRS[opener])
            if closer in "?!" and self.pieces[-1] == ".":
                self.pieces[-1] = closer
            elif closer in ")]}" and self.pieces[-1] == "." and sentence_opening != [opener]:
                self.pieces.insert(-1, closer)
            else:
                self.pieces.append(closer)
        self.open.clear()

    def _write_stray_closer(self, token: str) -> None:
        opener = _OPENER_OF[token]
        after_punctuation = _kind(self.previous) == _PUNCTUATION or self.sentence_ended
        if token in _APOSTROPHES and not after_punctuation and self.previous:
            self.write(token)  # The dogs' dinner.
        elif opener in self.open:
            while self.open[-1] != opener:
                self.write(PAIRS[self.open[-1]])
            self.write(token)
        elif after_punctuation and self.may_open and not self.open and self.previous not in ("", *CLOSERS):
            self.pieces.insert(self.sentence_start, _SPELLING.get(opener, opener))
            self.write(token)
            self.may_open = False

    def _closes(self, token: str) -> bool:
        return bool(self.open) and PAIRS[self.open[-1]] == (token[-1] if token[0] in "?!" else token)

    def _attaches(self, token: str) -> bool:
        """Whether no space goes before the token."""
        if not self.pieces or self.just_opened:
            return True
        before, kind = _kind(self.previous), _kind(token)
        if kind == _PUNCTUATION or _IDEOGRAPH in (before, kind):
            return True
        if "—" in (token, self.previous):
            return (self.previous + token).replace("—", "").isascii()
        return before == kind and kind != _WORD
