"""Start-up, and each command on corpora of four sizes: `python -m benchmarks.commands [TOKENS ...]`."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.live import stores
from benchmarks.report import best_of, heading, row
from tests.support.standin import BotProcess, StandIn, payloads
from tests.support.standin.process import DATA_KEY

SIZES = (1000, 100_000, 3_000_000, 30_000_000)
MAIN_COMMANDS = ("generate", "perplexity the cat sat on the mat", "stats", "topics")
LINES = (
    "generate how do",
    "generate model=gru how do",
    "generate model=mix how do",
    "reply my wireless card is slow",
    "perplexity how do i mount a disk",
    "perplexity",
    "next how do",
    "compare",
    "stats",
    "stats ubuntu",
    "collocations",
    "concordance how do",
    "cfd can may",
    "topics",
    "generate topic=1",
    "corpus",
)


def shell(folder: Path, *arguments: str, **variables: str) -> subprocess.CompletedProcess:
    environment = os.environ | {
        "CHATTERGRAM_SETTINGS": str(folder / "none.env"),
        "CHATTERGRAM_DATA_DIR": str(folder / "data"),
        "CHATTERGRAM_DATA_KEY": DATA_KEY,
        **variables,
    }
    command = [Path(sys.executable).with_name("chattergram"), *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def start_up(folder: Path) -> None:
    heading("Start-up, on the starter corpus")
    for line in MAIN_COMMANDS:
        with tempfile.TemporaryDirectory() as empty:
            seconds, result = best_of(1, lambda: shell(folder, *line.split(), NUMBA_CACHE_DIR=empty))  # noqa: B023
        met = seconds <= 30 and "Compiling" in result.stderr and result.returncode == 0
        row(f"First `{line.split()[0]}` ever, compiling and saying so", f"{seconds:.1f} s", "", "≤ 30 s", met)
    for line, bound in [("--help", 0.3), *((line, 1.5) for line in MAIN_COMMANDS)]:
        seconds, result = best_of(5, lambda: shell(folder, *line.split()))  # noqa: B023
        met = seconds <= bound and result.returncode == 0
        row(f"`chattergram {line.split()[0]}`", f"{seconds:.2f} s", "", f"≤ {bound} s", met)


def shown(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


async def through_discord(discord: StandIn, line: str, author: int) -> float:
    """The seconds to the answer. Progress is a card of nothing but text, which the answer replaces."""

    def is_answer(post) -> bool:
        return not post.message["embeds"] or set(post.message["embeds"][0]) & {"title", "footer", "fields"}

    exchange = discord.say(f"!{line}", author=author)
    return (await exchange.reply(is_answer, patience=900)).time - exchange.sent


async def one_size(folder: Path, tokens: int) -> dict[str, str]:
    cells = {}
    async with StandIn() as discord:
        (channel,) = discord.channels
        stores.fill(folder / "data", discord.server_of, {channel: tokens})
        async with BotProcess(discord, folder) as bot:
            await bot.ready()
            for author, line in enumerate(LINES, payloads.MODERATORS):
                first, again = [await through_discord(discord, line, author) for _ in range(2)]
                cells[line] = f"{shown(first)} / {shown(again)}"
    for line in LINES:
        start = time.perf_counter()
        result = shell(folder, "--channel", str(channel), "--out", str(folder / "out"), *line.split())
        cells[line] = (
            "refused" if result.returncode else f"{cells[line]} / {shown(time.perf_counter() - start)}"
        )
    return cells


async def restart(folder: Path) -> None:
    async with StandIn() as discord:
        stores.fill(folder / "data", discord.server_of, {discord.channels[0]: 3_000_000})
        async with BotProcess(discord, folder) as bot:
            await bot.ready()
            seconds = await through_discord(discord, "generate", payloads.MEMBER)
    row("First answer after a restart, 3M tokens", f"{seconds:.2f} s", "", "≤ 3 s", seconds <= 3)


def main(sizes: list[int]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        start_up(folder / "starter")
        asyncio.run(restart(folder / "restart"))
        columns = [asyncio.run(one_size(folder / str(tokens), tokens)) for tokens in sizes]
    print("\n## Each command: first in Discord / again in Discord / in the shell, by tokens\n")
    print(f"| Command | {' | '.join(f'{tokens:,}' for tokens in sizes)} |\n|---|{'---|' * len(sizes)}")
    for line in LINES:
        print(f"| `{line}` | {' | '.join(column[line] for column in columns)} |")


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or list(SIZES))
