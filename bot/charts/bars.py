"""Horizontal bars, which leave room for words as labels."""

import math
from collections.abc import Collection, Sequence

from bot.charts import style

_ROW = 42
_GAP = 14


def bar_chart(
    title: str,
    labels: Sequence[str],
    values: Sequence[float],
    *,
    subtitle: str = "",
    value_labels: Sequence[str] | None = None,
    highlight: Collection[int] = (),
) -> bytes:
    """One bar a label, top to bottom, with its value at its end.

    `highlight` holds the indices of bars to colour differently. An infinite value fills the width;
    a negative one has no bar.
    """
    figure = style.new_figure(title, subtitle, style.HEADER + _ROW * len(labels) + style.MARGIN)
    names = style.legible_list(labels, width=style.WIDTH * 0.5)
    notes = [
        style.legible(note, width=style.WIDTH * 0.3)
        for note in value_labels or map(style.short_number, values)
    ]
    left = style.MARGIN + max(map(style.text_width, names), default=0) + _GAP
    room = style.WIDTH - style.MARGIN - left - _GAP - max(map(style.text_width, notes), default=0)
    largest = max((value for value in values if 0 < value < math.inf), default=1)

    places = []
    for row, (name, value, note) in enumerate(zip(names, values, notes, strict=True)):
        middle = style.HEADER + _ROW * (row + 0.5)
        length = max(2, room * min(value / largest, 1)) if value > 0 else 0
        places.append((left, middle - _ROW * 0.36, length, _ROW * 0.72))
        style.write(figure, left - _GAP, middle, name, align="right")
        style.write(figure, left + length + _GAP, middle, note, size=style.SMALL_SIZE, colour=style.MUTED)
    style.boxes(figure, places, [style.colour(row in highlight) for row in range(len(places))])
    return style.png(figure)
