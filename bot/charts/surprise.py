"""A text with each token coloured by how surprising the model found it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from bot.charts import style

MOST_ROWS = 14
MOST_TOKENS = 400  # Each is drawn by itself, which takes time.
_ROW = 46
_LEGEND = 76
_SCALE = ((0x23, 0x4E, 0x8C), (0x6A, 0x4A, 0xA0), (0xB8, 0x3C, 0x68), (0xF0, 0x84, 0x3C), (0xFF, 0xE0, 0x66))
_STEPS = 40
_ALARM = "#f4f5f8"  # Unknown and impossible tokens stand outside the scale.


class Token(NamedTuple):
    text: str
    bits: float
    unknown: bool = False
    ends_line: bool = False


def surprise_chart(
    title: str, tokens: Sequence[Token], *, subtitle: str = "", characters: bool = False
) -> bytes:
    """Tokens in reading order, from blue (expected) to yellow (surprising). A long text is cut short."""
    most_bits, padding, gap = (8, 3, 1) if characters else (16, 8, 6)
    placed = _flow(tokens, padding, gap)
    rows = placed[-1][2] + 1 if placed else 0
    bottom = style.HEADER + rows * _ROW
    figure = style.new_figure(title, subtitle, bottom + _LEGEND + style.MARGIN)

    places, colours = [], []
    for token, (label, left, row, width) in zip(tokens, placed, strict=False):
        share = min(token.bits / most_bits, 1)
        alarming = token.unknown or math.isinf(token.bits)
        middle = style.HEADER + _ROW * (row + 0.5)
        places.append((left, middle - _ROW / 2 + 3, width, _ROW - 6))
        colours.append(_ALARM if alarming else _colour(share))
        ink = style.BACKGROUND if alarming or share > 0.66 else style.INK
        style.write(figure, left + padding, middle + 2, label, colour=ink)

    def note(x: float, y: float, text: str, align: str = "left") -> None:
        style.write(figure, x, y, text, size=style.SMALL_SIZE, colour=style.MUTED, align=align)

    top, length = bottom + 30, 440
    places += [
        (style.MARGIN + length * step / _STEPS, top, length / _STEPS + 1, 16) for step in range(_STEPS)
    ]
    colours += [_colour(step / (_STEPS - 1)) for step in range(_STEPS)]
    note(style.MARGIN, top + 38, "0 bits: expected")
    note(style.MARGIN + length, top + 38, f"{most_bits}+ bits: surprising", "right")
    if _ALARM in colours:
        impossible = any(math.isinf(token.bits) for token in tokens[: len(placed)])
        places.append((style.MARGIN + length + 30, top, 44, 16))
        colours.append(_ALARM)
        note(style.MARGIN + length + 30, top + 38, "impossible" if impossible else "unknown")
    if len(placed) < len(tokens) or len(placed) == MOST_TOKENS:
        note(style.WIDTH - style.MARGIN, top + 38, "the text goes on", "right")
    style.boxes(figure, places, colours)
    return style.png(figure)


def _flow(tokens: Sequence[Token], padding: int, gap: int) -> list[tuple[str, float, int, float]]:
    """The label, left edge, row and width of each token that fits."""
    placed = []
    left, row = float(style.MARGIN), 0
    for token in tokens[:MOST_TOKENS]:
        label = style.legible(token.text, width=style.WIDTH / 2)
        width = style.text_width(label or " ") + 2 * padding
        if left + width > style.WIDTH - style.MARGIN:
            left, row = style.MARGIN, row + 1
        if row == MOST_ROWS:
            break
        placed.append((label, left, row, width))
        left += style.WIDTH if token.ends_line else width + gap
    return placed


def _colour(share: float) -> str:
    place = max(share, 0) * (len(_SCALE) - 1)
    low = min(int(place), len(_SCALE) - 2)
    mixed = (a + (b - a) * (place - low) for a, b in zip(_SCALE[low], _SCALE[low + 1], strict=True))
    return "#" + "".join(f"{round(channel):02x}" for channel in mixed)
