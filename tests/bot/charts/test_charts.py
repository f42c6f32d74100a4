import io
import math
import subprocess
import sys

import pytest
from PIL import Image

from bot.charts import style
from bot.charts.bars import bar_chart
from bot.charts.dispersion import SLICES, dispersion_chart
from bot.charts.heatmap import heatmap
from bot.charts.lines import Line, line_chart

CHARTS = {
    "bars": lambda text: bar_chart(text, [text, "b", "c"], [2, math.inf, 0], subtitle=text),
    "lines": lambda text: line_chart(
        text, [Line(text, [0, 1], [1, 90]), Line("b", [0], [3])], x_names=[text, "b"], log_y=True
    ),
    "heatmap": lambda text: heatmap(text, [text, "b"], [text, "c"], [[1, math.nan], [0, 0]]),
    "dispersion": lambda text: dispersion_chart(text, [1] * SLICES),
}


@pytest.mark.filterwarnings("error")  # matplotlib warns of each glyph that it lacks.
@pytest.mark.parametrize(
    "text", [r"$\broken{$", "猫 🧠\u202e\x00\n", "w" * 3000, ""], ids=["math", "glyphs", "long", "empty"]
)
@pytest.mark.parametrize("chart", CHARTS)
def test_any_text_is_drawn_inside_an_opaque_picture(chart, text):
    picture = Image.open(io.BytesIO(CHARTS[chart](text)))
    assert (picture.format, picture.mode, picture.width) == ("PNG", "RGB", style.WIDTH)
    for x in (0, style.WIDTH - 2):
        assert len(picture.crop((x, 0, x + 2, picture.height)).getcolors()) == 1


def test_a_label_that_the_font_lacks_points_to_its_place_in_the_reply():
    labels = ["café", "猫", "red 猫", "18. 猫, 犬", "$x$"]
    assert style.legible_list(labels, width=400) == ["café", "#2", "#3 red □", "#18", "$x$"]


def test_bars_are_in_proportion():
    picture = Image.open(io.BytesIO(bar_chart("t", ["a", "b"], [4, 1])))
    blue = tuple(bytes.fromhex(style.colour(0)[1:]))
    lengths = [
        sum(picture.getpixel((x, style.HEADER + y)) == blue for x in range(style.WIDTH)) for y in (21, 63)
    ]
    assert lengths[0] / lengths[1] == pytest.approx(4, rel=0.02)


@pytest.mark.parametrize(
    ("value", "text"), [(0.25, "0.25"), (1200, "1,200"), (35_000, "35k"), (999_999, "1M")]
)
def test_short_numbers(value, text):
    assert style.short_number(value) == text


def test_matplotlib_loads_only_for_drawing_and_pyplot_never():
    script = (
        "import sys; from bot.charts import bars, dispersion, heatmap, lines\n"
        "assert not {'matplotlib', 'numpy'} & set(sys.modules)\n"
        "bars.bar_chart('t', ['a'], [1]); assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("upright", [False, True])
@pytest.mark.parametrize("align", ["left", "center", "right"])
def test_a_label_lies_where_matplotlib_would_put_it(align, upright):
    ours, theirs = style.new_figure("", "", 600), style.new_figure("", "", 600)
    style.write(ours, 450, 300, "Held Ågain, 12", align=align, upright=upright)
    theirs.text(
        0.5,
        0.5,
        "Held Ågain, 12",
        ha=align,
        va="center_baseline",
        rotation=90 * upright,
        rotation_mode="anchor",
    )
    inked = [
        figure.picture().convert("L").point(lambda shade: shade > 128).getbbox() for figure in (ours, theirs)
    ]
    assert inked[0] == pytest.approx(inked[1], abs=3)
