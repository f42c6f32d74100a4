"""`reply`: what the bot says when it is spoken to, or chimes in."""

from bot.commands.context import Context
from bot.commands.options import Integer, Prose
from bot.commands.reply import Reply
from bot.commands.spec import command
from bot.commands.text import literal
from bot.corpora.conversation import conversation


@command(
    "reply",
    "Get an answer in the corpus's voice",
    Prose("text", "What to say to the bot", "", position="rest"),
    Integer("seed", "The same seed gives the same answer", low=0, high=2**32 - 1),
    section="Play",
    examples=["reply what do you think about love?"],
    details="Mentioning the bot or replying to it does the same. The answer is built around the most "
    "informative of your words that the corpus has, and is never a copy of the corpus.",
)
def reply(context: Context, text: str, seed: int | None = None) -> Reply:
    answer = conversation(context.corpus).answer(text or context.caller.replied_text, seed)
    return Reply(
        literal(answer.text),
        conversational=True,
        data={"text": answer.text, "keyword": answer.keyword, "seed": answer.seed},
    )
