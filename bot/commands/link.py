"""What commands need from Discord besides sending, and the app's writer of heard messages."""

from typing import NamedTuple, Protocol

from bot.commands.app import App
from bot.commands.caller import Caller
from bot.corpora.audience import Audience
from bot.corpora.hearing import Scribe, Sighting
from bot.corpora.importing import Room
from lm.errors import Refusal

CATCH_UP_SECONDS = 0.5
WHAT_WORKS = "A file given to `/corpus add` and the corpora in `!corpus library` work."


class Page(NamedTuple):
    """Up to a hundred messages, newest first."""

    sightings: list[Sighting]
    is_last: bool


class Link(Protocol):
    """Call it from a worker thread."""

    def audience(self, server_id: int, channel_id: int) -> Audience | None:
        """None if the server has no such channel, or the bot cannot tell."""

    def may_view(self, caller: Caller, channel_id: int) -> bool: ...

    def is_public_thread(self, place_id: int) -> bool:
        """False if the bot cannot tell."""

    def history(self, channel_id: int, before_id: int | None) -> Page:
        """Earlier messages, or a Refusal that names the missing permission."""


class LinkHolder:
    def __init__(self, app: App) -> None:
        self.link: Link | None = None  # Set by the Discord client.


def link_to_discord(app: App, purpose: str) -> Link:
    if link := app.service(LinkHolder).link:
        return link
    raise Refusal(f"{purpose}, so it works only in Discord. Run it in the channel itself.")


def refuse_private_thread(app: App, caller: Caller) -> None:
    """What is added in a thread belongs to its parent, which more people may see."""
    link = app.service(LinkHolder).link
    if link and caller.place_id != caller.channel_id and not link.is_public_thread(caller.place_id):
        raise Refusal(
            "This thread is private, but all who see its channel could read the file's text, so nothing was "
            "added. Use the slash command in the channel itself, or in a private channel."
        )


def scribe(app: App) -> Scribe:
    return app.service(_start_scribe)


def _start_scribe(app: App) -> Scribe:
    writer = Scribe(app.store, Room.of(app.settings), app.settings.learn_from_messages)
    app.corpora.catch_up = lambda: writer.wait(CATCH_UP_SECONDS)
    return writer


def require_learning(app: App, attempt: str) -> None:
    if not app.settings.learn_from_messages:
        raise Refusal(
            f"{attempt} Discord's policy allows learning from messages only with its permission, and this "
            f"bot's operator has not set CHATTERGRAM_LEARN_FROM_MESSAGES. {WHAT_WORKS}"
        )
