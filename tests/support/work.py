"""Work for the job tests. Workers import it by name."""

import os
import time
from pathlib import Path

import psutil

from lm.errors import Refusal


def shout(text, progress):
    progress("shouting", 0.5)
    time.sleep(0.3)
    return text.upper()


def describe_process(_, progress):
    return os.getpid(), psutil.Process().nice(), os.environ.get("DISCORD_TOKEN")


def refuse(text, progress):
    raise Refusal(f"No {text}.")


def crash(_, progress):
    os._exit(9)


def wait_for_file(path, progress):
    """Reports its process id until the file exists, for a minute at most."""
    for _ in range(3000):
        progress(str(os.getpid()))
        if Path(path).exists():
            return os.getpid()
        time.sleep(0.02)
    raise TimeoutError
