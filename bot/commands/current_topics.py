"""The topics that a channel last asked for, so that `topic=3` means the third of those."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bot.commands.context import Context
from bot.commands.text import counted
from bot.corpora.topics import TopicCorpus, topic_model
from bot.store import topic_choices
from bot.store.topic_choices import TopicChoice
from lm.errors import Refusal

if TYPE_CHECKING:
    from bot.commands.app import App
    from lm.topics.model import TopicModel


@dataclass
class _Shown:
    """By channel: the choice and the words last listed. Chat moves on, and a refit may reorder the topics."""

    app: App
    lists: dict[int, tuple[tuple[int, TopicChoice], list[list[int]]]] = field(default_factory=dict)


def current_choice(context: Context) -> TopicChoice:
    with context.app.store.read() as db:
        return topic_choices.get(db, context.caller.channel_id, _sources(context)) or TopicChoice()


def remember(context: Context, choice: TopicChoice, listed: TopicModel | None = None) -> None:
    """Make these the channel's current topics. `listed` is the model, if the reply numbers its topics."""
    caller, app = context.caller, context.app
    if choice != current_choice(context):
        app.register(caller.server_id, caller.channel_id)
        with app.store.write() as db:
            topic_choices.put(db, caller.channel_id, _sources(context), choice)
    if listed is not None:
        hashes = [list(map(hash, words)) for words in listed.top_words()]  # No text outlives an erasure.
        app.service(_Shown).lists[caller.channel_id] = (_sources(context), choice), hashes


def topic_index(context: Context, choice: TopicChoice, model: TopicModel, topic: int) -> int:
    """The model's topic that is most like the one that was listed under this number, counted from 1."""
    check_topic(model, topic)
    key, listed = context.app.service(_Shown).lists.get(context.caller.channel_id, (None, []))
    if key != (_sources(context), choice._replace(number=len(model))):
        return topic - 1
    shared = [len(set(map(hash, words)) & set(listed[topic - 1])) for words in model.top_words()]
    return topic - 1 if shared[topic - 1] == max(shared) else shared.index(max(shared))


def check_topic(model: TopicModel, topic: int) -> None:
    if topic > len(model):
        raise Refusal(
            f"There is no topic {topic} among {counted(len(model), 'topic')}. `!topics` lists them."
        )


def topic_corpus(context: Context, topic: int) -> tuple[TopicCorpus, str]:
    """The sentences about one of the channel's current topics, counted from 1, and a label for it."""
    choice = current_choice(context)
    model = topic_model(context.corpus, choice)
    index = topic_index(context, choice, model, topic)
    label = f"{context.corpus.label}, topic {topic} ({', '.join(model.top_words(3)[index])})"
    return TopicCorpus(context.corpus, choice, index), label


def _sources(context: Context) -> int:
    return zlib.crc32(" ".join(context.corpus.edition.digests).encode())
