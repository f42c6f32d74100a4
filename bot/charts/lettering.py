"""A figure whose labels are stamped on after it is drawn.

Laying out and drawing a matplotlib Text takes most of a chart's time, and the same labels keep coming.
"""

import math
from functools import lru_cache

from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from PIL import Image

DPI = 72  # One point is then one pixel.
_WIDEST = 1024  # More than any chart.
_MIDDLE = 0.38  # From the baseline to the middle of a tall letter, as a share of the type size.
_BEFORE_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}


class LetteredFigure(Figure):
    def __init__(self, width: int, height: int) -> None:
        super().__init__(figsize=(width / DPI, height / DPI), dpi=DPI)
        self._stamps: list[tuple[str, tuple[int, int], Image.Image]] = []

    def letter(
        self, x: float, y: float, text: str, size: float, colour: str, align: str, bold: bool, upright: bool
    ) -> None:
        mask, length = _stamp(text, size, bold)
        before, across = mask.height / 2 + length * _BEFORE_ANCHOR[align], mask.height / 2
        corner = (x - across, y + before - mask.width) if upright else (x - before, y - across)
        mask = mask.rotate(90, expand=True) if upright else mask
        self._stamps.append((colour, (round(corner[0]), round(corner[1])), mask))

    def picture(self) -> Image.Image:
        canvas = FigureCanvasAgg(self)
        canvas.draw()
        picture = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
        for stamp in self._stamps:
            picture.paste(*stamp)
        return picture


@lru_cache(maxsize=1024)
def _stamp(text: str, size: float, bold: bool) -> tuple[Image.Image, int]:
    """The text's ink and its length. The ink begins half of the mask's height from its left edge."""
    margin = math.ceil(size)
    # No letter is twice as wide as the type size.
    shape = min(2 * margin * (len(text) + 1), _WIDEST), 2 * margin
    renderer = RendererAgg(*shape, DPI)
    font = FontProperties(size=size, weight="bold" if bold else "normal")
    renderer.draw_text(renderer.new_gc(), margin, round(margin + _MIDDLE * size), text, font, 0)
    mask = Image.frombuffer("RGBA", shape, renderer.buffer_rgba()).getchannel("A")
    right = (mask.getbbox() or (0, 0, margin))[2]
    return mask.crop((0, 0, right, mask.height)), right - margin
