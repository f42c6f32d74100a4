"""Who runs a command, where, and by which route."""

import time
from dataclasses import dataclass, field
from typing import Literal

Route = Literal["message", "slash", "button", "terminal"]


@dataclass(frozen=True)
class Caller:
    server_id: int  # A direct-message channel is a server of its own.
    channel_id: int  # Whose corpus answers: for a thread, its parent.
    place_id: int  # Where the reply goes: the channel or the thread.
    user_id: int
    user_name: str
    route: Route
    manages_channel: bool = False
    manages_server: bool = False
    role_ids: frozenset[int] = frozenset()
    is_direct: bool = False
    age_restricted: bool = False
    sent_at: float = field(default_factory=time.time)  # By Discord's clock, however late it is handled.
    replied_text: str = ""  # The text of the message that the command replies to.

    @property
    def unseen(self) -> bool:
        """Whether others could not see what the caller typed and attached."""
        return self.route != "message" or self.is_direct
