"""The models with which a corpus answers messages."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bot.corpora import models
from bot.corpora.corpus import ChannelCorpus

if TYPE_CHECKING:
    from lm.conversation import Conversation


def conversation(corpus: ChannelCorpus) -> Conversation:
    def build(this: ChannelCorpus) -> Conversation:
        from lm.conversation import Conversation

        return Conversation(this.encoded(), models.ngram(this, models.ModelChoice()))

    return corpus.derived("conversation", build, keep_warm=True)
