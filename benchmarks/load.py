"""The real process under load, against the loopback stand-in: `python -m benchmarks.load [SECONDS]`."""

import asyncio
import gc
import random
import re
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from itertools import count
from pathlib import Path

import numpy as np
import psutil

from benchmarks.live import stores
from benchmarks.report import heading, row
from bot.discord.gate import IDLE_SECONDS
from bot.store import sources
from bot.store.database import Store
from config.memory import default_cache_mb
from tests.support.standin import BotProcess, Exchange, StandIn, payloads
from tests.support.standin.process import DATA_KEY

CHANNELS, SERVERS, TOKENS = 200, 20, 100_000
COMMANDS_PER_SECOND, MESSAGES_PER_SECOND, FLOOD_PER_SECOND = 50, 1000, 200
FLOOD_SECONDS = 10
# Each command, its free-text option and its share of the load in percent.
MIX = {
    ("generate", "prompt"): 60,
    ("reply", "text"): 10,
    ("perplexity", "text"): 12,
    ("next", "text"): 6,
    ("stats", None): 4,
    ("concordance", "phrase"): 4,
    ("topics", None): 1,
    ("help", None): 3,
}
WARMED = [kind for kind in MIX if kind[0] in ("generate", "reply", "perplexity")]
REFUSED = re.compile("The bot is busy|You are sending|Something went wrong")


class Crowd:
    """Members who chat and send commands, half of them as slash commands."""

    def __init__(self, discord: StandIn) -> None:
        self.discord = discord
        self.random = random.Random(0)
        self.heard = 0
        self._members = count(payloads.MEMBER + 1000)
        self._lines = [text for text in stores.messages() if re.fullmatch(r"[a-z][a-z ,']{20,100}", text)]

    def command(
        self, channel: int | None = None, kind: tuple | None = None, author: int | None = None
    ) -> Exchange:
        name, option = kind or self.random.choices(list(MIX), list(MIX.values()))[0]
        words = self.random.choice(self._lines).split()
        text = " ".join(words if name in ("perplexity", "reply") else words[:2]) if option else ""
        place = {
            "channel": channel or self.random.choice(self.discord.channels),
            "author": author or next(self._members),
        }
        if self.random.random() < 0.5 and not author:
            exchange = self.discord.slash(name, **place, **({option: text} if option else {}))
        else:
            exchange = self.discord.say(f"!{name} {text}", **place)
        exchange.name = name
        return exchange

    def chat(self) -> None:
        self.heard += 1
        channel, author = self.random.choice(self.discord.channels), payloads.MEMBER + self.heard % 900
        self.discord.chat(self.random.choice(self._lines), channel=channel, author=author)


async def steadily(per_second: float, seconds: float, act: Callable[[], object]) -> list:
    """Act at a fixed rate, however slowly the bot answers."""
    start, results = time.perf_counter(), []
    while len(results) < per_second * seconds:
        due = min(seconds, time.perf_counter() - start) * per_second
        results += [act() for _ in range(round(due) - len(results))]
        await asyncio.sleep(0.005)
    return results


async def answered(exchanges: list[Exchange]) -> None:
    await asyncio.gather(*(exchange.reply(patience=30) for exchange in exchanges), return_exceptions=True)


def megabytes(bot: BotProcess) -> tuple[float, float]:
    """The resident memory of the bot, and of the processes that it started."""
    own = psutil.Process(bot.process.pid).memory_info().rss
    return own / 2**20, sum(helper.memory_info().rss for helper in bot.helpers()) / 2**20


def latencies(exchanges: list[Exchange], pictures: bool) -> np.ndarray:
    done = [each for each in exchanges if each.posts and bool(each.posts[-1].files) == pictures]
    return np.array([each.posts[-1].time - each.sent for each in done]) * 1000


def latency_row(measure: str, milliseconds: np.ndarray, bound: int) -> None:
    median, p99 = np.percentile(milliseconds, [50, 99])
    ours = f"median {median:.0f} ms, p99 {p99:.0f} ms ({len(milliseconds):,} replies)"
    row(measure, ours, target=f"p99 ≤ {bound:,} ms", met=p99 <= bound)


async def prepare(discord: StandIn, crowd: Crowd) -> None:
    """Switch learning on and fit each channel's main models, as on a bot that has been running."""
    for number, channel in enumerate(discord.channels):
        await discord.say("!listen on", channel=channel, author=payloads.MODERATORS + number).reply()
        discord.chat("hello everybody", channel=channel)
    await asyncio.sleep(1)
    await answered([crowd.command(discord.channels[0], kind) for kind in MIX])
    await asyncio.sleep(IDLE_SECONDS)
    # A new install compiles more kernels for a second edition, and for ties.
    discord.chat("hello again", channel=discord.channels[0])
    await discord.say("!next how do smoothing=mle", channel=discord.channels[0]).reply()
    for start in range(0, CHANNELS, 2):
        pair = discord.channels[start : start + 2]
        await answered([crowd.command(channel, kind) for channel in pair for kind in WARMED])


