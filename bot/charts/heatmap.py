"""A table of shaded cells."""

import math
from collections.abc import Sequence

from bot.charts import style

_ROW, _GAP = 40, 12
_NUMBER_SIZE = 19


def heatmap(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Sequence[float]],
    *,
    subtitle: str = "",
    percent: bool = False,
    scale_by: str = "row",
    ordered: bool = False,
) -> bytes:
    """Each cell is as bright as its value is near the largest of its `scale_by`, a row or a column.

    Values are written where they fit; NaN leaves a cell blank. `ordered` columns need not all be named.
    """
    names = style.legible_list(rows, width=style.WIDTH * 0.36, size=style.SMALL_SIZE)
    left = style.MARGIN + max(_width(name) for name in names) + _GAP
    cell = (style.WIDTH - style.MARGIN - left) / len(columns)
    heads = style.legible_list(columns, width=200, size=style.SMALL_SIZE)
    widest = max(map(_width, heads))
    upright = widest + 8 > cell
    top = style.HEADER + (widest + _GAP if upright else _ROW - 8)
    figure = style.new_figure(title, subtitle, top + _ROW * len(rows) + style.MARGIN)

    step = math.ceil((style.SMALL_SIZE + (12 if ordered else 0)) / cell) if upright else 1
    for column in range(0, len(heads), step):
        x, y = left + cell * (column + 0.5), top - (_GAP if upright else 20)
        style.write(
            figure,
            x,
            y,
            heads[column],
            size=style.SMALL_SIZE,
            colour=style.MUTED,
            align="left" if upright else "center",
            upright=upright,
        )

    lines = values if scale_by == "row" else list(zip(*values, strict=True))
    peaks = [max((value for value in line if value > 0), default=1) for line in lines]
    notes = [[f"{value:.0%}" if percent else style.short_number(value) for value in line] for line in values]
    numbered = all(style.text_width(note, _NUMBER_SIZE) + 6 < cell for line in notes for note in line)
    places, shades = [], []
    for row, line in enumerate(values):
        middle = top + _ROW * (row + 0.5)
        style.write(figure, left - _GAP, middle, names[row], size=style.SMALL_SIZE, align="right")
        for column, value in enumerate(line):
            if math.isnan(value):
                continue
            strength = value / peaks[row if scale_by == "row" else column]
            places.append((left + cell * column + 1, middle - _ROW / 2 + 1, cell - 2, _ROW - 2))
            shades.append(_shade(strength))
            if numbered:
                ink = style.BACKGROUND if strength > 0.62 else style.INK
                style.write(
                    figure,
                    left + cell * (column + 0.5),
                    middle,
                    notes[row][column],
                    size=_NUMBER_SIZE,
                    colour=ink,
                    align="center",
                )
    style.boxes(figure, places, shades)
    return style.png(figure)


def _width(label: str) -> float:
    return style.text_width(label, style.SMALL_SIZE)


def _shade(strength: float) -> str:
    dark, bright = (bytes.fromhex(colour[1:]) for colour in ("#292d37", style.colour(0)))
    return (
        "#"
        + bytes(round(low + (high - low) * strength) for low, high in zip(dark, bright, strict=True)).hex()
    )
