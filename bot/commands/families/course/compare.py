"""`compare`: orders, smoothers, the mixture and the GRU on one held-out split."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from bot.charts.bars import bar_chart
from bot.charts.lines import Line, line_chart
from bot.charts.style import short_number
from bot.commands.context import Context
from bot.commands.families.course import wording
from bot.commands.families.course.entrants import Row, measured
from bot.commands.model_options import MODEL, ORDER, SMOOTHING, SMOOTHING_PARAMETERS, UNIT
from bot.commands.options import Integer
from bot.commands.reply import Picture, Reply, Table
from bot.commands.spec import command
from bot.commands.text import Text, bold, counted

MOST_TOKENS = 1_000_000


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
    from lm.comparison import Trial

    corpus = context.corpus
    context.progress("Splitting the corpus…")
    trial = Trial(corpus.texts(), tokens)
    rows = measured(context, trial, options)
    best = _best_of_each(rows)
    grid = [row for row in rows if row.order and row.unit == rows[0].unit and row.result.perplexity]
    unit = wording.noun(rows[0].unit)

    sample = "the whole corpus" if trial.share == 1 else f"a sample of {trial.share:.0%} of the corpus"
    split = f"{counted(trial.train_tokens, 'token')} to learn from and {trial.held_out_tokens:,} held out"
    winner = best[0]
    text: Text = [
        bold(winner.name),
        f" predicts best, at {wording.number(winner.result.bits_per_character)} bits per character. ",
        f"This is on {sample}: {split}.\n",
        f"First, the perplexity of known {unit}s at each order n. Then each model at its best order.",
    ]
    footer = f"{corpus.label} · {split}"
    return Reply(
        text,
        title="Models compared",
        tables=[_grid_table(grid), _measures_table(best)],
        notes=[
            "bpc: bits per character, lower is better; unknown words pay for their spelling. Next: words "
            "guessed. Keys: keystrokes saved. Speed: words scored in a second.",
            *_explanations(rows),
        ],
        footer=footer,
        pictures=[_bars(best, footer), _lines(grid, unit, footer)],
        data={
            "rows": [{"name": r.name, "unit": r.unit, "order": r.order, **asdict(r.result)} for r in rows],
            "train_tokens": trial.train_tokens,
            "held_out_tokens": trial.held_out_tokens,
            "sample_share": trial.share,
        },
    )


def _merit(row: Row) -> tuple[float, float]:
    return row.result.bits_per_character or math.inf, -row.result.keystrokes_saved


def _best_of_each(rows: Sequence[Row]) -> list[Row]:
    """Each family at its best order, best first. Without a finite score, keystrokes decide."""
    best: dict[str, Row] = {}
    for row in sorted(rows, key=_merit):
        best.setdefault(row.family, row)
    return list(best.values())


def _grid_table(grid: Sequence[Row]) -> Table:
    orders = sorted({row.order or 0 for row in grid})
    cells = {(row.smoothing, row.order): _brief(row.result.perplexity_known or 0) for row in grid}
    names = dict.fromkeys(row.smoothing for row in grid)
    rows = [[name, *(cells.get((name, order), "–") for order in orders)] for name in names]
    return Table(["Smoothing", *(f"n={order}" for order in orders)], rows)


def _brief(perplexity: float) -> str:
    return "∞" if math.isinf(perplexity) else short_number(perplexity)


def _measures_table(best: Sequence[Row]) -> Table:
    rows = [
        [
            row.family,
            str(row.order or ""),
            wording.number(row.result.bits_per_character),
            f"{row.result.accuracy:.0%}",
            f"{row.result.keystrokes_saved:.0%}",
            f"{row.result.bytes / 1e6:.1f}",
            short_number(float(f"{row.result.words_per_second:.2g}")),
        ]
        for row in best
    ]
    return Table(["Model", "n", "bpc", "Next", "Keys", "MB", "Speed"], rows)


def _explanations(rows: Sequence[Row]) -> list[str]:
    notes = []
    if any(row.result.perplexity == math.inf for row in rows):
        notes.append("∞: the model gives zero to something in the held-out text.")
    if any(row.result.perplexity is None for row in rows):
        notes.append("backoff gives scores that do not sum to 1, so it has no perplexity.")
    return [" ".join(notes)] if notes else []


def _bars(best: Sequence[Row], subtitle: str) -> Picture:
    bits = {
        row.name: value for row in best if (value := row.result.bits_per_character or math.inf) < math.inf
    }
    labels = list(map(wording.number, bits.values()))
    title = "Bits per character (lower is better)"
    draw = partial(
        bar_chart,
        title,
        list(bits),
        list(bits.values()),
        subtitle=subtitle,
        value_labels=labels,
        highlight=[0],
    )
    return Picture("compare.png", "A bar of bits per character for each model", draw)


def _lines(grid: Sequence[Row], unit: str, subtitle: str) -> Picture:
    """Among many lines, those far above the unigram model would flatten the rest, so they are left out."""
    points: dict[str, list[tuple[int, float]]] = {}
    for row in grid:
        points.setdefault(row.smoothing, []).append((row.order or 0, row.result.perplexity_known or math.inf))
    ceiling = 2 * (grid[0].result.perplexity_known or math.inf) if len(points) > 2 else math.inf
    too_high = [name for name, line in points.items() if max(value for _, value in line) >= ceiling]
    lines = [
        Line(name, [x for x, _ in line], [y for _, y in line])
        for name, line in points.items()
        if name not in too_high
    ]
    subtitle = f"Off the chart: {', '.join(too_high)}" if too_high else subtitle
    draw = partial(
        line_chart, f"Perplexity of known {unit}s", lines, subtitle=subtitle, x_label="order", log_y=True
    )
    return Picture("orders.png", "Perplexity against order, with a line for each smoothing", draw)
