import asyncio
import threading
from contextlib import ExitStack
from dataclasses import replace

import pytest

from bot.discord import gate
from tests.support.chat import MODERATOR


def test_a_flooding_member_is_told_once_and_others_pass():
    door, told = gate.Gate(), []
    for _ in range(gate.MEMBER_BURST + 10):
        try:
            with door.admitted(MODERATOR):
                pass
        except gate.Busy as busy:
            told.append(busy.repeated)
    assert told[:2] == [False, True]
    with door.admitted(replace(MODERATOR, user_id=2)):
        pass


def test_a_full_server_is_busy_and_others_are_not():
    door = gate.Gate()
    with ExitStack() as held:
        for user_id in range(gate.SERVER_PENDING):
            held.enter_context(door.admitted(replace(MODERATOR, user_id=user_id)))
        with pytest.raises(gate.Busy, match="busy"):
            held.enter_context(door.admitted(replace(MODERATOR, user_id=-1)))
        held.enter_context(door.admitted(replace(MODERATOR, user_id=-1, server_id=2)))


@pytest.mark.parametrize(("flooders", "bystander"), [(1, {"user_id": -1}), (50, {"server_id": 2})])
async def test_no_member_or_server_holds_every_thread(flooders, bystander):
    door, release = gate.Gate(), threading.Event()
    callers = [replace(MODERATOR, user_id=1 + index % flooders) for index in range(gate.QUICK_THREADS * 2)]
    stuck = [asyncio.create_task(door.run(caller, release.wait)) for caller in callers]
    await asyncio.sleep(0)
    try:
        assert await asyncio.wait_for(door.run(replace(MODERATOR, **bystander), lambda: 5), 30) == 5
    finally:
        release.set()
    await asyncio.gather(*stuck)


def test_a_burst_of_quick_commands_ends_idleness_at_once():
    door, idle = gate.Gate(), []
    with ExitStack() as held:
        for user_id, slow in enumerate([True, True, True, False, False, False]):
            held.enter_context(door.admitted(replace(MODERATOR, user_id=user_id), slow))
            idle.append(door.is_idle())
    assert (idle, door.is_idle()) == ([True] * 5 + [False], True)
