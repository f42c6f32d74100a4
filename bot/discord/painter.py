"""Draws replies' pictures away from the event loop."""

import asyncio
import dataclasses
import os
from concurrent.futures import Executor
from functools import partial

from loky import get_reusable_executor
from loky.backend.context import LokyContext

from bot.commands.reply import Reply
from bot.jobs.local import BLANK_SECRETS, belong_to

IDLE_SECONDS = 600


def drawing_process() -> Executor:
    """Matplotlib holds the interpreter lock while it draws, so it gets a process. A dead one is replaced."""

    return get_reusable_executor(
        1,
        context=LokyContext(),
        timeout=IDLE_SECONDS,
        initializer=belong_to,
        initargs=(os.getpid(),),
        env=BLANK_SECRETS,
    )


class Painter:
    def __init__(self, executor: Executor | None = None) -> None:
        self._executor = executor

    async def painted(self, reply: Reply) -> Reply:
        """The same reply with its pictures already drawn."""
        pictures = []
        for picture in reply.pictures:
            png = await asyncio.get_running_loop().run_in_executor(
                self._executor or drawing_process(), picture.draw
            )
            pictures.append(dataclasses.replace(picture, draw=partial(bytes, png)))
        follow_up = await self.painted(reply.follow_up) if reply.follow_up else None
        return dataclasses.replace(reply, pictures=pictures, follow_up=follow_up)
