"""What a handler is given beside its options."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from bot.commands.caller import Caller
from bot.commands.text import Text
from bot.progress import Progress, no_progress

if TYPE_CHECKING:
    from bot.commands.app import App
    from bot.commands.preferences import Preferences
    from bot.corpora.corpus import ChannelCorpus


@dataclass
class Context:
    app: App
    caller: Caller
    progress: Progress = no_progress
    notes: list[Text] = field(default_factory=list)  # Added to the reply's own.

    @cached_property
    def corpus(self) -> ChannelCorpus:
        """The channel's corpus. If that is the starter corpus, the reply says so."""
        corpus = self.app.corpora.of(self.caller.channel_id)
        if corpus.is_starter:
            self.notes.append(
                "This channel has no text yet, so this is from the starter corpus, Python's manual. "
                "Try `!corpus add shakespeare`, or see `!corpus library`."
            )
        return corpus

    @cached_property
    def settled_corpus(self) -> ChannelCorpus:
        """`corpus`, for figures that may lag some minutes behind chat while the bot is busy."""
        return self.app.corpora.settled(self.caller.channel_id, self.corpus)

    @cached_property
    def preferences(self) -> Preferences:
        return self.app.preferences.of(self.caller.server_id, self.caller.channel_id)

    @property
    def is_server_moderator(self) -> bool:
        return self.caller.manages_server or self.preferences.role in self.caller.role_ids

    @property
    def is_moderator(self) -> bool:
        return self.caller.manages_channel or self.is_server_moderator
