"""A corpus's topic models, and the text from which to write about one topic."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from bot.corpora.cache import Value, size_of
from bot.corpora.corpus import ChannelCorpus
from bot.store.topic_choices import TopicChoice

if TYPE_CHECKING:
    from lm.text import Corpus
    from lm.topics.model import TopicModel
    from lm.topics.passages import Passages


def topic_model(corpus: ChannelCorpus, choice: TopicChoice) -> TopicModel:
    from lm.topics.model import TopicModel

    def fit(this: ChannelCorpus) -> TopicModel:
        model = TopicModel.from_passages(this.derived("passages", _passages), *choice)
        if choice.number is None:  # Buttons ask for the same model by its number.
            this.derived(("topics", choice._replace(number=len(model))), lambda _: model)
        return model

    return corpus.derived(("topics", choice), fit)


class TopicCorpus(ChannelCorpus):
    """The sentences about one topic, to fit language models on. They have no columns and cannot be quoted."""

    def __init__(self, whole: ChannelCorpus, choice: TopicChoice, topic: int) -> None:
        vars(self).update(vars(whole))
        self._whole, self._choice, self._topic = whole, choice, topic

    def derived(
        self,
        name: Hashable,
        build: Callable[[ChannelCorpus], Value],
        *,
        size: Callable[[Value], int] = size_of,
        keep_warm: bool = False,
    ) -> Value:
        return self._whole.derived((self._choice, self._topic, name), lambda _: build(self), size=size)

    def encoded(self, tokenizer: str = "word") -> Corpus:
        from lm.topics.examples import text_about

        if tokenizer != "word":
            return super().encoded(tokenizer)
        return self.derived(
            "sentences", lambda _: text_about(topic_model(self._whole, self._choice), self._topic)
        )

    def texts(self) -> list[str]:
        sentences = self.encoded()
        return [sentences.text(sentences.sentence(index)) for index in range(sentences.sentence_count)]


def _passages(corpus: ChannelCorpus) -> Passages:
    from lm.topics.passages import find_passages

    works = list(zip(*map(corpus.column, ("source", "title", "category")), strict=True))
    return find_passages(
        corpus.encoded(), works=works, times=corpus.column("time"), authors=corpus.column("author_name")
    )
