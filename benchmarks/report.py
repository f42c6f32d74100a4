"""What the benchmarks share: the public corpora, a timer and the rows that they print."""

import gzip
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


def data_path(name: str) -> Path:
    """A file in the folder of public corpora."""
    folder = os.environ.get("CHATTERGRAM_TEST_DATA")
    if not folder:
        sys.exit("Set CHATTERGRAM_TEST_DATA to the folder of public corpora.")
    return Path(folder) / name


def read_text(name: str) -> str:
    data = data_path(name).read_bytes()
    return (gzip.decompress(data) if name.endswith(".gz") else data).decode()


def read_lines(name: str) -> list[str]:
    return read_text(name).removesuffix("\n").split("\n")


def best_of(runs: int, work: Callable[[], Result]) -> tuple[float, Result]:
    """The least seconds that the work took, and its last result."""
    seconds = []
    for _ in range(runs):
        result = None  # Free the last result outside the timed part.
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result  # type: ignore[return-value]


def heading(title: str) -> None:
    """Begin a Markdown table."""
    print(f"\n## {title}\n\n| Measure | Ours | Peer | Target | Met |\n|---|---|---|---|---|", flush=True)


def row(measure: str, ours: str, peer: str = "", target: str = "", met: bool | None = None) -> None:
    """Print a row. `met` is None where there is no target, or no peer to hold it against."""
    verdict = "" if met is None else "yes" if met else "NO"
    print(f"| {measure} | {ours} | {peer} | {target} | {verdict} |", flush=True)
