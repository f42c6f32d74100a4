"""`compare`: orders, smoothers, the mixture and the GRU on one held-out split."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from bot.charts.bars import bar_chart
from bot.charts.lines import Line, line_chart
from bot.charts.style import short_number
from bot.commands.context import Context
from bot.commands.families.course import wording
from bot.commands.families.course.entrants import BASELINE, Entrant, Plan, compared
from bot.commands.model_options import MODEL, ORDER, SMOOTHING, SMOOTHING_PARAMETERS, UNIT
from bot.commands.options import Integer
from bot.commands.reply import Picture, Reply, Table
from bot.commands.spec import command
from bot.commands.text import Text, bold

if TYPE_CHECKING:
    from lm.comparison import Result

Results = dict[Entrant, "Result"]
Grid = dict[str, dict[int, float]]  # Perplexities by smoothing and order.

MOST_TOKENS = 1_000_000
_LEGEND = (
    "bpc: bits per character, lower is better; unknown words pay for their spelling. Next: words guessed. "
    "Keys: keystrokes saved. Speed: words scored in a second."
)


@command(
    "compare",
    "Compare orders, smoothers, the mixture and the GRU on held-out text",
    replace(MODEL, help="Only this kind of model, beside Kneser-Ney"),
    replace(ORDER, help="The highest order: 5 for words, 8 for characters"),
    replace(SMOOTHING, help="Only this smoothing, beside Kneser-Ney"),
    replace(UNIT, help="Only models of words, of characters, or of anything between spaces"),
    *SMOOTHING_PARAMETERS,
    Integer("tokens", "The most tokens to take from the corpus", MOST_TOKENS, low=1000, high=MOST_TOKENS),
    section="Learn",
    examples=[
        "compare tokens=20000",
        "compare smoothing=laplace k=0.01 order=3",
        "compare model=mix unit=word",
    ],
    details=(
        "Bits per character (bpc) compares any two models, since an unknown word pays for its spelling. "
        "Next is the share of words guessed before their first letter. Keys is the share of keystrokes "
        "saved by accepting the model's one suggestion. Speed is words scored in a second."
    ),
    slow=True,
)
def compare(context: Context, tokens: int, **options: Any) -> Reply:
    comparison = compared(context, Plan.of(options), tokens)
    results, share = comparison.results, comparison.share
    best, grid, unit = _best_of_each(results), _grid(results), wording.noun(next(iter(results)).unit)
    winner = next(iter(best))
    sample = "the whole corpus" if share == 1 else f"a sample of {max(share, 0.01):.0%} of the corpus"
    split = f"{comparison.train_tokens:,} tokens to learn from and {comparison.held_out_tokens:,} held out"
    text: Text = [
        bold(winner.name),
        f" predicts best, at {wording.number(best[winner].bits_per_character)} bits per character. ",
        f"This is on {sample}: {split}.\n",
        f"First, the perplexity of known {unit}s at each order n. Then each model at its best order.",
    ]
    footer = f"{context.corpus.label} · {split}"
    rows = [{"name": entrant.name, **entrant._asdict(), **asdict(results[entrant])} for entrant in results]
    return Reply(
        text,
        title="Models compared",
        tables=[_grid_table(grid), _measures_table(best)],
        notes=[_LEGEND, *_explanations(results)],
        footer=footer,
        pictures=[_bars(best, footer), _lines(grid, unit, footer)],
        data={
            "rows": rows,
            "train_tokens": comparison.train_tokens,
            "held_out_tokens": comparison.held_out_tokens,
            "sample_share": share,
        },
    )


def _best_of_each(results: Results) -> Results:
    """Each family at its best order, best first. Without a finite score, keystrokes decide."""

    def merit(entrant: Entrant) -> tuple[float, float]:
        return results[entrant].bits_per_character or math.inf, -results[entrant].keystrokes_saved

    best: dict[str, Entrant] = {}
    for entrant in sorted(results, key=merit):
        best.setdefault(entrant.family, entrant)
    return {entrant: results[entrant] for entrant in best.values()}


def _grid(results: Results) -> Grid:
    grid: Grid = {}
    for (smoothing, unit, order), result in results.items():
        if order and unit == next(iter(results)).unit and result.perplexity_known:
            grid.setdefault(smoothing, {})[order] = result.perplexity_known
    return grid


def _grid_table(grid: Grid) -> Table:
    def cell(perplexity: float | None) -> str:
        return (
            short_number(perplexity) if perplexity and perplexity < math.inf else wording.number(perplexity)
        )

    rows = [[name, *(cell(line.get(order)) for order in grid[BASELINE])] for name, line in grid.items()]
    return Table(["Smoothing", *(f"n={order}" for order in grid[BASELINE])], rows)


def _measures_table(best: Results) -> Table:
    rows = [
        [
            entrant.family,
            str(entrant.order or ""),
            wording.number(result.bits_per_character),
            f"{result.accuracy:.0%}",
            f"{result.keystrokes_saved:.0%}",
            f"{result.bytes / 1e6:.1f}",
            short_number(float(f"{result.words_per_second:.2g}")),
        ]
        for entrant, result in best.items()
    ]
    return Table(["Model", "n", "bpc", "Next", "Keys", "MB", "Speed"], rows)


def _explanations(results: Results) -> Iterator[str]:
    perplexities = {result.perplexity for result in results.values()}
    if math.inf in perplexities:
        yield "∞: the model gives zero to something in the held-out text."
    words = {
        entrant: result
        for entrant, result in results.items()
        if entrant.order and entrant.unit != "character" and result.perplexity_known
    }
    if words:
        on_known = min(words, key=lambda entrant: words[entrant].perplexity_known or math.inf)
        on_all = min(words, key=lambda entrant: words[entrant].bits_per_character or math.inf)
        if on_known.family != on_all.family and on_all.kind == "good-turing":
            yield f"{on_all.family} beats {on_known.family} on bpc by setting more aside for unknown words."
    if None in perplexities:
        yield "backoff gives scores that do not sum to 1, so it has no perplexity."


def _bars(best: Results, subtitle: str) -> Picture:
    bits = {entrant.name: result.bits_per_character or math.inf for entrant, result in best.items()}
    names = [name for name in bits if bits[name] < math.inf]
    values = [bits[name] for name in names]
    labels, title = list(map(wording.number, values)), "Bits per character (lower is better)"
    draw = partial(bar_chart, title, names, values, subtitle=subtitle, value_labels=labels, highlight=[0])
    return Picture("compare.png", "A bar of bits per character for each model", draw)


def _lines(grid: Grid, unit: str, subtitle: str) -> Picture:
    """Among many lines, those far above the unigram model would flatten the rest, so they are left out."""
    ceiling = 2 * max(grid[BASELINE].values()) if len(grid) > 2 else math.inf
    too_high = [name for name, line in grid.items() if max(line.values()) >= ceiling]
    lines = [Line(name, [*line], [*line.values()]) for name, line in grid.items() if name not in too_high]
    subtitle = f"Off the chart: {', '.join(too_high)}" if too_high else subtitle
    title = f"Perplexity of known {unit}s"
    draw = partial(line_chart, title, lines, subtitle=subtitle, x_label="order", log_y=True)
    return Picture("orders.png", "Perplexity against order, with a line for each smoothing", draw)
