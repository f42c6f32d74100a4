"""Waiting for something that happens in another thread or process."""

import asyncio
import time

import psutil

PATIENCE = 120  # Seconds. Only a failing test waits this long; a first run may be compiling kernels.


def until(condition, patience=PATIENCE):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("The condition never held")
        time.sleep(0.02)
    return value


async def eventually(condition, patience=PATIENCE):
    """`until` for a test that shares its event loop with the stand-in."""
    async with asyncio.timeout(patience):
        while not (value := condition()):
            await asyncio.sleep(0.02)
    return value


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
