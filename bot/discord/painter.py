"""Draws replies' pictures in another process, since matplotlib holds the interpreter lock while it draws."""

import asyncio
import dataclasses
import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from functools import partial

import psutil
from loky import ProcessPoolExecutor
from loky.backend.context import LokyContext

from bot.commands.reply import Reply
from bot.jobs.local import BLANK_SECRETS, belong_to

IDLE_SECONDS = 600  # Then the process ends, until the next picture.


def _start_drawing(parent_id: int) -> None:
    """Below the bot, so that text replies come first, and above training."""
    belong_to(parent_id)
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 4))


def _drawing_process() -> Executor:
    return ProcessPoolExecutor(
        1,
        context=LokyContext(),
        timeout=IDLE_SECONDS,
        initializer=_start_drawing,
        initargs=(os.getpid(),),
        env=BLANK_SECRETS,
    )


class Painter:
    def __init__(self, executor: Executor | None = None) -> None:
        self._executor = executor or _drawing_process()
        self._courier = ThreadPoolExecutor(1, "painter")  # Starting a process would stall the event loop.

    async def painted(self, reply: Reply) -> Reply:
        """The same reply with its pictures already drawn."""
        pictures = []
        for picture in reply.pictures:
            png = await asyncio.get_running_loop().run_in_executor(self._courier, self._draw, picture.draw)
            pictures.append(dataclasses.replace(picture, draw=partial(bytes, png)))
        follow_up = await self.painted(reply.follow_up) if reply.follow_up else None
        return dataclasses.replace(reply, pictures=pictures, follow_up=follow_up)

    def _draw(self, draw: Callable[[], bytes]) -> bytes:
        try:
            return self._executor.submit(draw).result()
        except BrokenExecutor:
            self._executor = _drawing_process()
            return self._executor.submit(draw).result()
