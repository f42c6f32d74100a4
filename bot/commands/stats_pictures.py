"""The pictures of !stats. Each takes one corpus, or two to lay side by side, as (name, text) pairs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from bot.charts.bars import bar_chart
from bot.charts.lines import Line, line_chart
from bot.commands.reply import Picture

if TYPE_CHECKING:
    from lm.arrays import Array, Offsets
    from lm.text import Corpus

    Named = Sequence[tuple[str, Corpus]]

_POINTS = 200


def frequency_picture(title: str, name: str, common: Sequence[tuple[str, int]]) -> Picture:
    words, counts = [word for word, _ in common], [count for _, count in common]
    alt = f"Bars of the {title.lower()}: " + ", ".join(f"{word} {count:,}" for word, count in common)
    draw = partial(bar_chart, title, words, counts, subtitle=name, value_labels=[f"{n:,}" for n in counts])
    return Picture("frequencies.png", alt, draw)


def zipf_picture(corpora: Named) -> Picture:
    from lm.stats.summary import ranked_counts, zipf_fit

    lines, slopes = [], []
    for name, corpus in corpora:
        counts = ranked_counts(corpus)
        ranks = _sample_ranks(counts)
        lines.append(Line(name, ranks.tolist(), counts[ranks - 1].tolist()))
        slope, first = zipf_fit(corpus)
        slopes.append(f"{slope:.2f}")
    if len(corpora) == 1:
        last = min(len(counts), first)
        lines.append(Line("slope -1", [1, last], [first, first / last], dashed=True))
    subtitle = f"Fitted slope {' and '.join(slopes)}; the law says -1"
    draw = partial(
        line_chart,
        "Zipf's law",
        lines,
        subtitle=subtitle,
        x_label="Rank",
        y_label="Count",
        log_x=True,
        log_y=True,
    )
    return Picture("zipf.png", f"Each type's count against its rank, on log scales. {subtitle}.", draw)


def cumulative_picture(corpora: Named) -> Picture:
    from lm.stats.summary import ranked_counts

    lines, halves = [], []
    for name, corpus in corpora:
        covered = ranked_counts(corpus).cumsum() / len(corpus.ids)
        ranks = _sample_ranks(covered)
        lines.append(Line(name, ranks.tolist(), covered[ranks - 1].tolist()))
        halves.append(f"{covered.searchsorted(0.5) + 1:,}")
    subtitle = f"Types that make up half of the text: {' and '.join(halves)}"
    draw = partial(
        line_chart,
        "Cumulative frequency",
        lines,
        subtitle=subtitle,
        x_label="Most common types",
        y_label="Share of tokens",
        log_x=True,
        percent=True,
        from_zero=True,
    )
    return Picture(
        "cumulative.png", f"The share of tokens that the most common types cover. {subtitle}.", draw
    )


def length_pictures(corpora: Named) -> list[Picture]:
    from lm.stats.summary import sentence_lengths, word_lengths

    return [
        _length_picture("Word", "Characters", [(name, word_lengths(corpus)) for name, corpus in corpora]),
        _length_picture("Sentence", "Tokens", [(name, sentence_lengths(corpus)) for name, corpus in corpora]),
    ]


def _length_picture(kind: str, unit: str, histograms: Sequence[tuple[str, Offsets]]) -> Picture:
    from lm.stats.summary import mean_length

    lines = []
    for name, counts in histograms:
        shares = counts / max(counts.sum(), 1)
        shown = shares[
            1 : min(int(shares.cumsum().searchsorted(0.99)), 150) + 2
        ].tolist()  # Not the long tail.
        lines.append(Line(name, range(1, len(shown) + 1), shown))
    subtitle = f"Mean {' and '.join(f'{mean_length(counts):.1f}' for _, counts in histograms)} {unit.lower()}"
    draw = partial(
        line_chart,
        f"{kind} lengths",
        lines,
        subtitle=subtitle,
        x_label=unit,
        y_label=f"Share of {kind.lower()}s",
        percent=True,
        from_zero=True,
    )
    return Picture(
        f"{kind.lower()}-lengths.png", f"The share of {kind.lower()}s of each length. {subtitle}.", draw
    )


def _sample_ranks(values: Array) -> Offsets:
    """Ranks from 1 that are evenly spaced on a log scale."""
    import numpy as np

    return np.unique(np.geomspace(1, len(values), _POINTS).round().astype(np.int64))
