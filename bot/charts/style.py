"""The look that all charts share: canvas, colours, axes, and the handling of users' text.

Lengths are in pixels. The background is opaque, so a chart is the same in dark and light themes,
and the type is large enough to read when a phone shows the picture at less than half its width.
"""

from __future__ import annotations

import io
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.ft2font import FT2Font

    from bot.charts.lettering import LetteredFigure

WIDTH = 900
MARGIN = 28
HEADER = 108  # The title and the subtitle.
TITLE_SIZE, TEXT_SIZE, SMALL_SIZE = 30, 24, 21

BACKGROUND, GRID, MUTED, INK = "#20232a", "#3a3f4b", "#aeb4c2", "#f4f5f8"
COLOURS = ("#6cb4ff", "#ffb454", "#5fd3a6", "#ff7f9f", "#c3a1ff", "#f2e86d", "#7fe3ee", "#d0a58a")

_FONT = "DejaVu Sans"  # It comes with matplotlib, so every host draws the same picture.


@cache
def _font() -> FT2Font:
    """Load matplotlib, set the style for the whole process, and return the font."""
    import matplotlib
    from matplotlib import font_manager, ft2font

    matplotlib.rcdefaults()
    matplotlib.rcParams.update(
        {
            "text.parse_math": False,  # `$x$` is text.
            "text.hinting": "no_hinting",  # Widths then scale exactly with the size.
            "text.color": INK,
            "font.family": _FONT,
            "font.size": TEXT_SIZE,
            "figure.facecolor": BACKGROUND,
            "axes.facecolor": BACKGROUND,
            "axes.edgecolor": GRID,
            "axes.axisbelow": True,
            "grid.color": GRID,
            "xtick.color": MUTED,
            "ytick.color": MUTED,
            "xtick.labelsize": SMALL_SIZE,
            "ytick.labelsize": SMALL_SIZE,
            "lines.linewidth": 3.5,
        }
    )
    return ft2font.FT2Font(font_manager.findfont(_FONT))


@cache
def _advances() -> dict[str, float]:
    """Each character that the font can draw, with its width at a type size of one pixel."""
    from matplotlib.ft2font import LoadFlags

    font = _font()
    return {
        chr(code): font.load_glyph(glyph, LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM
        for code, glyph in font.get_charmap().items()
    }


def text_width(text: str, size: float = TEXT_SIZE) -> float:
    advances = _advances()
    return size * sum(advances.get(character, 0.0) for character in text)


def legible(text: str, *, width: float = WIDTH - 2 * MARGIN, size: float = TEXT_SIZE, number: int = 0) -> str:
    """Users' text as one line that the font can draw within `width`.

    Text with characters that the font lacks is shown as `#number`, its place in the reply's own list,
    unless it begins with one of its own (`18. …`). Without a number, each such character becomes a box.
    """
    advances = _advances()
    shown = [c for c in " ".join(text.split()) if unicodedata.category(c) not in ("Cc", "Cf")]
    line = "".join(c if c in advances else "□" for c in shown)
    if number and not (shown and all(c in advances for c in shown)):
        if numbered := re.fullmatch(r"(\d+)\. (.*)", line):
            number, line = int(numbered[1]), numbered[2]
        line = f"#{number} {line}" if any(c.isalnum() for c in line) else f"#{number}"
    if text_width(line, size) <= width:
        return line
    room = width - text_width("…", size)
    for end, character in enumerate(line):
        room -= text_width(character, size)
        if room < 0:
            return line[:end].rstrip() + "…"
    return line


def legible_list(texts: Sequence[str], *, width: float, size: float = TEXT_SIZE) -> list[str]:
    """Labels for a list that the reply also gives as text, in the same order."""
    return [legible(text, width=width, size=size, number=place) for place, text in enumerate(texts, 1)]


def new_figure(title: str, subtitle: str, height: float) -> LetteredFigure:
    """A canvas with its heading. The chart belongs below `HEADER`."""
    _font()
    from bot.charts.lettering import LetteredFigure

    figure = LetteredFigure(WIDTH, round(height))
    heading = legible(title, width=(WIDTH - 2 * MARGIN) * 0.87, size=TITLE_SIZE)  # Bold type is wider.
    write(figure, MARGIN, 38, heading, size=TITLE_SIZE, bold=True)
    write(figure, MARGIN, 76, legible(subtitle, size=SMALL_SIZE), size=SMALL_SIZE, colour=MUTED)
    return figure


def write(
    figure: LetteredFigure,
    x: float,
    y: float,
    text: str,
    *,
    size: float = TEXT_SIZE,
    colour: str = INK,
    align: str = "left",
    bold: bool = False,
    upright: bool = False,
) -> None:
    """Put a line of text, centred on `y` pixels from the top. Pass users' text through `legible` first."""
    figure.letter(x, y, text, size, colour, align, bold, upright)


def boxes(
    figure: LetteredFigure, places: Sequence[tuple[float, float, float, float]], colours: Sequence[str]
) -> None:
    """Fill rectangles, each given as left, top, width and height."""
    from matplotlib.collections import PolyCollection

    bottom = figure.bbox.height
    corners = [
        [(x, bottom - y), (x + width, bottom - y), (x + width, bottom - y - height), (x, bottom - y - height)]
        for x, y, width, height in places
    ]
    figure.add_artist(PolyCollection(corners, facecolors=colours, linewidths=0, transform=None))


def new_axes(figure: LetteredFigure, *, left: float = 104, top: float = HEADER, bottom: float = 88) -> Axes:
    """Gridded axes that leave the given margins."""
    height = figure.bbox.height
    right = MARGIN + 16
    axes = figure.add_axes(
        (left / WIDTH, bottom / height, 1 - (left + right) / WIDTH, 1 - (top + bottom) / height)
    )
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(length=0, pad=10)
    axes.grid(visible=True)
    return axes


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def short_number(value: float) -> str:
    """A number in few characters: 0.25, 1,200, 35k, 2.7M."""
    if abs(value) >= 1e15:
        return f"{value:.2g}"
    for unit, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if abs(value) >= unit * 0.9995:
            return f"{value / unit:.3g}{suffix}"
    if abs(value) >= 1e4:
        return f"{value / 1e3:.3g}k"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def png(figure: LetteredFigure) -> bytes:
    output = io.BytesIO()
    figure.picture().save(output, "png", compress_level=1)
    return output.getvalue()


def place_ticks(axis: Axis, log: bool, whole: bool = False) -> None:
    from matplotlib import ticker

    low, high = axis.get_view_interval()
    if log and high > 4 * low:
        axis.set_major_locator(ticker.LogLocator(subs=(1,) if high > 60 * low else (1, 2, 5), numticks=8))
    else:
        axis.set_major_locator(ticker.MaxNLocator(6, steps=(1, 2, 5, 10), integer=whole))
    axis.set_minor_locator(ticker.NullLocator())
