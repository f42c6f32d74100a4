"""The real `chattergram` process, pointed at a stand-in."""

import asyncio
import os
import re
import sys
from pathlib import Path

import psutil

from tests.support.standin.payloads import TOKEN
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[3]
DATA_KEY = "a-data-key-for-tests-and-for-nothing-else"


class BotProcess:
    """`chattergram run`, or other arguments, with its home and data in `folder`. It is killed on leaving.

    Keywords are environment variables; None unsets one. `log` has its output and errors so far.
    """

    def __init__(self, discord, folder, *arguments, typed="", **variables):
        self.data = Path(folder) / "data"
        self.log = ""
        self._command = [sys.executable, "-m", "tests.support.launcher", discord.url, *(arguments or ["run"])]
        self._typed = typed
        home = Path(folder) / "home"
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("CHATTERGRAM_")
        }
        environment |= {
            "HOME": home,
            "XDG_CONFIG_HOME": home / "config",
            "XDG_DATA_HOME": home / "data",
            "XDG_CACHE_HOME": os.environ.get(
                "XDG_CACHE_HOME", Path.home() / ".cache"
            ),  # Keeps the font cache.
            "CHATTERGRAM_DATA_DIR": self.data,
            "CHATTERGRAM_DATA_KEY": DATA_KEY,
            "DISCORD_TOKEN": TOKEN,
            **variables,
        }
        self._environment = {name: str(value) for name, value in environment.items() if value is not None}

    async def __aenter__(self):
        pipe = asyncio.subprocess.PIPE
        self.process = await asyncio.create_subprocess_exec(
            *map(str, self._command),
            cwd=ROOT,
            env=self._environment,
            stdin=pipe,
            stdout=pipe,
            stderr=asyncio.subprocess.STDOUT,
        )
        self.process.stdin.write(self._typed.encode())
        self.process.stdin.close()
        self._reader = asyncio.create_task(self._read())
        return self

    async def __aexit__(self, kind, error, traceback):
        await self.kill()
        if error:
            error.add_note(f"The bot's log:\n{self.log}")

    def helpers(self):
        """The processes that it has started."""
        return psutil.Process(self.process.pid).children(recursive=True)

    async def logged(self, pattern):
        """Wait until the log has the regular expression."""
        await eventually(lambda: re.search(pattern, self.log) or self._reader.done())
        assert re.search(pattern, self.log), f"The process ended without logging {pattern!r}"

    async def ready(self):
        await self.logged("Ready in")

    async def finished(self):
        """Wait for the exit status and the whole log."""
        await eventually(self._reader.done)
        return await self.process.wait()

    async def stop(self):
        """Send SIGTERM and give the exit status."""
        self.process.terminate()
        return await self.finished()

    async def kill(self):
        if self.process.returncode is None:
            self.process.kill()
        await self.finished()

    async def _read(self):
        while chunk := await self.process.stdout.read(1 << 16):
            self.log += chunk.decode(errors="replace")
