"""What the commands that describe a corpus share: choosing it, its content words, and finding phrases."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import TYPE_CHECKING

from bot.commands.context import Context
from bot.commands.options import Choice, String, nearest
from bot.commands.text import Text, joined, literal, shortened
from bot.corpora import library
from bot.corpora.corpus import ChannelCorpus
from bot.corpora.groups import GROUPINGS
from lm.errors import Refusal

if TYPE_CHECKING:
    from lm.arrays import Flags
    from lm.stats.search import Matches

_MENTION = re.compile(r"<@!?\d+>")


def corpus_names(context: Context, typed: str) -> Iterable[str]:
    return [*(source.name for source in context.corpus.sources), *library.complete(typed)]


CORPUS = String(
    "corpus", "One source or a library corpus, in place of the channel's", complete=corpus_names, longest=200
)
BY = Choice(
    "by",
    "How to split the corpus",
    choices=GROUPINGS,
    aliases={
        **dict.fromkeys(("genre", "language"), "category"),
        **dict.fromkeys(("time", "date", "year", "decade", "month"), "period"),
        "work": "title",
        "file": "source",
    },
)


def chosen_corpus(context: Context, name: str | None) -> ChannelCorpus:
    if name is None:
        return context.settled_corpus
    return context.app.corpora.named(context.caller.channel_id, name, context.progress)


def content_words(corpus: ChannelCorpus, *, phrases: bool = False) -> Flags:
    """Which forms of the corpus's lexicon are neither stop words nor names."""
    from lm.stats.content import content_forms

    return corpus.derived(
        ("content", phrases),
        lambda this: content_forms(this.encoded(), this.column("author_name"), phrases=phrases),
    )


def refuse_members(corpus: ChannelCorpus, phrase: str) -> None:
    """Refuse a phrase that is a member's name, give or take stop words: its figures would be about them."""
    from lm.stats.lexicon import lexicon_of
    from lm.stats.search import prefix_of
    from lm.text import fold

    named = False
    if corpus.has_messages:
        names, stop = corpus.derived("names", _names_and_stop_words)
        words = {fold(word.strip("@*")).removesuffix("'s") for word in phrase.split()} - stop
        named = bool(words) and words <= names
        if prefix := prefix_of(phrase):
            lexicon = lexicon_of(corpus.encoded())
            counts = lexicon.counts * lexicon.beginning(prefix)
            named |= bool(2 * counts[lexicon.flags(names)].sum() > counts.sum())
    if named or _MENTION.search(phrase):
        raise Refusal("That names a member, and the bot gives no statistics on members. Try another word.")


def _names_and_stop_words(corpus: ChannelCorpus) -> tuple[set[str], frozenset[str]]:
    from lm.stats.content import author_forms, stop_words
    from lm.stats.lexicon import lexicon_of

    lexicon = lexicon_of(corpus.encoded())
    return set(
        compress(lexicon.forms, author_forms(corpus.encoded(), corpus.column("author_name")))
    ), stop_words(lexicon)


def occurrences(corpus: ChannelCorpus, phrase: str) -> Matches:
    """Where a phrase is; quotation marks typed around it are not part of it."""
    from lm.stats.search import find

    phrase = phrase.strip('"“”') or phrase
    refuse_members(corpus, phrase)
    return find(corpus.encoded(), phrase)


def look_up(corpus: ChannelCorpus, phrase: str) -> tuple[Matches, str]:
    """The occurrences, and the phrase that has them: `to be or not` finds `to be, or not`."""
    from lm.stats.search import repunctuated
    from lm.text.corpus import join_tokens

    matches = occurrences(corpus, phrase)
    if not matches and (other := repunctuated(corpus.encoded(), phrase)):
        refuse_members(corpus, " ".join(word for word in other.words if any(map(str.isalnum, word))))
        return other, join_tokens(other.words, "word")
    return matches, phrase


def absence(corpus: ChannelCorpus, phrase: str) -> Text:
    """Says that a phrase does not occur, with the nearest content word if it may be misspelt."""
    from lm.stats.lexicon import lexicon_of
    from lm.stats.summary import most_common_forms
    from lm.text import fold

    near = None
    if not all(fold(word) in lexicon_of(corpus.encoded()).index for word in phrase.split()):
        common = most_common_forms(corpus.encoded(), 5000, content_words(corpus))
        near = nearest(phrase, (form for form, _ in common), 0.8)
    hint: Text = [" Did you mean “", literal(near), "”?"] if near else ""
    return ["“", literal(shortened(phrase, 100)), "” does not occur in ", literal(corpus.label), ".", hint]


def with_counts(items: Sequence[tuple[str, int]]) -> Text:
    return joined([literal(f"{shortened(word, 40)} ({count:,})") for word, count in items], ", ") or "none"
