"""A class that submits just before the deadline, to the real process, which is killed halfway."""

import asyncio
import contextlib
import random
import re
import time
from dataclasses import dataclass

from bot.store.contests import contests, entries
from bot.store.database import Store
from tests.support.standin import MEMBER, BotProcess, StandIn
from tests.support.standin.process import DATA_KEY
from tests.support.waiting import eventually

PATIENCE = 600
RECEIPT = r"rush: entry (\d+)"


@dataclass
class Audit:
    acknowledged: int
    resent: int  # Students who got no answer, because of the kill, and tried again.
    unscored_at_kill: int
    lost: int  # Acknowledged, and then not stored as that student's or not scored.
    repeated: int  # Stored or scored more than once.
    late: int
    on_board: int
    extension: float  # Seconds, as are the rest.
    outage: float
    slowest_receipt: float
    settling: float  # From the last entry's sending to the last score.


def recipe(draw):
    """Orders 2 to 5 with six smoothers, and parameters that hardly ever repeat."""
    smoothing = draw.choice(
        ["kneser-ney"] * 4 + ["absolute", "laplace", "witten-bell", "good-turing", "interpolation"]
    )
    options = {"order": draw.randint(2, 5), "smoothing": smoothing}
    if parameter := {"kneser-ney": "discount", "absolute": "discount", "laplace": "k"}.get(smoothing):
        options[parameter] = round(draw.uniform(0.3, 0.99), 4)
    return options


class Rush:
    def __init__(self, discord):
        self.discord = discord
        self.back = asyncio.Event()
        self.receipts, self.waits, self.resent, self.last_sent = {}, [], 0, 0.0

    async def student(self, member_id, delay, options):
        await asyncio.sleep(delay)
        while member_id not in self.receipts:
            is_last_try, self.last_sent = self.back.is_set(), time.time()
            exchange = self.discord.slash("submit", author=member_id, **options)
            answer = asyncio.ensure_future(exchange.reply(RECEIPT, PATIENCE))
            if not is_last_try:
                back = asyncio.ensure_future(self.back.wait())
                await asyncio.wait([answer, back], return_when=asyncio.FIRST_COMPLETED)
                back.cancel()
                if not answer.done():
                    answer.cancel()
                    self.resent += 1
                    continue
            post = await answer
            self.receipts[member_id] = int(re.search(RECEIPT, post.text)[1])
            self.waits.append(post.time - exchange.sent)


async def rush(folder, text, students, seconds, spread):
    """The deadline is `seconds` away, and the entries come within the first `spread` of them."""
    async with StandIn() as discord, contextlib.AsyncExitStack() as stack:
        bot = await stack.enter_async_context(BotProcess(discord, folder))
        await bot.ready()
        created = discord.slash("contest create", name="rush", file=("text.txt", text), unit="whitespace")
        await created.reply("rush: created", PATIENCE)
        store = stack.enter_context(contextlib.closing(Store(bot.data, DATA_KEY)))

        def read(query):
            with store.read() as db:
                return query(db, 1)

        await eventually(lambda: read(contests.get).seen_at)
        await discord.slash("contest edit", deadline=f"{seconds}s").reply("rush: changed")
        deadline, run, draw = read(contests.get).deadline, Rush(discord), random.Random(0)
        class_ = asyncio.gather(
            *(run.student(MEMBER + 1 + n, spread * n / students, recipe(draw)) for n in range(students))
        )
        await eventually(lambda: len(run.receipts) >= students // 2 or class_.done(), PATIENCE)
        await bot.kill()
        killed_at, unscored = time.time(), len(read(entries.queued))
        bot = await stack.enter_async_context(BotProcess(discord, folder))
        await bot.ready()
        outage = time.time() - killed_at
        run.back.set()
        await class_
        await eventually(lambda: not read(entries.queued), PATIENCE)
        settling = time.time() - run.last_sent
        board = await discord.slash("leaderboard").reply(r"\d+ teams", PATIENCE)
        contest, stored = read(contests.get), [entry for entry in read(entries.of_contest) if entry.number]
    scored = {(entry.member_id, entry.number) for entry in stored if entry.state == "scored"}
    return Audit(
        acknowledged=len(run.receipts),
        resent=run.resent,
        unscored_at_kill=unscored,
        lost=len(run.receipts.items() - scored),
        repeated=sum(entry.scorings > 1 for entry in stored)
        + len(stored)
        - len({e.member_id for e in stored}),
        late=sum(entry.sent_at > contest.deadline for entry in stored),
        on_board=int(re.search(r"(\d+) teams", board.text)[1]),
        extension=contest.deadline - deadline,
        outage=outage,
        slowest_receipt=max(run.waits),
        settling=settling,
    )
