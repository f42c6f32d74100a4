"""What the bot said, and when."""

import asyncio
import re
import time
from dataclasses import dataclass, field

from tests.support.waiting import PATIENCE


@dataclass
class Post:
    """A message that the bot sent, or an edit of one."""

    message: dict  # The whole message after this request.
    request: dict  # What the bot asked for, such as `allowed_mentions`.
    files: dict[str, bytes]
    edit: bool
    time: float = field(default_factory=time.perf_counter)

    @property
    def text(self):
        """Everything that a member would read."""
        parts = [self.message["content"]]
        for embed in self.message["embeds"]:
            parts += [embed.get("title"), embed.get("description")]
            parts += [f"{each['name']}: {each['value']}" for each in embed.get("fields", ())]
            parts.append(embed.get("footer", {}).get("text"))
        return "\n".join(filter(None, parts))

    @property
    def buttons(self):
        """Each button's label and custom id."""
        rows = self.message.get("components", ())
        return {button.get("label"): button.get("custom_id") for row in rows for button in row["components"]}


@dataclass
class Exchange:
    """A member's message, slash command or click, and the bot's answers. Times are `perf_counter`'s."""

    id: int
    channel: int
    sent: float = field(default_factory=time.perf_counter)
    acknowledged: float | None = None  # An interaction's first response.
    original: int | None = None  # The id of an interaction's own message.
    posts: list[Post] = field(default_factory=list)
    _changed: asyncio.Event = field(default_factory=asyncio.Event, repr=False)

    def add(self, post):
        self.posts.append(post)
        self._changed.set()

    async def reply(self, wanted="", patience=PATIENCE):
        """The first post whose text has the regular expression, or that the function accepts."""
        accepts = wanted if callable(wanted) else lambda post: re.search(wanted, post.text)
        try:
            async with asyncio.timeout(patience):
                while not (post := next(filter(accepts, self.posts), None)):
                    self._changed.clear()
                    await self._changed.wait()
        except TimeoutError:
            raise TimeoutError(f"No reply with {wanted!r} in {[post.text for post in self.posts]}") from None
        return post
