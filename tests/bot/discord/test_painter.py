import os
from functools import partial

import psutil

from bot.commands.reply import Picture, Reply
from bot.discord.painter import Painter


async def test_one_other_process_draws_and_a_dead_one_is_replaced():
    painter, reply = Painter(), Reply(pictures=[Picture("a.png", "", partial(lambda: b"%d" % os.getpid()))])

    async def drawn_by():
        return int((await painter.painted(reply)).pictures[0].draw())

    first = await drawn_by()
    assert await drawn_by() == first != os.getpid()
    psutil.Process(first).kill()
    assert await drawn_by() not in (first, os.getpid())
