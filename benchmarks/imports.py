"""Importing a large DiscordChatExporter file: `python -m benchmarks.imports [MESSAGES]`.

The export is the Ubuntu chat, repeated under new ids. Each import is the real shell command on an encrypted
store, timed from start to exit.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks.report import heading, read_lines, row
from tests.support.exports import exported_message

TARGET_RATE = 50_000
FIRST_AUTHOR = 300_000_000_000_000_000
SCATTER = 61_803_398_874_989_487  # Members' ids are in no order.
COMMAND = [sys.executable, "-c", "from bot.terminal.cli import main; main()", "--json"]


def write_export(path: Path, count: int) -> None:
    chat = [json.loads(line) for line in read_lines("ubuntu-chat.jsonl.gz")]
    authors: dict[str, int] = {}
    template = json.dumps(exported_message(0, "TEXT", "AUTHOR") | {"id": "NUMBER"}, indent=2).replace(
        "%", "%%"
    )
    template = template.replace("NUMBER", "%d").replace('"TEXT"', "%s").replace("AUTHOR", "%d")
    with path.open("w", encoding="utf-8") as out:
        out.write('{"guild": {"id": "1"}, "channel": {"id": "2"}, "messages": [\n')
        for number, line in enumerate(islice(cycle(chat), count)):
            author = authors.setdefault(line["author"], FIRST_AUTHOR + len(authors) * SCATTER % 10**17)
            message = template % (10**18 + (number << 22), json.dumps(line["text"]), author)
            out.write(f",\n{message}" if number else message)
        out.write("]}")
        out.flush()
        os.fsync(out.fileno())  # Or the system would still be saving it during the import.


def run(folder: Path, *arguments: str) -> tuple[float, int, dict[str, int]]:
    """Seconds, peak memory in MB, and the command's answer."""
    settings = {
        "DATA_DIR": folder,
        "SETTINGS": folder / "none",
        "DATA_KEY": "benchmark",
        "LEARN_FROM_MESSAGES": 1,
    }
    environment = os.environ | {f"CHATTERGRAM_{name}": str(value) for name, value in settings.items()}
    start, peak = time.perf_counter(), 0
    with psutil.Popen(
        [*COMMAND, *arguments], env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        return time.perf_counter() - start, peak >> 20, json.load(process.stdout)


def main(count: int) -> None:
    heading("Imports: a DiscordChatExporter JSON file, through the shell, into an encrypted store")
    peaks = []
    for size in (count // 10, count):
        with tempfile.TemporaryDirectory() as scratch:
            folder, export = Path(scratch) / "data", Path(scratch) / "export.json"
            write_export(export, size)
            seconds, peak, answer = run(folder, "corpus", "add", str(export))
            peaks.append(peak)
            what = f"{size:,} messages ({export.stat().st_size >> 20:,} MB, {answer['documents']:,} kept)"
            rate = size / seconds
            row(
                what,
                f"{rate:,.0f}/s, {seconds:.1f} s",
                target=f"≥ {TARGET_RATE:,}/s",
                met=rate >= TARGET_RATE,
            )
            if size == count:
                stored = sum(file.stat().st_size for file in folder.iterdir()) >> 20
                seconds, peak, _ = run(
                    folder, "--user", str(FIRST_AUTHOR), "privacy", "erase", "--confirm", "on"
                )
                row(
                    f"Erasing a member and rewriting that store ({stored:,} MB)",
                    f"{seconds:.1f} s, {peak} MB",
                )
    growth = f"{peaks[0]} MB, then {peaks[1]} MB"
    row(
        "Peak memory, at a tenth and at the whole",
        growth,
        target="no growth",
        met=peaks[1] <= 1.15 * peaks[0],
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3_000_000)
