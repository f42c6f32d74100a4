"""!topics: what a corpus is about."""

from bot.commands import current_topics
from bot.commands.context import Context
from bot.commands.options import Choice, Integer, Prose, UsageError
from bot.commands.paging import PAGE
from bot.commands.reply import Reply
from bot.commands.spec import command
from bot.commands.study import BY, CORPUS, chosen_corpus
from bot.commands.topic_replies import TopicReplies
from bot.corpora.groups import groups
from bot.corpora.topics import topic_model
from bot.store.topic_choices import TopicChoice

MOST_TOPICS = 50


@command(
    "topics",
    "Find what the corpus is about, with latent Dirichlet allocation",
    Integer(
        "number",
        "How many topics; by default as many as coherence suggests",
        low=1,
        high=MOST_TOPICS,
        position="word",
    ),
    Prose("text", "A text, to see which topics it is about", position="rest", longest=100_000),
    Integer("topic", "Open this topic", low=1, high=MOST_TOPICS),
    BY,
    Choice("method", "The fast LDA (the default) or scikit-learn's", choices=("fast", "sklearn")),
    Integer("seed", "Another seed gives other topics", low=0, high=2**32 - 1),
    CORPUS,
    PAGE,
    section="Learn",
    examples=[
        "topics",
        "topics 5",
        "topics topic=2",
        "topics by=part",
        "topics raise an exception in a function",
    ],
    details="`topic=`, `by=` and a text refer to the topics that the channel last listed, as does "
    "`!generate topic=2`. Coherence runs from -1 to 1: above 0, a topic's words do keep company.",
    slow=True,
)
def topics(
    context: Context,
    number: int | None,
    text: str | None,
    topic: int | None,
    by: str | None,
    method: str | None,
    seed: int | None,
    corpus: str | None,
    page: int,
) -> Reply:
    if text and (topic or by):
        raise UsageError("A text goes with neither `topic=` nor `by=`. Ask for one at a time.")
    source = chosen_corpus(context, corpus)
    listing = not (text or topic or by)
    choice = TopicChoice(number, seed or 0, method or "fast")
    if not listing and corpus is None and (number, seed, method) == (None, None, None):
        choice = current_topics.current_choice(context)
    context.progress("Finding topics", None)
    model = topic_model(source, choice)
    view = TopicReplies(source, corpus, choice._replace(number=len(model)), model)

    if topic and corpus is None:
        reply = view.single(topic, current_topics.topic_index(context, choice, model, topic), by)
    elif topic:
        current_topics.check_topic(model, topic)
        reply = view.single(topic, topic - 1, by)
    elif by:
        reply = view.split(groups(source, by), page)
    else:
        reply = view.about(text) if text else view.overview(page, chosen=number is None)
    if corpus is None and not (text and number):  # The 3 of `3 blind mice` renumbers nothing.
        current_topics.remember(context, view.choice, None if topic else model)
    return reply
