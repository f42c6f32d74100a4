"""`reply`: what the bot says when it is spoken to, or chimes in."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bot.commands.context import Context
from bot.commands.options import Integer, String
from bot.commands.reply import Reply
from bot.commands.spec import command
from bot.commands.text import literal
from bot.corpora import models
from bot.corpora.corpus import ChannelCorpus

if TYPE_CHECKING:
    from lm.conversation import Conversation


def _conversation(corpus: ChannelCorpus) -> Conversation:
    from lm.conversation import Conversation

    return Conversation(corpus.encoded(), models.ngram(corpus, models.ModelChoice()))


@command(
    "reply",
    "Get an answer in the corpus's voice",
    String("text", "What to say to the bot", "", position="rest"),
    Integer("seed", "The same seed gives the same answer", low=0, high=2**32 - 1),
    section="Play",
    examples=["reply what do you think about love?"],
    details="Mentioning the bot or replying to it does the same. The answer is built around the most "
    "informative of your words that the corpus has, and is never a copy of the corpus.",
)
def reply(context: Context, text: str, seed: int | None = None) -> Reply:
    conversation = context.corpus.derived("conversation", _conversation, keep_warm=True)
    answer = conversation.answer(text or context.caller.replied_text, seed)
    return Reply(
        literal(answer.text),
        conversational=True,
        data={"text": answer.text, "keyword": answer.keyword, "seed": answer.seed},
    )
