"""Where in a corpus a word occurs."""

from collections.abc import Sequence

from bot.charts import style

SLICES, _SLICES_A_COLUMN = 400, 10
_COLUMNS_HEIGHT, _STRIP_HEIGHT = 200, 56


def dispersion_chart(title: str, counts: Sequence[int], *, subtitle: str = "") -> bytes:
    """Columns over a strip with a mark wherever the word is. `counts` are those of SLICES equal parts."""
    floor = style.HEADER + 30 + _COLUMNS_HEIGHT
    figure = style.new_figure(title, subtitle, floor + _STRIP_HEIGHT + 84)
    width = style.WIDTH - 2 * style.MARGIN
    totals = [sum(counts[start : start + _SLICES_A_COLUMN]) for start in range(0, SLICES, _SLICES_A_COLUMN)]
    peak, step = max(totals), width / len(totals)

    heights = [_COLUMNS_HEIGHT * total / max(peak, 1) for total in totals]
    columns = [
        (style.MARGIN + step * i + 1, floor - height, step - 2, height) for i, height in enumerate(heights)
    ]
    marks = [
        (style.MARGIN + width * i / SLICES, floor + 14, 2.5, _STRIP_HEIGHT)
        for i, count in enumerate(counts)
        if count
    ]
    style.boxes(figure, columns, [style.colour(0)])
    style.boxes(figure, [(style.MARGIN, floor + 14, width, _STRIP_HEIGHT)], [style.GRID])
    style.boxes(figure, marks, [style.colour(1)])

    x = style.MARGIN + step * (totals.index(peak) + 0.5)
    style.write(
        figure,
        x,
        floor - _COLUMNS_HEIGHT - 18,
        style.short_number(peak),
        size=style.SMALL_SIZE,
        align="center",
    )
    for place, name, align in ((0, "start", "left"), (0.5, "middle", "center"), (1, "end", "right")):
        x, y = style.MARGIN + width * place, floor + _STRIP_HEIGHT + 44
        style.write(figure, x, y, name, size=style.SMALL_SIZE, colour=style.MUTED, align=align)
    return style.png(figure)