def stored_messages(data: Path, channels: list[int]) -> int:
    with closing(Store(data, DATA_KEY)) as store, store.read() as db:
        return sum(
            s.documents for channel in channels for s in sources.of_channel(db, channel) if s.kind == "chat"
        )


async def measure(folder: str, seconds: float) -> None:
    variables = {
        "CHATTERGRAM_LEARN_FROM_MESSAGES": "on",
        "LAUNCHER_PROBE": "benchmarks.live.probe",
    }
    async with StandIn(CHANNELS, SERVERS) as discord:
        stores.fill(Path(folder) / "data", discord.server_of, dict.fromkeys(discord.channels, TOKENS))
        async with BotProcess(discord, folder, **variables) as bot:
            await bot.ready()
            await asyncio.sleep(8)
            idle = megabytes(bot)
            crowd = Crowd(discord)
            await prepare(discord, crowd)
            training = discord.say("!train 10")
            await training.reply("%")
            logged, stored = len(bot.log), stored_messages(bot.data, discord.channels)
            exchanges, _ = await asyncio.gather(
                steadily(COMMANDS_PER_SECOND, seconds, crowd.command),
                steadily(MESSAGES_PER_SECOND, seconds, crowd.chat),
            )
            loaded, trained = megabytes(bot), "Cancel" in training.posts[-1].buttons
            await answered(exchanges)
            stalls = [float(late) * 1000 for late in re.findall(r"stall ([\d.]+)", bot.log[logged:])]
            flooder = payloads.MEMBER + 999
            bystanders, _ = await asyncio.gather(
                steadily(10, FLOOD_SECONDS, lambda: crowd.command(kind=("generate", "prompt"))),
                steadily(
                    FLOOD_PER_SECOND,
                    FLOOD_SECONDS,
                    lambda: crowd.command(discord.channels[1], author=flooder),
                ),
            )
            await answered(bystanders)
            await bot.stop()
    report(exchanges, crowd.heard, stored_messages(bot.data, discord.channels) - stored)
    row(
        "Longest stall of the event loop",
        f"{max(stalls, default=10):.0f} ms",
        "",
        "≤ 100 ms",
        max(stalls, default=0) <= 100,
    )
    row("The GRU trained throughout", "yes" if trained else "no")
    latency_row(
        f"Others' text while one member sends {FLOOD_PER_SECOND} commands/s",
        latencies(bystanders, False),
        100,
    )
    row("Memory, idle", f"{idle[0]:.0f} MB and {idle[1]:.0f} MB in helpers", "", "≤ 300 MB", sum(idle) <= 300)
    bound = 300 + default_cache_mb()
    ours = f"{loaded[0]:,.0f} MB and {loaded[1]:.0f} MB in helpers and the job"
    row("Memory under load", ours, "", f"≤ {bound:,} MB and the job", loaded[0] <= bound)


def report(exchanges: list[Exchange], heard: int, stored: int) -> None:
    lost = sum(not each.posts or bool(REFUSED.match(each.posts[-1].text)) for each in exchanges)
    row("Commands unanswered or turned away", f"{lost} of {len(exchanges):,}", target="0", met=not lost)
    row("Heard messages lost", f"{heard - stored} of {heard:,}", target="0", met=heard == stored)
    slowest = max(each.acknowledged - each.sent for each in exchanges if each.acknowledged)
    row("Slowest acknowledgement of a slash command", f"{slowest:.2f} s", target="≤ 3 s", met=slowest <= 3)
    latency_row("Text replies", latencies(exchanges, False), 100)
    latency_row("Replies with a picture", latencies(exchanges, True), 1000)
    for name, _ in MIX:
        own = [each for each in exchanges if each.name == name]
        median, p99 = np.percentile([*latencies(own, False), *latencies(own, True)], [50, 99])
        row(f"… `{name}`", f"median {median:.0f} ms, p99 {p99:.0f} ms")


def main(seconds: float) -> None:
    heading(
        f"Load: {COMMANDS_PER_SECOND} commands/s and {MESSAGES_PER_SECOND:,} messages/s for {seconds:g} s "
        f"over {CHANNELS} channels of {TOKENS:,} tokens, while a GRU trains"
    )
    gc.disable()  # Collecting the stand-in's messages takes up to 0.3 s, which would count as the bot's.
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(folder, seconds))


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60)
