"""What contests need from Discord besides posting in channels."""

from typing import Protocol

from bot.commands.app import App
from bot.commands.reply import Reply


class Classroom(Protocol):
    """Call it from a worker thread."""

    def is_connected(self) -> bool:
        """Whether students' commands reach the bot."""

    def admits(self, member_id: int, channel_id: int) -> bool:
        """Whether the member can see the channel. It may take a request to Discord."""

    def tell(self, member_id: int, reply: Reply) -> None:
        """Send a direct message, if the member takes them."""


class ClassroomHolder:
    def __init__(self, app: App) -> None:
        self.classroom: Classroom | None = None  # Set by the Discord client.


def classroom_of(app: App) -> Classroom | None:
    return app.service(ClassroomHolder).classroom
