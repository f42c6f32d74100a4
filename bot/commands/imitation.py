"""The one gate through which a model can be fitted on a single member's words."""

from bot.commands.context import Context
from bot.commands.link import require_learning
from bot.corpora.corpus import ChannelCorpus
from bot.store import privacy
from lm.errors import Refusal

FEWEST_MESSAGES = 10


def member_corpus(context: Context, member_id: int) -> tuple[ChannelCorpus, str]:
    """The member's lines in this channel's corpus, and the label that generated text must carry."""
    app, caller = context.app, context.caller
    require_learning(app, "The bot cannot imitate members.")
    with app.store.read() as db:
        allowed = caller.server_id in privacy.imitable_in(db, member_id)
    if not allowed:
        who = "You have" if member_id == caller.user_id else "That member has"
        raise Refusal(
            f"{who} not opted in to being imitated in this server. `!privacy imitation on` opts in."
        )
    whole = app.corpora.of(caller.channel_id)
    corpus = whole.part([source for source in whole.sources if source.kind != "library"], member_id)
    count = sum(source.documents for source in corpus.sources)
    if count < FEWEST_MESSAGES:
        raise Refusal(
            f"This channel's corpus has too little by that member to imitate: it takes {FEWEST_MESSAGES} "
            "messages. Try again when they have written more."
        )
    (latest,) = corpus.quote([count - 1])
    name = (latest and latest.author_name) or "a member"
    return corpus, f"Generated in the style of {name}, who never wrote this"
