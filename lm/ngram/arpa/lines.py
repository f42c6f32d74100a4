"""The lines of one section of an ARPA file: a log probability, some words, perhaps a back-off weight."""

import numpy as np

from lm.arrays import Bytes, Floats, Offsets
from lm.compiled import kernel

FINE, TOO_MANY_LINES, NOT_A_NUMBER, WRONG_FIELDS = range(4)
_INFINITY = np.frombuffer(b"-infinity", np.uint8)


@kernel
def read_lines(
    text: Bytes, order: int, probabilities: Floats, backoffs: Floats, starts: Offsets, words: Bytes
) -> tuple[int, int, int]:
    """Fill the arrays from text that ends in a newline; `words` gets each word and a space.

    Returns what went wrong, the number of good lines, and the bytes written to `words`.
    `starts` says where each line begins, the faulty one included.
    """
    at = line = field = written = 0
    while at < len(text):
        if _is_space(text[at]):
            if text[at] == ord("\n") and field:
                if field <= order:
                    return WRONG_FIELDS, line, written
                line, field = line + 1, 0
            at += 1
            continue
        first = at
        while not _is_space(text[at]):
            words[written + at - first] = text[at]
            at += 1
        if field == 0:
            starts[line] = first
            if line == len(probabilities):
                return TOO_MANY_LINES, line, written
        if 1 <= field <= order:
            written += at - first + 1
            words[written - 1] = ord(" ")
        elif field > order + 1:
            return WRONG_FIELDS, line, written
        else:
            value = _number(text, first, at)
            if np.isnan(value):
                return (WRONG_FIELDS if field else NOT_A_NUMBER), line, written
            if field:
                backoffs[line] = value
            else:
                probabilities[line] = value
        field += 1
    return FINE, line, written


@kernel(inline="always")
def _is_space(byte: int) -> bool:
    return byte == 32 or 9 <= byte <= 13


@kernel
def _number(text: Bytes, at: int, end: int) -> float:
    """A decimal number or minus infinity; anything else is NaN."""
    if (end - at == 4 or end - at == 9) and text[at + 1] | 32 == ord("i"):
        for index in range(end - at):
            if text[at + index] | 32 != _INFINITY[index]:
                return np.nan
        return -np.inf
    sign = -1.0 if text[at] == ord("-") else 1.0
    at += text[at] == ord("-") or text[at] == ord("+")
    value, divisor, digits, after_point = 0.0, 1.0, 0, False
    while at < end and (ord("0") <= text[at] <= ord("9") or (text[at] == ord(".") and not after_point)):
        if text[at] == ord("."):
            after_point = True
        else:
            value, digits = value * 10 + (text[at] - 48.0), digits + 1
            divisor *= 10.0 if after_point else 1.0
        at += 1
    if digits and at < end - 1 and text[at] | 32 == ord("e"):
        direction = -1.0 if text[at + 1] == ord("-") else 1.0
        at += 2 if text[at + 1] == ord("-") or text[at + 1] == ord("+") else 1
        exponent, digits = 0.0, 0
        while at < end and ord("0") <= text[at] <= ord("9"):
            exponent, digits, at = exponent * 10 + (text[at] - 48.0), digits + 1, at + 1
        value *= 10.0 ** (direction * exponent)
    return sign * value / divisor if digits and at == end else np.nan
