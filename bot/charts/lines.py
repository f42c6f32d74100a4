"""Line charts on linear, logarithmic or named axes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from bot.charts import style

if TYPE_CHECKING:
    from matplotlib.axis import Axis

_PLOT_HEIGHT = 470
_LEGEND_ROW = 34
_SWATCH = 34
_MARKED_POINTS = 30  # Lines with no more points than this show each one.


class Line(NamedTuple):
    name: str
    x: Sequence[float]
    y: Sequence[float]
    dashed: bool = False


def line_chart(
    title: str,
    lines: Sequence[Line],
    *,
    subtitle: str = "",
    x_label: str = "",
    y_label: str = "",
    x_names: Sequence[str] = (),
    log_x: bool = False,
    log_y: bool = False,
    percent: bool = False,
    from_zero: bool = False,
) -> bytes:
    """Lines with a legend, if there are several.

    `x_names` names the positions 0, 1, 2... `percent` shows y values of 0 to 1 as percentages.
    """
    names = style.legible_list([line.name for line in lines], width=style.WIDTH * 0.8, size=style.SMALL_SIZE)
    legend = _flow(names) if len(lines) > 1 else []
    top = style.HEADER + (legend[-1][1] + _LEGEND_ROW + 8 if legend else 0)
    height = top + _PLOT_HEIGHT
    figure = style.new_figure(title, subtitle, height)
    axes = style.new_axes(figure, left=124 if y_label else 96, top=top, bottom=88 if x_label else 56)

    for index, line in enumerate(lines):
        marker = "o" if len(line.x) <= _MARKED_POINTS and not line.dashed else ""
        dashes = "--" if line.dashed or index >= len(style.COLOURS) else "-"
        axes.plot(line.x, line.y, color=style.colour(index), linestyle=dashes, marker=marker, markersize=8)
    for index, (x, y) in enumerate(legend):
        middle = style.HEADER + y + 8
        solid = not lines[index].dashed and index < len(style.COLOURS)
        strokes = [(x, middle - 3, 26, 7)] if solid else [(x, middle - 3, 10, 7), (x + 16, middle - 3, 10, 7)]
        style.boxes(figure, strokes, [style.colour(index)])
        style.write(figure, x + _SWATCH, middle, names[index], size=style.SMALL_SIZE)

    if log_x:
        axes.set_xscale("log")
    if log_y:
        axes.set_yscale("log")
    elif from_zero:
        axes.set_ylim(bottom=0)
    _number_ticks(axes.xaxis, log_x, whole=all(float(x).is_integer() for line in lines for x in line.x))
    _number_ticks(axes.yaxis, log_y, percent=percent)
    if x_names:
        shown = style.legible_list(x_names, width=200, size=style.SMALL_SIZE)
        widest = max(style.text_width(name, style.SMALL_SIZE) for name in shown) + 24
        step = math.ceil(len(shown) * widest / axes.bbox.width)
        axes.set_xticks(range(0, len(shown), step), shown[::step])

    for text, x, y, upright in (
        (x_label, (axes.bbox.x0 + axes.bbox.x1) / 2, height - 28, False),
        (y_label, style.MARGIN, top + axes.bbox.height / 2, True),
    ):
        label = style.legible(text, size=style.SMALL_SIZE)
        style.write(
            figure, x, y, label, size=style.SMALL_SIZE, colour=style.MUTED, align="center", upright=upright
        )
    return style.png(figure)


def _flow(names: Sequence[str]) -> list[tuple[float, float]]:
    """Where each entry of the legend starts, filling rows from the left."""
    places = []
    x, y = float(style.MARGIN), 0.0
    for name in names:
        width = _SWATCH + style.text_width(name, style.SMALL_SIZE)
        if x + width > style.WIDTH - style.MARGIN:
            x, y = style.MARGIN, y + _LEGEND_ROW
        places.append((x, y))
        x += width + 26
    return places


def _number_ticks(axis: Axis, log: bool, *, whole: bool = False, percent: bool = False) -> None:
    """A few ticks with plain labels; matplotlib's own labels for a log axis are markup."""

    style.place_ticks(axis, log, whole)
    axis.set_major_formatter(lambda value, _: f"{value * 100:.3g}%" if percent else style.short_number(value))
