"""!cfd: conditional frequency distributions of words or of word lengths."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from bot.charts.heatmap import heatmap
from bot.charts.lines import Line, line_chart
from bot.commands.context import Context
from bot.commands.options import String, Switch, UsageError, nearest
from bot.commands.paging import PAGE, Page
from bot.commands.reply import Picture, Reply, Table
from bot.commands.spec import command
from bot.commands.study import BY, CORPUS, chosen_corpus, refuse_members
from bot.commands.text import Text, literal, shortened
from bot.corpora.groups import Groups, groups
from lm.errors import Refusal

if TYPE_CHECKING:
    from lm.arrays import Offsets

MOST_WORDS = 8
LONGEST = 15
_WORD_GROUPS_A_PAGE, _LENGTH_GROUPS_A_PAGE = 26, 6


@command(
    "cfd",
    "Count words, or word lengths, by category, source or period",
    String(
        "words",
        "Words to count, with commas between phrases; none counts word lengths",
        position="rest",
        longest=300,
    ),
    BY,
    String("only", "Just these categories, sources or periods, with commas between them", longest=300),
    Switch("match_case", "Count only the letter case typed, as NLTK does", True),
    Switch("cumulative", "For lengths: count the words up to each length", False),
    CORPUS,
    PAGE,
    section="Learn",
    examples=[
        "cfd class function by=part",
        "cfd can could may might must will corpus=brown",
        "cfd corpus=udhr only=chickasaw,english,german,hungarian cumulative=on",
        "cfd america* citizen* corpus=inaugural",
    ],
    details="`word*` counts every word that begins so, in any letter case. The table has counts; the "
    "chart has rates, so that large and small groups compare.",
    slow=True,
)
def cfd(
    context: Context,
    words: str | None,
    by: str | None,
    only: str | None,
    match_case: bool,
    cumulative: bool,
    corpus: str | None,
    page: int,
) -> Reply:
    from lm.stats import conditional

    samples = _samples(words or "")
    if samples and cumulative:
        raise UsageError("`cumulative` is for word lengths. Leave it out, or leave out the words.")
    source = chosen_corpus(context, corpus)
    for sample in samples:
        refuse_members(source, sample)
    split = groups(source, by)
    arguments = source.encoded(), split.of_document, len(split.names)
    sizes = conditional.group_sizes(*arguments)
    rows = _chosen_rows(split, only) if only else [row for row, size in enumerate(sizes) if size]
    if not rows:
        raise Refusal(f"{source.label} has no words yet. Add some with `!corpus add`.")
    notes: list[Text] = []
    if samples:
        counts = conditional.word_counts(*arguments, samples, match_case=match_case)
        others = (
            conditional.word_counts(*arguments, samples, match_case=False)[rows].sum() - counts[rows].sum()
        )
        if others:
            notes.append(f"Letter case counts, as in NLTK. `match_case=off` would find {others:,} more.")
    else:
        counts = conditional.length_counts(*arguments, LONGEST)
        counts = counts.cumsum(axis=1) if cumulative else counts

    paging = Page(page, _WORD_GROUPS_A_PAGE if samples else _LENGTH_GROUPS_A_PAGE, len(rows))
    shown = _Shown(split, rows[paging.span], counts, sizes, source.label)
    lengths = [*map(str, range(1, LONGEST)), f"{LONGEST}+"]
    table, picture = shown.words(samples) if samples else shown.lengths(lengths, cumulative)
    options = {"words": words, "by": split.by, "only": only, "corpus": corpus}
    return Reply(
        literal(words or ""),
        title=f"{'Words' if samples else 'Word lengths'} by {split.by} in {source.label}",
        tables=[table],
        notes=notes,
        footer=" · ".join(filter(None, [f"only={only}" if only else "", paging.footer])),
        pictures=[picture],
        buttons=paging.buttons(
            "cfd", {**options, "match_case": match_case and None, "cumulative": cumulative or None}
        ),
        data={
            "by": split.by,
            "samples": samples or lengths,
            "counts": {
                split.names[row]: dict(zip(samples or lengths, counts[row].tolist(), strict=True))
                for row in rows
            },
            "tokens": {split.names[row]: int(sizes[row]) for row in rows},
        },
        replace=True,
    )


def _samples(typed: str) -> list[str]:
    """Words are set apart by spaces; phrases by commas or quotation marks."""
    pattern = r"[^,，]+" if re.search(r"\w\W*[,，]\W*\w", typed) else r'"[^"]+"|“[^”]+”|\S+'
    samples = [found.strip().strip('"“”') or found.strip() for found in re.findall(pattern, typed)]
    samples = list(dict.fromkeys(filter(None, samples)))
    if len(samples) > MOST_WORDS:
        raise UsageError(
            f"A table has room for {MOST_WORDS} words, not {len(samples)}. Ask for the rest separately."
        )
    return samples


def _chosen_rows(split: Groups, only: str) -> list[int]:
    row_of = {name.casefold(): row for row, name in enumerate(split.names)}
    wanted = (
        [only] if only.casefold() in row_of else [name.strip() for name in only.split(",") if name.strip()]
    )
    for name in wanted or [only]:
        if name.casefold() not in row_of:
            near = nearest(name, row_of, 0.6)
            hint = f"Did you mean “{near}”?" if near else f"It has {shortened(', '.join(split.names), 300)}."
            raise Refusal(f"This corpus has no {split.by} “{shortened(name, 40)}”. {hint}")
    return list(dict.fromkeys(row_of[name.casefold()] for name in wanted))


@dataclass(frozen=True)
class _Shown:
    """The groups on one page."""

    split: Groups
    rows: list[int]
    counts: Offsets
    sizes: Offsets
    corpus_label: str

    @property
    def names(self) -> list[str]:
        return [self.split.names[row] for row in self.rows]

    def words(self, samples: list[str]) -> tuple[Table, Picture]:
        cells = [[shortened(self.split.names[row], 16), *map(str, self.counts[row])] for row in self.rows]
        rates = (1e4 * self.counts[self.rows] / self.sizes[self.rows, None].clip(1)).round(1)
        title, subtitle = f"Words by {self.split.by}", f"Per 10,000 tokens of {self.corpus_label}"
        if self.split.ordered:
            lines = [Line(word, self.rows, rates[:, column].tolist()) for column, word in enumerate(samples)]
            title = title if len(samples) > 1 else f"“{samples[0]}” by {self.split.by}"
            draw = partial(
                line_chart, title, lines, subtitle=subtitle, x_names=self.split.names, from_zero=True
            )
        else:
            draw = partial(
                heatmap, title, self.names, samples, rates.tolist(), subtitle=subtitle, scale_by="column"
            )
        peaks = (
            f"{word} in {self.names[rates[:, i].argmax()]}"
            for i, word in enumerate(samples)
            if rates[:, i].any()
        )
        alt = f"{title}. {subtitle}, the highest are: {'; '.join(peaks) or 'none'}."
        return Table(["", *(shortened(word, 12) for word in samples)], cells), Picture("cfd.png", alt, draw)

    def lengths(self, lengths: list[str], cumulative: bool) -> tuple[Table, Picture]:
        cells = [[length, *map(str, self.counts[self.rows, column])] for column, length in enumerate(lengths)]
        counts = self.counts[self.rows].sum(axis=0)
        del cells[1 + int((counts if cumulative else counts.cumsum()).argmax()) :]  # No token is longer.
        shares = self.counts[self.rows] / self.sizes[self.rows, None].clip(1)
        lines = [
            Line(name, range(1, LONGEST + 1), row.tolist())
            for name, row in zip(self.names, shares, strict=True)
        ]
        subtitle = f"Share of tokens {'up to' if cumulative else 'of'} each length in {self.corpus_label}"
        draw = partial(
            line_chart,
            f"Word lengths by {self.split.by}",
            lines,
            subtitle=subtitle,
            x_label=f"Characters ({LONGEST} includes longer)",
            percent=True,
            from_zero=True,
        )
        table = Table(["≤" if cumulative else "Length", *(shortened(name, 10) for name in self.names)], cells)
        return table, Picture("cfd.png", f"{subtitle}, a line for each of {', '.join(self.names)}.", draw)
