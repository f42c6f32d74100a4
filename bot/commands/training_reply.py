"""How a finished training is shown."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from bot.charts.lines import Line, line_chart
from bot.commands.reply import Button, Picture, Reply, Table
from bot.commands.text import italic

if TYPE_CHECKING:
    from bot.jobs.gru_training import Comparison, Result

_ENDINGS = {
    "time": "",
    "passes": " It stopped early: reading this text again would teach it little.",
    "overfitting": " It stopped early, as it began to learn the text by heart (overfitting).",
    "divergence": " It stopped early, as its loss diverged. The best weights from before that are kept.",
}


def training_reply(result: Result, label: str) -> Reply:
    report, shape, comparison = result.report, result.shape, result.comparison
    passes = report.curve[-1].passes
    read = f"{passes:.0%} of the text" if passes < 1 else f"the text {passes:.1f} times"
    story = f"It read {read} in {_duration(report.seconds)}.{_ENDINGS[report.ending]}"
    if report.kept is None:
        weights = "old" if report.earlier_seconds else "first"
        story += f" That did not improve it, so it keeps its {weights} weights."
    return Reply(
        [story, _verdict(result), ["\n\n", italic(result.sample), "\n"] if result.sample else ""],
        title="This channel has its own GRU",
        tables=[_scores(comparison)] if comparison else [],
        notes=report.notes,
        footer=f"GRU on {label} · {shape.layers} layers of {shape.units} units · {shape.size:,} weights",
        pictures=[_learning_curve(result)],
        buttons=[
            Button("Generate", "generate", {"model": "gru"}, "primary"),
            Button("Train more", "train", {"continue": True}),
        ],
        data={
            "bits_per_character": comparison and comparison.gru_bits,
            "ngram_bits_per_character": comparison and comparison.ngram_bits,
            "seconds": report.seconds,
            "passes": passes,
            "ending": report.ending,
            "improved": report.kept is not None,
            "continued": report.earlier_seconds > 0,
            "layers": shape.layers,
            "units": shape.units,
            "sample": result.sample,
            "curve": [check._asdict() for check in report.curve],
        },
    )


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def _verdict(result: Result) -> str:
    if result.comparison is None:
        return ""
    if result.comparison.gru_bits < result.comparison.ngram_bits:
        return " It predicts held-out text better than the n-gram model: fewer bits is better."
    remedy = "More time" if result.report.ending == "time" else "More text"
    return (
        f" The n-gram model still predicts held-out text better: fewer bits is better. {remedy} would help."
    )


def _scores(comparison: Comparison) -> Table:
    ngram = f"Character {comparison.order}-gram" + ("" if comparison.ngram_saw_all else " (on a sample)")
    rows = [["GRU", f"{comparison.gru_bits:.3f}"], [ngram, f"{comparison.ngram_bits:.3f}"]]
    return Table(["Model", "Bits a character"], rows)


def _learning_curve(result: Result) -> Picture:
    """The n-gram's score is not drawn: the checks read only a part of the text that it was scored on."""
    curve = result.report.curve
    seconds = [check.seconds for check in curve]
    lines = [
        Line("Held-out sample", seconds, [check.held_out_bits for check in curve]),
        Line("Training text, with dropout", seconds, [check.train_bits for check in curve]),
    ]
    kept = result.report.kept
    subtitle = (
        f"The weights from {_duration(kept.seconds)} did best, and are kept" if kept else "Lower is better"
    )
    first, last = curve[0].held_out_bits, curve[-1].held_out_bits
    alt = f"Learning curve: from {first:.2f} to {last:.2f} bits per character"
    draw = partial(
        line_chart,
        "Learning curve",
        lines,
        subtitle=subtitle,
        x_label="Seconds",
        y_label="Bits per character",
    )
    return Picture("learning-curve.png", alt, draw)
