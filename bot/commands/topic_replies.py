"""The ways of showing a topic model."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from bot.charts.bars import bar_chart
from bot.charts.heatmap import heatmap
from bot.charts.lines import Line, line_chart
from bot.commands.paging import Page
from bot.commands.reply import Button, Field, Picture, Reply, Table
from bot.commands.text import Text, counted, italic, joined, literal, shortened
from bot.corpora.corpus import ChannelCorpus
from bot.corpora.groups import Groups, groups, timeline
from bot.store.topic_choices import TopicChoice

if TYPE_CHECKING:
    from lm.arrays import Floats
    from lm.topics.model import TopicModel

_PER_PAGE = 20
_GROUPS_PER_PAGE = 26
_SPLIT = {"period": "over time", "part": "through the text"}


@dataclass(frozen=True)
class TopicReplies:
    corpus: ChannelCorpus
    corpus_name: str | None
    choice: TopicChoice
    model: TopicModel

    def overview(self, page_number: int, chosen: bool) -> Reply:
        model, words = self.model, self.model.telling_words()
        page = Page(page_number, _PER_PAGE, len(model))
        passages = [
            next(iter(self._quotes(index, 1, 100 if len(model) > 10 else 200)), "")
            for index in range(len(model))
        ]
        fields = [
            Field(
                f"{index + 1} · {self._figures(index)}",
                joined([_listed(words[index]), *_quoted(passages[index])]),
                inline=False,
            )
            for index in range(len(model))[page.span]
        ]
        labels, shares = self._labels(), model.shares.tolist()
        draw = partial(
            bar_chart,
            "Topics",
            labels[page.span],
            shares[page.span],
            subtitle=f"Share of the content words in {self.corpus.label}",
            value_labels=[f"{share:.0%}" for share in shares[page.span]],
        )
        alt = "Bars of each topic's share: " + "; ".join(
            f"{label} {share:.0%}" for label, share in zip(labels, shares, strict=True)
        )
        by = timeline(self.corpus).by
        weak = model.coherence.mean() < 0
        return Reply(
            title=f"{counted(len(model), 'topic')} in {self.corpus.label}",
            fields=fields,
            notes=["These topics are weak: their words seldom occur together. More text would help."]
            * int(weak),
            footer=self._footer(
                counted(len(model.passage_topics), "passage"),
                "number chosen by coherence" * chosen,
                page.footer,
            ),
            pictures=[Picture("topics.png", alt, draw)],
            buttons=[
                self._button("Open topic 1", topic=1),
                self._button(_SPLIT[by].capitalize(), by=by),
                *page.buttons("topics", self._options()),
            ],
            data=self._data(typical=passages),
            replace=True,
        )

    def single(self, number: int, index: int, by: str | None) -> Reply:
        model = self.model
        words = model.telling_words(15)[index]
        weights = model.topic_words[index, list(map(model.words.index, words))].tolist()
        quotes = self._quotes(index, 3, 300)
        draw = partial(
            bar_chart,
            f"Topic {number}",
            words,
            weights,
            subtitle="Each word's probability in the topic",
            value_labels=[f"{weight:.1%}" for weight in weights],
        )
        pictures = [
            Picture("topic.png", f"Bars of topic {number}'s likeliest words: {', '.join(words)}", draw)
        ]
        split = groups(self.corpus, by) if by else timeline(self.corpus)
        if by or split.by == "period":
            pictures.append(_course_picture(number, split, self._shares(split)[:, index].tolist()))
        write = [Button("Write about it", "generate", {"topic": number}, "primary")]
        return Reply(
            _listed(words),
            title=f"Topic {number} of {len(model)} · {self._figures(index)}",
            fields=[
                Field("Typical passages", joined([_quoted(quote) for quote in quotes], "\n\n"), inline=False)
            ]
            * bool(quotes),
            footer=self._footer(self.corpus.label),
            pictures=pictures,
            buttons=[
                *(
                    Button(label, "topics", self._options(topic=other), disabled=not 1 <= other <= len(model))
                    for label, other in (("Previous", number - 1), ("Next", number + 1))
                ),
                self._button("All topics"),
                *(write if self.corpus_name is None else []),
            ],
            data=self._data(topic=number, words=words, probabilities=weights, typical=quotes),
            replace=True,
        )

    def about(self, text: str) -> Reply:
        from lm.stats.summary import largest

        mixture, words, labels = self.model.topics_of(text), self.model.telling_words(), self._labels()
        main = [index for index in largest(mixture, 5).tolist() if mixture[index] >= min(0.05, mixture.max())]
        shares = [f"{mixture[index]:.0%}" for index in main]
        draw = partial(
            bar_chart,
            "What the text is about",
            [labels[index] for index in main],
            mixture[main].tolist(),
            value_labels=shares,
        )
        alt = "Bars of the text's topics: " + "; ".join(
            f"{labels[i]} {share}" for i, share in zip(main, shares, strict=True)
        )
        known = list(dict.fromkeys(self.model.known_words(text)))
        return Reply(
            ["Judged by: ", literal(shortened(", ".join(known), 300))],
            title=f"What the text is about, among {counted(len(self.model), 'topic')}",
            fields=[
                Field(f"Topic {i + 1} · {share}", _listed(words[i]), inline=False)
                for i, share in zip(main, shares, strict=True)
            ],
            footer=self._footer(self.corpus.label),
            pictures=[Picture("text-topics.png", alt, draw)],
            buttons=[self._button(f"Open topic {index + 1}", topic=index + 1) for index in main[:3]],
            data=self._data(mixture=mixture, known_words=known),
        )

    def split(self, split: Groups, page_number: int) -> Reply:
        import numpy as np

        page = Page(page_number, _GROUPS_PER_PAGE, len(split.names))
        shares, words = self._shares(split), self.model.telling_words(2)
        names, shown = split.names[page.span], shares[page.span]
        peaks = [split.names[row] for row in np.nan_to_num(shares).argmax(axis=0)]
        rows = [
            [str(i + 1), shortened(" ".join(words[i]), 22), shortened(peak, 16)]
            for i, peak in enumerate(peaks)
        ]
        title = f"Topics {_SPLIT.get(split.by, f'by {split.by}')}"
        draw = partial(
            heatmap,
            title,
            self._labels(),
            names,
            shown.T.tolist(),
            subtitle="Each topic is brightest where its share is highest",
            percent=True,
            ordered=split.ordered,
        )
        alt = f"{title}. Each is strongest in: " + "; ".join(f"{row[1]}, {row[2]}" for row in rows)
        return Reply(
            title=f"{title} in {self.corpus.label}",
            tables=[Table(["#", "Topic", "Peak"], rows)],
            footer=self._footer(page.footer),
            pictures=[Picture(f"topics-by-{split.by}.png", alt, draw)],
            buttons=[self._button("All topics"), *page.buttons("topics", self._options(by=split.by))],
            data=self._data(by=split.by, groups=split.names, group_shares=shares),
            replace=True,
        )

    def _shares(self, split: Groups) -> Floats:
        return self.model.shares_by(split.of_document[self.model.passages.first_documents], len(split.names))

    def _quotes(self, index: int, count: int, longest: int) -> list[str]:
        """Typical sentences whose documents are still in the store."""
        from lm.topics.examples import typical_sentences

        encoded = self.model.passages.corpus
        sentences = self.corpus.derived(
            ("typical", self.choice, index), lambda _: typical_sentences(self.model, index, 6)
        )
        documents = encoded.document_of(encoded.sentence_offsets[sentences])
        kept = [
            sentence for sentence, still in zip(sentences, self.corpus.quote(documents), strict=True) if still
        ]
        return [
            shortened(encoded.text(encoded.sentence(sentence)[:longest]), longest)
            for sentence in kept[:count]
        ]

    def _labels(self) -> list[str]:
        return [f"{index}. {', '.join(words)}" for index, words in enumerate(self.model.telling_words(3), 1)]

    def _figures(self, index: int) -> str:
        return f"{self.model.shares[index]:.0%} · coherence {self.model.coherence[index]:.2f}"

    def _footer(self, *parts: str) -> str:
        return " · ".join(filter(None, [*parts, f"method={self.choice.method} seed={self.choice.seed}"]))

    def _options(self, **more: Any) -> dict[str, Any]:
        defaults = TopicChoice()._asdict()
        unusual = {name: value for name, value in self.choice._asdict().items() if value != defaults[name]}
        return {**unusual, "corpus": self.corpus_name, **more}

    def _button(self, label: str, **more: Any) -> Button:
        return Button(label, "topics", self._options(**more))

    def _data(self, **more: Any) -> dict[str, Any]:
        model = self.model
        figures = {"topics": model.telling_words(), "shares": model.shares, "coherence": model.coherence}
        return {**figures, "seed": self.choice.seed, "method": self.choice.method, **more}


def _listed(words: list[str]) -> Text:
    return literal(shortened(", ".join(words), 160))


def _quoted(passage: str) -> list[Text]:
    return [italic(passage)] if passage else []


def _course_picture(number: int, split: Groups, shares: list[float]) -> Picture:
    title = f"Topic {number} {_SPLIT.get(split.by, f'by {split.by}')}"
    filled = [(share, place) for place, share in enumerate(shares) if share >= 0]
    strongest = sorted(filled, reverse=True)[:15]
    if split.ordered:
        line = Line("", [place for _, place in filled], [share for share, _ in filled])
        draw = partial(
            line_chart,
            title,
            [line],
            subtitle="Its share of the content words",
            x_names=split.names,
            percent=True,
            from_zero=True,
        )
    else:
        draw = partial(
            bar_chart,
            title,
            [split.names[place] for _, place in strongest],
            [share for share, _ in strongest],
            subtitle="Its share of the content words",
            value_labels=[f"{share:.0%}" for share, _ in strongest],
        )
    alt = f"{title}, strongest in " + ", ".join(
        f"{split.names[place]} ({share:.0%})" for share, place in strongest[:5]
    )
    return Picture(f"topic-by-{split.by}.png", alt, draw)
